"""Whether a translated document has the shape of its source."""

import json
import re
from collections.abc import Iterator

from jhu_robust.corpus.documents.shape import is_json
from jhu_robust.corpus.documents.tags import is_html, tag_counts, unpaired_tags
from jhu_robust.submission.problems import Problem

_FENCE = re.compile(r"^```(?:json)?|```$", re.I)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


def shape_problems(translation: str, source: str) -> Iterator[Problem]:
    """The organisers count paragraphs in WMT25, and `<p>` or the entries of JSON in WMT26."""
    if is_json(source):
        if (due := _entries(source)) is not None and (found := _entries(translation)) != due:
            has = "is not valid JSON" if found is None else f"has {found} JSON entries"
            yield Problem(f"it {has}, but its source has {due} entries")
    elif is_html(source):
        yield from _tag_problems(translation, source)
    elif (found := len(translation.split("\n\n"))) != (due := len(source.split("\n\n"))):
        yield Problem(f"it has {found} paragraphs, but its source has {due}; a blank line separates them")


def _tag_problems(translation: str, source: str) -> Iterator[Problem]:
    if (found := translation.count("<p>")) != (due := source.count("<p>")):
        yield Problem(f"it has {found} <p>, but its source has {due}")
        return
    ours, theirs = tag_counts(translation), tag_counts(source)
    if differing := [tag for tag in theirs | ours if ours[tag] != theirs[tag]]:
        counts = ", ".join(f"{ours[tag]} {tag} for {theirs[tag]}" for tag in differing)
        yield Problem(f"it has other tags than its source: {counts}", "tags")
    elif unpaired_tags(translation) > unpaired_tags(source):
        yield Problem("its tags overlap, or close before they open", "tags")


def _entries(document: str) -> int | None:
    text = _FENCE.sub("", document.strip())
    for attempt in (text, _TRAILING_COMMA.sub("", text)):
        try:
            content = json.loads(attempt)
        except (ValueError, RecursionError):
            continue
        return len(content) if isinstance(content, dict | list) else 1
    return None
