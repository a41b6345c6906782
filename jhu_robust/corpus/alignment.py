"""Matching the segments of one file with those of another, so that none is shifted or lost."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError


def side_by_side(
    sources: Iterable[Segment], targets: Iterable[Segment], source_name: str, target_name: str
) -> Iterator[tuple[str, str]]:
    """Pair two streams in order. Blank lines after the end of the shorter one are ignored."""
    rows = zip_longest(sources, targets)
    for count, (source, target) in enumerate(rows):
        if source is None or target is None:
            longer, shorter = (target_name, source_name) if source is None else (source_name, target_name)
            first_extra = source or target
            total, has_text = count + 1, not is_padding(first_extra)
            for source, target in rows:
                total += 1
                has_text = has_text or not is_padding(source or target)
            if has_text:
                raise InputError(
                    f"{longer}, line {first_extra.line} has no counterpart: there are {total} segments, but "
                    f"{count} in {shorter}. Both need the same number; look for a lost or split line."
                )
            return
        if (source.id or source.document.id) and not source.may_match(target):
            raise InputError(
                f"{target_name}, line {target.line} has {target.label}, where {source_name}, line "
                f"{source.line} has {source.label}. Both need the same segments in the same order."
            )
        yield source.text, target.text


def aligned_to(
    expected: Sequence[Segment],
    found: Sequence[Segment],
    expected_name: str,
    found_name: str,
    whole: bool = False,
) -> list[str]:
    """The texts of `found`, one for each of `expected`. Where both have ids, their order may differ.

    With `whole`, documents keep their line breaks.
    """
    if whole:
        found = [segment._replace(text=segment.whole_text) for segment in found]
    found = of_documents(found, expected)
    by_key = {segment.key: segment for segment in found}
    if len(by_key) == len(found) == len(expected) and by_key.keys() == {segment.key for segment in expected}:
        return [by_key[segment.key].text for segment in expected]
    texts = [text for _, text in side_by_side(expected, found, expected_name, found_name)]
    return texts + [""] * (len(expected) - len(texts))


def of_documents(found: Sequence[Segment], expected: Sequence[Segment]) -> Sequence[Segment]:
    """Leaves out the records of other language pairs, which may differ from these only in their doc_id."""
    wanted = {segment.key for segment in expected}
    are_records = all(segment.document.id and not segment.id for segment in (*found, *expected))
    if are_records and len(wanted) == len(expected) and wanted < {segment.key for segment in found}:
        return [segment for segment in found if segment.key in wanted]
    return found


def is_padding(segment: Segment) -> bool:
    return segment.role is None and not segment.id and not segment.text.strip()
