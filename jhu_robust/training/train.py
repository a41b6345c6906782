"""The steps that train a model: from the start or from other weights, and for good or as a trial."""

from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import Any, ClassVar

from jhu_robust.corpus.stored import SIDES
from jhu_robust.engines import get_engine
from jhu_robust.engines.engine import TrainingData
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import TokenFiles, TrainingJob, TrainJob
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.errors import DivergedError
from jhu_robust.files import remove
from jhu_robust.text import SamplingSettings, TextPipeline
from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.epochs import EpochSettings, EpochWriter
from jhu_robust.text.noise import read_word_list
from jhu_robust.text.steps import write_sampled
from jhu_robust.workflow import ENGINE_NEEDS, Context, Input, Needs, Step, Summary

FAILURE = "failure"
"""The key under which the summary of a trial that has diverged says why."""

CURVE, CHECKPOINTS = "curve", "checkpoints"
"""The facts under which a running training reports its validation perplexities and its checkpoints."""

_NOTEWORTHY_SHARE = 0.05


class Train(Step):
    """Its output is the engine's snapshot, and its summary a `TrainResult`."""

    kind = "train"
    budget_fields: ClassVar[tuple[str, ...]] = ("stopping",)

    engine: str
    text: Input
    corpora: tuple[Input, ...]
    """Segmented; with `sampling` only tokenised; with `epochs` raw."""
    validation: tuple[Input, ...]
    model: ModelSettings
    training: TrainingSettings
    stopping: StoppingSettings
    sampling: SamplingSettings | None
    epochs: EpochSettings | None = field(default=None, kw_only=True)
    misspellings: Input | None = field(default=None, kw_only=True)
    dictionary: Input | None = field(default=None, kw_only=True)
    """Where its inline terms come from."""

    @property
    def needs(self) -> Needs:
        return ENGINE_NEEDS._replace(several_devices="several devices" in get_engine(self.engine).abilities)

    def tools(self) -> Mapping[str, str]:
        return get_engine(self.engine).tools()

    def equivalents(self) -> Iterable[Step]:
        """An ordinary training takes over the work of a search's trial with the same settings."""
        return [self.as_trial(is_paused=False)]

    def as_trial(self, is_paused: bool) -> "TrainTrial":
        settings = {each.name: getattr(self, each.name) for each in fields(self)}
        return self._trial_type()(**settings, is_paused=is_paused)

    def _trial_type(self) -> type["TrainTrial"]:
        return TrainTrial

    def initial_model(self) -> Path | None:
        return None

    def run(self, context: Context) -> Summary:
        job, data = self._job_and_data(context)

        def report(checkpoints: list[Checkpoint]) -> None:
            context.facts[CURVE] = [each.perplexity for each in checkpoints]
            context.facts[CHECKPOINTS] = [each.model_dump() for each in checkpoints]

        result = get_engine(self.engine).train(job, data, context, on_checkpoints=report)
        for role, used, left_out in (
            ("training", result.pairs, result.pairs_left_out),
            ("validation", result.validation_pairs, result.validation_pairs_left_out),
        ):
            if left_out > _NOTEWORTHY_SHARE * (used + left_out):
                context.warn(
                    f"{left_out} of {used + left_out} {role} pairs are empty or over "
                    f"model.max_length ({self.model.max_length} tokens) and were left out."
                )
        return result.model_dump(mode="json")

    def _job_fields(self, context: Context) -> dict[str, Any]:
        return {
            "state": context.state,
            "output": context.output,
            "model": self.model,
            "training": self.training,
            "stopping": self.stopping,
            "continue_from": self.initial_model(),
            "threads": max(1, context.cores // context.devices),
            "devices": context.devices,
        }

    def _job_and_data(self, context: Context) -> tuple[TrainingJob, TrainingData]:
        text = TextPipeline(self.text.path)
        job = TrainJob(
            **self._job_fields(context),
            vocabularies=TokenFiles(text.source.vocabulary_file, text.target.vocabulary_file),
            validation=tuple(token_files(corpus.path) for corpus in self.validation),
        )
        return job, self._data(text, context)

    def _data(self, text: TextPipeline, context: Context) -> TrainingData:
        words = read_word_list(self.misspellings.path) if self.misspellings else {}
        dictionary = Dictionary(self.dictionary.path) if self.dictionary else None

        def write(number: int, output: Path) -> None:
            corpus = self.corpora[number].path
            if self.epochs:
                weight = self.epochs.weights(each.summary["pairs"] for each in self.corpora)[number]
                writer = EpochWriter(text, self.epochs, self.sampling, words, context.cores, dictionary)
                writer.write(corpus, weight, self.epochs.corpora[number].tag, output, output.name)
            elif self.sampling:
                write_sampled(text, corpus, output, self.sampling, output.name, context.cores)

        def epoch_files(epoch: int) -> list[TokenFiles]:
            if not (self.sampling or self.epochs):
                return [token_files(corpus.path) for corpus in self.corpora]
            remove(context.scratch)
            folders = [
                context.scratch / f"{self.training.seed}-{epoch}-{n}" for n in range(len(self.corpora))
            ]
            for number, folder in enumerate(folders):
                write(number, folder)
            return list(map(token_files, folders))

        return epoch_files


class ContinuedTraining(Train):
    """Starts from the weights of `parent` with a new optimiser and schedule (Khayrallah et al. 2018).

    `text` and `model` must be the parent's; the engine refuses anything else.
    """

    kind = "continue"

    parent: Input

    def _trial_type(self) -> type["TrainTrial"]:
        return ContinueTrial

    def initial_model(self) -> Path:
        return self.parent.path


class TrainTrial(Train):
    """To a search, settings that diverge are a result like any other.

    Running out of memory is not: it depends on the machine, and on what else runs there.
    """

    kind = "trial"
    budget_fields = ("stopping", "is_paused")

    is_paused: bool
    """Whether it stops at a rung of the search."""

    def equivalents(self) -> Iterable[Step]:
        return ()

    def run(self, context: Context) -> Summary:
        try:
            summary = super().run(context)
        except DivergedError as error:
            context.warn(f"{error} The trial is recorded as failed.")
            return {FAILURE: str(error)}
        if self.is_paused:
            # Nothing averages a paused trial, and each rung would hold on to checkpoints of its own.
            remove(context.output / "checkpoints")
        return summary

    def has_succeeded(self, summary: Summary) -> bool:
        return FAILURE not in summary


class ContinueTrial(TrainTrial, ContinuedTraining):
    kind = "continue-trial"


def token_files(corpus: Path) -> TokenFiles:
    return TokenFiles(*(corpus / side for side in SIDES))
