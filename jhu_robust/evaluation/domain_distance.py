"""How far test sets lie from the training text (Gupta et al. 2019, Table 2)."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Literal

from jhu_robust.corpus.stored import SOURCE
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.results.studies import DomainDistance, DomainDistances
from jhu_robust.temporary import temporary_file
from jhu_robust.text.subwords import escape
from jhu_robust.workflow import Context, Input, Step

Estimator = Literal["kenlm", "built-in"]

ORDER = 4

_Gram = tuple[str, ...]
_UNKNOWN = "<unk>"
# lmplz would claim 80% of the machine. It sorts on disk, so this suffices for any corpus.
_MEMORY = "1G"


def choose_estimator(wanted: Estimator | Literal["auto"]) -> Estimator:
    is_installed = bool(shutil.which("lmplz"))
    if wanted == "kenlm" and not is_installed:
        raise InputError("KenLM's `lmplz` is not on the PATH. Install it, or use the built-in estimator.")
    return "kenlm" if is_installed and wanted != "built-in" else "built-in"


def domain_distance(
    train: Callable[[], Iterable[str]], tests: Mapping[str, Sequence[str]], estimator: Estimator
) -> list[DomainDistance]:
    """For tokenised lines: the percentage of running words that training lacks, and 4-gram perplexity."""
    from jhu_robust.evaluation import kneser_ney  # numpy is too slow to import for planning

    def words(line: str) -> list[str]:
        return escape(" ".join(line.split())).split()

    sets = {name: list(map(words, lines)) for name, lines in tests.items()}
    known = {word for line in train() for word in words(line)}
    for name, has_words in ("the training text", known), *((name, any(s)) for name, s in sets.items()):
        if not has_words:
            raise InputError(f"There is no word in {name}.")
    perplexities = _kenlm_perplexities if estimator == "kenlm" else kneser_ney.perplexities
    return [
        {
            "test": name,
            "sentences": len(sentences),
            "unseen": 100 * sum(word not in known for word in chain(*sentences)) / sum(map(len, sentences)),
            "perplexity": perplexity,
        }
        for (name, sentences), perplexity in zip(
            sets.items(), perplexities(map(words, train()), list(sets.values()), ORDER), strict=True
        )
    ]


class MeasureDomains(Step):
    """On the source side of tokenised corpora."""

    kind = "domain-distance"

    train: tuple[Input, ...]
    tests: dict[str, Input]
    estimator: Estimator

    def run(self, context: Context) -> DomainDistances:
        tests = {name: list(stored_lines(corpus.path / SOURCE)) for name, corpus in self.tests.items()}
        sets = domain_distance(
            lambda: chain.from_iterable(stored_lines(corpus.path / SOURCE) for corpus in self.train),
            tests,
            self.estimator,
        )
        return {"estimator": self.estimator, "sets": sets}


def _kenlm_perplexities(
    train: Iterable[Sequence[str]], tests: Sequence[Sequence[Sequence[str]]], order: int
) -> list[float]:
    """Gives the perplexity per word under a model that KenLM's `lmplz` estimates.

    The end of each sentence and unseen words count too. No other part of KenLM is needed.
    """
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
