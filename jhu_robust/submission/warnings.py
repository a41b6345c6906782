"""Signs that a submission, though valid, is not what its author meant to hand in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from jhu_robust.corpus.documents.paragraphs import paragraphs_of
from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.languages import Pair
from jhu_robust.submission.records import Record, WmtTestSet
from jhu_robust.submission.shapes import shape_doubt
from jhu_robust.submission.source import Source
from jhu_robust.wording import count_of

_BROKEN_LINK = ": / /"
_FEWEST_REPEATS = 10
# A test set has a few short lines that rightly get the same translation.
_SHARE_OF_A_COLLAPSE = 0.2


def translation_warnings(found: Sequence[Segment], source: Source) -> Iterator[str]:
    """Segments are counted from 1, in the source's order, whatever the format."""
    translations, originals = (
        [_words(each.whole_text) if source.has_documents else each.text for each in segments]
        for segments in (found, source.segments)
    )
    total = len(translations)
    numbered = enumerate(zip(translations, originals, strict=True), 1)
    rows = [(number, new.strip(), old.strip()) for number, (new, old) in numbered if old.strip()]
    if empty := [number for number, new, _ in rows if not new]:
        yield f"{len(empty)} of {total} translations are empty; the first is segment {empty[0]}"
    if broken := [number for number, new, old in rows if _BROKEN_LINK in new and _BROKEN_LINK not in old]:
        yield f"tokenisation has broken a link in {len(broken)} translations, first in segment {broken[0]}"
    if source.has_documents:
        pairs = enumerate(zip(found, source.segments, strict=True), 1)
        yield from _shape_doubts((f"segment {n}", new.whole_text, old.whole_text) for n, (new, old) in pairs)
    copied = sum(new == old for _, new, old in rows)
    if 2 * copied > len(rows):
        yield f"{copied} of {total} translations are copies of their source"
    yield from _collapse({(new, old) for _, new, old in rows if new}, total)
    if doubt := doubt_about_side(translations, source.pair, "target"):
        yield f"it {doubt}"
    if doubt := doubt_about_side(originals, source.pair, "source"):
        yield f"its source, {source.path.name}, {doubt}"


def record_warnings(answers: Sequence[Record], test_set: WmtTestSet) -> Iterator[str]:
    """The same signs in a file of many pairs, for each target language."""
    by_target: dict[str, list[tuple[str, str]]] = {}
    documents = []
    for answer in answers:
        if (record := test_set.answered_by(answer)) and (text := answer.fields["hypothesis"]):
            documents.append((record.doc_id, text, record.source_text))
            by_target.setdefault(record.target, []).append((_words(text), _words(record.source_text)))
    yield from _shape_doubts(documents)
    for target, rows in by_target.items():
        if 2 * (copied := sum(new == old for new, old in rows)) > len(rows):
            yield f"{copied} of {len(rows)} translations into {target} are copies of their source"
        yield from _collapse(set(rows), len(rows))
        if doubt := doubt_about_side((new for new, _ in rows), Pair("und", target), "target"):
            yield f"its part for {target} {doubt}"


def _shape_doubts(documents: Iterable[tuple[str, str, str]]) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for name, translation, source in documents:
        if translation.strip() and (doubt := shape_doubt(translation, source)):
            names.setdefault(doubt, []).append(name)
    for doubt, each in names.items():
        yield f"there is {doubt} in {count_of(len(each), 'document')}; the first is {each[0]}"


def _words(document: str) -> str:
    return " ".join(paragraphs_of(document))


def _collapse(distinct_pairs: set[tuple[str, str]], total: int) -> Iterator[str]:
    sources_of = Counter(new for new, _ in sorted(distinct_pairs))
    repeated = {text: count for text, count in sources_of.most_common() if count > 1}
    if sum(repeated.values()) - len(repeated) >= max(_FEWEST_REPEATS, _SHARE_OF_A_COLLAPSE * total):
        commonest, count = next(iter(repeated.items()))
        yield (
            f"the system seems to have collapsed: {sum(repeated.values())} different sources share "
            f"{len(repeated)} translations, and {count} of them get {commonest[:60]!r}"
        )
