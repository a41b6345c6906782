"""Successive halving (Jamieson and Talwalkar 2016), within each vocabulary.

Perplexity per token cannot be compared across vocabularies, so each has a race of its own. The
winners are trained to the end, and BLEU decides between them.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from jhu_robust.search.ranking import by_vocabulary, ranked
from jhu_robust.search.trial import Order, Trial


def rungs_for(shares: Iterable[float], expected: float, warmup: float = 0) -> tuple[int, ...]:
    """In checkpoints, like both other arguments. None lies in the warm-up, which hides the learning rate."""
    rungs = [max(0, math.ceil(warmup) - 1)]
    for share in sorted(shares):
        rungs.append(max(rungs[-1] + 1, round(share * expected)))
    return tuple(rung for rung in rungs[1:] if rung < expected)


@dataclass(frozen=True)
class SuccessiveHalving:
    """It has no memory: the orders follow from the trials, so recipes and `replay` drive it alike."""

    rungs: tuple[int, ...]
    """With none, every trial is finished."""
    keep: int = 1
    """Trials to finish in the vocabulary that wins."""
    at_least: int = 1
    """Trials to finish in all."""

    def orders(self, trials: Sequence[Trial]) -> list[Order]:
        """What to do next, side by side. With none, the trials that are still paused have lost."""
        groups = by_vocabulary(trial for trial in trials if trial.state != "failed")
        return [order for group in groups for order in self._race(group)] or self._fill_up(groups)

    def _race(self, group: list[Trial]) -> Iterator[Order]:
        if ended := [trial for trial in group if trial.has_ended and trial.state != "finished"]:
            yield from map(_finish, ended)
        for rung in self.rungs:
            if len(group) <= 1:
                break
            behind = [trial for trial in group if not trial.has_ended and len(trial.curve) < rung]
            if orders := [Order(trial.number, rung) for trial in behind if trial.state != "pruned"]:
                yield from orders
                return
            places = 1 if rung == self.rungs[-1] else math.ceil(len(group) / 2)
            group = sorted((t for t in group if t not in behind), key=lambda t: min(t.curve[:rung]))[:places]
        yield from (_finish(trial) for trial in group if not trial.has_ended and trial.state != "pruned")

    def _fill_up(self, groups: list[list[Trial]]) -> list[Order]:
        """Settles on the best vocabulary that has `keep` trials, and finishes those that came furthest."""

        def promise(group: list[Trial]) -> tuple[int, float]:
            return min(len(group), self.keep), max((t.bleu or 0 for t in ranked(group)), default=0)

        short = self.at_least - sum(len(ranked(group)) for group in groups)
        orders: list[Order] = []
        for place, group in enumerate(sorted(groups, key=promise, reverse=True)):
            wanted = max(0, short - len(orders), self.keep - len(ranked(group)) if place == 0 else 0)
            stopped = [trial for trial in group if trial.state != "finished"]
            orders += map(_finish, sorted(stopped, key=lambda t: (-len(t.curve), min(t.curve)))[:wanted])
        return orders


def _finish(trial: Trial) -> Order:
    return Order(trial.number, None, scored=True)
