"""Training text that is drawn afresh for each epoch: by weight, with noise, placeholders, terms and tags."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import regex
from pydantic import PositiveFloat

from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.settings import Settings
from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.dictionary.teaching import with_terms_taught
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.noise.noising import WordList
from jhu_robust.text.noise.realistic import realistic_noise
from jhu_robust.text.noise.settings import RealisticNoise
from jhu_robust.text.parallel import map_chunks
from jhu_robust.text.pipeline import Side, TextPipeline, tag_tokens
from jhu_robust.text.settings import SamplingSettings
from jhu_robust.text.stages.placeholders import insert_at
from jhu_robust.text.stages.stage import training_text

_Pair = TypeVar("_Pair")
_COPIED_WORD = regex.compile(r"(?<![\p{Latin}0-9'’-])[\p{Lu}0-9][\p{Latin}0-9]++(?![-'’])")


class CorpusUse(Settings):
    weight: PositiveFloat = 1.0
    """How often an epoch holds each pair, on average."""
    tag: str | None = None
    is_mixed_in: bool = False


class EpochSettings(Settings):
    corpora: tuple[CorpusUse, ...]
    mix: float = 0.0
    """Pairs from the corpora that are mixed in, for each pair from the others."""
    noise: RealisticNoise | None = None
    placeholders: float = 0.0
    """The share of pairs that get one."""
    terms: float = 0.0
    """The share of pairs that get inline terms."""

    def weights(self, sizes: Iterable[int]) -> list[float]:
        """`sizes` are the pairs of each corpus."""
        pairs = {False: 0.0, True: 0.0}
        for use, size in zip(self.corpora, sizes, strict=True):
            pairs[use.is_mixed_in] += use.weight * size
        scale = self.mix * pairs[False] / (pairs[True] or 1)
        return [use.weight * (scale if use.is_mixed_in else 1) for use in self.corpora]


@dataclass(frozen=True)
class EpochWriter:
    text: TextPipeline
    settings: EpochSettings
    sampling: SamplingSettings | None
    misspellings: WordList
    cores: int
    dictionary: Dictionary | None = None
    """It has the translations from which inline terms are drawn."""

    def write(self, corpus: Path, weight: float, tag: str | None, output: Path, seed: str) -> None:
        """From raw text to tokens. The seed alone decides the result, whatever the cores."""

        def encode(chunk: int, joined: list[str]) -> list[str]:
            draw = random.Random(f"{seed} {chunk}")
            # A weight repeats pairs, and what is not drawn afresh needs doing only once.
            distinct = dict.fromkeys(joined)
            hidden = dict(
                zip(distinct, training_text(self.text.stage_list, map(_parted, distinct)), strict=True)
            )
            sources, targets = zip(*(self._varied(*hidden[pair], draw) for pair in joined), strict=True)
            return [
                " ".join(source and tag_tokens(tag) + source) + "\n" + " ".join(target)
                for source, target in zip(
                    self._tokens(self.text.source, sources, draw),
                    self._tokens(self.text.target, targets, draw),
                    strict=True,
                )
            ]

        drawn = by_weight(map("\n".join, stored_pairs(corpus)), weight, random.Random(seed))
        output.mkdir(parents=True)
        store_pairs(output, map(_parted, map_chunks(encode, drawn, self.cores)))

    def _varied(self, source: str, target: str, draw: random.Random) -> tuple[str, str]:
        source, target = varied(source, target, self.text.pair.source, self.settings, self.misspellings, draw)
        if self.dictionary and draw.random() < self.settings.terms:
            source = with_terms_taught(source, target, self.dictionary, draw)
        return source, target

    def _tokens(self, side: Side, lines: Iterable[str], draw: random.Random) -> list[list[str]]:
        tokenized = list(map(side.tokenizer.tokenize, lines))
        if self.sampling:
            return side.subwords.sample(tokenized, self.sampling, draw.getrandbits(32))
        return list(map(cache(side.subwords.split), tokenized))


def varied(
    source: str,
    target: str,
    language: str,
    settings: EpochSettings,
    misspellings: WordList,
    draw: random.Random,
) -> tuple[str, str]:
    """The pair as one epoch has it, perhaps with a placeholder or with noise."""
    if draw.random() < settings.placeholders:
        source, target = plant(source, target, draw)
    if settings.noise:
        return realistic_noise(source, target, language, settings.noise, misspellings, draw)
    return source, target


def plant(source: str, target: str, draw: random.Random) -> tuple[str, str]:
    """A placeholder on both sides of a training pair, since few corpora have spans enough to learn from.

    It takes the place of a name or number that both sides share. Failing that, it goes between two words.
    """
    in_source, in_target = (_COPIED_WORD.findall(side) for side in (source, target))
    shared = [
        word for word in in_source if word in in_target and source.count(word) == target.count(word) == 1
    ]
    if shared and draw.random() < 0.5:
        word = draw.choice(shared)
        return source.replace(word, PLACEHOLDER), target.replace(word, PLACEHOLDER)
    share = draw.random()
    return insert_at(source, PLACEHOLDER, share), insert_at(target, PLACEHOLDER, share)


def by_weight(pairs: Iterable[_Pair], weight: float, draw: random.Random) -> Iterator[_Pair]:
    for pair in pairs:
        yield from [pair] * int(weight + draw.random())


def _parted(joined: str) -> tuple[str, str]:
    source, _, target = joined.partition("\n")
    return source, target
