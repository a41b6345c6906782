"""Judges the text of a well-formed submission: refuses what is no translation, and warns of lost parts."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.corpus.documents.paragraphs import paragraphs_of
from jhu_robust.corpus.documents.shape import Shape
from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.corpus.documents.stand_ins import STAND_IN
from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.languages import Pair, standard_language
from jhu_robust.submission.problems import Problem
from jhu_robust.submission.shapes import shape_doubt
from jhu_robust.text.prompts.answers import has_chatter
from jhu_robust.text.spans import find_spans, without_spans
from jhu_robust.text.stages.retry import units_of
from jhu_robust.text.terms.finding import distinct_terms, missing_terms, with_terms
from jhu_robust.wording import count_of, first_few

# A test set has a few lines that are rightly copied, or that rightly get the same translation.
_FEWEST_FAULTS, _SHARE_OF_FAULTS = 10, 0.2

_KINDS_OF_SPAN = {
    "handles": regex.compile(r"[@＠][^@]+$|/?[urUR]/"),
    "links": regex.compile(r"[^<{\[`]*?(?:://|\w\.\w)"),
    "emoji": regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}|.\ufe0f?\u20e3"),
}
_NUMBER = regex.compile(r"\d+(?:(?:[.,:'’]|\s(?=\d{3}(?!\d)))\d+)*")
_DIGITS = regex.compile(r"\d+")
_OFTEN_A_WORD = {str(number) for number in range(13)}
_HOURS_ON_A_CLOCK_OF_TWELVE = {str(hour): str(hour - 12) for hour in range(13, 25)}
_PLACES_SHOWN = 3


class Row(NamedTuple):
    """A translation beside its source."""

    place: str
    """Such as `segment 3`, or the id of a document."""
    translation: str
    source: str
    pair: Pair
    is_document: bool


def implausibilities(rows: Sequence[Row]) -> Iterator[Problem]:
    """Finds too many blank, copied or repeated lines. A good language pair cannot hide a bad one."""
    for pair, lines in _lines_by_pair(rows).items():
        yield from _implausibilities_of_pair(lines, pair)


def _lines_by_pair(rows: Sequence[Row]) -> dict[Pair, list[Row]]:
    """A document gives each line without its markup, or one row if its lines and its source's differ."""
    lines: dict[Pair, list[Row]] = {}
    for row in rows:
        ours, theirs = (
            [STAND_IN.sub("", line.text) for line in Shape.of(text).lines] if row.is_document else [text]
            for text in (row.translation, row.source)
        )
        if len(ours) != len(theirs):
            ours, theirs = [" ".join(ours)], [" ".join(theirs)]
        lines.setdefault(row.pair, []).extend(
            row._replace(translation=new, source=old) for new, old in zip(ours, theirs, strict=True)
        )
    return lines


def _implausibilities_of_pair(rows: Sequence[Row], pair: Pair) -> Iterator[Problem]:
    due = [row for row in rows if row.source.strip()]
    translations = f"translations into {pair.target}"
    empty = [row for row in due if not row.translation.strip()]
    if _are_too_many(len(empty), len(due)):
        message = f"{len(empty)} of {len(due)} {translations} are empty; the first is {empty[0].place}"
        yield Problem(message, "empty")

    # A line that is only a link, an emoji or a number has nothing to translate.
    texts = [row for row in due if row.translation.strip() and units_of(without_spans(row.source))]
    copied = [row for row in texts if _words(row.translation) == _words(row.source)]
    if _are_too_many(len(copied), len(texts)) and not same_language(*pair):
        message = f"{len(copied)} of {len(texts)} {translations} are copies of their source"
        yield Problem(f"{message}; the first is {copied[0].place}", "copied")
    elif len(texts) >= _FEWEST_FAULTS and (doubt := _language_doubt(texts, pair)):
        yield Problem(doubt, "language")

    by_source = {_words(row.source): row.translation for row in texts}
    counts = Counter(map(_words, by_source.values()))
    if _are_too_many(repeats := len(by_source) - len(counts), len(by_source)):
        ((commonest, count),) = counts.most_common(1)
        example = next(text for text in by_source.values() if _words(text) == commonest)
        yield Problem(
            f"{repeats} of {len(by_source)} {translations} repeat that of another source; "
            f"{count} different sources get {example[:60]!r}",
            "repeated",
        )


def _language_doubt(rows: Sequence[Row], pair: Pair) -> str | None:
    doubt = doubt_about_side((row.translation for row in rows), pair, "target")
    return doubt and f"what it gives as {pair.target} {doubt}"


def _are_too_many(faults: int, total: int) -> bool:
    return 2 * faults > total or faults >= max(_FEWEST_FAULTS, _SHARE_OF_FAULTS * total)


def _words(text: str) -> str:
    """Without case, punctuation or spacing, which a tokenizer changes even in a copy."""
    return "".join(units_of(text))


def doubts(rows: Sequence[Row]) -> Iterator[str]:
    """Gives the signs that a part of a valid submission is not what its author meant to hand in."""
    if empty := [row for row in rows if row.source.strip() and not row.translation.strip()]:
        yield f"{len(empty)} of {len(rows)} translations are empty; the first is {empty[0].place}"
    places: dict[str, list[str]] = {}
    for row in (row for row in rows if row.is_document and row.translation.strip()):
        if doubt := shape_doubt(row.translation, row.source):
            places.setdefault(doubt, []).append(row.place)
    for doubt, each in places.items():
        yield f"there is {doubt} in {count_of(len(each), 'document')}; the first is {each[0]}"
    by_pair = _lines_by_pair(rows)
    judged = [*(row for row in rows if row.is_document), *chain(*by_pair.values())]
    if chatty := dict.fromkeys(
        row.place for row in judged if has_chatter(row.translation, row.source, row.pair)
    ):
        where = f"{count_of(len(chatty), 'translation')}; the first is {next(iter(chatty))}"
        yield f"a chat model's reasoning, preamble or remark seems to stand in {where}"
    yield from _lost_parts([line for lines in by_pair.values() for line in lines])
    yield from filter(None, (_language_doubt(lines, pair) for pair, lines in by_pair.items()))


def _lost_parts(rows: Sequence[Row]) -> Iterator[str]:
    """Gives a warning for each kind, such as `it lacks 2 of the source's 9 links, first in segment 4`."""
    totals: Counter[str] = Counter()
    places: dict[str, list[str]] = {kind: [] for kind in ("links", "handles", "emoji", "numbers")}
    for row in rows:
        for kind, is_kept in _parts(row) if row.translation.strip() else ():
            totals[kind] += 1
            places[kind] += [] if is_kept else [row.place]
    for kind, lost in places.items():
        if lost:
            first = ", ".join(list(dict.fromkeys(lost))[:_PLACES_SHOWN])
            yield f"it lacks {len(lost)} of the source's {totals[kind]} {kind}, first in {first}"


def doubts_about_terms(rows: Sequence[Row], listed: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Warns of the missing terms of one language pair. `listed` holds for all rows, beside a row's own."""
    if not (rows and (listed or any(terms_of(row.source) for row in rows))):
        return
    source_language, language = map(standard_language, rows[0].pair)
    # The lines of a document are compared as a whole, without their markup.
    rows = [
        row._replace(
            translation=_shown(row.translation), source=carrying(_shown(row.source), terms_of(row.source))
        )
        if row.is_document
        else row
        for row in rows
    ]
    sources = with_terms((row.source for row in rows), listed, source_language)
    asked = [distinct_terms(line, source_language) for line in sources]
    missing = [
        f"{term.targets[0]!r} for {term.source!r} in {row.place}"
        for row, terms in zip(rows, asked, strict=True)
        for term in missing_terms(terms, row.translation, language)
    ]
    if missing:
        total = count_of(sum(map(len, asked)), "term")
        yield f"it lacks {len(missing)} of the source's {total}: {first_few(missing, _PLACES_SHOWN)}"
    elif not any(asked):
        yield f"its source has none of the terms; check that each row has the {source_language} term first"


def _shown(document: str) -> str:
    return "\n\n".join(paragraphs_of(document))


def _parts(row: Row) -> Iterator[tuple[str, bool]]:
    """The kind of each part of the source, and whether the translation has it."""
    spans, translation = find_spans(row.source), _plain(row.translation)
    # Looking a span up is quicker than searching a long translation for it.
    kept = {row.translation[start:end] for start, end, _ in find_spans(row.translation)} if spans else set()
    for span in spans:
        text = row.source[span.start : span.end]
        if kind := next((kind for kind, pattern in _KINDS_OF_SPAN.items() if pattern.match(text)), None):
            yield kind, text in kept or _plain(text) in translation
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(row.source)]
    prose = "\n\n".join(row.source[start:end] for start, end in zip(starts, ends, strict=True))
    written = {_value(each) for pattern in (_NUMBER, _DIGITS) for each in pattern.findall(translation)}
    significant = {each.rstrip("0") for each in written}

    def is_kept(number: str) -> bool:
        """`1 500` may become `1,500` or `1.5k`, and `20:30` may become `8.30 pm`."""
        lacking = set(map(_value, _DIGITS.findall(number))) - written - {"0"}
        lacking = {each for each in lacking if _HOURS_ON_A_CLOCK_OF_TWELVE.get(each) not in written}
        return not lacking or _value(number).rstrip("0") in significant

    for number in _NUMBER.findall(_plain(prose)):
        if _value(number) not in _OFTEN_A_WORD:
            yield "numbers", is_kept(number)


def _value(number: str) -> str:
    """Its digits in ASCII, without separators or leading zeros."""
    return "".join(str(int(digit)) for digit in number if digit.isdecimal()).lstrip("0") or "0"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\ufe0f", "")
