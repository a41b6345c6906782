"""Finds the systems whose in-domain gain was paid for on general text."""

from collections.abc import Mapping, Sequence
from typing import Any


def trade_offs(scores: Sequence[Mapping[str, Any]], against: Mapping[str, str]) -> list[dict[str, Any]]:
    """`against` names what each system is an attempt to improve. Scores count as they are printed."""
    bleu = {(score["system"], score["test"]): round(score["bleu"], 1) for score in scores}
    roles = {score["test"]: score["role"] for score in scores}
    found = []
    for system, other in against.items():
        changes = {test: round(bleu[system, test] - bleu[other, test], 1) for test in roles}
        gains = {
            test: change for test, change in changes.items() if roles[test] == "in-domain" and change > 0
        }
        losses = {test: change for test, change in changes.items() if roles[test] == "general" and change < 0}
        if gains and losses:
            found.append({"system": system, "against": other, "gains": gains, "losses": losses})
    return found
