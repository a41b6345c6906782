"""Signs that a part of a valid submission is not what its author meant to hand in."""

from collections.abc import Iterable, Iterator, Sequence

from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.submission.lost_parts import lost_part_warnings
from jhu_robust.submission.plausibility import language_doubt, rows_by_pair, rows_of_pair
from jhu_robust.submission.records import Record, WmtTestSet
from jhu_robust.submission.shapes import shape_doubt
from jhu_robust.submission.source import Source
from jhu_robust.wording import count_of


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
