"""The terms and the dictionary that hold for a system: its own, the caller's, and those of each record."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from jhu_robust.corpus.documents.splitting import terms_of
from jhu_robust.languages import standard_language
from jhu_robust.system.description import DICTIONARY, TERMS
from jhu_robust.system.translator import Translator, TranslatorSetup
from jhu_robust.text.dictionary.dictionary import Dictionary, read_stored_terms
from jhu_robust.text.stages.stage import Line
from jhu_robust.text.terms.finding import (
    FoundTerm,
    TermFinder,
    matching_versions,
    missing_terms,
    record_finder,
    terms_outside_spans,
)
from jhu_robust.wording import count_of

_EXAMPLES = 3
_CACHED_TEXTS = 20_000


class AskedWords:
    def __init__(self, translator: Translator, given: Sequence[tuple[str, str]]) -> None:
        self._language, self._target_language = map(standard_language, translator.pair)
        self._can_obey, setups = translator.translates_any_text, list(_served(translator))
        # The members of a combination mostly have the same terms.
        stored = {
            tuple(read_stored_terms(each.folder / TERMS)): None
            for each in setups
            if each.description.has_terms
        }
        self._finders = tuple(TermFinder(terms, self._language) for terms in (given, *stored) if terms)
        looking_up = [(each.folder, below) for each in setups if (below := each.description.looks_up_below)]
        self._dictionary = Dictionary(looking_up[0][0] / DICTIONARY) if looking_up else None
        self._look_up: Callable[[str], list[FoundTerm]] | None = None
        if self._dictionary:
            rare_words = partial(self._dictionary.rare_words, rare_below=looking_up[0][1])
            self._look_up = lru_cache(_CACHED_TEXTS)(rare_words)

    def versions(self) -> dict[str, str]:
        of_terms = matching_versions() if self._finders else {}
        return of_terms | (self._dictionary.versions() if self._dictionary else {})

    def for_line(self, line: Line, text: str) -> Line:
        """Gives the line with its terms and its dictionary. `text` is the input that it came from."""
        return line._replace(
            terms=(*line.terms, *self._finders_for(text)), look_up=line.look_up or self._look_up
        )

    def _finders_for(self, text: str) -> tuple[TermFinder, ...]:
        own = (record_finder(terms, self._language),) if (terms := terms_of(text)) else ()
        return (*own, *self._finders) if self._can_obey else ()

    def still_missing(self, translated: Sequence[tuple[str, str]]) -> str | None:
        """Takes texts with their translations, and gives a warning if those lack any terms."""
        asked, missing = 0, list[str]()
        # A term counts once in each text, as it does in the metric.
        for text, translation in translated:
            terms = terms_outside_spans(text, self._finders_for(text))
            asked += len({term.source for term in terms})
            lacking = missing_terms(terms, translation, self._target_language)
            missing += dict.fromkeys(f"'{term.targets[0]}' for '{term.source}'" for term in lacking)
        if not missing:
            return None
        examples = ", ".join(list(dict.fromkeys(missing))[:_EXAMPLES])
        return f"The translations lack {len(missing):,} of the {count_of(asked, 'term')}, such as {examples}."


def _served(translator: Translator) -> Iterator[TranslatorSetup]:
    """Gives the system, and then each member of a combination that has no stages of its own."""
    yield translator.setup
    if translator.setup.description.combination and not translator.takes_whole_lines:
        for member in translator.members:
            yield from _served(member)
