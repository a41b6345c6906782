"""Dresses a casual sentence and its translation as a chat message. Only the source is misspelt."""

from typing import NamedTuple

from jhu_robust.corpus.demo.dice import Dice, zipf
from jhu_robust.corpus.demo.noise import abbreviate, misspell
from jhu_robust.corpus.demo.punctuation import punctuate
from jhu_robust.corpus.demo.table import Phrase, phrases
from jhu_robust.languages import Pair

_ANY_OPENERS = phrases("""
dude | frérot | Alter | おい
oh my god | oh mon Dieu | oh mein Gott | うわっ
seriously | sérieux | im Ernst | マジで
by the way | au fait | übrigens | ちなみに
damn | mince | Mist | くそっ
""")
_STATEMENT_OPENERS = phrases("""
honestly | franchement | ehrlich gesagt | ぶっちゃけ
don't worry | t'inquiète | keine Sorge | 大丈夫
""")
_OPENERS = {True: zipf(_ANY_OPENERS.values()), False: zipf((_ANY_OPENERS | _STATEMENT_OPENERS).values())}
_LAUGHS = zipf([Phrase("lol", "mdr", "lol", "（笑）"), Phrase("haha", "haha", "haha", "アハハ")])
_FACES = zipf(["😂", ":)", "😭", "👍", ":D", "🔥", ";)", "😍", ":(", "🙄", "xD", "^^", "🤔", "<3"])
_SITES = ("https://example.com/", "http://example.org/", "www.example.com/")
_PAGES = ("pic", "r/food", "v/42", "news", "a1", "img/7", "post", "t/99")


class _Extras(NamedTuple):
    """What both sides share."""

    opener: Phrase | None
    laugh: Phrase | None
    shouted: bool
    mark: str
    tail: list[str]


def dress(source: str, target: str, pair: Pair, is_question: bool, dice: Dice) -> tuple[str, str]:
    extras = _draw_extras(is_question, dice)
    return _write(source, pair.source, extras, dice), _write(target, pair.target, extras, None)


def _draw_extras(is_question: bool, dice: Dice) -> _Extras:
    opener = dice.pick(_OPENERS[is_question]) if dice.roll() < 0.35 else None
    laugh = dice.pick(_LAUGHS) if dice.roll() < 0.22 else None
    shouted = dice.roll() < 0.07
    if shouted:
        # Japanese has no capitals, so the marks alone must show the shouting.
        mark = "?!!" if is_question else "!!!"
    else:
        mark = "?" if is_question else "" if laugh else "!" if dice.roll() < 0.15 else "."
    tail = [dice.pick(_FACES)] if dice.roll() < 0.35 else []
    if dice.roll() < 0.07:
        tail.append(dice.pick(_SITES) + dice.pick(_PAGES))
    return _Extras(opener, laugh, shouted, mark, tail)


def _write(words: str, language: str, extras: _Extras, noise: Dice | None) -> str:
    comma, space = ("、", "") if language == "ja" else (", ", " ")
    mark = extras.mark
    laugh = space + getattr(extras.laugh, language) if extras.laugh else ""
    if extras.opener:
        words = getattr(extras.opener, language) + comma + words
    if noise:
        words = misspell(abbreviate(words, language, noise), language, noise)
        laugh = abbreviate(laugh, language, noise) if laugh else ""
        mark = "" if mark == "." and noise.roll() < 0.75 else mark
    text = punctuate(words, mark, language) + laugh
    if extras.shouted and language != "ja":
        text = text.upper()
    elif noise and noise.roll() < 0.7:
        text = text.lower()
    return " ".join([text, *extras.tail])
