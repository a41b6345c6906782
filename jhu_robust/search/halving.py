"""Successive halving (Jamieson and Talwalkar 2016), within each vocabulary.

Perplexity per token cannot be compared across vocabularies, so each has a race of its own. The
winners are trained to the end, and BLEU decides between them.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from jhu_robust.search.trial import Order, Trial, by_vocabulary, ranked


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
        groups = _contenders(trials)
        racing = [order for group in groups for order in self._race(group)]
        if len(groups) > 1 or any(order.checkpoints for order in racing):
            return racing or self._fill_up(groups)
        # With one vocabulary, the others to finish are known already, and need not wait for the winner.
        ending = {order.number for order in racing}
        later = [[replace(t, state="finished") if t.number in ending else t for t in each] for each in groups]
        return racing + self._fill_up(later)

    def losers(self, trials: Sequence[Trial]) -> list[Trial]:
        """The paused trials that no further order will be given to, unless a better one fails."""
        groups, orders = _contenders(trials), {order.number: order for order in self.orders(trials)}
        idle = [trial for trial in trials if trial.state == "paused" and trial.number not in orders]
        is_racing = any(order for group in groups for order in self._race(group))
        if not is_racing and set(orders) <= {
            trial.number for trial in max(groups, key=self._promise, default=[])
        }:
            return idle
        # Every other vocabulary finishes at least its winner.
        places = max(self.keep, self.at_least - len(groups) + 1)
        return [trial for group in groups for trial in _behind(group, orders, places) if trial in idle]

    def _race(self, group: list[Trial]) -> Iterator[Order]:
        yield from (_finish(t) for t in group if (t.has_ended or t.is_protected) and t.state != "finished")
        group = [trial for trial in group if not trial.is_protected]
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
        short = self.at_least - sum(len(ranked(group)) for group in groups)
        orders: list[Order] = []
        for place, group in enumerate(sorted(groups, key=self._promise, reverse=True)):
            wanted = max(0, short - len(orders), self.keep - len(ranked(group)) if place == 0 else 0)
            stopped = [trial for trial in group if trial.state != "finished"]
            stopped.sort(key=lambda t: (t.state == "pruned", -len(t.curve), min(t.curve)))
            orders += map(_finish, stopped[:wanted])
        return orders

    def _promise(self, group: list[Trial]) -> tuple[int, int, float]:
        """A pruned trial is taken up again only if no vocabulary can do without that."""
        unpruned = sum(trial.state != "pruned" for trial in group)
        best = max((trial.bleu or 0 for trial in ranked(group)), default=0)
        return min(len(group), self.keep), min(unpruned, self.keep), best


def _contenders(trials: Sequence[Trial]) -> list[list[Trial]]:
    return by_vocabulary(trial for trial in trials if trial.state != "failed")


def _behind(group: list[Trial], orders: dict[int, Order], places: int) -> list[Trial]:
    """Those that the race has left behind, and that `places` others are ahead of."""
    goals = {t.number: orders[t.number].checkpoints or math.inf for t in group if t.number in orders}

    def lag(trial: Trial) -> tuple[float, float]:
        reach = math.inf if trial.state == "finished" else goals.get(trial.number, len(trial.curve))
        return -reach, min(trial.curve, default=0)

    standing = sorted((trial for trial in group if trial.state != "pruned"), key=lag)
    return [trial for trial in standing[places:] if len(trial.curve) < min(goals.values(), default=math.inf)]


def _finish(trial: Trial) -> Order:
    return Order(trial.number, None, scored=True)
