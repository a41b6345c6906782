"""How far test sets lie from the training text (Gupta et al. 2019, Table 2)."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from jhu_robust.corpus.stored import SOURCE
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from jhu_robust.results.studies import DomainDistance, DomainDistances
from jhu_robust.text.escaping import escape
from jhu_robust.workflow import Context, Input, Step

Estimator = Literal["kenlm", "built-in"]

ORDER = 4


def choose_estimator(wanted: Estimator | Literal["auto"]) -> Estimator:
    is_installed = bool(shutil.which("lmplz"))
    if wanted == "kenlm" and not is_installed:
        raise InputError("KenLM's `lmplz` is not on the PATH. Install it, or use the built-in estimator.")
    return "kenlm" if is_installed and wanted != "built-in" else "built-in"


def domain_distance(
    train: Callable[[], Iterable[str]], tests: Mapping[str, Sequence[str]], estimator: Estimator
) -> list[DomainDistance]:
    """For tokenised lines: the percentage of running words that training lacks, and 4-gram perplexity."""
    from jhu_robust.evaluation import kenlm, kneser_ney  # numpy is too slow to import for planning

    def words(line: str) -> list[str]:
        return escape(" ".join(line.split())).split()

    sets = {name: list(map(words, lines)) for name, lines in tests.items()}
    known = {word for line in train() for word in words(line)}
    for name, has_words in ("the training text", known), *((name, any(s)) for name, s in sets.items()):
        if not has_words:
            raise InputError(f"There is no word in {name}.")
    perplexities = (kenlm if estimator == "kenlm" else kneser_ney).perplexities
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


@dataclass(frozen=True, eq=False)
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
