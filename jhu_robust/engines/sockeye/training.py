"""The training loop around Sockeye's model."""

import math
import time
from collections.abc import Sequence

import numpy as np
import torch

from jhu_robust.engines import history
from jhu_robust.engines.child import Parent
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import TokenFiles, TrainJob, TrainResult
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.adam import Adam
from jhu_robust.engines.sockeye.batching import Pairs, Rows
from jhu_robust.engines.sockeye.device import choose_device, mixed_precision
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import decoder_states
from jhu_robust.engines.sockeye.loss import loss_by_autograd, loss_in_blocks
from jhu_robust.engines.sockeye.model_folder import Vocabularies
from jhu_robust.engines.sockeye.replicas import Replicas
from jhu_robust.engines.sockeye.scoring import sentence_losses
from jhu_robust.engines.sockeye.training_state import Position, StateFolder, set_aside_damage
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.engines.streaming import paired_lines, tokens_of
from jhu_robust.errors import DivergedError, InputError
from jhu_robust.files import link_or_copy

_SECONDS_BETWEEN_SAVES = 600
_LARGEST_LOSS = 700  # beyond this, exp overflows


def train(job: TrainJob, parent: Parent) -> TrainResult | None:
    training = _Training(job, parent)
    return training.publish(stopped_by=training.run())


class _Training:
    """All randomness is seeded by the epoch or the update, so a resumed run repeats an unbroken one."""

    def __init__(self, job: TrainJob, parent: Parent) -> None:
        self._job, self._settings, self._parent = job, job.training, parent
        self._device = choose_device(job.threads, parent, job.devices)
        self._replicas = Replicas(job.devices, self._device)
        parent.hears_only_errors = not self._replicas.leads
        for warning in self._replicas.from_leader(lambda: set_aside_damage(job.state)):
            parent.warn(warning)
        self._folder = StateFolder(job, self._device)
        self._vocabularies = Vocabularies.read(job.vocabularies)
        self._validation = self._read(job.validation, "validation")
        # The model's description comes from the first epoch's text, wherever a resume picks up.
        self._files = self._epoch_files(0)
        self._data = self._read(self._files, "training")
        self._pairs, self._pairs_left_out = len(self._data), self._data.left_out
        self._planned_epoch = 0
        self._batches = self._plan(0)

        torch.manual_seed(self._settings.seed)
        self._network = model_folder.new_model(
            job.model, self._settings.dropout, self._vocabularies, self._data
        )
        if job.continue_from:
            model_folder.inherit_weights(self._network, self._vocabularies, job.continue_from)
        self._network.to(self._device)
        self._adam = Adam(self._network.parameters(), self._settings)
        if saved := self._folder.saved:
            self._network.load_state_dict(saved.pop("weights"))
            self._adam.state = saved["optimizer"]
            self._at = Position(**saved["position"])
        else:
            self._at = Position(initial_perplexity=self._validation_perplexity())

    def run(self) -> str:
        at, saved_at = self._at, time.monotonic()
        while not (limit := at.stopped_by(self._job)):
            self._load_epoch()
            self._update(self._batches[at.batch : at.batch + self._settings.accumulate])
            at.batch += self._settings.accumulate
            if at.batch >= len(self._batches):
                at.epoch, at.batch = at.epoch + 1, 0
            self._report()
            every = self._settings.checkpoint_every
            due = at.batch == 0 if every == "epoch" else at.updates % every == 0
            if due:
                self._checkpoint()
            overdue = time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES
            if self._replicas.leads and (due or overdue or at.stopped_by(self._job)):
                self._folder.save(at, self._network.state_dict(), self._adam.state)
                saved_at = time.monotonic()
            if due:
                self._parent.send(curve=[checkpoint.perplexity for checkpoint in at.checkpoints])
        return limit

    def publish(self, stopped_by: str) -> TrainResult | None:
        at, output = self._at, self._job.output
        # A limit between two checkpoints adds one to the snapshot alone: a resume must not see it.
        extra = [self._evaluate()] if at.tokens_since_checkpoint else []
        if not self._replicas.leads:
            return None
        best = history.best(at.checkpoints + extra, self._settings.keep_best)
        kept = [output / "checkpoints" / model_folder.checkpoint_name(c.updates) for c in best]
        for checkpoint, path in zip(best, kept, strict=True):
            if checkpoint in extra:
                model_folder.save_weights(self._network, path)
            else:
                link_or_copy(self._folder.checkpoint(checkpoint.updates), path)
        model_folder.save_description(self._network, self._vocabularies, output / "model")
        link_or_copy(kept[0], output / "model" / model_folder.WEIGHTS)
        describe_mixtures(output / "model" / model_folder.WEIGHTS)
        return TrainResult(
            checkpoints=tuple(at.checkpoints + extra),
            best=tuple(checkpoint.updates for checkpoint in best),
            initial_perplexity=at.initial_perplexity,
            stopped_by=stopped_by,
            parameters=sum(p.numel() for p in self._network.parameters() if p.requires_grad),
            target_tokens=at.target_tokens,
            pairs=self._pairs,
            pairs_left_out=self._pairs_left_out,
            validation_pairs=len(self._validation),
            validation_pairs_left_out=self._validation.left_out,
        )

    def _update(self, batches: Sequence[Rows]) -> None:
        at = self._at
        at.updates += 1
        seeds = np.random.SeedSequence([self._settings.seed, at.updates])
        seed = int(seeds.generate_state(self._replicas.rank + 1)[-1])
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        dropout = Dropout(self._settings.dropout, seed)
        loss_function = loss_in_blocks if self._device.type == "cpu" else loss_by_autograd
        tokens = sum(int(self._data.target.lengths[rows].sum()) for rows in batches)
        total = torch.zeros((), device=self._device)
        for rows in self._replicas.own_share(batches):
            batch = self._data.batch(rows, self._device)
            with mixed_precision(self._device):
                states = decoder_states(self._network, batch, dropout)
                smoothed, true = loss_function(
                    self._network.output_layer, states, batch.real_labels, self._settings.label_smoothing
                )
            (smoothed / tokens).backward()
            total += true
        self._replicas.add_up(self._network.parameters(), total)
        self._adam.step(self._rate())
        at.loss_since_checkpoint += total.item()
        at.tokens_since_checkpoint += tokens
        at.target_tokens += tokens
        if not math.isfinite(at.loss_since_checkpoint):
            raise self._diverged("the loss is not a number")

    def _checkpoint(self) -> None:
        at = self._at
        at.checkpoints.append(self._evaluate())
        at.loss_since_checkpoint, at.tokens_since_checkpoint = 0.0, 0
        if self._replicas.leads and at.checkpoints[-1] in history.best(
            at.checkpoints, self._settings.keep_best
        ):
            model_folder.save_weights(self._network, self._folder.checkpoint(at.updates))

    def _evaluate(self) -> Checkpoint:
        at, perplexity = self._at, self._validation_perplexity()
        if not perplexity <= max(2 * len(self._vocabularies.target), at.initial_perplexity):
            raise self._diverged(f"the validation perplexity is {perplexity:.3g}, worse than guessing")
        if at.batch:
            self._load_epoch()
        return Checkpoint(
            updates=at.updates,
            epochs=round(at.epoch + at.batch / len(self._batches), 3),
            perplexity=perplexity,
            train_perplexity=math.exp(at.loss_since_checkpoint / at.tokens_since_checkpoint),
            learning_rate=self._rate(),
        )

    def _validation_perplexity(self) -> float:
        losses = self._replicas.from_leader(
            lambda: sentence_losses(
                self._network, self._validation, self._device, self._settings.batch_tokens
            )
        )
        return math.exp(min(losses.sum() / self._validation.target.lengths.sum(), _LARGEST_LOSS))

    def _rate(self) -> float:
        return history.learning_rate(self._settings, self._at.updates, self._at.checkpoints)

    def _diverged(self, sign: str) -> DivergedError:
        return DivergedError(
            f"Training diverged at update {self._at.updates}: {sign}. "
            f"Lower learning_rate (now {self._settings.learning_rate:g}) or lengthen warmup."
        )

    def _load_epoch(self) -> None:
        if self._planned_epoch != self._at.epoch:
            files = self._epoch_files(self._at.epoch)
            if files != self._files:
                self._files, self._data = files, self._read(files, "training")
            self._planned_epoch, self._batches = self._at.epoch, self._plan(self._at.epoch)

    def _epoch_files(self, epoch: int) -> list[TokenFiles]:
        # Writing an epoch's text deletes the last one's, which another process may still be reading.
        self._replicas.wait_for_all()
        return self._replicas.from_leader(lambda: self._parent.training_data(epoch))

    def _plan(self, epoch: int) -> list[Rows]:
        random = np.random.default_rng([self._settings.seed, epoch, 1])
        return self._data.plan_batches(self._settings.batch_tokens, random)

    def _read(self, files: Sequence[TokenFiles], role: str) -> Pairs:
        lines = (
            (tokens_of(source), tokens_of(target)) for pair in files for source, target in paired_lines(pair)
        )
        pairs = Pairs(lines, self._vocabularies, self._job.model.max_length, self._folder.path)
        if not len(pairs):
            raise InputError(
                f"There is no {role} pair to use: {pairs.left_out} were empty or longer than "
                f"the model's max_length ({self._job.model.max_length} tokens)."
            )
        return pairs

    def _report(self) -> None:
        at = self._at
        note = f"loss {at.loss_since_checkpoint / at.tokens_since_checkpoint:.2f}"
        if at.checkpoints:
            note += f", validation perplexity {at.checkpoints[-1].perplexity:.2f}"
        self._parent.report(at.updates, self._expected_updates(), "updates", note)

    def _expected_updates(self) -> int | None:
        """The nearest fixed limit. Without one, where patience would end if nothing improved."""
        at, stopping, every = self._at, self._job.stopping, self._settings.checkpoint_every
        per_epoch = math.ceil(len(self._batches) / self._settings.accumulate)
        interval = per_epoch if every == "epoch" else every
        limits = [
            history.update_limit(self._settings, stopping),
            stopping.max_epochs and stopping.max_epochs * per_epoch,
            stopping.max_checkpoints and stopping.max_checkpoints * interval,
        ]
        best = max(1, len(at.checkpoints) - history.checkpoints_since_best(at.checkpoints))
        expected = min(
            filter(None, limits), default=stopping.patience and (best + stopping.patience) * interval
        )
        return expected and max(expected, at.updates)
