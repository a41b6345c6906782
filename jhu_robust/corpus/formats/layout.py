"""The one rule for which text is which, in tables and in records whose fields have names."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import Varieties, closest, reversed_in_name, variety_of
from jhu_robust.corpus.formats.cells import (
    Column,
    filled,
    holds_ids,
    holds_labels,
    holds_language_codes,
    holds_sentences,
)
from jhu_robust.corpus.formats.titles import (
    HYPOTHESIS_WORDS,
    REFERENCE_WORDS,
    SOURCE_WORDS,
    SYSTEM_WORDS,
    TRANSLATION_WORDS,
    Kind,
    Title,
    read_title,
    side_of_codes,
)
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

_FIELDS_SHOWN = 12
_WORDS_IN_AN_ORIGIN = 3
_LANGUAGE_KINDS: tuple[Kind, ...] = ("source language", "target language", "pair", "language")


class LanguageFields(NamedTuple):
    """Where each record states its own languages."""

    source: int | None = None
    target: int | None = None
    pair: int | None = None
    either: int | None = None
    """The language of one side, without saying which."""

    @property
    def exist(self) -> bool:
        return any(field is not None for field in self)

    @property
    def give_a_direction(self) -> bool:
        return self._replace(either=None).exist


class Layout(NamedTuple):
    """Fields are counted from 0."""

    source: int | None = None
    references: tuple[int, ...] = ()
    hypothesis: int | None = None
    lone_text: int | None = None
    """The only text, where nothing says which side it is."""
    language_fields: LanguageFields = LanguageFields()
    languages: tuple[str, str] = ("", "")
    """The languages that the titles of the source and the reference name."""
    reason: str = "by their order"

    @property
    def has_both_sides(self) -> bool:
        return self.source is not None and bool(self.references)

    @property
    def texts(self) -> list[int]:
        fields = (self.source, *self.references, self.hypothesis, self.lone_text)
        return [field for field in fields if field is not None]

    def turned(self) -> "Layout":
        """For records in the other direction. Titles that name a language stay right as they are."""
        if any(self.languages):
            return self
        assert self.source is not None
        return self._replace(source=self.references[0], references=(self.source,), hypothesis=None)


class Fields(NamedTuple):
    """The columns of a table, or the keys of a record."""

    file: CorpusFile
    line: int
    names: Sequence[str]
    """A table without a header is shown by its first row."""
    columns: Sequence[Column]

    def titles(self, pair: Pair) -> list[Title]:
        named = list(zip(self.names, self.columns, strict=True))
        titles = [
            read_title(name.strip(), pair, bool(filled(cells)) and holds_ids(cells)) for name, cells in named
        ]
        # Only their codes show that `from` and `to`, or `sl` and `tl`, are language fields.
        sides = [side_of_codes(name) if holds_language_codes(cells, pair) else None for name, cells in named]
        if len({*sides} - {None}) < 2:
            return titles
        return [
            Title(side, is_plain=True) if side else title for title, side in zip(titles, sides, strict=True)
        ]

    def unclear(self, doubt: str) -> InputError:
        shown = ", ".join(f"{n}: {name[:25]!r}" for n, name in enumerate(self.names[:_FIELDS_SHOWN], 1))
        return self.file.error(
            self.line,
            f"{doubt} ({shown}). Give the source and the target column, such as --columns 1,2, "
            "or `columns: [1, 2]` in a recipe.",
        )

    def describe(self, layout: Layout, pair: Pair, are_named: bool = True) -> str:
        def shown(field: int) -> str:
            return f"column {field + 1} ({self.names[field].strip()})" if are_named else f"column {field + 1}"

        is_by_record = layout.language_fields.give_a_direction and not any(layout.languages)
        source, target = ("a record's source", "its target") if is_by_record else pair
        sides = [(source, layout.source), (target, next(iter(layout.references), None))]
        sides += [("the translation", layout.hypothesis), ("the text", layout.lone_text)]
        found = ", ".join(f"{side} is {shown(field)}" for side, field in sides if field is not None)
        return f"{found}, {layout.reason}"


def given_layout(file: CorpusFile, columns: tuple[int, int]) -> Layout:
    if min(columns) < 1 or columns[0] == columns[1]:
        raise file.error(None, f"give two different columns, counted from 1, not {list(columns)}.")
    return Layout(columns[0] - 1, (columns[1] - 1,), reason="as given")


def titled_layout(fields: Fields, pair: Pair) -> Layout:
    """A title's language outranks its role. The layout is empty if the titles name no text."""
    titles = _without_remarks(fields, fields.titles(pair))
    sources, references = _by_language(fields, titles, pair)
    roles = _by_role(fields, titles, pair, names_a_reference=bool(references))
    as_source, as_reference = _sides_left(fields, roles, has_named_side=bool(sources or references))
    as_source = _narrowed(as_source, lambda n: titles[n].says_text)
    as_source = _narrowed(as_source, lambda n: titles[n].role == titles[as_source[0]].role)
    sources, references = sources or as_source, references or as_reference
    if len(sources) > 1:
        raise fields.unclear(f"more than one column may be the {pair.source} source")
    source, reference = (titles[side[0]].language if side else "" for side in (sources, references))
    layout = Layout(
        next(iter(sources), None),
        tuple(references),
        next((n for n in roles.hypotheses if n not in (*sources, *references)), None),
        language_fields=LanguageFields(*(_first(titles, kind) for kind in _LANGUAGE_KINDS)),
        languages=(source, reference),
        reason="by name",
    )
    return layout._replace(lone_text=roles.texts[0]) if len(roles.texts) == 1 and not layout.texts else layout


def other_languages(fields: Fields, layout: Layout, pair: Pair) -> list[str]:
    """All the languages that the titles name, if a side is missing and one of them is not of `pair`."""
    named = [title.language for title in fields.titles(pair) if title.language and title.is_plain]
    is_foreign = any(not closest(pair, language) for language in named)
    has_named_sides = layout.has_both_sides and (all(layout.languages) or not any(layout.languages))
    return named if is_foreign and not has_named_sides else []


def turned_by_name(file: CorpusFile, layout: Layout, pair: Pair) -> Layout:
    """A name such as `test.en-fr.tsv` gives the direction where nothing inside the file does."""
    if any(layout.languages) or layout.language_fields.give_a_direction or not layout.has_both_sides:
        return layout
    if reversed_in_name(file.path, pair):
        return layout.turned()._replace(reason=f"because the file's name says {pair.reversed()}")
    return layout


def _without_remarks(fields: Fields, titles: list[Title]) -> list[Title]:
    """A field such as `en_score` or `French notes` mentions a language without being that side."""
    roles = {title.role for title in titles if title.is_plain}
    has_both_roles = roles & {*SOURCE_WORDS} and roles & {*REFERENCE_WORDS, *TRANSLATION_WORDS}
    return [
        title if title.is_plain or not (has_both_roles or holds_ids(column)) else Title()
        for title, column in zip(titles, fields.columns, strict=True)
    ]


def _by_language(fields: Fields, titles: list[Title], pair: Pair) -> tuple[list[int], list[int]]:
    """The fields whose titles name the source's language, and those that name the target's."""

    def naming(language: str, other: str, own_words: Sequence[str]) -> list[int]:
        found = [
            n
            for n, title in enumerate(titles)
            if title.role not in HYPOTHESIS_WORDS and language in closest((language, other), title.language)
        ]
        found = _narrowed(found, lambda n: titles[n].is_plain)
        found = _narrowed(found, lambda n: not holds_ids(fields.columns[n]))
        best = Varieties(fields.file, language).choose((titles[n].language for n in found), fields.line)
        found = [n for n in found if titles[n].language in best]
        return _narrowed(found, lambda n: titles[n].role in own_words)

    sources = naming(pair.source, pair.target, SOURCE_WORDS)
    references = naming(pair.target, pair.source, REFERENCE_WORDS)
    if sources == references and variety_of(pair.source) == variety_of(pair.target):
        return [], []
    references = [n for n in references if n not in sources]
    if sum(not titles[n].is_numbered for n in references) > 1:
        raise fields.unclear(f"more than one column may be the {pair.target} target")
    return sources, references


class _Roles(NamedTuple):
    """The fields that have each role, the likeliest first."""

    sources: list[int]
    references: list[int]
    translations: list[int]
    hypotheses: list[int]
    texts: list[int]
    """Their titles, such as `sentence`, give them no role."""


def _by_role(fields: Fields, titles: list[Title], pair: Pair, names_a_reference: bool) -> _Roles:
    plain = [n for n, title in enumerate(titles) if title.is_plain and title.kind == "text"]
    unnamed = [n for n in plain if not titles[n].language]

    def with_role(words: Sequence[str], among: Sequence[int] = unnamed) -> list[int]:
        return sorted(
            (n for n in among if titles[n].role in words), key=lambda n: words.index(titles[n].role)
        )

    sources, references, translations, texts = map(
        with_role, (SOURCE_WORDS, REFERENCE_WORDS, TRANSLATION_WORDS, [""])
    )
    in_target = [n for n in plain if not titles[n].language or closest([titles[n].language], pair.target)]
    hypotheses = [
        n
        for n in with_role(HYPOTHESIS_WORDS, plain)
        if titles[n].role not in SYSTEM_WORDS or holds_sentences(fields.columns[n])
    ]
    if names_a_reference or references:
        hypotheses = hypotheses or with_role(TRANSLATION_WORDS, in_target)
    if references or translations:
        # Beside both sides, a comment is a remark on them.
        texts = [n for n in texts if "comment" not in fields.names[n].lower()]
    elif not texts:
        _refuse_a_source_of_labels(fields, titles, sources)
    sources = [
        n for n in sources if not any(_is_an_origin(fields.columns[n], fields.columns[m]) for m in texts)
    ]
    references = references or [n for n in translations if n not in hypotheses]
    return _Roles(sources, references, translations, hypotheses, texts)


def _is_an_origin(source: Column, text: Column) -> bool:
    """Beside a `text`, a `source` such as `reddit` or `Le Monde` is where the text came from."""
    is_a_word = holds_sentences(text) and not holds_sentences(source)
    return is_a_word or holds_labels(source, text, _WORDS_IN_AN_ORIGIN)


def _refuse_a_source_of_labels(fields: Fields, titles: list[Title], sources: list[int]) -> None:
    unnamed = [
        column for title, column in zip(titles, fields.columns, strict=True) if title.kind == "unknown"
    ]
    for source in sources:
        if any(holds_labels(fields.columns[source], column, _WORDS_IN_AN_ORIGIN) for column in unnamed):
            raise fields.unclear(f"column {source + 1} is called the source, but another holds the sentences")


def _sides_left(fields: Fields, roles: _Roles, has_named_side: bool) -> tuple[list[int], list[int]]:
    """The source and the references, for a side whose language no title names."""
    sources, references, translations, hypotheses, texts = roles
    if has_named_side:
        # Beside one side that has a language, the only other text is the other side, whatever its role.
        others = list(dict.fromkeys([*sources, *references, *translations, *texts]))
        others = _narrowed(others, lambda n: holds_sentences(fields.columns[n]))
        only = others if len(others) == 1 else []
        return [n for n in sources if n in others] or only, [n for n in references if n in others] or only
    if len(texts) == 2 and not (sources or references or hypotheses):
        return texts[:1], texts[1:]
    if len(texts) == 1 and bool(sources) != bool(references):
        return sources or texts, references or texts
    return sources, references


def _narrowed(fields: list[int], is_preferred: Callable[[int], bool]) -> list[int]:
    return list(filter(is_preferred, fields)) or fields


def _first(titles: list[Title], kind: Kind) -> int | None:
    return next((n for n, title in enumerate(titles) if title.kind == kind), None)
