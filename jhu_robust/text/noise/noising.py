"""Noise over lines of text."""

import random
from collections.abc import Iterable, Iterator

from jhu_robust.corpus.lines import text_lines
from jhu_robust.errors import InputError
from jhu_robust.text.noise.natural import WordList, natural_noise
from jhu_robust.text.noise.settings import NoiseSettings
from jhu_robust.text.noise.synthetic import synthetic_noise


def add_noise(
    lines: Iterable[str], settings: NoiseSettings, words: WordList | None = None, start: int = 0
) -> Iterator[str]:
    """Gives each line with noise in it. The kind `natural` needs `words`, from `read_word_list`.

    A line's noise depends only on the settings and on the line's number, which counts from `start`.
    """
    kind, prob = settings.kind, settings.prob
    if kind == "natural" and not words:
        raise InputError("Natural noise needs a list of words and their misspellings.")

    def noised(number: int, line: str) -> str:
        draw = random.Random(f"{settings.seed} {kind} {prob} {number}")
        if kind == "natural":
            return natural_noise(line, words or {}, prob, draw)
        return synthetic_noise(line, kind, prob, draw)

    return (noised(number, line) for number, line in enumerate(text_lines(lines, "the text"), start))
