"""The generated Japanese with spaces between its words, for a segmenter to learn from."""

from collections.abc import Iterator
from functools import cache

import regex

from jhu_robust.corpus.demo.adjectives import ADJECTIVES, CASUAL_ADJECTIVES
from jhu_robust.corpus.demo.generation import generate
from jhu_robust.corpus.demo.nouns import CASUAL_NOUNS, NOUNS
from jhu_robust.corpus.demo.phrases import NAMES, TIMES
from jhu_robust.corpus.demo.splits import Split
from jhu_robust.corpus.demo.verbs import VERBS
from jhu_robust.languages import Pair

_GRAMMATICAL = """
は が を に で と の か よ って たち この その これら たくさん あなた 私 彼 彼女 彼ら 俺 君 自分 一緒 隣 裏
もし とき から ので けど とても あまり めっちゃ なぜ なんで いつ どこ みんな ます ました ません です でした
ない なかった なければ なきゃ たい た て だ お母さん お父さん お姉さん お兄さん おばあさん
"""


def segmented_sentences(split: Split, size: int) -> Iterator[str]:
    """Half of each register."""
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
