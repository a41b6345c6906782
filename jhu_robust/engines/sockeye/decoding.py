"""Translating with one Sockeye model or an ensemble, and scoring pairs."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch

from jhu_robust.engines.batching import (
    SHARE_OF_FREE_MEMORY,
    DecoderSize,
    Shrinking,
    decoding_bytes,
    plan_batches,
)
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TranslateJob
from jhu_robust.engines.model_files import require_one_vocabulary
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.beam_search import beam_search, sampled
from jhu_robust.engines.sockeye.device import choose_device, free_bytes, mixed_precision, uses_bfloat16
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import Batch, decoder_states
from jhu_robust.engines.sockeye.loss import token_losses
from jhu_robust.engines.streaming import (
    END,
    PAD,
    UNKNOWN,
    TokenPair,
    Tokens,
    output_limit,
    score_file,
    translate_file,
)

_CPU_BATCH_TOKENS = 8000
"""Source tokens times the beam."""
_CPU_BATCH_NUMBERS = 3_000_000
"""The same times the model's size. A step of a narrow model is so brief that it gains from a larger batch."""
_BATCHES_A_THREAD = 4
"""With fewer, a thread would often wait long for the last batch of another."""
# CUDA's attention kernels take at most 65,535 rows.
_MOST_HYPOTHESES = 32768
_SCORING_BATCH_TOKENS = {"cpu": 2048, "cuda": 16384}


def translate(job: TranslateJob, parent: Parent) -> None:
    device = choose_device(1, parent)
    dtype = torch.bfloat16 if uses_bfloat16(device) else torch.float32
    networks, vocabularies = zip(
        *(model_folder.load_once(model, device, dtype) for model in job.models), strict=True
    )
    search = partial(sampled, sampling=job.sampling) if job.sampling else beam_search
    require_one_vocabulary(job.models, vocabularies)
    ids, words = vocabularies[0].source, {index: word for word, index in vocabularies[0].target.items()}
    ratio = max(map(model_folder.output_ratio, networks))

    def translate_batch(batch: Sequence[Tokens]) -> list[list[Hypothesis]]:
        # A batch on each core is faster than all cores on each batch. Both settings are per thread.
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        padded = ([*tokens, END, *[PAD] * (len(batch[0]) - len(tokens))] for tokens in batch)
        source = torch.tensor(
            [[ids.get(token, ids[UNKNOWN]) for token in row] for row in padded], device=device
        )
        limits = torch.tensor([output_limit(len(tokens) + 1, ratio) for tokens in batch], device=device)
        with mixed_precision(device):
            found = search(networks, source, limits, job.decoding)
        return [
            [Hypothesis([words[index] for index in written], score) for written, score in ranked[: job.nbest]]
            for ranked in found
        ]

    shrinking, beam = Shrinking(parent.warn, torch.cuda.empty_cache), job.decoding.beam
    sizes = [
        DecoderSize(len(each.decoder.layers), each.config.config_decoder.model_size, len(words))
        for each in networks
    ]

    def bytes_for(tokens: Tokens) -> int:
        return decoding_bytes(sizes, beam, len(tokens) + 1, output_limit(len(tokens) + 1, ratio))

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        if device.type == "cpu":
            share = beam * sum(len(tokens) + 1 for tokens in sentences) // (job.threads * _BATCHES_A_THREAD)
            larger = min(_CPU_BATCH_NUMBERS // max(each.size for each in sizes), share)
            budget = max(_CPU_BATCH_TOKENS, larger) // beam
            batches = plan_batches(sentences, lambda tokens: len(tokens) + 1, budget)
            return shrinking.results(translate_batch, batches, job.threads)
        batches = [
            part
            for fitting in plan_batches(sentences, bytes_for, int(SHARE_OF_FREE_MEMORY * free_bytes(device)))
            for part in plan_batches(fitting, lambda _: beam, _MOST_HYPOTHESES)
        ]
        return shrinking.results(translate_batch, batches)

    def is_cut(source: Tokens, written: Tokens) -> bool:
        """At the limit, the search makes a hypothesis end. Its first token only starts it."""
        return written.index(END) >= output_limit(len(source) + 1, ratio)

    translate_file(job, min(map(model_folder.max_length, networks)), translate_window, is_cut, parent)


def score(job: ScoreJob, parent: Parent) -> None:
    """Losses decide which pairs a filter keeps, so they are computed in float32 on any device."""
    device = choose_device(job.threads, parent)
    network, vocabularies = model_folder.load_once(job.model, device, torch.float32)
    limit, shrinking = model_folder.max_length(network), Shrinking(parent.warn, torch.cuda.empty_cache)

    def per_token(window: list[TokenPair]) -> list[float]:
        pairs = Pairs(window, vocabularies, limit)
        of_batch = partial(shrinking.map, partial(sentence_losses, network, device, pairs))
        losses = pairs.losses(_SCORING_BATCH_TOKENS[device.type], of_batch)
        return list((losses / pairs.target.lengths).tolist())

    score_file(job, limit, per_token, parent)


@torch.no_grad()
def sentence_losses(
    network: model_folder.SockeyeModel, device: torch.device, pairs: Pairs, rows: Rows
) -> list[float]:
    """Gives each target's negative log-probability, without dropout or label smoothing."""
    batch = Batch.of(pairs, rows, device)
    states = decoder_states(network, batch, Dropout())
    by_token = token_losses(network.output_layer, states, batch.real_labels).cpu().numpy()
    lengths = pairs.target.lengths[rows]
    return list(np.add.reduceat(by_token, lengths.cumsum() - lengths, dtype=np.float64))
