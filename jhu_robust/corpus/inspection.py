"""What a run checks about a corpus as it reads it, before anything is trained on it."""

from collections.abc import Sequence

from jhu_robust.corpus.escapes import is_moses_output
from jhu_robust.corpus.language_check import corpus_findings
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER


def require_right_sides(sample: Sequence[tuple[str, str]], pair: Pair, name: str) -> None:
    """Raises InputError for sides that are clearly swapped or no text, and warns where that is doubtful."""
    for message, is_certain in corpus_findings(sample, pair):
        if is_certain:
            raise InputError(
                f"{name}: {message}. Correct `source` and `target`, or give `columns`. "
                "If the corpus is right as it is, set `check_languages: false` for it, or give `filter` "
                "--no-check-languages."
            )
        LOGGER.warning("%s: %s.", name, message)


def refuse_moses_output(sample: Sequence[tuple[str, str]], name: str) -> None:
    for side, lines in zip(("source", "target"), zip(*sample, strict=True), strict=True):
        if is_moses_output(lines):
            raise InputError(
                f"{name}: its {side} was cut into tokens and escaped by Moses, as in `it &apos;s well @-@ "
                "known .`, and a system would learn to write so. Give the raw text, or set "
                "`detokenize: true` for this corpus in the recipe."
            )
