"""Steps that translate and score held-out text."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

from jhu_robust.files import stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings, score_systems
from jhu_robust.system import System
from jhu_robust.system.training import ENGINE_NEEDS
from jhu_robust.text.kytea import KyTea, model_in
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary, package_versions

Role = Literal["in-domain", "general"]

COPY_SOURCE = "copy-source"
"""The name under which the untranslated source is scored."""


@dataclass(frozen=True, eq=False)
class Translate(Step):
    """All sets in one call, so that the model is loaded once. Each output has the name of its set."""

    kind = "translate"
    needs = ENGINE_NEEDS

    system: Input
    sources: dict[str, Input]
    versions: dict[str, str]
    """Of the decoder and the text tools, which depend on the system."""

    def run(self, context: Context) -> Summary:
        system = System(self.system.path, threads=context.cores)
        lines = chain.from_iterable(stored_lines(source.path) for source in self.sources.values())
        translations = system.translate(lines, listener=context)
        for name, source in self.sources.items():
            write_lines(
                context.output / name, islice(translations, sum(1 for _ in stored_lines(source.path)))
            )
        return {}


@dataclass(frozen=True, eq=False)
class ScoreTest(Step):
    """Every system on one test set, with the same resamples for all."""

    kind = "score"
    needs = BESIDE_DRIVER

    reference: Input
    hypotheses: dict[str, Input]
    baseline: str
    settings: ScoringSettings
    kytea: Input | None = None

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacrebleu")

    def run(self, context: Context) -> Summary:
        hypotheses = {name: list(stored_lines(file.path)) for name, file in self.hypotheses.items()}
        scores = score_systems(
            hypotheses,
            list(stored_lines(self.reference.path)),
            self.settings,
            self.baseline,
            kytea=segmenter(self.kytea),
        )
        return {name: score.to_json() for name, score in scores.items()}


def segmenter(folder: Input | None) -> KyTea | None:
    return KyTea(model_in(folder.path)) if folder else None
