"""Translating with one Sockeye model or an ensemble."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, TranslateJob
from jhu_robust.engines.memory import SHARE_OF_FREE_MEMORY, DecoderSize, Shrinking, decoding_bytes
from jhu_robust.engines.model_files import require_one_vocabulary
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.beam_search import beam_search
from jhu_robust.engines.sockeye.device import choose_device, free_bytes
from jhu_robust.engines.streaming import END, PAD, UNKNOWN, Tokens, batches, output_limit, translate_file

_CPU_BATCH_TOKENS = 8000
"""Source tokens times the beam."""
# CUDA's attention kernels take at most 65,535 rows.
_MOST_HYPOTHESES = 32768


def translate(job: TranslateJob, parent: Parent) -> None:
    # A batch on each core is faster than all cores on each batch.
    device = choose_device(1, parent)
    networks, vocabularies = zip(
        *(model_folder.load_once(model, device) for model in job.models), strict=True
    )
    require_one_vocabulary(job.models, vocabularies)
    ids, words = vocabularies[0].source, {index: word for word, index in vocabularies[0].target.items()}
    ratio = max(map(model_folder.output_ratio, networks))

    def translate_batch(batch: Sequence[Tokens]) -> list[list[Hypothesis]]:
        padded = ([*tokens, END, *[PAD] * (len(batch[0]) - len(tokens))] for tokens in batch)
        source = torch.tensor(
            [[ids.get(token, ids[UNKNOWN]) for token in row] for row in padded], device=device
        )
        limits = torch.tensor([output_limit(len(tokens) + 1, ratio) for tokens in batch], device=device)
        return [
            [Hypothesis([words[index] for index in written], score) for written, score in ranked[: job.nbest]]
            for ranked in beam_search(networks, source, limits, job.decoding)
        ]

    shrinking, beam = Shrinking(parent.warn, torch.cuda.empty_cache), job.decoding.beam
    sizes = [
        DecoderSize(len(each.decoder.layers), each.config.config_decoder.model_size, len(words))
        for each in networks
    ]

    def bytes_for(tokens: Tokens) -> int:
        return decoding_bytes(sizes, beam, len(tokens) + 1, output_limit(len(tokens) + 1, ratio))

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        if device.type == "cuda":
            for batch in batches(sentences, bytes_for, int(SHARE_OF_FREE_MEMORY * free_bytes(device))):
                for part in batches(batch, lambda _: beam, _MOST_HYPOTHESES):
                    yield from shrinking.map(translate_batch, part)
            return
        planned = batches(sentences, lambda tokens: len(tokens) + 1, _CPU_BATCH_TOKENS // beam)
        with ThreadPoolExecutor(job.threads, initializer=_alone) as pool:
            for results in pool.map(partial(shrinking.map, translate_batch), planned):
                yield from results

    def is_cut(source: Tokens, written: Tokens) -> bool:
        """At the limit, the search makes a hypothesis end. Its first token only starts it."""
        return written.index(END) >= output_limit(len(source) + 1, ratio)

    translate_file(job, min(map(model_folder.max_length, networks)), translate_window, is_cut, parent)


def _alone() -> None:
    """Both settings are per thread."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
