"""The training loop of all engines: epochs, checkpoints, stopping and resuming. It runs in the child."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from jhu_robust.engines import history
from jhu_robust.engines.child import Parent
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import (
    CorpusStatistics,
    EpochParts,
    Part,
    TextFile,
    TrainingJob,
    TrainJob,
    TrainResult,
)
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies, checkpoint_name
from jhu_robust.engines.pairs import Pairs, Rows, StoredPairs
from jhu_robust.engines.stock_config import restate_statistics
from jhu_robust.engines.streaming import TokenPair, paired_lines, tokens_of
from jhu_robust.engines.training_state import Arrays, Position, StateFolder, set_aside_damage
from jhu_robust.errors import DivergedError, InputError
from jhu_robust.files import link_or_copy

_SECONDS_BETWEEN_SAVES = 600
_NOTEWORTHY_WAIT, _SECONDS_TO_JUDGE_IT = 0.1, 60
_LARGEST_LOSS = 700  # beyond this, exp overflows
_WHOLE = EpochParts(pairs=1, smallest=1, largest=1)
"""Makes each epoch one part, whatever its size."""

_Value = TypeVar("_Value")


class Learner(Protocol):
    """What an engine gives the loop: a model with its optimiser."""

    @property
    def parameters(self) -> int: ...

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        """Gives the batches of this text in their order. They hold every pair once."""

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        """Returns the batches' summed loss, without label smoothing. `number` counts from 1."""

    def losses(self, data: Pairs) -> NDArray[np.float64]:
        """Gives each target's negative log-probability, without dropout or label smoothing."""

    def state(self) -> Arrays:
        """Gives the weights and the optimiser's state."""

    def restore(self, state: Arrays) -> None: ...

    def write_weights(self, path: Path) -> None: ...

    def describe(self, folder: Path) -> None:
        """Makes a model of a folder that has only weights."""


class Processes:
    """The processes of one training. This base class stands for a single one."""

    rank = 0

    @property
    def leads(self) -> bool:
        """The leader alone speaks to the parent and writes files."""
        return self.rank == 0

    def from_leader(self, compute: Callable[[], _Value]) -> _Value:
        """Gives all processes the leader's value, so that rounding cannot make them decide differently."""
        return compute()

    def wait_for_all(self) -> None:
        return


NewLearner = Callable[[Vocabularies, CorpusStatistics], Learner]


class Encoding(NamedTuple):
    """How the lines of a training's files become tokens."""

    vocabularies: Vocabularies
    tokens: Callable[[str, str], TokenPair] = lambda source, target: (tokens_of(source), tokens_of(target))


def run_training(
    job: TrainingJob,
    parent: Parent,
    new_learner: NewLearner,
    processes: Processes,
    encoding: Encoding | None = None,
) -> TrainResult | None:
    """Without an `encoding`, the files hold the tokens of the job's vocabularies."""
    if not encoding:
        assert isinstance(job, TrainJob)
        encoding = Encoding(Vocabularies.read(job.vocabularies))
    training = _Training(job, parent, new_learner, processes, encoding)
    return training.publish(stopped_by=training.run())


class _Training:
    """All randomness is seeded by the part or the update, so a resumed run repeats an unbroken one."""

    def __init__(
        self,
        job: TrainingJob,
        parent: Parent,
        new_learner: NewLearner,
        processes: Processes,
        encoding: Encoding,
    ) -> None:
        self._job, self._settings, self._parent, self._processes = job, job.training, parent, processes
        parent.hears_only_errors = not processes.leads
        for warning in processes.from_leader(lambda: set_aside_damage(job.state)):
            parent.warn(warning)
        self._folder = StateFolder(job)
        self._vocabularies, self._tokens = encoding
        if job.model.tying == "all" and self._vocabularies.source != self._vocabularies.target:
            raise InputError("`tying: all` needs one vocabulary for both languages.")
        self._validation = self._read(job.validation, "validation")
        self._parts = job.parts or _WHOLE
        self._files: list[TextFile] | None = None
        self._read_part: Part | None = None
        self._planned_part: Part | None = None
        self._batches: list[Rows] = []

        first = self._parts.part(0, 0)
        self._at = self._folder.position or Position(
            statistics=self._text_of(first).statistics(), counted=first.end
        )
        self._learner = new_learner(self._vocabularies, self._at.statistics)
        if self._folder.position:
            self._folder.load(self._learner.restore)
        else:
            self._at.initial_perplexity = self._validation_perplexity()

    def run(self) -> str:
        at, saved_at, waits = self._at, time.monotonic(), _Waits()
        while not (limit := at.stopped_by(self._job)):
            part = waits.timed(self._load_part)
            self._update(self._batches[at.batch : at.batch + self._settings.accumulate])
            at.batch += self._settings.accumulate
            if at.batch >= len(self._batches):
                (at.epoch, at.start, _), at.batch = self._parts.after(part), 0
            self._report(part, waits)
            every = self._settings.checkpoint_every
            due = at.start == at.batch == 0 if every == "epoch" else at.updates % every == 0
            if due:
                self._checkpoint()
            overdue = time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES
            if self._processes.leads and (due or overdue or at.stopped_by(self._job)):
                self._folder.save(at, self._learner.state())
                saved_at = time.monotonic()
            if due:
                self._parent.send(checkpoints=[checkpoint.model_dump() for checkpoint in at.checkpoints])
        return limit

    def publish(self, stopped_by: str) -> TrainResult | None:
        at, output = self._at, self._job.output
        # A limit between two checkpoints adds one to the snapshot alone: a resume must not see it.
        extra = [self._evaluate()] if at.tokens_since_checkpoint else []
        if not self._processes.leads:
            return None
        best = history.best(at.checkpoints + extra, self._settings.keep_best)
        kept = [output / "checkpoints" / checkpoint_name(c.updates) for c in best]
        (output / "checkpoints").mkdir(parents=True, exist_ok=True)
        for checkpoint, path in zip(best, kept, strict=True):
            if checkpoint in extra:
                self._learner.write_weights(path)
            else:
                link_or_copy(self._folder.checkpoint(checkpoint.updates), path)
        link_or_copy(kept[0], output / "model" / WEIGHTS)
        self._learner.describe(output / "model")
        if self._job.parts and isinstance(self._job, TrainJob):
            restate_statistics(output / "model", at.statistics)
        to_whole_epoch = self._parts.pairs / (at.counted or self._parts.pairs)
        return TrainResult(
            checkpoints=tuple(at.checkpoints + extra),
            best=tuple(checkpoint.updates for checkpoint in best),
            initial_perplexity=at.initial_perplexity,
            stopped_by=stopped_by,
            parameters=self._learner.parameters,
            target_tokens=at.target_tokens,
            pairs=round(to_whole_epoch * at.statistics.num_sents),
            pairs_left_out=round(to_whole_epoch * at.statistics.num_discarded),
            validation_pairs=len(self._validation),
            validation_pairs_left_out=self._validation.left_out,
        )

    def _update(self, batches: Sequence[Rows]) -> None:
        at = self._at
        at.updates += 1
        seeds = np.random.SeedSequence([self._settings.seed, at.updates])
        seed = int(seeds.generate_state(self._processes.rank + 1)[-1])
        at.loss_since_checkpoint += self._learner.update(self._data, batches, at.updates, seed, self._rate())
        tokens = self._data.target_tokens(batches)
        at.tokens_since_checkpoint += tokens
        at.target_tokens += tokens
        if not math.isfinite(at.loss_since_checkpoint):
            raise self._diverged("the loss is not a number")

    def _checkpoint(self) -> None:
        at = self._at
        at.checkpoints.append(self._evaluate())
        at.loss_since_checkpoint, at.tokens_since_checkpoint = 0.0, 0
        if self._processes.leads and at.checkpoints[-1] in history.best(
            at.checkpoints, self._settings.keep_best
        ):
            self._folder.add_checkpoint(at.updates, self._learner.write_weights)

    def _evaluate(self) -> Checkpoint:
        at, perplexity = self._at, self._validation_perplexity()
        if not perplexity <= max(2 * len(self._vocabularies.target), at.initial_perplexity):
            raise self._diverged(f"the validation perplexity is {perplexity:.3g}, worse than guessing")
        into_part = at.batch and (self._load_part().end - at.start) * at.batch / len(self._batches)
        return Checkpoint(
            updates=at.updates,
            epochs=round(at.epoch + (at.start + into_part) / self._parts.pairs, 3),
            perplexity=perplexity,
            train_perplexity=math.exp(at.loss_since_checkpoint / at.tokens_since_checkpoint),
            learning_rate=self._rate(),
        )

    def _validation_perplexity(self) -> float:
        losses = self._processes.from_leader(lambda: self._learner.losses(self._validation))
        return math.exp(min(losses.sum() / self._validation.target.lengths.sum(), _LARGEST_LOSS))

    def _rate(self) -> float:
        return history.learning_rate(self._settings, self._at.updates, self._at.checkpoints)

    def _diverged(self, sign: str) -> DivergedError:
        return DivergedError(
            f"Training diverged at update {self._at.updates}: {sign}. "
            f"Lower learning_rate (now {self._settings.learning_rate:g}) or lengthen warmup."
        )

    def _load_part(self) -> Part:
        at = self._at
        if self._planned_part != (part := self._parts.part(at.epoch, at.start)):
            data = self._text_of(part)
            if (part.epoch, part.start) == (0, at.counted):
                at.statistics, at.counted = at.statistics.joined(data.statistics()), part.end
            data.is_a_part = part.end - part.start < self._parts.pairs
            random = np.random.default_rng([self._settings.seed, part.epoch, 1 + part.start])
            self._planned_part, self._batches = part, self._learner.plan_batches(data, random)
        return part

    def _text_of(self, part: Part) -> Pairs:
        if self._read_part != part:
            # Asking for a part deletes the last one's files, which another process may still be reading.
            self._processes.wait_for_all()
            files = self._processes.from_leader(lambda: self._parent.training_data(part))
            if files != self._files:
                self._files, self._data = files, self._read(files, "training")
            self._read_part = part
        return self._data

    def _read(self, files: Sequence[TextFile], role: str) -> Pairs:
        if of_ids := [file for file in files if isinstance(file, Path)]:
            pairs: Pairs = StoredPairs(of_ids)
        else:
            lines = (pair for file in files if not isinstance(file, Path) for pair in paired_lines(file))
            tokens = starmap(self._tokens, lines)
            pairs = Pairs(tokens, self._vocabularies, self._job.model.max_length, self._folder.path)
        if not len(pairs):
            raise InputError(
                f"There is no {role} pair to use: {pairs.left_out} were empty or longer than "
                f"the model's max_length ({self._job.model.max_length} tokens)."
            )
        return pairs

    def _report(self, part: Part, waits: "_Waits") -> None:
        at = self._at
        note = f"loss {at.loss_since_checkpoint / at.tokens_since_checkpoint:.2f}"
        if at.checkpoints:
            note += f", validation perplexity {at.checkpoints[-1].perplexity:.2f}"
        self._parent.report(at.updates, self._expected_updates(part), "updates", note + waits.note())

    def _expected_updates(self, part: Part) -> int | None:
        """Gives the nearest fixed limit, or else the update at which patience would end without gains."""
        at, stopping = self._at, self._job.stopping
        per_part = math.ceil(len(self._batches) / self._settings.accumulate)
        per_epoch = round(per_part * self._parts.pairs / (part.end - part.start))
        interval = history.checkpoint_interval(self._settings, per_epoch)
        limit = history.nearest_limit(self._settings, stopping, per_epoch)
        best = max(1, len(at.checkpoints) - history.checkpoints_since_best(at.checkpoints))
        expected = limit or (stopping.patience and (best + stopping.patience) * interval)
        return expected and max(expected, at.updates)


class _Waits:
    """How long a training waits for text and reads it, once it has had its first."""

    def __init__(self) -> None:
        self._since: float | None = None
        self._seconds = 0.0

    def timed(self, load: Callable[[], Part]) -> Part:
        before, part = time.monotonic(), load()
        if self._since is None:
            self._since = time.monotonic()
        else:
            self._seconds += time.monotonic() - before
        return part

    def note(self) -> str:
        passed = time.monotonic() - (self._since or 0)
        is_noteworthy = passed > _SECONDS_TO_JUDGE_IT and self._seconds > _NOTEWORTHY_WAIT * passed
        return f", waits for text {self._seconds / passed:.0%} of the time" if is_noteworthy else ""
