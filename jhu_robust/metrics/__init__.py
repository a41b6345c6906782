"""BLEU and chrF from sacreBLEU, with confidence intervals and paired significance tests."""

from jhu_robust.metrics.scoring import Score, corpus_bleu, corpus_chrf, score_systems, sentence_chrf
from jhu_robust.metrics.settings import ScoringSettings

__all__ = ["Score", "ScoringSettings", "corpus_bleu", "corpus_chrf", "score_systems", "sentence_chrf"]
