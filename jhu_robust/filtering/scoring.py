"""Scores the pairs of a bitext: the first passes, and then a pair scorer."""

from collections.abc import Sequence

from jhu_robust.engines import Listener
from jhu_robust.errors import EngineError, InputError
from jhu_robust.filtering.dual_cross_entropy import DualCrossEntropy
from jhu_robust.filtering.embedding import Embedding, EmbeddingAndDualCrossEntropy
from jhu_robust.filtering.first_passes import FirstPasses
from jhu_robust.filtering.scorer import PairScore, PairScorer
from jhu_robust.filtering.settings import (
    BOTH_SCORERS,
    DUAL_CROSS_ENTROPY,
    EMBEDDING,
    PassSettings,
)
from jhu_robust.registry import Registry
from jhu_robust.system.staged import counted

PAIR_SCORERS: Registry[PairScorer] = Registry(
    "pair scorer",
    "jhu_robust.pair_scorers",
    PairScorer,
    {DUAL_CROSS_ENTROPY: DualCrossEntropy, EMBEDDING: Embedding, BOTH_SCORERS: EmbeddingAndDualCrossEntropy},
)


def require_scorer(name: str) -> None:
    """Raises InputError, which says what to install, if this pair scorer cannot be used here."""
    if obstacle := PAIR_SCORERS[name].obstacle():
        raise InputError(obstacle)


def score_with(
    scorer: PairScorer, pairs: Sequence[tuple[str, str]], settings: PassSettings, listener: Listener | None
) -> list[PairScore]:
    passes, name = FirstPasses(scorer.setup.pair, settings), type(scorer).__name__
    if passes.unknown_languages and listener:
        listener.warn(f"language identification does not know {' or '.join(passes.unknown_languages)}.")
    rejections = [passes.rejection(*pair) for pair in pairs]
    passed = [pair for pair, rejection in zip(pairs, rejections, strict=True) if not rejection]
    answers = iter(counted(scorer.score(passed, listener), len(passed), name))
    scores = [PairScore(0.0, rejection=why) if why else next(answers) for why in rejections]
    for each in scores:
        if not (isinstance(each, PairScore) and 0 <= each.score <= 1):
            raise EngineError(f"{name} gave {each!r} where a PairScore between 0 and 1 was expected.")
    return scores
