"""Training text that is drawn afresh for each epoch: by weight, with noise, placeholders, terms and tags."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex
from pydantic import PositiveFloat

from jhu_robust.settings import Settings
from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.dictionary.teaching import Teachable, teachable_words, with_terms_taught
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.noise.noising import WordList
from jhu_robust.text.noise.realistic import realistic_noise
from jhu_robust.text.noise.settings import RealisticNoise
from jhu_robust.text.pipeline import Side, TextPipeline, tag_tokens
from jhu_robust.text.settings import SamplingSettings
from jhu_robust.text.stages.placeholders import insert_at
from jhu_robust.text.stages.stage import training_text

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

    @property
    def varies_pairs(self) -> bool:
        return bool(self.noise or self.placeholders or self.terms)


class Prepared(NamedTuple):
    """All that is the same in every epoch about one pair."""

    source: str
    target: str
    """Both have gone through the stages."""
    tokens: tuple[str, str]
    """Those of each side as it is. Where subwords are sampled, these are whole words."""
    teachable: list[Teachable]


@dataclass(frozen=True)
class EpochEncoder:
    """Takes raw pairs to tokens in two steps, of which only the quick second one depends on the epoch."""

    text: TextPipeline
    settings: EpochSettings
    sampling: SamplingSettings | None
    misspellings: WordList
    dictionary: Dictionary | None = None
    """It has the translations from which inline terms are drawn."""

    def prepared(self, pairs: Iterable[tuple[str, str]]) -> list[Prepared]:
        return [
            Prepared(
                source,
                target,
                (self._tokens(self.text.source, source), self._tokens(self.text.target, target)),
                teachable_words(source, target, self.dictionary) if self.dictionary else [],
            )
            for source, target in training_text(self.text.stage_list, pairs)
        ]

    def drawn(
        self, pairs: Iterable[Prepared], tags: Iterable[str | None], draw: random.Random
    ) -> list[tuple[str, str]]:
        """Gives the lines of tokens that one epoch has for these pairs."""
        lines = [self._varied(pair, draw) for pair in pairs]
        if self.sampling:
            lines = sampled(self.text, lines, self.sampling, draw)
        return [
            (source and " ".join([*tag_tokens(tag), source]), target)
            for (source, target), tag in zip(lines, tags, strict=True)
        ]

    def _varied(self, pair: Prepared, draw: random.Random) -> tuple[str, str]:
        source, target = varied(*pair[:2], self.text.pair.source, self.settings, self.misspellings, draw)
        if self.dictionary and draw.random() < self.settings.terms:
            is_as_prepared = (source, target) == pair[:2]
            words = pair.teachable if is_as_prepared else teachable_words(source, target, self.dictionary)
            source = with_terms_taught(source, target, words, self.dictionary.pair, draw)
        return (
            pair.tokens[0] if source == pair.source else self._tokens(self.text.source, source),
            pair.tokens[1] if target == pair.target else self._tokens(self.text.target, target),
        )

    def _tokens(self, side: Side, line: str) -> str:
        return side.tokenizer.tokenize(line) if self.sampling else " ".join(side.encode_hidden(line))


def sampled(
    text: TextPipeline, pairs: Sequence[tuple[str, str]], settings: SamplingSettings, draw: random.Random
) -> list[tuple[str, str]]:
    """Segments tokenised pairs at random."""
    sources, targets = (
        map(" ".join, side.subwords.sample([pair[number] for pair in pairs], settings, draw.getrandbits(32)))
        for number, side in enumerate((text.source, text.target))
    )
    return list(zip(sources, targets, strict=True))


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
