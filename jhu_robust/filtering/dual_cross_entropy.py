"""Dual conditional cross-entropy (Junczys-Dowmunt 2018), as Post and Duh 2019 use it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.filtering.first_passes import FirstPasses, Rejection
from jhu_robust.filtering.settings import PassSettings
from jhu_robust.languages import Pair
from jhu_robust.system import System


class PairScore(NamedTuple):
    score: float
    """From 0 to 1. Only a rejected pair has 0."""
    forward: float | None = None
    reverse: float | None = None
    rejection: Rejection | None = None


def dual_cross_entropy(s1: float, s2: float) -> float:
    """High where both directions find the pair likely, and agree. Each is a loss per token."""
    return math.exp(-(abs(s1 - s2) + 0.5 * (s1 + s2)))


def score_pairs(
    pairs: Sequence[tuple[str, str]],
    forward: System,
    reverse: System,
    settings: PassSettings | None = None,
    listener: Listener | None = None,
) -> list[PairScore]:
    """One score for each pair, in order."""
    check_scorers(forward.pair, forward, reverse)
    passes = FirstPasses(forward.pair, settings or PassSettings())
    if passes.unknown_languages and listener:
        listener.warn(f"language identification does not know {' or '.join(passes.unknown_languages)}.")
    rejections = [passes.rejection(*pair) for pair in pairs]
    passed = [pair for pair, rejection in zip(pairs, rejections, strict=True) if not rejection]
    # One after the other, so that only one model is in memory.
    forward_losses = list(forward.score(passed, listener))
    losses = zip(forward_losses, reverse.score((pair[::-1] for pair in passed), listener), strict=True)
    return [PairScore(0.0, rejection=why) if why else _scored(*next(losses)) for why in rejections]


def check_scorers(pair: Pair, forward: System, reverse: System) -> None:
    for role, system, wanted in ("forward", forward, pair), ("reverse", reverse, pair.reversed()):
        if system.pair != wanted:
            raise InputError(f"The {role} system must translate {wanted}; {system.folder} has {system.pair}.")
        if len(system.description.models) > 1:
            raise InputError(f"{system.folder} is an ensemble. Sentence pairs are scored by a single model.")


def _scored(s1: float | None, s2: float | None) -> PairScore:
    if s1 is None or s2 is None or not math.isfinite(s1 + s2):
        return PairScore(0.0, rejection="too-long")
    return PairScore(dual_cross_entropy(s1, s2), s1, s2)
