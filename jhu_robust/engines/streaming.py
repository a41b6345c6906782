"""Feeds a file to a decoder, longest sentences first, in bounded memory, with repeats done once."""

import json
import math
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import Hypothesis, ScoreJob, TokenFiles, TranslateJob
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.notices import Counted

PAD, UNKNOWN, BEGIN, END = RESERVED = ("<pad>", "<unk>", "<s>", "</s>")

_WINDOW_LINES = 10_000
_REMEMBERED_LINES = 50_000
_SPARE_OUTPUT_TOKENS = 4

Tokens = list[str]
TokenPair = tuple[Tokens, Tokens]


def tokens_of(line: str) -> Tokens:
    """Only a plain space separates tokens, and text never turns into a reserved token."""
    return [UNKNOWN if token in RESERVED else token for token in line.split(" ") if token]


def paired_lines(files: TokenFiles) -> Iterator[tuple[str, str]]:
    try:
        yield from zip(stored_lines(files.source), stored_lines(files.target), strict=True)
    except ValueError as error:
        raise InputError(f"{files.source} and {files.target} are not aligned UTF-8 text: {error}") from error


def output_limit(source_tokens: int, ratio: float) -> int:
    """Both counts include the end of sentence. The spare tokens keep a short input's output whole."""
    return math.ceil(ratio * source_tokens) + _SPARE_OUTPUT_TOKENS


def cut_outputs(count: int) -> Counted:
    fault = "reached the length limit, and may lack an end. Most often the model was repeating itself."
    return Counted(count, "translation", fault)


def warn_of_cut_outputs(count: int, parent: Parent) -> None:
    if count:
        parent.warn(cut_outputs(count))


def translate_file(
    job: TranslateJob,
    max_length: int,
    translate: Callable[[list[Tokens]], Iterable[list[Hypothesis]]],
    is_cut: Callable[[Tokens, Tokens], bool],
    parent: Parent,
) -> None:
    """`translate` gets distinct, non-empty sentences, longest first.

    `is_cut` gets a sentence and its best translation, and says whether the length limit ended that.
    """
    cut_outputs = 0

    def process(lines: list[str]) -> Iterator[object]:
        nonlocal cut_outputs
        sentences = [tokens_of(line) for line in lines]
        if sentences and len(sentences[0]) > max_length:
            raise InputError(f"A sentence has {len(sentences[0])} tokens; the model takes {max_length}.")
        filled = [sentence for sentence in sentences if sentence]
        for sentence, hypotheses in zip(filled, translate(filled), strict=True):
            cut_outputs += is_cut(sentence, hypotheses[0].tokens)
            yield [([t for t in tokens if t not in RESERVED], score) for tokens, score in hypotheses]
        yield from ([([], 0.0)] for sentence in sentences if not sentence)

    total = sum(1 for _ in stored_lines(job.source))
    results = _in_windows(stored_lines(job.source), total, lambda line: len(tokens_of(line)), process, parent)
    write_lines(job.output, results)
    warn_of_cut_outputs(cut_outputs, parent)


def score_file(
    job: ScoreJob, max_length: int, score: Callable[[list[TokenPair]], Iterable[float]], parent: Parent
) -> None:
    """`score` gets distinct pairs that fit the model, longest first."""

    def length(pair: tuple[str, str]) -> int:
        shorter, longer = sorted(len(tokens_of(side)) for side in pair)
        return longer if shorter > 0 and longer <= max_length else 0

    def process(pairs: list[tuple[str, str]]) -> Iterator[object]:
        scorable = [(tokens_of(source), tokens_of(target)) for source, target in filter(length, pairs)]
        yield from score(scorable) if scorable else ()
        yield from [None] * (len(pairs) - len(scorable))

    total = sum(1 for _ in paired_lines(job.pairs))
    write_lines(job.output, _in_windows(paired_lines(job.pairs), total, length, process, parent))


def _in_windows(
    items: Iterator[Any],
    total: int,
    length: Callable[[Any], int],
    process: Callable[[list[Any]], Iterator[object]],
    parent: Parent,
) -> Iterator[str]:
    known: OrderedDict[object, str] = OrderedDict()
    done = 0
    while window := list(islice(items, _WINDOW_LINES)):
        new = sorted((item for item in dict.fromkeys(window) if item not in known), key=length, reverse=True)
        # The longest go first, so progress is counted by length to keep the time left true.
        work, worked = sum(map(length, new)) or 1, 0
        for count, (item, result) in enumerate(zip(new, process(new), strict=True)):
            known[item] = json.dumps(result, ensure_ascii=False)
            worked += length(item)
            if count % 16 == 0:
                parent.report(done + len(window) * worked // work, total, "sentences")
        for item in window:
            known.move_to_end(item)
            yield known[item]
        while len(known) > _REMEMBERED_LINES:
            known.popitem(last=False)
        done += len(window)
        parent.report(done, total, "sentences")
