"""Any translator, with noisy text repaired before it and its output repaired after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from statistics import fmean

from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.system.line_translation import LineTranslation
from jhu_robust.system.retrying import CANDIDATES, mended_translations
from jhu_robust.system.translator import Loss, Translation, Translator
from jhu_robust.text.hardening.repairs import Repairs, Sentence
from jhu_robust.text.hardening.settings import HardenSettings
from jhu_robust.text.hardening.stand_ins import best_copied_shape
from jhu_robust.text.hardening.words import require_word_lists
from jhu_robust.workflow import package_versions

VERSION = 2
"""Raise it when a repair changes, and runs translate again."""

_LINES_AT_ONCE = 5000


def hardened(translator: Translator, settings: HardenSettings | None) -> Translator:
    """The translator with these settings in place of any that it had."""
    plain = unhardened(translator)
    plain.setup = replace(
        plain.setup, description=plain.setup.description.model_copy(update={"harden": None})
    )
    plain.marks_gaps = bool(settings and settings.characters)
    return Hardened(plain, settings) if settings else plain


def unhardened(translator: Translator) -> Translator:
    return translator.members[0] if isinstance(translator, Hardened) else translator


def hardening_versions() -> dict[str, str]:
    require_word_lists()
    return {"hardening": str(VERSION), **package_versions("wordfreq")}


class Hardened(Translator):
    takes_whole_lines = True

    def __init__(self, plain: Translator, settings: HardenSettings) -> None:
        description = plain.setup.description.model_copy(update={"harden": settings})
        super().__init__(replace(plain.setup, description=description, members=[plain]))
        self._plain, self._settings, self._lines = plain, settings, LineTranslation(plain)
        self.abilities = plain.abilities
        if not plain.translates_any_text:
            raise InputError(f"{description.name} is {plain.in_words}, which cannot be hardened.")
        self.repairs = Repairs(settings, plain.pair, plain.word_costs, cache(self._measure_stand_ins))

    @property
    def pair(self) -> Pair:
        return self._plain.pair

    @property
    def in_words(self) -> str:
        return f"{self._plain.in_words}, hardened"

    def versions(self) -> dict[str, str]:
        return self._plain.versions() | hardening_versions()

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        require_word_lists()
        self._plain.ensure_installed(announce)

    def load(self, listener: Listener | None) -> None:
        self._plain.load(listener)
        self.repairs.load()

    def tokens(self, piece: str) -> list[str]:
        return [token for each in self.repairs.cut(piece) for token in self._plain.tokens(each.text)]

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        def translate(texts: list[str], size: int) -> list[list[Translation]]:
            return list(self._lines.candidates(texts, size, beam and max(beam, size), listener))

        # The search has these further candidates anyway, and one may stand in for a faulty first.
        width = beam or self.setup.description.decoding.beam
        offered = max(size, min(width, CANDIDATES)) if self._settings.retry else size
        left = iter(pieces)
        while lines := list(map(self.repairs.cut, islice(left, _LINES_AT_ONCE))):
            texts = list(dict.fromkeys(each.text for line in lines for each in line if each.text))
            ranked = dict(zip(texts, self._lines.candidates(texts, offered, beam, listener), strict=True))
            if self._settings.retry:
                ranked |= mended_translations(ranked, offered, translate, self.pair.target)
            for line in lines:
                yield self._joined(line, [ranked[each.text][:size] for each in line if each.text])

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterable[Loss | None]:
        """Pairs are scored as they are, because a filter must see their noise."""
        return self._lines.losses(pairs, listener)

    def _joined(self, line: Sequence[Sentence], by_sentence: list[list[Translation]]) -> list[Translation]:
        ranks = max(map(len, by_sentence), default=0)
        by_rank = ([ranked[min(rank, len(ranked) - 1)] for ranked in by_sentence] for rank in range(ranks))
        return [
            Translation(
                self.repairs.join(line, [each.text for each in own]), fmean(each.score for each in own)
            )
            for own in by_rank
        ] or [Translation(self.repairs.join(line, []), 0.0)]

    def _measure_stand_ins(self) -> str | None:
        def translate(probes: list[str]) -> Iterator[str]:
            return (best.text for (best,) in self._lines.candidates(probes, 1, 1, None))

        return best_copied_shape(self.pair.source, translate, self.repairs.alphabet.has)
