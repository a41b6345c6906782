"""The steps that give a pretrained model's files to a run."""

from collections.abc import Mapping

from jhu_robust.corpus.stored import SIDES
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.jobs import BlankJob
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step


class FetchModel(Step):
    """It runs beside the driver, because a cluster's nodes often have no network."""

    kind = "fetch-model"
    needs = BESIDE_DRIVER

    model: str
    commit: str
    allow_pickle: bool

    def run(self, context: Context) -> None:
        folder = hub.fetched(self.model, self.commit, self.allow_pickle)
        hub.require_usable(folder, self.model, self.allow_pickle)
        PretrainedEngine().store(folder, context.output, may_link=True)


class CopyModel(Step):
    """A link would change with the user's files."""

    kind = "copy-model"
    needs = BESIDE_DRIVER

    files: dict[str, Input]

    def run(self, context: Context) -> None:
        PretrainedEngine().store(self.files[hub.CONFIG].path.parent, context.output, may_link=False)


class BlankModel(Step):
    kind = "blank-model"

    pair: str
    corpus: Input

    def tools(self) -> Mapping[str, str]:
        return PretrainedEngine().tools()

    def run(self, context: Context) -> None:
        text = tuple(self.corpus.path / side for side in SIDES)
        PretrainedEngine().make_blank(BlankJob(pair=self.pair, text=text, output=context.output))
