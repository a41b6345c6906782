"""The child process: `python -m jhu_robust.engines.ctranslate2.worker [ACTION]`."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2

from jhu_robust.engines.batching import Shrinking, is_out_of_memory, plan_batches
from jhu_robust.engines.child import Parent, serve
from jhu_robust.engines.ctranslate2 import read_limits
from jhu_robust.engines.ctranslate2.loading import Loader, usable_device
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TranslateJob
from jhu_robust.engines.streaming import (
    BEGIN,
    PAD,
    TokenPair,
    Tokens,
    output_limit,
    score_file,
    translate_file,
)
from jhu_robust.errors import EngineError, GpuUnusableError

_BATCH_TOKENS = {"cpu": 4000, "cuda": 40000}
"""Source tokens times the beam."""
_IMPOSSIBLE_COST = 30_000
"""A hypothesis in which float16 has overflowed costs 65,504, the largest number of that type, or NaN."""


def plan_translation(sentences: list[Tokens], device: str, beam: int) -> list[list[Tokens]]:
    """Chooses the sentences that are decoded together, and so have one limit on the length of their output.

    On a CPU only sentences of one length share a batch, which gives each its own limit. Batches that small
    would leave a GPU idle, so there lengths differ up to twofold.
    """
    group = len if device == "cpu" else lambda tokens: len(tokens).bit_length()
    return plan_batches(sentences, len, _BATCH_TOKENS[device] // beam, group)


def translate(job: TranslateJob, parent: Parent) -> None:
    # A CPU translates with the same copy of the model that scores.
    loader, shrinking = Loader(usable_device(), job.threads, job.int8), Shrinking(parent.warn)
    if loader.device == "cuda":
        # CTranslate2 adds up a beam's scores in this type. bfloat16 would round a score of 16 to eighths.
        loader = loader._replace(half="float16")
    translator = _load(job.models[0], loader)
    max_length, ratio = read_limits(job.models[0])

    def limit(tokens: Tokens) -> int:
        return output_limit(len(tokens) + 1, ratio) - 1

    def translate_batch(batch: list[Tokens]) -> list[list[Hypothesis]]:
        nonlocal loader, translator
        results = translator.translate_batch(
            batch,
            beam_size=job.decoding.beam,
            patience=job.decoding.patience,
            num_hypotheses=job.nbest,
            length_penalty=job.decoding.length_penalty,
            max_input_length=0,
            max_decoding_length=limit(batch[0]),
            disable_unk=True,
            suppress_sequences=[[PAD], [BEGIN]],
            return_scores=True,
        )
        is_half = loader.compute_type.endswith("float16")
        if is_half and not all(_is_sound(result, job.decoding.length_penalty) for result in results):
            parent.warn("The model overflows in float16, so CTranslate2 decodes in float32.")
            loader = loader._replace(half=None)
            translator = _load(job.models[0], loader)
            return translate_batch(batch)
        # A short sentence's runaway output is cut where it would have been stopped in a batch of its own.
        return [
            [
                Hypothesis(written[: limit(source)], -score)
                for written, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for source, result in zip(batch, results, strict=True)
        ]

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        batches = plan_translation(sentences, loader.device, job.decoding.beam)
        return shrinking.results(translate_batch, batches, loader.batches_at_once)

    def is_cut(source: Tokens, written: Tokens) -> bool:
        return len(written) >= limit(source)

    translate_file(job, max_length, translate_window, is_cut, parent)


def _is_sound(result: Any, length_penalty: float) -> bool:
    """Whether the search has found a translation in which nothing overflowed."""
    if not result.hypotheses:
        return False
    return bool(-result.scores[0] * (len(result.hypotheses[0]) + 1) ** length_penalty < _IMPOSSIBLE_COST)


def score(job: ScoreJob, parent: Parent) -> None:
    loader, shrinking = Loader(usable_device(), job.threads, job.int8), Shrinking(parent.warn)
    translator, size = _load(job.model, loader), _BATCH_TOKENS[loader.device] // 4

    def losses(pairs: Sequence[TokenPair]) -> Iterator[float]:
        pending = translator.score_batch(
            [source for source, _ in pairs],
            [target for _, target in pairs],
            asynchronous=True,
            max_batch_size=size,
            batch_type="tokens",
            max_input_length=0,
        )
        for waiting in pending:
            log_probabilities = waiting.result().log_probs
            yield -sum(log_probabilities) / len(log_probabilities)

    def in_turn(pairs: list[TokenPair]) -> Iterator[float]:
        """A GPU takes one batch at a time, so that a batch can be tried again in parts."""
        batches = plan_batches(pairs, lambda pair: max(map(len, pair)), size)
        return shrinking.results(lambda batch: list(losses(batch)), batches)

    score_file(job, read_limits(job.model)[0], losses if loader.device == "cpu" else in_turn, parent)


@cache
def _load(folder: Path, loader: Loader) -> Any:
    on_gpu = loader.device == "cuda"
    try:
        translator = loader.load(ctranslate2.Translator, folder)
        if on_gpu:
            # Only a translation shows whether its kernels and libraries suit this GPU.
            translator.translate_batch([[PAD]], max_decoding_length=2)
    except (RuntimeError, ValueError) as error:
        if is_out_of_memory(error):
            raise
        if on_gpu:
            raise GpuUnusableError(f"CTranslate2 cannot start on the GPU ({error}).") from error
        raise EngineError(f"CTranslate2 cannot load {folder}: {error}") from error
    return translator


if __name__ == "__main__":
    serve(translate, score)
