"""Sentence pairs on demand."""

from collections.abc import Iterator
from typing import Literal, get_args

from jhu_robust.corpus.demo.chat import dress
from jhu_robust.corpus.demo.dice import Dice
from jhu_robust.corpus.demo.english import English
from jhu_robust.corpus.demo.french import French
from jhu_robust.corpus.demo.german import German
from jhu_robust.corpus.demo.japanese import Japanese
from jhu_robust.corpus.demo.punctuation import punctuate
from jhu_robust.corpus.demo.realiser import Realiser
from jhu_robust.corpus.demo.sentence_sampler import SentenceSampler
from jhu_robust.corpus.demo.splits import Split, split_of
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

LANGUAGES = ("fr", "de", "ja")
Register = Literal["plain", "chat"]

# Every split holds vastly more sentences than this, so drawing distinct ones always ends.
MAX_SIZE = 1_000_000
_MAX_SIZE_WHEN_SHORT = 10_000
# Chat leaves room for an interjection and an emoji.
_MAX_ENGLISH_WORDS = {"plain": 25, "chat": 20}

_PAIRS = [pair for code in LANGUAGES for pair in (Pair(code, "en"), Pair("en", code))]
REALISERS: dict[str, type[Realiser]] = {"en": English, "fr": French, "de": German, "ja": Japanese}


def generate(
    pair: Pair | str, register: Register, split: Split, size: int, seed: int = 1, max_words: int | None = None
) -> Iterator[tuple[str, str]]:
    """Generates `size` (source, target) pairs with distinct sources. A smaller size gives the start of a
    larger one.
    """
    pair = Pair.parse(str(pair))
    if pair not in _PAIRS:
        raise InputError(f"The demo corpus has no {pair}. Its pairs are {', '.join(map(str, _PAIRS))}.")
    for name, value, known in (("register", register, get_args(Register)), ("split", split, get_args(Split))):
        if value not in known:
            raise InputError(f"The demo corpus has no {name} '{value}'. Choose one of {', '.join(known)}.")
    if not 0 <= size <= MAX_SIZE:
        raise InputError(f"The demo corpus gives from 0 to {MAX_SIZE:,} pairs at a time, not {size:,}.")
    if max_words and size > _MAX_SIZE_WHEN_SHORT:
        raise InputError(f"With max_words, the demo corpus gives at most {_MAX_SIZE_WHEN_SHORT:,} pairs.")
    dice = Dice(f"{pair} {register} {split} {seed}")
    return _distinct_pairs(pair, register, split, size, max_words or _MAX_ENGLISH_WORDS[register], dice)


def _distinct_pairs(
    pair: Pair, register: Register, split: Split, size: int, max_words: int, dice: Dice
) -> Iterator[tuple[str, str]]:
    sampler, casual = SentenceSampler(dice), register == "chat"
    source_realiser, target_realiser = (REALISERS[code](casual) for code in pair)
    seen: set[str] = set()
    while len(seen) < size:
        sentence = sampler.draw()
        if split_of(sentence) != split:
            continue
        source, target = source_realiser.realise(sentence), target_realiser.realise(sentence)
        if (source if pair.source == "en" else target).count(" ") >= max_words:
            continue
        if casual:
            source, target = dress(source, target, pair, sentence.question is not None, dice)
        else:
            mark = "?" if sentence.question else "."
            source, target = punctuate(source, mark, pair.source), punctuate(target, mark, pair.target)
        if source not in seen:
            seen.add(source)
            yield source, target
