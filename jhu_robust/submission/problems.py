"""What is wrong with a submission, and which of that a user may overrule."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from jhu_robust.errors import InputError, SubmissionError, suggestion

Refusal = Literal[
    "empty",
    "copied",
    "repeated",
    "language",
    "markers",
    "entities",
    "tags",
    "paragraphs",
    "changed-source",
    "checksum",
    "incomplete",
]
"""The refusals that are ours. Those of the organisers cannot be overruled."""

_PROBLEMS_SHOWN = 10


class Problem(NamedTuple):
    message: str
    refusal: Refusal | None = None

    def at(self, place: str) -> "Problem":
        return self._replace(message=f"{place}: {self.message}")


def require_known(allow: Iterable[str]) -> None:
    for name in allow:
        if name not in get_args(Refusal):
            raise InputError(f"There is no check '{name}' to overrule. {suggestion(name, get_args(Refusal))}")


def refuse_if_any(problems: Iterable[Problem], path: Path, allow: Iterable[str] = ()) -> list[str]:
    """Raises SubmissionError unless all are allowed. Returns the refusals that have been overruled."""
    problems, allow = list(problems), set(allow)
    if not (left := [problem for problem in problems if problem.refusal not in allow]):
        return sorted({str(problem.refusal) for problem in problems})
    shown = [problem.message for problem in left[:_PROBLEMS_SHOWN]]
    if len(left) > len(shown):
        shown.append(f"and {len(left) - len(shown)} more")
    if ours := sorted({problem.refusal for problem in left if problem.refusal}):
        shown.append(f"If that is what you mean, give --allow {','.join(ours)} (in a recipe, `allow`).")
    raise SubmissionError("\n  ".join([f"{path} is not a valid submission:", *shown]))
