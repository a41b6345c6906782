"""Links, names and emoji put into test sentences, which seldom have any of their own."""

import random
import string
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.text.markers import FIRST_MARK, PLACEHOLDER
from jhu_robust.text.spans import find_spans
from jhu_robust.text.stages.placeholders import insert_at, with_placeholders
from jhu_robust.text.stages.spans import hidden, revealed
from jhu_robust.text.stages.stage import Change, Span, piece_of

SPANS = 500

_EMOJI = (
    "😂",
    "❤️",
    "👍🏽",
    "🤦‍♀️",
    "👨‍👩‍👧",
    "🇫🇷",
    "🔥🔥",
    "🥲",
    "🏳️‍🌈",
    "🙏",
    ":-)",
    "(´・ω・`)",
    "¯\\_(ツ)_/¯",
)
_SHAPES = (
    "https://www.example.com/{}?id={}",
    "http://example.org/{}/{}.html",
    "{}{}@example.net",
    "@{}{}",
    "u/{}_{}",
    "/r/{}{}",
)


class Planted(NamedTuple):
    line: int
    text: str
    spans: list[str]
    """In the order in which the text has them."""


def plant_spans(sources: Sequence[str], seed: int) -> list[Planted]:
    """One to three in a sentence, each between any two words or at an end. A small set is used again."""
    draw, lines = random.Random(seed), [n for n, source in enumerate(sources) if source.strip()]
    draw.shuffle(lines)
    planted: list[Planted] = []
    left = SPANS if lines else 0
    while left:
        line, count = lines[len(planted) % len(lines)], min(left, draw.choice((1, 1, 2, 3)))
        spans = [_invented(draw) for _ in range(count)]
        planted.append(Planted(line, _with_spans(sources[line], spans, draw), spans))
        left -= count
    return planted


def _with_spans(line: str, spans: list[str], draw: random.Random) -> str:
    """Behind placeholders, the sentence's own spans cannot be cut in two."""
    (piece,), _ = hidden(piece_of(line), find_spans(line)) or Change([piece_of(line)])
    text, runs = with_placeholders(piece)
    text, done, marked = text.replace("\0", " "), 0, dict[str, Span]()
    for share in sorted(draw.random() for _ in spans):
        text = insert_at(text, "\0", share, done)
        done = text.rindex("\0") + 1
    left = {"\0": iter(spans), PLACEHOLDER: map(piece.shown, runs)}

    def mark(character: str) -> str:
        marked[own := chr(FIRST_MARK + len(marked))] = Span(next(left[character]), True)
        return own

    text = "".join(mark(each) if each in left else each for each in text.strip())
    return revealed(marked, "", text)


def found_in_order(spans: Sequence[str], output: str) -> int:
    found = place = 0
    for span in spans:
        if (start := output.find(span, place)) >= 0:
            found, place = found + 1, start + len(span)
    return found


def without(spans: Sequence[str], output: str) -> str:
    for span in spans:
        output = output.replace(f" {span}" if f" {span}" in output else span, "", 1)
    return output.strip()


def _invented(draw: random.Random) -> str:
    if draw.random() < 1 / 3:
        return draw.choice(_EMOJI)
    name = "".join(draw.choices(string.ascii_letters, k=draw.randint(4, 10)))
    return draw.choice(_SHAPES).format(name, draw.randint(1, 9999))
