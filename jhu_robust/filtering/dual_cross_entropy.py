"""Dual conditional cross-entropy (Junczys-Dowmunt 2018), as Post and Duh 2019 use it."""

import math
from collections.abc import Iterator, Sequence

from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.filtering.scorer import PairScore, PairScorer, PairScorerSetup
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.workflow import package_versions


def dual_cross_entropy(s1: float, s2: float) -> float:
    """Combines a pair's losses per token under two opposite models into a score from 0 to 1.

    The score is high where both models find the pair likely, and agree on how likely.
    """
    return math.exp(-(abs(s1 - s2) + 0.5 * (s1 + s2)))


class DualCrossEntropy(PairScorer):
    needs_systems = True
    # Scores differ a hundredfold between models and between domains, so no fixed threshold suits them.
    usual_threshold = None

    def __init__(self, setup: PairScorerSetup) -> None:
        super().__init__(setup)
        check_scorers(setup.pair, *setup.systems)

    @classmethod
    def tools(cls) -> dict[str, str]:
        return package_versions("ctranslate2")

    def score(self, pairs: Sequence[tuple[str, str]], listener: Listener | None) -> Iterator[PairScore]:
        forward, reverse = self.setup.systems
        reversed_pairs = ((target, source) for source, target in pairs)
        return map(_scored, forward.score(pairs, listener), reverse.score(reversed_pairs, listener))


def check_scorers(pair: Pair, forward: System, reverse: System) -> None:
    for role, system, wanted in ("forward", forward, pair), ("reverse", reverse, pair.reversed()):
        if system.pair != wanted:
            raise InputError(
                f"The {role} system must translate {wanted}, but {system.folder} translates {system.pair}."
            )
        system.require_scoring()


def _scored(s1: float | None, s2: float | None) -> PairScore:
    if s1 is None or s2 is None or not math.isfinite(s1 + s2):
        return PairScore(0.0, rejection="too-long")
    return PairScore(dual_cross_entropy(s1, s2), s1, s2)
