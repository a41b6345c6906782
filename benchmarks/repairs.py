"""Measures what hardening does to the source itself, with a translator that only copies.

python -m benchmarks.repairs --data DATA [--validation]

It prints each clean line that was changed, to be read and judged, and the word counts on annotated tweets.
Their error reduction rate is the right corrections less the kept words that were replaced, as a share of all
that the annotators corrected. The annotators keep many abbreviations that `chat` writes out.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from jhu_robust.corpus.lines import read_lines
from jhu_robust.system import System

_WORD = regex.compile(r"[\p{L}\p{N}]+(?:['’][\p{L}\p{N}]+)*")
_MOST_WORDS_FOR_ONE = 7
Words = tuple[str, ...]


class Outcome(NamedTuple):
    raw: Words
    normal: Words
    ours: Words


def repaired(lines: Sequence[str], language: str, **parts: Any) -> list[str]:
    with System("cmd:cat", pair=f"{language}-es", harden={"retry": False, **parts}) as system:
        return list(system.translate(lines))


def clean_sets(data: Path, is_validation: bool) -> Iterator[tuple[str, str, list[str]]]:
    medline, french, german = (
        ("wmt18", "newstest2013", "newstest2015")
        if is_validation
        else ("wmt19", "newstest2014", "newstest2016")
    )
    for language in ("en", "de"):
        yield (
            "Medline",
            language,
            list(read_lines(data / f"de-en-domains/{medline}.medline.de-en.{language}")),
        )
        yield german, language, list(read_lines(data / f"news/de-en/{german}.{language}"))
    yield french, "fr", list(read_lines(next((data / "news/fr-en").glob(f"{french}.fr*"))))
    if not is_validation:
        both = zip(read_lines(data / "wmt24/en-de.docs"), read_lines(data / "wmt24/source.en"), strict=True)
        yield "WMT24", "en", [line for label, line in both if label.split()[0] not in ("social", "canary")]


def outcomes(file: Path, language: str, ignores_case: bool, **parts: Any) -> list[Outcome]:
    """Repairs each tweet, and gives what became of each of its words. Punctuation is not counted."""

    def words(text: str) -> Words:
        return tuple(_WORD.findall((text.lower() if ignores_case else text).replace("’", "'")))

    groups = (list(rows) for is_row, rows in groupby(read_lines(file), bool) if is_row)
    tweets = [[row.partition("\t")[::2] for row in rows] for rows in groups]
    texts = repaired([" ".join(raw for raw, _ in tweet) for tweet in tweets], language, **parts)
    return [
        outcome
        for tweet, text in zip(tweets, texts, strict=True)
        for outcome in aligned(
            [(words(raw), words(normal)) for raw, normal in tweet if words(raw)], words(text)
        )
    ]


def aligned(tokens: Sequence[tuple[Words, Words]], ours: Words) -> tuple[Outcome, ...]:
    """Shares out our words among the tokens, so that each gets those most like its raw or its normal form."""

    @cache
    def rest(done: int, used: int) -> tuple[float, tuple[Outcome, ...]]:
        if done == len(tokens):
            return 9.0 * (len(ours) - used), ()
        ways = []
        for end in range(used, min(used + len(tokens[done][0]) + _MOST_WORDS_FOR_ONE, len(ours)) + 1):
            own, (cost, later) = ours[used:end], rest(done + 1, end)
            distance = min(Levenshtein.normalized_distance(" ".join(own), " ".join(w)) for w in tokens[done])
            ways.append((cost + distance + bool(distance), (Outcome(*tokens[done], own), *later)))
        return min(ways)

    return rest(0, 0)[1]


def summary(found: Sequence[Outcome]) -> str:
    """The error reduction rate is the right corrections less the broken words, as a share of all errors."""
    count = Counter(
        (raw != normal, "kept" if ours == raw else "right" if ours == normal else "wrong")
        for raw, normal, ours in found
    )
    errors = sum(raw != normal for raw, normal, _ in found)
    right, broken = count[True, "right"], count[False, "wrong"]
    return (
        f"{len(found)} words, {errors} to correct: {right} right corrections, {count[True, 'wrong']} wrong "
        f"ones, {broken} kept words replaced, error reduction rate {100 * (right - broken) / errors:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--validation", action="store_true", help="the sets on which choices were made")
    given = parser.parse_args()
    for name, language, lines in clean_sets(given.data, given.validation):
        changed = [pair for pair in zip(lines, repaired(lines, language), strict=True) if pair[0] != pair[1]]
        print(f"{name}, {language}: {len(changed)} of {len(lines)} lines changed")
        for line, text in changed:
            print(f"  - {line}\n  + {text}")
    folder, part = given.data / "lexical-normalisation", "train" if given.validation else "dev"
    english, german = folder / f"en.{part}.norm.gz", folder / f"de.{part}.norm.gz"
    print("English tweets, without `chat`:", summary(outcomes(english, "en", True, chat=False)))
    print("English tweets:", summary(outcomes(english, "en", True)))
    print("German tweets:", summary(outcomes(german, "de", False)))
    if not given.validation:
        with_pairs = outcomes(german, "de", False, pairs=folder / "de.train.norm.gz")
        print("German tweets, given the pairs of their training set:", summary(with_pairs))


if __name__ == "__main__":
    main()
