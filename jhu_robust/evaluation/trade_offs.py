"""Finds the systems whose in-domain gain was paid for on general text."""

from collections.abc import Mapping, Sequence

from jhu_robust.results.scores import ScoreRow, TradeOff


def printed_change(before: float, after: float) -> float:
    """The difference of two scores as they are printed, so that a reader's subtraction agrees."""
    return round(round(after, 1) - round(before, 1), 1)


def trade_offs(scores: Sequence[ScoreRow], against: Mapping[str, str]) -> list[TradeOff]:
    """`against` names what each system is an attempt to improve."""
    bleu = {(score["system"], score["test"]): score["bleu"] for score in scores}
    roles = {score["test"]: score["role"] for score in scores}
    found: list[TradeOff] = []
    for system, other in against.items():
        changes = {test: printed_change(bleu[other, test], bleu[system, test]) for test in roles}
        gains = {
            test: change for test, change in changes.items() if roles[test] == "in-domain" and change > 0
        }
        losses = {test: change for test, change in changes.items() if roles[test] == "general" and change < 0}
        if gains and losses:
            found.append({"system": system, "against": other, "gains": gains, "losses": losses})
    return found
