"""The probability that a model gives to sentence pairs."""

import numpy as np
import torch
from numpy.typing import NDArray

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import ScoreJob
from jhu_robust.engines.memory import Shrinking
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.batch import Batch
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import decoder_states
from jhu_robust.engines.sockeye.loss import token_losses
from jhu_robust.engines.streaming import TokenPair, score_file

_BATCH_TOKENS = {"cpu": 2048, "cuda": 16384}


def score(job: ScoreJob, parent: Parent) -> None:
    device = choose_device(job.threads, parent)
    network, vocabularies = model_folder.load_once(job.model, device)
    limit, shrinking = model_folder.max_length(network), Shrinking(parent.warn, torch.cuda.empty_cache)

    def per_token(window: list[TokenPair]) -> list[float]:
        pairs = Pairs(window, vocabularies, limit)
        losses = sentence_losses(network, pairs, device, _BATCH_TOKENS[device.type], shrinking)
        return list((losses / pairs.target.lengths).tolist())

    score_file(job, limit, per_token, parent)


@torch.no_grad()
def sentence_losses(
    network: model_folder.SockeyeModel,
    pairs: Pairs,
    device: torch.device,
    batch_tokens: int,
    shrinking: Shrinking,
) -> NDArray[np.float64]:
    """Each target's negative log-probability, without dropout or label smoothing."""

    def of_batch(rows: Rows) -> list[float]:
        batch = Batch.of(pairs, rows, device)
        states = decoder_states(network, batch, Dropout())
        by_token = token_losses(network.output_layer, states, batch.real_labels).cpu().numpy()
        lengths = pairs.target.lengths[rows]
        return list(np.add.reduceat(by_token, lengths.cumsum() - lengths, dtype=np.float64))

    losses = np.zeros(len(pairs))
    for rows in pairs.plan_batches(batch_tokens):
        losses[rows] = shrinking.map(of_batch, rows)
    return losses
