"""Perplexity under a model that KenLM's `lmplz` estimates. No other part of KenLM is needed."""

import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from jhu_robust.errors import EngineError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.temporary import temporary_file

_Gram = tuple[str, ...]
_UNKNOWN = "<unk>"
# lmplz would claim 80% of the machine. It sorts on disk, so this suffices for any corpus.
_MEMORY = "1G"


def perplexities(
    train: Iterable[Sequence[str]], tests: Sequence[Sequence[Sequence[str]]], order: int
) -> list[float]:
    """Per word, counting the end of each sentence and unseen words."""
    wanted = {gram[start:] for test in tests for gram in _grams(test, order) for start in range(len(gram))}
    wanted |= {(_UNKNOWN,), ("<s>",)}
    with temporary_file() as text, temporary_file() as arpa:
        write_lines(text, map(" ".join, train))
        options = ["-o", str(order), "-S", _MEMORY, "-T", f"{tempfile.gettempdir()}/", "--discount_fallback"]
        done = subprocess.run(
            ["lmplz", *options, "--text", text, "--arpa", arpa],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise EngineError(
                "\n".join([f"lmplz ended with status {done.returncode}.", *done.stderr.splitlines()[-5:]])
            )
        model = {gram: weights for gram, weights in _entries(arpa) if gram in wanted}

    def log_probability(gram: _Gram) -> float:
        if gram in model or len(gram) == 1:
            return model.get(gram, model[_UNKNOWN,])[0]
        return model.get(gram[:-1], (0.0, 0.0))[1] + log_probability(gram[1:])

    return [10 ** -fmean(map(log_probability, _grams(test, order))) for test in tests]


def _grams(sentences: Iterable[Sequence[str]], order: int) -> Iterator[_Gram]:
    for sentence in sentences:
        words = ("<s>", *sentence, "</s>")
        yield from (words[max(0, end - order) : end] for end in range(2, len(words) + 1))


def _entries(arpa: Path) -> Iterator[tuple[_Gram, tuple[float, float]]]:
    """Each n-gram with the logarithms of its probability and its back-off weight."""
    for line in stored_lines(arpa):
        if "\t" in line:
            probability, gram, *back_off = line.split("\t")
            yield tuple(gram.split(" ")), (float(probability), float(back_off[0]) if back_off else 0.0)
