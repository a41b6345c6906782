"""The probability that a Sockeye 1.18 model gives to sentence pairs."""

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import ScoreJob
from jhu_robust.engines.mxnet import model_folder
from jhu_robust.engines.mxnet.network import choose_context
from jhu_robust.engines.pairs import Pairs
from jhu_robust.engines.streaming import TokenPair, score_file

_BATCH_TOKENS = 2048


def score(job: ScoreJob, parent: Parent) -> None:
    settings, vocabularies, network, weights = model_folder.load_once(job.model, choose_context(parent))

    def per_token(window: list[TokenPair]) -> list[float]:
        pairs = Pairs(window, vocabularies, settings.max_length)
        return list((network.losses(weights, pairs, _BATCH_TOKENS) / pairs.target.lengths).tolist())

    score_file(job, settings.max_length, per_token, parent)
