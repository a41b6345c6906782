"""Continued training of a pretrained model."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import field
from itertools import chain
from pathlib import Path

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.engines.engine import TrainingData
from jhu_robust.engines.jobs import TokenFiles, TrainingJob
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TuneJob
from jhu_robust.files import remove
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.text.epochs import EpochSettings, by_weight, varied
from jhu_robust.text.noise import read_word_list
from jhu_robust.text.parallel import CHUNK_LINES
from jhu_robust.text.settings import Hardening, HardenSettings
from jhu_robust.training.train import Train, TrainTrial, token_files
from jhu_robust.workflow import Context, package_versions

_Pairs = Iterable[tuple[str, str]]


class Tune(Train):
    """Its `text` is the model that it starts from, which has its own tokenizer, so all corpora are raw."""

    kind = "tune"
    version = 2

    pair: str
    prompting: Prompting
    lora_rank: int | None
    harden: Hardening
    """The model learns from text that has gone through the same stages as its input will."""
    epochs: EpochSettings = field(kw_only=True)

    def tools(self) -> Mapping[str, str]:
        lora = package_versions("peft") if self.lora_rank else {}
        # A better repair is no reason to repeat a finished training, so the stages' version is left out.
        return {**super().tools(), **lora, **(package_versions("wordfreq") if self.harden else {})}

    def _trial_type(self) -> type[TrainTrial]:
        return TuneTrial

    def initial_model(self) -> Path:
        return self.text.path

    def _job_and_data(self, context: Context) -> tuple[TrainingJob, TrainingData]:
        words = read_word_list(self.misspellings.path) if self.misspellings else {}
        weights = self.epochs.weights(each.summary["pairs"] for each in self.corpora)
        harden = self.harden.model_dump() if isinstance(self.harden, HardenSettings) else self.harden
        settings = self.prompting.model_dump()
        system = System(
            self.text.path, threads=context.cores, pair=self.pair, settings=settings, harden=harden
        )

        def write(pairs: _Pairs, folder: Path) -> Path:
            folder.mkdir(parents=True)
            # The session is closed again, so that it holds no memory while the model trains.
            with system:
                chunks = map(system.training_text, in_chunks(pairs, CHUNK_LINES))
                store_pairs(folder, chain.from_iterable(chunks))
            return folder

        def drawn(epoch: int) -> _Pairs:
            draw, language = random.Random(f"{self.training.seed} {epoch}"), Pair.parse(self.pair).source
            for corpus, weight in zip(self.corpora, weights, strict=True):
                for pair in by_weight(stored_pairs(corpus.path), weight, draw):
                    yield varied(*pair, language, self.epochs, words, draw)

        def epoch_files(epoch: int) -> list[TokenFiles]:
            remove(context.scratch / "epochs")
            return [token_files(write(drawn(epoch), context.scratch / "epochs" / str(epoch)))]

        held_out = (pair for corpus in self.validation for pair in stored_pairs(corpus.path))
        model = Model(folder=self.text.path, pair=self.pair, prompting=self.prompting)
        job = TuneJob(
            **self._job_fields(context),
            validation=(token_files(write(held_out, context.scratch / "validation")),),
            pretrained=model,
            lora_rank=self.lora_rank,
        )
        return job, epoch_files


class TuneTrial(TrainTrial, Tune):
    kind = "tune-trial"
