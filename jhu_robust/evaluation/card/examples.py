"""Chooses the segment that shows each of a card's findings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.results.card import Example

FEWEST_CHARACTERS = 15
"""A line of two words scores 0 or 100, and would crowd out the others."""

_MOST_CHARACTERS = 120


class Segments(NamedTuple):
    """Segments and their translations, with and without a noise."""

    lines: Sequence[int]
    """Their places in the test set."""
    sources: Sequence[str]
    outputs: Sequence[str]
    usual_sources: Sequence[str]
    usual_outputs: Sequence[str]
    references: Sequence[str]

    def first_of(self, places: Iterable[int]) -> Example:
        """Gives the first of these segments that can be taken in at a glance, or else the first."""
        place = min(
            places, key=lambda n: not FEWEST_CHARACTERS <= len(self.references[n]) <= _MOST_CHARACTERS
        )
        return {
            "line": self.lines[place] + 1,
            "source": str(self.sources[place]),
            "translation": self.outputs[place],
            "usual_source": str(self.usual_sources[place]),
            "usual_translation": self.usual_outputs[place],
            "reference": self.references[place],
        }

    def examples(self, places: Mapping[str, Sequence[int]]) -> dict[str, Example]:
        """Gives an example of each finding that has a segment."""
        return {finding: self.first_of(own) for finding, own in places.items() if own}


def by_loss(noisy: Evaluation, usual: Evaluation) -> list[int]:
    """Gives the places of the segments whose chrF the noise has lowered, the largest loss first."""
    after, before = (
        dict(zip(each.places, each.segment_scores("chrf", each.systems[0]), strict=True))
        for each in (noisy, usual)
    )
    losses = {place: before[place] - score for place, score in after.items() if score < before.get(place, 0)}
    return sorted(losses, key=losses.__getitem__, reverse=True)
