"""The terms and the dictionary that hold for a system: its own, the caller's, and those of each record."""

from collections.abc import Iterator, Sequence
from functools import partial

from jhu_robust.corpus.documents.splitting import terms_of
from jhu_robust.languages import standard_language
from jhu_robust.system.description import DICTIONARY, TERMS
from jhu_robust.system.translator import Translator, TranslatorSetup
from jhu_robust.text.dictionary.dictionary import Dictionary, read_stored_terms
from jhu_robust.text.stages.stage import Line, Piece, Ranked
from jhu_robust.text.stages.terms import LookUp
from jhu_robust.text.terms.finding import TermFinder, matching_versions, missing_terms, record_finder
from jhu_robust.wording import count_of

_EXAMPLES = 3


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
        self._dictionary: Dictionary | None = None
        self.look_up: LookUp | None = None
        for setup in reversed(setups):
            if rare_below := setup.description.looks_up_below:
                self._dictionary = Dictionary(setup.folder / DICTIONARY)
                self.look_up = partial(self._dictionary.rare_words, rare_below=rare_below)

    def versions(self) -> dict[str, str]:
        of_terms = matching_versions() if self._finders else {}
        return of_terms | (self._dictionary.versions() if self._dictionary else {})

    def for_line(self, line: Line, text: str) -> Line:
        """Gives the line with all its terms. `text` is what it came from, which may be a record's."""
        own = (record_finder(terms, self._language),) if (terms := terms_of(text)) else ()
        finders = (*line.terms, *own, *self._finders)
        return line._replace(terms=finders) if finders and self._can_obey else line

    def still_missing(self, lines: Sequence[Piece], translated: Sequence[Ranked]) -> str | None:
        """Gives a warning about the terms that these translations lack, if they lack any."""
        asked = [each.line.terms_in(each.text) for each in lines]
        missing = [
            f"'{term.targets[0]}' for '{term.source}'"
            for terms, ranked in zip(asked, translated, strict=True)
            for term in missing_terms(terms, ranked[0].text, self._target_language)
        ]
        if not missing:
            return None
        total, examples = count_of(sum(map(len, asked)), "term"), list(dict.fromkeys(missing))[:_EXAMPLES]
        return f"The translations lack {len(missing):,} of the {total}, such as {', '.join(examples)}."


def _served(translator: Translator) -> Iterator[TranslatorSetup]:
    """Gives the system, and then each member of a combination that has no stages of its own."""
    yield translator.setup
    if translator.setup.description.combination and not translator.takes_whole_lines:
        for member in translator.members:
            yield from _served(member)
