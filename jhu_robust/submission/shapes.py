"""Whether one translation has the shape of its source, and is free of the traces of text processing."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from jhu_robust.corpus.documents.paragraphs import paragraphs_of
from jhu_robust.corpus.documents.shape import is_json
from jhu_robust.corpus.documents.signs import unescaped
from jhu_robust.corpus.documents.tags import find_tags, is_html, partners, tag_counts, unpaired_tags
from jhu_robust.submission.problems import Problem
from jhu_robust.wording import count_of

_FENCE = re.compile(r"^```(?:json)?|```$", re.I)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")
_ADDRESS = re.compile(r"""\b(?:href|src)\s*=\s*["']?([^"'\s>]*)""", re.I)
_INVALID = object()

ENTITY = "(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);"
_MARKERS = {
    re.compile("@@"): "a BPE marker",
    re.compile("▁"): "a SentencePiece marker",
    re.compile("<0x[0-9A-Fa-f]{2}>"): "an undecoded byte piece",
    re.compile("<unk>|</?s>|<pad>"): "a reserved token",
    re.compile("@-@"): "a Moses hyphen marker",
}


def shape_problems(translation: str, source: str, is_wmt26: bool = False) -> Iterator[Problem]:
    """The organisers count paragraphs in WMT25, and `<p>` or the entries of JSON in WMT26."""
    if is_json(source):
        yield from _json_problems(_parsed(translation), _parsed(source))
        return
    found, due = (len(text.split("\n\n")) for text in (translation, source))
    if found != due and not (is_html(source) and source.lstrip().startswith("<")):
        has = f"it has {count_of(found, 'paragraph')}, but its source has {due}"
        yield Problem(f"{has}; paragraphs are separated by a blank line", "paragraphs" if is_wmt26 else None)
    elif tag_counts(source):
        yield from _tag_problems(translation, source)


def shape_doubt(translation: str, source: str) -> str | None:
    """What the organisers would let pass, but a reader would miss."""
    if len(paragraphs_of(translation)) < len(paragraphs_of(source)):
        return "a paragraph without text"
    if _kept_parts(source) - _kept_parts(translation):
        return "a link address or code that differs from the source"
    return None


def _tag_problems(translation: str, source: str) -> Iterator[Problem]:
    for tag in ("<p>", "</p>") if is_html(source) else ():
        if (found := translation.count(tag)) != (due := source.count(tag)):
            yield Problem(f"it has {found} {tag}, but its source has {due}")
            return
    ours, theirs = tag_counts(translation), tag_counts(source)
    if differing := [tag for tag in theirs | ours if ours[tag] != theirs[tag]]:
        counts = ", ".join(f"{ours[tag]} {tag} instead of {theirs[tag]}" for tag in differing)
        yield Problem(f"its tags differ from its source's: {counts}", "tags")
    elif unpaired_tags(translation) > unpaired_tags(source):
        yield Problem("its tags overlap, or close before they open", "tags")


def _json_problems(ours: Any, theirs: Any) -> Iterator[Problem]:
    if theirs is _INVALID:
        return
    if ours is _INVALID:
        yield Problem("it is not valid JSON")
        return
    entries = [len(each) if isinstance(each, dict | list) else 1 for each in (ours, theirs)]
    own, due = (list(_string_paths(each)) for each in (ours, theirs))
    if entries[0] != entries[1]:
        yield Problem(f"it has {entries[0]} JSON entries, but its source has {entries[1]}")
    elif len(own) != len(due):
        yield Problem(f"it has {count_of(len(own), 'JSON string')}, but its source has {len(due)}")
    elif lost := sorted(set(due) - set(own), key=str):
        yield Problem(f"it lacks the JSON key {'.'.join(map(str, lost[0]))}; keys are not translated", "tags")


def _string_paths(content: Any) -> Iterator[tuple[object, ...]]:
    pending: list[tuple[tuple[object, ...], Any]] = [((), content)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield path
        elif isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [((*path, key), each) for key, each in items]


def _parsed(document: str) -> Any:
    text = _FENCE.sub("", document.strip())
    for attempt in (text, _TRAILING_COMMA.sub("", text)):
        try:
            return json.loads(attempt)
        except (ValueError, RecursionError):
            continue
    return _INVALID


def _kept_parts(document: str) -> Counter[str]:
    tags = list(find_tags(document))
    addresses = [each for tag in tags for each in _ADDRESS.findall(document[tag.start : tag.end])]
    pairs = ((tags[first], tags[last]) for first, last in partners(tags).items())
    return Counter(
        [*addresses, *(document[first.end : last.start] for first, last in pairs if first.holds_code)]
    )


def leftover_markers(translation: str, source: str, is_html: bool) -> Iterator[Problem]:
    """Finds the traces of text processing in `translation`, except those that `source` has too."""
    # In HTML a reserved token may have been escaped.
    ours, theirs = map(unescaped, (translation, source)) if is_html else (translation, source)
    for pattern, description in _MARKERS.items():
        for marker in dict.fromkeys(pattern.findall(ours)):
            if marker not in theirs:
                yield Problem(f"'{marker}' is {description}", "markers")
    # In HTML an entity is right, and only a doubled one is not.
    for entity in dict.fromkeys(re.findall(f"&amp;{ENTITY}" if is_html else f"&{ENTITY}", translation)):
        if entity not in source:
            yield Problem(f"'{entity}' is escaping that was doubled or not undone", "entities")
