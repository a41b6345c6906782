"""The child process: `python -m jhu_robust.engines.pretrained.worker`."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
import transformers

from jhu_robust.engines.batching import Shrinking, plan_batches
from jhu_robust.engines.child import Parent, is_given_a_gpu, serve
from jhu_robust.engines.pretrained.bertscore import bertscore
from jhu_robust.engines.pretrained.blank import blank
from jhu_robust.engines.pretrained.decoders import Ids, Written
from jhu_robust.engines.pretrained.jobs import (
    Answers,
    ConvertJob,
    TextJob,
    Usage,
)
from jhu_robust.engines.pretrained.loading import CONVERSION_ERRORS, Loaded
from jhu_robust.engines.pretrained.similarity import similarity
from jhu_robust.engines.pretrained.tuning import train
from jhu_robust.engines.pretrained.weights import average, interpolate, unpickle
from jhu_robust.engines.streaming import warn_of_cut_outputs
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.prompts import answers

_BATCH_TOKENS = {False: 6000, True: 16000}
"""Tokens times the beam, on a CPU and on a GPU."""
_LONGEST_OUTPUT = 4096
_OUTPUT_RATIOS = (3, 9, 27)
"""How many tokens a translation may have for each token of its source, at each attempt."""
_SPARE_OUTPUT_TOKENS = 20
_TOKENS_BETWEEN_CHECKS = 8

_loaded = cache(Loaded)


def tokenize(job: TextJob, parent: Parent) -> Answers:
    framing = _loaded(job.model, parent).framing
    return Answers([framing.tokenizer.convert_ids_to_tokens(framing.text_ids(each)) for each in job.texts])


def frame(job: TextJob, parent: Parent) -> Answers:
    loaded = _loaded(job.model, parent)
    return Answers(
        [loaded.framing.tokenizer.convert_ids_to_tokens(loaded.fitted(each)) for each in job.sources]
    )


def longest(job: TextJob, parent: Parent) -> Answers:
    return Answers([_loaded(job.model, parent).longest_piece])


def costs(job: TextJob, parent: Parent) -> Answers:
    return Answers(list(map(_loaded(job.model, parent).framing.word_cost, job.texts)))


def translate(job: TextJob, parent: Parent) -> Answers:
    """A tokenizer can need many times more tokens for one language than for another. So a translation that
    reaches its limit is written again with a higher one, unless it has run away.

    A chat model without a beam needs no such limit, because each answer is watched as it is written.
    """
    loaded, pair, texts = _loaded(job.model, parent), Pair.parse(job.model.pair), job.texts
    framing, decoder = loaded.framing, loaded.decoder
    sources, lengths = list(map(loaded.fitted, job.sources)), [len(framing.text_ids(each)) for each in texts]
    is_watched = framing.is_chat and job.beam == 1

    def room(place: int) -> int:
        return min(_LONGEST_OUTPUT, loaded.room_for_output(sources[place]))

    def limit(place: int, ratio: int) -> int:
        """Lengths are rounded up, so that sources share a batch and yet none has a neighbour's limit."""
        rounded = 1 << max(3, lengths[place].bit_length())
        return min(ratio * rounded * 3 // 4 + _SPARE_OUTPUT_TOKENS, room(place))

    def has_run_away(place: int, ids: Ids) -> bool:
        if not framing.is_chat:
            return _is_a_loop(ids)
        return answers.has_run_away(framing.answer(ids), texts[place], pair)

    def write(places: list[int], ratio: int) -> list[Any]:
        def of_batch(numbers: Sequence[int]) -> list[Any]:
            own = [places[number] for number in numbers]

            def is_over(row: int, ids: Ids) -> bool:
                return len(ids) % _TOKENS_BETWEEN_CHECKS == 0 and has_run_away(own[row], ids)

            most = min(map(room, own)) if is_watched else limit(own[0], ratio)
            return decoder.write(
                [sources[place] for place in own], most, job, is_over if is_watched else None
            )

        sizes = [len(sources[place]) * max(job.beam, job.nbest) for place in places]
        return _in_batches(
            of_batch, sizes, lambda n: 0 if is_watched else limit(places[n], ratio), job, parent
        ).root

    def is_cut(place: int) -> bool:
        """A chat model's runaway answer is counted later, if no further try mends it."""
        best = written[place][0]
        return best.is_cut and not (framing.is_chat and has_run_away(place, best.ids))

    def needs_more_room(place: int) -> bool:
        best = written[place][0]
        return best.is_cut and len(best.ids) < room(place) and not has_run_away(place, best.ids)

    def text(place: int, ids: Ids) -> str:
        if not framing.is_chat:
            return framing.text(ids)
        return answers.translation_in(framing.answer(ids), texts[place], pair)

    written: dict[int, list[Written]] = {}
    places = list(range(len(sources)))
    for ratio in _OUTPUT_RATIOS[:1] if job.is_a_test or is_watched else _OUTPUT_RATIOS:
        written.update(zip(places, write(places, ratio), strict=True))
        places = list(filter(needs_more_room, places))
    if not job.is_a_test:
        warn_of_cut_outputs(sum(map(is_cut, written)), parent)
    return Answers([[(text(n, each.ids), each.score) for each in ranked] for n, ranked in written.items()])


def _is_a_loop(ids: Ids) -> bool:
    """Whether the last third of the output only repeats what came before it."""
    as_text = "".join(map(chr, ids))
    return as_text[-(len(ids) // 3) :] in as_text[:-1]


def score(job: TextJob, parent: Parent) -> Answers:
    """Each target's loss per token and its number of tokens, or None where a side is empty or too long."""
    loaded = _loaded(job.model, parent)
    framing, decoder = loaded.framing, loaded.decoder
    targets, texts = list(map(framing.target_ids, job.targets)), job.texts
    usable = [loaded.fits(*pair) for pair in zip(texts, job.targets, strict=True)]
    sources = [
        loaded.fitted(source) if fits else [0] for source, fits in zip(job.sources, usable, strict=True)
    ]
    is_scored = usable.__getitem__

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
        loaded.convert(job.output, "auto" if loaded.framing.is_chat else torch.float32)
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
        longest_output=min(_LONGEST_OUTPUT, loaded.room_for_output(framing.source_ids(""))),
    )


def _in_batches(
    compute: Callable[[Sequence[int]], list[Any]],
    lengths: list[int],
    group: Callable[[int], int],
    job: TextJob,
    parent: Parent,
) -> Answers:
    """`compute` is given the places of items of one group and of like length."""
    at_once, places = _loaded(job.model, parent).decoder.batches_at_once, range(len(lengths))
    # A small request is spread over the cores too.
    budget = min(_BATCH_TOKENS[is_given_a_gpu()], sum(lengths) // at_once + 1)
    batches = plan_batches(places, lengths.__getitem__, budget, group)
    found = Shrinking(parent.warn).by_item(compute, batches, at_once=at_once, report=parent.report)
    return Answers([found[place] for place in places])


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    serve(
        tokenize,
        frame,
        longest,
        costs,
        translate,
        score,
        convert,
        bertscore,
        similarity,
        train,
        average,
        interpolate,
        blank,
        unpickle,
    )
