"""Noises text, translates it and scores the result: what `measure`, the card and the studies share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.corpus.segment import on_one_line
from jhu_robust.engines import Listener
from jhu_robust.evaluation.test_sets import segmenter
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import Evaluation, setup_for
from jhu_robust.system import System
from jhu_robust.text.kytea import KyTea, model_in
from jhu_robust.text.noise import NoiseSettings, add_noise, read_word_list
from jhu_robust.text.noise.noising import WordList
from jhu_robust.text.noise.settings import NoiseKind
from jhu_robust.workflow import Context, Input

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Measurement:
    """A system, with all that decides how its input is noised and how its output is scored."""

    system: System
    scoring: ScoringSettings
    kytea: KyTea | None
    words: WordList | None
    """The misspellings from which natural noise is drawn."""
    seed: int
    listener: Listener | None

    @classmethod
    def of(
        cls,
        system: System,
        listener: Listener | None,
        natural: Path | str | None = None,
        seed: int = 1,
        scoring: ScoringSettings | None = None,
    ) -> Self:
        """Outside a run, the tokeniser follows the target language, unless `scoring` names one.

        Japanese is segmented by the system's own KyTea model, or else into characters.
        """
        settings, kytea = (scoring or ScoringSettings()).for_language(system.pair.target), None
        if settings.needs_kytea(system.pair.target):
            if folder := own_kytea_folder(system):
                kytea = KyTea(model_in(folder))
            else:
                settings = settings.model_copy(update={"tokenize": "char"})
        return cls(system, settings, kytea, read_word_list(natural) if natural else None, seed, listener)

    def noised(self, sources: Sequence[str], kind: NoiseKind, prob: float) -> list[str]:
        return list(add_noise(sources, NoiseSettings(kind=kind, prob=prob, seed=self.seed), self.words))

    def translated(self, texts: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """Translates the named texts in one call. A line with the same terms is translated only once.

        Each line stands alone, without its document, as its noised forms do.
        """
        distinct = dict.fromkeys((line, terms_of(line)) for line in chain.from_iterable(texts.values()))
        alone = [carrying(on_one_line(str(line)), terms) for line, terms in distinct]
        translations = self.system.translate(alone, listener=self.listener)
        found = dict(zip(distinct, translations, strict=True))
        return {name: [found[line, terms_of(line)] for line in lines] for name, lines in texts.items()}

    def scored(
        self,
        outputs: Mapping[str, Sequence[str]],
        references: Sequence[str],
        metrics: Iterable[str] = ("bleu",),
        sources: Sequence[str] | None = None,
    ) -> Evaluation:
        threads = self.system.translator.setup.runtime.threads
        setup = replace(setup_for(references, self.scoring, self.kytea), pair=self.system.pair)
        return Evaluation(
            outputs, replace(setup, sources=sources, threads=threads, listener=self.listener), metrics
        )


@contextmanager
def step_measurement(
    context: Context,
    system: Input,
    scoring: ScoringSettings,
    kytea: Input | None,
    misspellings: Input | None,
    seed: int = 1,
) -> Iterator[Measurement]:
    words = read_word_list(misspellings.path) if misspellings else None
    with System(system.path, threads=context.cores, allow_commands=True) as opened:
        yield Measurement(opened, scoring, segmenter(kytea), words, seed, context)


def sides(pairs: Pairs) -> tuple[list[str], list[str]]:
    return [source for source, _ in pairs], [reference for _, reference in pairs]


def own_kytea_folder(system: System) -> Path | None:
    """Where the system keeps its KyTea model, if it segments Japanese with one."""
    uses_kytea = system.has_sockeye_models and system.text.stages.tokenizer == "kytea"
    return system.text.folder if uses_kytea else None
