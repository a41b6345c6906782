"""Sentence pairs on demand."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, get_args
from zlib import crc32

import regex

from jhu_robust.corpus.demo.chat import dress, punctuate
from jhu_robust.corpus.demo.dice import Dice
from jhu_robust.corpus.demo.english import English
from jhu_robust.corpus.demo.french import French
from jhu_robust.corpus.demo.german import German
from jhu_robust.corpus.demo.japanese import Japanese
from jhu_robust.corpus.demo.lexicon import ADJECTIVES, CASUAL_ADJECTIVES, CASUAL_NOUNS, NOUNS, VERBS, Realiser
from jhu_robust.corpus.demo.meaning import Clause, Name, Sentence, Thing
from jhu_robust.corpus.demo.phrases import NAMES, TIMES
from jhu_robust.corpus.demo.sentence_sampler import SentenceSampler
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

Split = Literal["train", "valid", "test", "blind"]

_SHARES: tuple[Split, ...] = ("train",) * 7 + ("valid", "test", "blind")

LANGUAGES = ("fr", "de", "ja")
Register = Literal["plain", "chat"]

# Every split holds vastly more sentences than this, so drawing distinct ones always ends.
MAX_SIZE = 1_000_000
_MAX_SIZE_WHEN_SHORT = 10_000
# Chat leaves room for an interjection and an emoji.
_MAX_ENGLISH_WORDS = {"plain": 25, "chat": 20}

_PAIRS = [pair for code in LANGUAGES for pair in (Pair(code, "en"), Pair("en", code))]
REALISERS: dict[str, type[Realiser]] = {"en": English, "fr": French, "de": German, "ja": Japanese}

_GRAMMATICAL = """
は が を に で と の か よ って たち この その これら たくさん あなた 私 彼 彼女 彼ら 俺 君 自分 一緒 隣 裏
もし とき から ので けど とても あまり めっちゃ なぜ なんで いつ どこ みんな ます ました ません です でした
ない なかった なければ なきゃ たい た て だ お母さん お父さん お姉さん お兄さん おばあさん
"""


def split_of(sentence: Sentence) -> Split:
    """Assigns each meaning to one split, whatever the seed, the languages and the register.

    Meanings that differ only in articles, number, tense or pronouns can be worded alike in some language, and
    more so in chat. So the split depends only on the content words, which no language and no noise confuses.
    """
    words = _content_words(sentence.main)
    if sentence.link:
        words += _content_words(sentence.link.clause)
    return _SHARES[crc32(" ".join(sorted(words)).encode()) % len(_SHARES)]


def _content_words(clause: Clause) -> list[str]:
    words = [clause.quality or clause.verb]
    landmark = clause.place.landmark if clause.place else None
    for entity in (clause.subject, clause.object, clause.recipient, clause.companion, landmark):
        if isinstance(entity, Name):
            words.append(entity.word)
        elif isinstance(entity, Thing):
            words.append(entity.word)
            if entity.adjective:
                words.append(entity.adjective)
            if entity.relative:
                words += _content_words(entity.relative)
    return words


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


def segmented_sentences(split: Split, size: int) -> Iterator[str]:
    """Gives generated Japanese with spaces between its words, for a segmenter. Half of it is chat."""
    for pairs in (
        generate(Pair("ja", "en"), "plain", split, size - size // 2),
        generate(Pair("ja", "en"), "chat", split, size // 2),
    ):
        yield from (" ".join(_word().findall(japanese)) for japanese, _ in pairs)


@cache
def _word() -> "regex.Pattern[str]":
    """The longest word of the lexicon, with predicates cut before their endings as KyTea cuts them."""
    whole = [entry.ja for table in (NOUNS, CASUAL_NOUNS, NAMES, TIMES) for entry in table.values()]
    roots = [entry.ja[:-1] for table in (ADJECTIVES, CASUAL_ADJECTIVES, VERBS) for entry in table.values()]
    known = sorted({*whole, *roots, *_GRAMMATICAL.split()} - {""}, key=lambda word: (-len(word), word))
    return regex.compile("|".join([*map(regex.escape, known), r"[\p{Katakana}ー]+", r"[!-~]+", r"(?=\S)\X"]))
