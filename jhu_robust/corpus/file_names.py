"""The languages and the direction that a file's name declares."""

import re
from itertools import pairwise
from pathlib import Path

from jhu_robust.corpus.declared_languages import WIDESPREAD, Variety, closest, coded_variety, named_variety
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

_SUBTAG = r"(?:[A-Z]{2}|[A-Z][a-z]{3})"


def side_in_name(path: Path, pair: Pair) -> str | None:
    """The language of `pair` that ends a name such as `train.de-en.en.gz`, or None."""
    for part in reversed(path.name.split(".")):
        if re.fullmatch(rf"[A-Za-z]+(?:[-_]{_SUBTAG}){{0,2}}", part) and (variety := _variety(part)):
            languages = closest(pair, variety.code)
            if len(languages) == 1:
                return languages[0]
    return None


def reversed_in_name(path: Path, pair: Pair) -> bool:
    """Whether a name such as `test.en-fr.tsv` puts `pair.target` first."""
    wanted = (_language(pair.source), _language(pair.target))
    if wanted[0] == wanted[1]:
        return str(pair.reversed()) in path.name and str(pair) not in path.name
    name = re.sub(rf"(?<=[a-z])_{_SUBTAG}(?![A-Za-z])", "", path.name)
    words = [word for word in re.split(r"[\W\d_]+", name.lower()) if word not in ("", "to")]
    named = set(pairwise(map(_language, words)))
    named |= {(word[:2], word[2:]) for word in words if len(word) == 4}
    if wanted in named and wanted[::-1] in named:
        raise InputError(
            f"{path} has both {pair} and {pair.reversed()} in its name. "
            "Give the source and target columns, such as --columns 1,2."
        )
    if wanted in named or wanted[::-1] in named:
        return wanted not in named
    for first, second in re.findall(r"(?<![^._])([a-z]{2})-([a-z]{2})(?=\.)", name):
        if first in WIDESPREAD and second in WIDESPREAD:
            raise InputError(
                f"{path} is named as {first}-{second}, not {pair}. Correct the pair, "
                "or give the source and target columns, such as --columns 1,2."
            )
    return False


def _variety(word: str) -> Variety | None:
    # With names in every language, a word such as `final` could be one.
    return coded_variety(word) or named_variety(word, "en")


def _language(word: str) -> str:
    variety = _variety(word)
    return variety.language if variety else word
