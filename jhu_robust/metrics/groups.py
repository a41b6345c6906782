"""Parts of a test set that are scored on their own: by domain, by length, or by kind of noise."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jhu_robust.corpus.labels import CANARY
from jhu_robust.languages import uses_spaces

FEWEST_TO_TEST = 20
"""With fewer segments, resampling finds differences that are not there, so no test is made."""
TOO_FEW_TO_TEST = f"Fewer than {FEWEST_TO_TEST} segments are too few to show which system is better."

_MOST_WORDS = (10, 20, 40, 80)
_CHARACTERS_IN_A_WORD = 2


class Group(NamedTuple):
    """A part of a test set, which `Evaluation.scores` can score on its own."""

    kind: str
    """What the test set is divided by, such as `domain`."""
    name: str
    segments: Sequence[int]
    """The positions of its segments in the test set, counted from 0."""


def domain_groups(domains: Sequence[str]) -> list[Group]:
    """One group for each domain, given the domain of each segment. WMT's canary line is in none."""
    names = sorted(set(domains) - {CANARY, ""})
    return [Group("domain", name, [n for n, own in enumerate(domains) if own == name]) for name in names]


def length_groups(texts: Sequence[str], language: str) -> list[Group]:
    """Groups by the number of words, or of characters in a language that is written without spaces."""
    unit, scale = ("words", 1) if uses_spaces(language) else ("characters", _CHARACTERS_IN_A_WORD)
    limits = [most * scale for most in _MOST_WORDS]
    names = [f"{low + 1}-{high} {unit}" for low, high in zip([0, *limits], limits, strict=False)]
    levels = [bisect_left(limits, len(text.split() if unit == "words" else text.strip())) for text in texts]
    groups = (
        Group("length", name, [n for n, own in enumerate(levels) if own == level])
        for level, name in enumerate([*names, f"over {limits[-1]} {unit}"])
    )
    return [group for group in groups if group.segments]


def noise_groups(kinds: Sequence[Iterable[str]]) -> list[Group]:
    """One group for each kind of noise, given the kinds in each segment. A segment can be in several.

    The commonest kind comes first. Kinds that are too rare to test share one group.
    """
    found = list(map(set, kinds))
    counts = Counter(kind for own in found for kind in sorted(own))
    common = {kind: {kind} for kind, count in counts.most_common() if count >= FEWEST_TO_TEST}
    members = common | {"rarer kinds": set(counts) - set(common)}
    groups = [Group("noise", "no noise", [n for n, own in enumerate(found) if not own])]
    for name, wanted in members.items():
        groups.append(Group("noise", name, [n for n, own in enumerate(found) if own & wanted]))
    return [group for group in groups if group.segments]
