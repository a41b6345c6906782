"""How well a word fits between its neighbours, and the reading of a sentence in which all fit best.

The model is CMU Sphinx's, of English word triples in lower case and without punctuation. In other languages,
every word fits equally well.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import regex

from jhu_robust.text.markers import MARKS

START, END = "<s>", "</s>"
UNKNOWN = "<unknown>"
"""Stands for a number, a link or anything else that says nothing of its neighbours."""

_LOG_BASE = math.log(1.0001)
_UNLISTED = -100
"""The model gives a word that it lacks a logarithm far below this."""
_TRUST = 0.9
"""The model was made from other text than the user's, so its verdicts are softened."""
_READINGS_KEPT = 12
_TOKEN = regex.compile(rf"[\w{MARKS}]+(?:'\w+)*|[.!?](?= )|\n")


class Option(NamedTuple):
    """One thing that a typed word may stand for."""

    text: str
    score: float
    """The logarithm of its chance, before its neighbours are looked at."""
    words: tuple[str, ...]
    """What the model reads in its place."""


class Doubt(NamedTuple):
    """A place in a text that can be read in several ways."""

    start: int
    end: int
    options: Sequence[Option]


def has_context(language: str) -> bool:
    return language == "en"


def fit(words: Iterable[str], language: str) -> float:
    """Gives the logarithm of how much likelier the words are in this order than each is on its own.

    So `fit([START, "it's", "a"], "en")` is above `fit([START, "its", "a"], "en")`.
    """
    if not has_context(language):
        return 0.0
    total, before, last = 0.0, UNKNOWN, UNKNOWN
    for word in words:
        total, before, last = total + _fit(word, last, before), last, word
    return total


def resolved(text: str, doubts: Sequence[Doubt], language: str) -> str:
    """Gives the text with the best option in each doubtful place. Each sentence has a line of its own."""
    if not doubts:
        return text
    parts: list[Sequence[Option]] = []
    done = 0
    for start, end, options in [*doubts, Doubt(len(text), len(text), ())]:
        between, done = text[done:start], end
        parts += filter(None, [[Option(between, 0.0, model_words(between))], options])
    return "".join(option.text for option in _best_options(parts, language))


def model_words(text: str) -> tuple[str, ...]:
    tokens = _TOKEN.findall(text.lower().replace("’", "'"))
    return tuple(word for token in tokens for word in ((END, START) if token[0] in ".!?\n" else (token,)))


def _best_options(sentence: Sequence[Sequence[Option]], language: str) -> list[Option]:
    """Chooses one option for each word of a sentence, by their own scores and by how they fit together."""
    if not has_context(language) or all(len(options) == 1 for options in sentence):
        return [max(options, key=lambda option: option.score) for options in sentence]
    # For each pair of last words, the best score so far, and the choices that led there as a linked list.
    readings: dict[tuple[str, str], tuple[float, Any]] = {(UNKNOWN, START): (0.0, None)}
    for options in [*sentence, [Option("", 0.0, (END,))]]:
        longer: dict[tuple[str, str], tuple[float, Any]] = {}
        for ending, (so_far, chosen) in readings.items():
            for option in options:
                score, (before, last) = so_far + option.score, ending
                for word in option.words:
                    score, before, last = score + _fit(word, last, before), last, word
                if (before, last) not in longer or score > longer[before, last][0]:
                    longer[before, last] = score, (option, chosen)
        readings = dict(sorted(longer.items(), key=lambda item: -item[1][0])[:_READINGS_KEPT])
    best, chosen = [], next(iter(readings.values()))[1]
    while chosen:
        option, chosen = chosen
        best.append(option)
    return best[:0:-1]


@lru_cache(200_000)
def _fit(word: str, last: str, before: str) -> float:
    log_chance = _model().prob
    alone: float = log_chance([word]) * _LOG_BASE
    if word == START or alone < _UNLISTED:
        return 0.0
    return _TRUST * float(log_chance([word, last, before]) * _LOG_BASE - alone)


@cache
def _model() -> Any:
    import pocketsphinx

    return pocketsphinx.NGramModel.readfile(sphinx_file("en-us.lm.bin"))


def sphinx_file(name: str) -> str:
    """`pocketsphinx.get_model_path` is not used, because a variable of the environment can redirect it."""
    return str(files("pocketsphinx") / "model" / "en-us" / name)
