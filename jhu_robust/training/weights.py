"""The steps that make new weights of trained ones: interpolating, averaging and exporting."""

import math
from collections.abc import Mapping

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import AverageJob, ExportJob, InterpolateJob
from jhu_robust.errors import InputError
from jhu_robust.evaluation.selection import validation_in
from jhu_robust.results.scores import Interpolation, InterpolationPoint
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary


class Interpolate(Step):
    """Mixes the weights of stage 1 and stage 2, to adapt without forgetting (Wortsman et al. 2022)."""

    kind = "interpolate"

    engine: str
    start: Input
    end: Input
    share: float

    def tools(self) -> Mapping[str, str]:
        return get_engine(self.engine).tools()

    def run(self, context: Context) -> None:
        job = InterpolateJob(
            start=self.start.path, end=self.end.path, share=self.share, output=context.output
        )
        get_engine(self.engine).interpolate(job)


class ChooseShare(Step):
    """The share of stage 2 that is best on validation data, among those that lose little enough."""

    kind = "choose-share"
    needs = BESIDE_DRIVER

    shares: tuple[float, ...]
    validations: tuple[Input, ...]
    max_general_loss: float | None

    def run(self, context: Context) -> Interpolation:
        points: list[InterpolationPoint] = [
            {
                "share": share,
                "merit": validation_in(validation)["merit"],
                "general_loss": validation_in(validation)["general_loss"],
            }
            for share, validation in zip(self.shares, self.validations, strict=True)
        ]
        allowed = math.inf if self.max_general_loss is None else self.max_general_loss
        limit = max(allowed, min(point["general_loss"] for point in points))
        chosen = max((p for p in points if p["general_loss"] <= limit), key=lambda point: point["merit"])
        if not chosen["share"]:
            cause = "did not help on validation data"
            if any(point["merit"] > chosen["merit"] for point in points):
                cause = f"loses more on general text than scoring.max_general_loss ({allowed:g} BLEU)"
            context.warn(f"stage 2 {cause}, so the system keeps the weights that it started from.")
        return {"share": chosen["share"], "max_general_loss": self.max_general_loss, "points": points}


class Average(Step):
    """The mean of the checkpoints with the lowest validation perplexity."""

    kind = "average"

    engine: str
    snapshot: Input
    count: int

    def tools(self) -> Mapping[str, str]:
        return get_engine(self.engine).tools()

    def run(self, context: Context) -> Summary:
        best = self.snapshot.summary["best"][: self.count]
        if len(best) < self.count:
            raise InputError(
                f"`average` is {self.count}, but the training made only {len(best)} checkpoints. "
                "Lower it, or lower training.checkpoint_every."
            )
        job = AverageJob(snapshot=self.snapshot.path, checkpoints=best, output=context.output)
        get_engine(self.engine).average(job)
        return {"checkpoints": best}


class Export(Step):
    kind = "export"

    engine: str
    model: Input

    def tools(self) -> Mapping[str, str]:
        return get_engine("ctranslate2").tools()

    def run(self, context: Context) -> None:
        get_engine(self.engine).export(ExportJob(model=self.model.path, output=context.output))
