"""Signs that a part of a valid submission is not what its author meant to hand in."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex

from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.submission.plausibility import Row, language_doubt, rows_by_pair, rows_of_pair
from jhu_robust.submission.records import Record, WmtTestSet
from jhu_robust.submission.shapes import shape_doubt
from jhu_robust.submission.source import Source
from jhu_robust.text.spans import find_spans
from jhu_robust.wording import count_of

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


def translation_warnings(found: Sequence[Segment], source: Source) -> Iterator[str]:
    pairs = list(enumerate(zip(found, source.segments, strict=True), 1))
    if empty := [number for number, (new, old) in pairs if old.text.strip() and not new.text.strip()]:
        yield f"{len(empty)} of {len(found)} translations are empty; the first is segment {empty[0]}"
    if source.has_documents:
        yield from _shape_doubts((f"segment {n}", new.whole_text, old.whole_text) for n, (new, old) in pairs)
    rows = rows_of_pair(found, source)
    yield from lost_part_warnings(rows)
    yield from filter(None, [language_doubt(rows, source.pair)])
    if doubt := doubt_about_side((row.source for row in rows), source.pair, "source"):
        yield f"its source, {source.path.name}, {doubt}"


def record_warnings(answers: Sequence[Record], test_set: WmtTestSet) -> Iterator[str]:
    """The same signs in a file of many pairs."""
    yield from _shape_doubts(
        (record.doc_id, answer.fields["hypothesis"], record.source_text)
        for answer in answers
        if (record := test_set.answered_by(answer))
    )
    by_pair = rows_by_pair(answers, test_set)
    yield from lost_part_warnings([row for rows in by_pair.values() for row in rows])
    yield from filter(None, (language_doubt(rows, pair) for pair, rows in by_pair.items()))


def _shape_doubts(documents: Iterable[tuple[str, str, str]]) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for name, translation, source in documents:
        if translation.strip() and (doubt := shape_doubt(translation, source)):
            names.setdefault(doubt, []).append(name)
    for doubt, each in names.items():
        yield f"there is {doubt} in {count_of(len(each), 'document')}; the first is {each[0]}"


def lost_part_warnings(rows: Sequence[Row]) -> Iterator[str]:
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
