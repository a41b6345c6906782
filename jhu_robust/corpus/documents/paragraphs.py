"""Scoring documents paragraph by paragraph."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from jhu_robust.corpus.documents.matching import shared_words
from jhu_robust.corpus.documents.projection import WORD
from jhu_robust.corpus.documents.shape import JSON_STRING, is_json, text_of_json_string
from jhu_robust.corpus.documents.signs import unescaped
from jhu_robust.corpus.documents.tags import BLOCKS, find_tags, is_html, partners

_NEVER_SHOWN = ("script", "style")


class Paragraphs(NamedTuple):
    given: list[list[str]]
    """The references, and any sources."""
    translations: dict[str, list[str]]
    cut_anew: dict[str, int]
    """For each system, how many of its documents had another number of paragraphs than the references."""
    documents: list[int]
    """For each paragraph, the place of its document."""


def paragraphs_of(document: str) -> list[str]:
    """Their text as a reader sees it. A single line break, or `<br>`, does not end one."""
    texts = _json_values(document) if is_json(document) else re.split(r"\n\s*\n", _without_markup(document))
    return list(filter(None, (" ".join(text.split()) for text in texts)))


def by_paragraph(
    given: Sequence[Sequence[str | None]], translations: Mapping[str, Sequence[str]]
) -> Paragraphs:
    """Only `given` decides the segments, so that no system's score depends on another system.

    A document whose given versions differ in their paragraphs is one segment. A blank version fits any.
    """
    split = Paragraphs(
        [[] for _ in given], {name: [] for name in translations}, dict.fromkeys(translations, 0), []
    )
    for number, versions in enumerate(zip(*given, strict=True)):
        paragraphs = [paragraphs_of(text or "") for text in versions]
        if len({len(each) for each in paragraphs if each}) > 1:
            paragraphs = [[" ".join(each)] for each in paragraphs]
        model = next(filter(None, paragraphs), [""])
        split.documents.extend([number] * len(model))
        for stream, each in zip(split.given, paragraphs, strict=True):
            stream += each or [""] * len(model)
        for name, documents in translations.items():
            own = paragraphs_of(documents[number])
            if len(own) != len(model):
                split.cut_anew[name] += bool(own) and len(model) > 1
                own = _cut_like(" ".join(own), model)
            split.translations[name] += own
    return split


def _cut_like(text: str, paragraphs: list[str]) -> list[str]:
    """Cuts between the words that it shares with the paragraphs, in proportion where it shares none."""
    words, theirs = list(WORD.finditer(text)), [WORD.findall(each.casefold()) for each in paragraphs]
    shared = shared_words(list(chain(*theirs)), [word[0].casefold() for word in words])
    anchors = [(-1, -1), *shared, (sum(map(len, theirs)), len(words))]
    starts, cuts = [*(word.start() for word in words), len(text)], [0]
    for boundary in list(accumulate(map(len, theirs)))[:-1]:
        after = bisect_left(anchors, boundary, key=lambda anchor: anchor[0])
        (a, b), (next_a, next_b) = anchors[after - 1], anchors[after]
        share = (boundary - a - 1) / max(1, next_a - a - 1)
        cuts.append(starts[b + 1 + round(share * (next_b - b - 1))])
    return [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]


def _json_values(document: str) -> Iterator[str]:
    for string in JSON_STRING.finditer(document):
        if string["is_key"] is None:
            try:
                yield _without_markup(text_of_json_string(string[0]))
            except ValueError:
                yield string[0]


def _without_markup(document: str) -> str:
    tags = list(find_tags(document))
    closing, parts, done = partners(tags), [], 0
    for place, tag in enumerate(tags):
        if tag.start >= done:
            parts += [
                document[done : tag.start],
                " " if tag.name == "br" else "\n\n" if tag.name in BLOCKS else "",
            ]
            done = tags[closing.get(place, place) if tag.name in _NEVER_SHOWN else place].end
    text = "".join([*parts, document[done:]])
    return unescaped(text) if is_html(document) else text
