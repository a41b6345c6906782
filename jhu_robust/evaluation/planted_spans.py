"""Links, names and emoji put into test sentences, which seldom have any of their own."""

import random
import string
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.placeholders import hide, insert_at, restore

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
        # Behind placeholders, the sentence's own spans cannot be cut in two.
        hidden, spans, done = hide(sources[line]), [_invented(draw) for _ in range(count)], 0
        text, own = hidden.text.replace("\0", " "), hidden.spans
        for share in sorted(draw.random() for _ in spans):
            text = insert_at(text, "\0", share, done)
            done = text.rindex("\0") + 1
        new, old = iter(spans), iter(own)
        in_order = [next(new if mark == "\0" else old) for mark in text if mark in ("\0", PLACEHOLDER)]
        text = text.replace("\0", PLACEHOLDER)
        planted.append(Planted(line, restore(text, hidden._replace(text=text, spans=in_order)), spans))
        left -= count
    return planted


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
