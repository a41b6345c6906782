"""The child process: `python -m jhu_robust.engines.pretrained.worker`."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from typing import Any

import transformers

from jhu_robust.engines.child import Parent, is_given_a_gpu, serve
from jhu_robust.engines.jobs import AverageJob, InterpolateJob
from jhu_robust.engines.judging import JudgeJob
from jhu_robust.engines.memory import Shrinking
from jhu_robust.engines.pretrained.bertscore import bertscore
from jhu_robust.engines.pretrained.blank import blank
from jhu_robust.engines.pretrained.decoders import Converted
from jhu_robust.engines.pretrained.jobs import (
    MOST_TOKENS,
    Answers,
    BlankJob,
    ConvertJob,
    TextJob,
    TuneJob,
    UnpickleJob,
    Usage,
)
from jhu_robust.engines.pretrained.loading import CONVERSION_ERRORS, Loaded
from jhu_robust.engines.pretrained.similarity import similarity
from jhu_robust.engines.pretrained.tuning import train
from jhu_robust.engines.pretrained.weights import average, interpolate, unpickle
from jhu_robust.engines.streaming import batches
from jhu_robust.errors import InputError

_BATCH_TOKENS = {False: 6000, True: 16000}
"""Tokens times the beam, on a CPU and on a GPU."""
_LONGEST_OUTPUT = 500
_OUTPUT_RATIO, _SPARE_OUTPUT_TOKENS = 3, 20

_loaded = cache(Loaded)


def tokenize(job: TextJob, parent: Parent) -> Answers:
    tokenizer = _loaded(job.model, parent).framing.tokenizer
    return Answers([tokenizer.tokenize(source, split_special_tokens=True) for source in job.sources])


def costs(job: TextJob, parent: Parent) -> Answers:
    return Answers(list(map(_loaded(job.model, parent).framing.word_cost, job.sources)))


def translate(job: TextJob, parent: Parent) -> Answers:
    loaded = _loaded(job.model, parent)
    framing, decoder = loaded.framing, loaded.decoder
    sources, overhead = list(map(framing.source_ids, job.sources)), len(framing.source_ids(""))

    def limit(place: int) -> int:
        """Lengths are rounded up, so that sources share a batch and yet none has a neighbour's limit."""
        rounded = 1 << max(3, (len(sources[place]) - overhead).bit_length())
        return min(_LONGEST_OUTPUT, _OUTPUT_RATIO * rounded * 3 // 4 + _SPARE_OUTPUT_TOKENS)

    def of_batch(places: Sequence[int]) -> list[Any]:
        written = decoder.write([sources[place] for place in places], limit(places[0]), job)
        return [[(framing.text(ids), score) for ids, score in ranked] for ranked in written]

    lengths = [len(ids) * job.beam for ids in sources]
    return _in_batches(of_batch, lengths, limit, job, parent)


def score(job: TextJob, parent: Parent) -> Answers:
    """Each target's loss per token and its number of tokens, or None where a side is empty or too long."""
    loaded = _loaded(job.model, parent)
    framing, decoder = loaded.framing, loaded.decoder
    sources, targets = list(map(framing.source_ids, job.sources)), list(map(framing.target_ids, job.targets))
    overhead = len(framing.source_ids(""))

    def is_scored(place: int) -> bool:
        fits = max(len(sources[place]) - overhead, len(targets[place]) - 1) <= MOST_TOKENS
        return bool(job.sources[place].strip() and job.targets[place].strip() and fits)

    def of_batch(places: Sequence[int]) -> list[Any]:
        if not is_scored(places[0]):
            return [None] * len(places)
        found = decoder.log_probabilities([sources[n] for n in places], [targets[n] for n in places])
        return [(-sum(each) / len(each), len(each)) for each in found]

    lengths = [len(source) + len(target) for source, target in zip(sources, targets, strict=True)]
    return _in_batches(of_batch, lengths, is_scored, job, parent)


def convert(job: ConvertJob, parent: Parent) -> Usage:
    loaded = Loaded(job.model, parent)
    try:
        loaded.convert(job.output)
    except CONVERSION_ERRORS as error:
        raise InputError(
            f"CTranslate2 cannot convert this model: {str(error).partition('(supported')[0]}"
        ) from error
    framing = loaded.framing
    framing.tokenizer.save_pretrained(job.output)
    return Usage(
        is_chat=framing.is_chat,
        template=framing.model_input("{text}"),
        source_language=getattr(framing.tokenizer, "src_lang", None),
        target_prefix=framing.tokenizer.convert_ids_to_tokens(framing.start[1:]),
        start=framing.start,
        end_tokens=framing.tokenizer.convert_ids_to_tokens(loaded.stops),
    )


def _in_batches(
    compute: Callable[[Sequence[int]], list[Any]],
    lengths: list[int],
    group: Callable[[int], int],
    job: TextJob,
    parent: Parent,
) -> Answers:
    """`compute` is given the places of items of one group and of like length."""
    order = sorted(range(len(lengths)), key=lambda place: (group(place), lengths[place]), reverse=True)
    # CTranslate2 has a batch on each core, and torch all cores on each batch.
    is_parallel = isinstance(_loaded(job.model, parent).decoder, Converted) and not is_given_a_gpu()
    at_once, shrinking = job.model.threads if is_parallel else 1, Shrinking(parent.warn)
    size = min(_BATCH_TOKENS[is_given_a_gpu()], sum(lengths) // at_once + 1)
    planned = [
        batch for _, own in groupby(order, group) for batch in batches(list(own), lengths.__getitem__, size)
    ]
    answers: dict[int, object] = {}
    with ThreadPoolExecutor(at_once) as pool:
        for batch, results in zip(
            planned, pool.map(lambda each: shrinking.map(compute, each), planned), strict=True
        ):
            answers.update(zip(batch, results, strict=True))
            parent.report(len(answers), len(order), "sentences")
    return Answers([answers[place] for place in range(len(order))])


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    actions: dict[str, tuple[Any, Any]] = {
        **{each.__name__: (each, TextJob) for each in (tokenize, costs, translate, score)},
        **{each.__name__: (each, JudgeJob) for each in (bertscore, similarity)},
        "train": (train, TuneJob),
        "average": (average, AverageJob),
        "interpolate": (interpolate, InterpolateJob),
        "blank": (blank, BlankJob),
        "convert": (convert, ConvertJob),
        "unpickle": (unpickle, UnpickleJob),
    }
    serve(
        {name: act for name, (act, _) in actions.items()}, {name: job for name, (_, job) in actions.items()}
    )
