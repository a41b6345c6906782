"""Pretrained models in Transformers' layout. Their tokenizers live in the child too, so jobs hold text."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.engines.engine import Engine, releases
from jhu_robust.engines.pretrained import hub
from jhu_robust.engines.session import run_once
from jhu_robust.files import link_or_copy

# The jobs need the package `text`, whose libraries the environments of COMET and MXNet lack.
if TYPE_CHECKING:
    from jhu_robust.engines.pretrained.jobs import BlankJob, ConvertJob, Usage


class PretrainedEngine(Engine):
    name = "transformers"
    abilities = frozenset({"train", "continue", "average", "interpolate", "several devices"})
    worker = "jhu_robust.engines.pretrained.worker"

    def tools(self) -> dict[str, str]:
        return releases("transformers", "tokenizers", "torch")

    def obstacle(self) -> str | None:
        if find_spec("transformers"):
            return None
        return "Pretrained models need Transformers. Install it with: pip install '.[pretrained]'"

    def environment(self, threads: int) -> dict[str, str]:
        # The parent has fetched all that the model may use.
        return super().environment(threads) | {"HF_HUB_OFFLINE": "1", "TOKENIZERS_PARALLELISM": "false"}

    def make_blank(self, job: "BlankJob") -> None:
        run_once(self.name, self._program(job), "blank", job)

    def store(self, model: Path, output: Path, may_link: bool) -> None:
        """Copies a model's files. A pickle becomes safetensors, so that the copy is safe to pass on."""
        from jhu_robust.engines.pretrained.jobs import UnpickleJob

        if hub.has_only_a_pickle(model):
            job = UnpickleJob(model=model, output=output)
            run_once(self.name, self._program(job), "unpickle", job)
            return
        output.mkdir(parents=True, exist_ok=True)
        for file in hub.model_files(model):
            (link_or_copy if may_link else shutil.copyfile)(file.resolve(), output / file.name)

    def convert(self, job: "ConvertJob") -> "Usage":
        from jhu_robust.engines.pretrained.jobs import Usage

        return Usage.model_validate(run_once(self.name, self._program(job), "convert", job))
