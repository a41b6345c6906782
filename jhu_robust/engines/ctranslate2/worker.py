"""The child process: `python -m jhu_robust.engines.ctranslate2.worker [ACTION]`."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2

from jhu_robust.engines.child import Parent, serve
from jhu_robust.engines.ctranslate2 import read_limits
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TranslateJob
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
from jhu_robust.errors import EngineError

_BATCH_TOKENS = {"cpu": 4000, "cuda": 40000}
"""Source tokens times the beam."""


def translate(job: TranslateJob, parent: Parent) -> None:
    translator = _load(job.models[0], job.threads, job.int8)
    max_length, ratio = read_limits(job.models[0])

    def translate_window(sentences: list[Tokens]) -> Iterator[list[Hypothesis]]:
        # A batch has one limit on output length, so only sentences of the same length share one.
        pending = [
            result
            for length, equal in groupby(sentences, len)
            for batch in batches(list(equal), len, _BATCH_TOKENS[translator.device] // job.decoding.beam)
            for result in translator.translate_batch(
                batch,
                asynchronous=True,
                beam_size=job.decoding.beam,
                num_hypotheses=job.nbest,
                length_penalty=job.decoding.length_penalty,
                max_input_length=0,
                max_decoding_length=output_limit(length + 1, ratio) - 1,
                disable_unk=True,
                suppress_sequences=[[PAD], [BEGIN]],
                return_scores=True,
            )
        ]
        for waiting in pending:
            result = waiting.result()
            yield [Hypothesis(t, -score) for t, score in zip(result.hypotheses, result.scores, strict=True)]

    translate_file(job, max_length, translate_window, parent)


def score(job: ScoreJob, parent: Parent) -> None:
    translator = _load(job.model, job.threads, job.int8)

    def score_window(pairs: list[TokenPair]) -> Iterator[float]:
        pending = translator.score_batch(
            [source for source, _ in pairs],
            [target for _, target in pairs],
            asynchronous=True,
            max_batch_size=_BATCH_TOKENS[translator.device] // 4,
            batch_type="tokens",
            max_input_length=0,
        )
        for waiting in pending:
            log_probabilities = waiting.result().log_probs
            yield -sum(log_probabilities) / len(log_probabilities)

    score_file(job, read_limits(job.model)[0], score_window, parent)


@cache
def _load(folder: Path, threads: int, int8: bool) -> Any:
    on_gpu = ctranslate2.get_cuda_device_count() > 0
    try:
        # A batch on each core is faster than all cores on each batch, and the weights are shared.
        return ctranslate2.Translator(
            str(folder),
            device="cuda" if on_gpu else "cpu",
            compute_type="int8" if int8 else "float32",
            inter_threads=1 if on_gpu else threads,
            intra_threads=1,
            max_queued_batches=-1,
        )
    except (RuntimeError, ValueError) as error:
        raise EngineError(f"CTranslate2 cannot load {folder}: {error}") from error


if __name__ == "__main__":
    serve({"translate": translate, "score": score})
