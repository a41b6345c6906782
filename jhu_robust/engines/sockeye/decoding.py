"""Translating with one Sockeye model or an ensemble."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, TranslateJob
from jhu_robust.engines.model_files import require_one_vocabulary
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.beam_search import beam_search
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.engines.streaming import END, PAD, UNKNOWN, Tokens, batches, output_limit, translate_file

_BATCH_TOKENS = {"cpu": 8000, "cuda": 80000}
"""Source tokens times the beam."""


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

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        size = _BATCH_TOKENS[device.type] // job.decoding.beam
        with ThreadPoolExecutor(job.threads if device.type == "cpu" else 1, initializer=_alone) as pool:
            for results in pool.map(translate_batch, batches(sentences, lambda s: len(s) + 1, size)):
                yield from results

    translate_file(job, min(map(model_folder.max_length, networks)), translate_window, parent)


def _alone() -> None:
    """Both settings are per thread."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
