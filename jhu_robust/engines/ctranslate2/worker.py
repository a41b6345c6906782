"""The child process: `python -m jhu_robust.engines.ctranslate2.worker [ACTION]`."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2

from jhu_robust.engines.child import Parent, is_given_a_gpu, serve
from jhu_robust.engines.ctranslate2 import cublas, read_limits
from jhu_robust.engines.ctranslate2.batching import BATCH_TOKENS, plan_batches
from jhu_robust.engines.ctranslate2.seven_bits import int8_files
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TranslateJob
from jhu_robust.engines.memory import Shrinking, is_out_of_memory
from jhu_robust.engines.streaming import (
    BEGIN,
    PAD,
    TokenPair,
    Tokens,
    batches,
    output_limit,
    score_file,
    translate_file,
)
from jhu_robust.errors import EngineError, GpuUnusableError


def translate(job: TranslateJob, parent: Parent) -> None:
    translator, shrinking = _load(job.models[0], job.threads, job.int8), Shrinking(parent.warn)
    max_length, ratio = read_limits(job.models[0])

    def limit(tokens: Tokens) -> int:
        return output_limit(len(tokens) + 1, ratio) - 1

    def start(batch: Sequence[Tokens]) -> list[Any]:
        pending: list[Any] = translator.translate_batch(
            batch,
            asynchronous=True,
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
        return pending

    def finish(batch: Sequence[Tokens], pending: list[Any]) -> list[list[Hypothesis]]:
        # A short sentence's runaway output is cut where it would have been stopped in a batch of its own.
        return [
            [
                Hypothesis(written[: limit(source)], -score)
                for written, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for source, result in zip(batch, (waiting.result() for waiting in pending), strict=True)
        ]

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        planned = list(plan_batches(sentences, translator.device, job.decoding.beam))
        # A CPU has a batch on each core. A GPU takes them in turn, so that one can be tried again in parts.
        if translator.device == "cpu":
            for batch, pending in [(batch, start(batch)) for batch in planned]:
                yield from finish(batch, pending)
        else:
            for batch in planned:
                yield from shrinking.map(lambda part: finish(part, start(part)), batch)

    def is_cut(source: Tokens, written: Tokens) -> bool:
        return len(written) >= limit(source)

    translate_file(job, max_length, translate_window, is_cut, parent)


def score(job: ScoreJob, parent: Parent) -> None:
    translator, shrinking = _load(job.model, job.threads, job.int8), Shrinking(parent.warn)
    size = BATCH_TOKENS[translator.device] // 4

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
        for batch in batches(pairs, lambda pair: max(map(len, pair)), size):
            yield from shrinking.map(lambda part: list(losses(part)), batch)

    score_file(job, read_limits(job.model)[0], losses if translator.device == "cpu" else in_turn, parent)


@cache
def _load(folder: Path, threads: int, int8: bool) -> Any:
    on_gpu = is_given_a_gpu() or ctranslate2.get_cuda_device_count() > 0
    if on_gpu:
        require_cuda()
    try:
        # A batch on each core is faster than all cores on each batch, and the weights are shared.
        translator = ctranslate2.Translator(
            str(folder),
            device="cuda" if on_gpu else "cpu",
            compute_type="int8" if int8 else "float32",
            inter_threads=1 if on_gpu else threads,
            intra_threads=1,
            max_queued_batches=-1,
            files=int8_files(folder) if int8 and not on_gpu else None,
        )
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


def require_cuda() -> None:
    if not ctranslate2.get_cuda_device_count():
        raise GpuUnusableError(
            "CTranslate2 sees no GPU. It needs its x86-64 build, and NVIDIA's driver 525 or newer."
        )
    try:
        cublas.load_cublas()
    except OSError as error:
        raise GpuUnusableError(
            f"CTranslate2 cannot load CUDA 12's cuBLAS ({error}). {cublas.REMEDY}"
        ) from error


if __name__ == "__main__":
    serve(translate, score)
