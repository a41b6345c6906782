"""From the documents of a test set to the lines that a system translates, and back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.corpus.documents.line import has_the_tags_of
from jhu_robust.corpus.documents.shape import Shape
from jhu_robust.corpus.documents.tags import tag_counts
from jhu_robust.corpus.term_lists import Terms
from jhu_robust.notices import LOGGER
from jhu_robust.wording import count_of


class WholeTexts(list[str]):
    """Translations that are known to be of whole documents, however many lines those have."""


class Origin(NamedTuple):
    """The record that a line comes from."""

    id: str = ""
    """The id of its document, if it has one."""
    line: int = 0
    """Where it stands in its file."""
    instruction: str = ""


_UNKNOWN = Origin()


class LineInDocument(str):
    """A text to translate, which tells a system's stages where it stands."""

    document: Sequence[str]
    """All the lines of its document, which share this one sequence."""
    place: int
    terms: Terms = ()
    """The terms that came with its record."""
    origin = _UNKNOWN

    @classmethod
    def of(
        cls, text: str, document: Sequence[str], place: int, terms: Terms = (), origin: Origin = _UNKNOWN
    ) -> "LineInDocument":
        line = cls(text)
        line.document, line.place, line.terms, line.origin = document, place, terms, origin
        return line


def terms_of(line: str) -> Terms:
    return line.terms if isinstance(line, LineInDocument) else ()


def origin_of(line: str) -> Origin:
    return line.origin if isinstance(line, LineInDocument) else _UNKNOWN


def carrying(line: str, terms: Terms) -> str:
    """Gives the line with these terms in place of its own. It keeps its place in its document."""
    if isinstance(line, LineInDocument):
        return LineInDocument.of(line, line.document, line.place, terms, line.origin)
    return LineInDocument.of(line, (line,), 0, terms) if terms else line


class DocumentLines:
    def __init__(self, documents: Sequence[str]) -> None:
        """Each line and each phrase gets the terms and the instruction that its document carries."""
        self._documents, self._shapes = documents, list(map(Shape.of, documents))
        self.lines: list[str] = []
        phrases: list[str] = []
        for shape, document in zip(self._shapes, documents, strict=True):
            lines, asked = shape.lines, (terms_of(document), origin_of(document))
            texts = tuple(line.text.strip() for line in lines)
            for place, line in enumerate(lines):
                self.lines.append(LineInDocument.of(texts[place], texts, place, *asked))
                phrases += [LineInDocument.of(phrase, texts, place, *asked) for phrase in line.phrases]
        distinct: dict[tuple[str, Terms], str] = {}
        for phrase in phrases:
            distinct.setdefault((phrase, terms_of(phrase)), phrase)
        self.phrases = list(distinct.values())
        """What inline tags mark. Translating these too puts the tags on the right words."""

    def fits(self, count: int) -> bool:
        return count in (len(self._documents), len(self.lines), len(self.lines) + len(self.phrases))

    def joined(self, translations: Sequence[str]) -> list[str] | None:
        """The translated documents, or None if the number of translations fits nothing.

        They may be those of the lines, with or without those of the phrases after them. Translations of whole
        documents are given back unchanged.
        """
        count = len(translations)
        are_lines = count in (len(self.lines), len(self.lines) + len(self.phrases))
        are_whole = isinstance(translations, WholeTexts) or not are_lines or self._have_a_shape(translations)
        if count == len(self._documents) and are_whole:
            return list(translations)
        if not are_lines or isinstance(translations, WholeTexts):
            return None
        if count < len(self.lines) + len(self.phrases):
            LOGGER.warning(
                "The %s cover only the documents' lines, and not the %s that `data lines` prints after them.",
                count_of(count, "translation"),
                count_of(len(self.phrases), "marked phrase"),
            )
        if empty := [n for n, text in enumerate(translations[: len(self.lines)], 1) if not text.strip()]:
            LOGGER.warning(
                "The source text is kept in %s whose translation is empty. The first is line %d: %r",
                *(count_of(len(empty), "line"), empty[0], self.lines[empty[0] - 1][:60]),
            )
        return self.translated(translations)

    def translated(self, translations: Sequence[str]) -> list[str]:
        """Gives the documents, from the translations of their lines and then those of any phrases."""
        lines = iter(translations)
        phrases: dict[Terms, dict[str, str]] = defaultdict(dict)
        for phrase, translation in zip(self.phrases, translations[len(self.lines) :], strict=False):
            phrases[terms_of(phrase)][phrase] = translation
        return [
            shape.translated(lines, phrases[terms_of(document)])
            for shape, document in zip(self._shapes, self._documents, strict=True)
        ]

    def _have_a_shape(self, translations: Sequence[str]) -> bool:
        """With as many lines as documents, only the translations themselves tell which they are."""
        if list(self._documents) == self.lines:
            return True
        return any(
            "\n" in new or (tag_counts(old) and has_the_tags_of(new, old))
            for new, old in zip(translations, self._documents, strict=False)
        )
