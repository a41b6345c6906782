"""Continued training of a pretrained model."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.engines.jobs import TrainingJob
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TuneJob
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.text.epochs import EpochSettings, varied
from jhu_robust.text.noise import read_word_list
from jhu_robust.text.parallel import CHUNK_LINES
from jhu_robust.text.settings import Hardening, HardenSettings
from jhu_robust.training.feed import Feed, Lines, Maker, as_token_files
from jhu_robust.training.train import Train, TrainTrial
from jhu_robust.workflow import Context, Input, package_versions

if TYPE_CHECKING:
    from jhu_robust.training.shuffling import Row

_CHUNK_PAIRS = 50_000


class Tune(Train):
    """Its `text` is the model that it starts from, which has its own tokenizer, so all corpora are raw."""

    kind = "tune"
    version = 3

    pair: str
    prompting: Prompting
    lora_rank: int | None
    harden: Hardening
    """The model learns from text that has gone through the same stages as its input will."""
    epochs: EpochSettings = field(kw_only=True)
    examples: Input | None = field(default=None, kw_only=True)
    """The corpus from which a chat model's examples come."""

    def tools(self) -> Mapping[str, str]:
        lora = package_versions("peft") if self.lora_rank else {}
        # A better repair is no reason to repeat a finished training, so the stages' version is left out.
        return {**super().tools(), **lora, **(package_versions("wordfreq") if self.harden else {})}

    def _trial_type(self) -> type[TrainTrial]:
        return TuneTrial

    def initial_model(self) -> Path:
        return self.text.path

    def _job_and_feed(self, context: Context) -> tuple[TrainingJob, Feed]:
        words = read_word_list(self.misspellings.path) if self.misspellings else {}
        shuffled, language = self._shuffled(context), Pair.parse(self.pair).source
        harden = self.harden.model_dump() if isinstance(self.harden, HardenSettings) else self.harden
        # The stages only try the model on a few sentences, which need no examples.
        settings = self.prompting.model_dump(exclude={"examples"})
        system = System(
            self.text.path, threads=context.cores, pair=self.pair, settings=settings, harden=harden
        )

        def staged(pairs: Iterable[tuple[str, str]]) -> Lines:
            # The session is closed again, so that it holds no memory while the model trains.
            with system:
                return list(chain.from_iterable(map(system.training_text, in_chunks(pairs, CHUNK_LINES))))

        def lines(rows: list["Row"], draw: random.Random) -> Lines:
            return staged(varied(*shuffled.pair(row), language, self.epochs, words, draw) for row in rows)

        # The stages may open a session for each chunk, so there are few chunks, and one at a time.
        feed = Feed(shuffled, Maker(lines, 1, _CHUNK_PAIRS), self.training, context)
        held_out = (pair for corpus in self.validation for pair in stored_pairs(corpus.path))
        model = Model(folder=self.text.path, pair=self.pair, prompting=self.prompting)
        job = TuneJob(
            **self._job_fields(context, feed),
            validation=(as_token_files(staged(held_out), context.scratch / "validation"),),
            pretrained=model,
            lora_rank=self.lora_rank,
            examples=self.examples and self.examples.path,
        )
        return job, feed


class TuneTrial(TrainTrial, Tune):
    kind = "tune-trial"
