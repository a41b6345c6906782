"""The steps that train a model: from the start or from other weights, and for good or as a trial."""

import random
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from jhu_robust.engines import get_engine
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import TokenFiles, TrainingJob, TrainJob
from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.engines.streaming import tokens_of
from jhu_robust.errors import DivergedError
from jhu_robust.files import remove
from jhu_robust.text import SamplingSettings, TextPipeline
from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.epochs import EpochEncoder, EpochSettings, sampled
from jhu_robust.text.noise import read_word_list
from jhu_robust.training.feed import Feed, Lines, Maker, token_files
from jhu_robust.workflow import ENGINE_NEEDS, Context, Input, Needs, Step, Summary

if TYPE_CHECKING:
    from jhu_robust.training.shuffling import Row, Shuffled

FAILURE = "failure"
"""The key under which the summary of a trial that has diverged says why."""

CURVE, CHECKPOINTS = "curve", "checkpoints"
"""The facts under which a running training reports its validation perplexities and its checkpoints."""

_NOTEWORTHY_SHARE = 0.05
_CHUNK_PAIRS = 500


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
        job, feed = self._job_and_feed(context)
        segmented = [token_files(corpus.path) for corpus in self.corpora]

        def report(checkpoints: list[Checkpoint]) -> None:
            context.facts[CURVE] = [each.perplexity for each in checkpoints]
            context.facts[CHECKPOINTS] = [each.model_dump() for each in checkpoints]

        with feed.running() if feed else nullcontext(lambda _: segmented) as data:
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

    def _job_fields(self, context: Context, feed: Feed | None) -> dict[str, Any]:
        return {
            "state": context.state,
            "output": context.output,
            "model": self.model,
            "training": self.training,
            "stopping": self.stopping,
            "continue_from": self.initial_model(),
            "threads": max(1, context.cores // context.devices),
            "devices": context.devices,
            "parts": feed and feed.parts,
        }

    def _job_and_feed(self, context: Context) -> tuple[TrainingJob, Feed | None]:
        """Corpora that are segmented already need no feed."""
        text = TextPipeline(self.text.path)
        vocabularies = TokenFiles(text.source.vocabulary_file, text.target.vocabulary_file)
        feed = self._feed(text, vocabularies, context) if self.sampling or self.epochs else None
        validation = tuple(token_files(corpus.path) for corpus in self.validation)
        job = TrainJob(**self._job_fields(context, feed), vocabularies=vocabularies, validation=validation)
        return job, feed

    def _shuffled(self, context: Context) -> "Shuffled":
        """Text that is the same in each epoch keeps its order, and the trainer shuffles it whole."""
        from jhu_robust.training.shuffling import Shuffled  # numpy is slow to import

        sizes = [corpus.summary["pairs"] for corpus in self.corpora]
        weights = self.epochs.weights(sizes) if self.epochs else [1.0] * len(sizes)
        is_drawn = self.sampling or set(weights) != {1} or (self.epochs and self.epochs.varies_pairs)
        seed = self.training.seed if is_drawn else None
        return Shuffled([corpus.path for corpus in self.corpora], weights, seed, context.scratch)

    def _feed(self, text: TextPipeline, vocabulary_files: TokenFiles, context: Context) -> Feed:
        from jhu_robust.engines.pairs import store_ids

        shuffled, vocabularies = self._shuffled(context), Vocabularies.read(vocabulary_files)

        def as_ids(lines: Lines, file: Path) -> Path:
            tokens = ((tokens_of(source), tokens_of(target)) for source, target in lines)
            store_ids(file, tokens, vocabularies, self.model.max_length)
            return file

        # Each device's process needs a core, however much text is waiting to be made.
        workers = max(1, context.cores - context.devices)
        maker = Maker(self._lines_of(shuffled, text, context), workers, _CHUNK_PAIRS)
        # Ids are read into memory, which a part fits in and a whole epoch may not.
        maker = maker if shuffled.keeps_its_order else maker._replace(store=as_ids)
        has_head_start = self.model.head_start and not self.initial_model()
        return Feed(shuffled, maker, self.training, context, has_head_start)

    def _lines_of(
        self, shuffled: "Shuffled", text: TextPipeline, context: Context
    ) -> Callable[[list["Row"], random.Random], Lines]:
        from jhu_robust.training.remembered import Remembered

        epochs, sampling = self.epochs, self.sampling
        if not epochs:
            assert sampling
            return lambda rows, draw: sampled(text, list(map(shuffled.pair, rows)), sampling, draw)
        words = read_word_list(self.misspellings.path) if self.misspellings else {}
        dictionary = Dictionary(self.dictionary.path) if self.dictionary else None
        encoder = EpochEncoder(text, epochs, sampling, words, dictionary)
        remembered = Remembered(shuffled, encoder.prepared, context.scratch / "prepared")
        tags = [use.tag for use in epochs.corpora]

        def lines(rows: list["Row"], draw: random.Random) -> Lines:
            is_made_once = shuffled.keeps_its_order
            prepared = encoder.prepared(map(shuffled.pair, rows)) if is_made_once else remembered.of(rows)
            return encoder.drawn(prepared, [tags[row.corpus] for row in rows], draw)

        return lines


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
