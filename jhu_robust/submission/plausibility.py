"""Refuses a file that is well-formed, but is no translation: blank lines, its source, or one sentence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.corpus.documents.shape import Shape
from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.languages import Pair
from jhu_robust.submission.problems import Problem
from jhu_robust.submission.records import Record, WmtTestSet
from jhu_robust.submission.source import Source
from jhu_robust.text.broken_output import units_of
from jhu_robust.text.placeholders import hide

# A test set has a few lines that are rightly copied, or that rightly get the same translation.
_FEWEST_FAULTS, _SHARE_OF_FAULTS = 10, 0.2


class Row(NamedTuple):
    place: str
    """Such as `segment 3`."""
    translation: str
    source: str


def rows_of_pair(found: Sequence[Segment], source: Source) -> list[Row]:
    """Segments are counted from 1, in the source's order, whatever the format."""
    rows = []
    for number, (new, old) in enumerate(zip(found, source.segments, strict=True), 1):
        if source.has_documents:
            rows += _lines_of_document(f"segment {number}", new.whole_text, old.whole_text)
        else:
            rows.append(Row(f"segment {number}", new.text, old.text))
    return rows


def rows_by_pair(answers: Sequence[Record], test_set: WmtTestSet) -> dict[Pair, list[Row]]:
    """Each pair is judged on its own, so that good ones cannot hide a bad one."""
    rows: dict[Pair, list[Row]] = {}
    for answer in answers:
        if record := test_set.answered_by(answer):
            pair = Pair(str(record.fields.get("src_lang") or "und"), record.target)
            text = str(answer.fields.get("hypothesis") or "")
            rows.setdefault(pair, []).extend(_lines_of_document(record.doc_id, text, record.source_text))
    return rows


def _lines_of_document(place: str, translation: str, source: str) -> list[Row]:
    """A row for each line without its markup, or one for the whole if the lines do not correspond."""
    ours, theirs = ([line.text for line in Shape.of(text).lines] for text in (translation, source))
    if len(ours) != len(theirs):
        return [Row(place, " ".join(ours), " ".join(theirs))]
    return [Row(place, *texts) for texts in zip(ours, theirs, strict=True)]


def implausibilities(rows: Sequence[Row], pair: Pair) -> Iterator[Problem]:
    due = [row for row in rows if row.source.strip()]
    translations = f"translations into {pair.target}"
    empty = [row for row in due if not row.translation.strip()]
    if _are_too_many(len(empty), len(due)):
        message = f"{len(empty)} of {len(due)} {translations} are empty; the first is {empty[0].place}"
        yield Problem(message, "empty")

    # A line that is only a link, an emoji or a number has nothing to translate.
    texts = [row for row in due if row.translation.strip() and units_of(hide(row.source).text)]
    copied = [row for row in texts if _words(row.translation) == _words(row.source)]
    if _are_too_many(len(copied), len(texts)) and not same_language(*pair):
        message = f"{len(copied)} of {len(texts)} {translations} are copies of their source"
        yield Problem(f"{message}; the first is {copied[0].place}", "copied")
    elif len(texts) >= _FEWEST_FAULTS and (doubt := language_doubt(texts, pair)):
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


def language_doubt(rows: Sequence[Row], pair: Pair) -> str | None:
    doubt = doubt_about_side((row.translation for row in rows), pair, "target")
    return doubt and f"what it gives as {pair.target} {doubt}"


def _are_too_many(faults: int, total: int) -> bool:
    return 2 * faults > total or faults >= max(_FEWEST_FAULTS, _SHARE_OF_FAULTS * total)


def _words(text: str) -> str:
    """Without case, punctuation or spacing, which a tokenizer changes even in a copy."""
    return "".join(units_of(text))
