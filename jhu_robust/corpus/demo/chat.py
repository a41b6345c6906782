"""Dresses a casual sentence and its translation as a chat message. Only the source is misspelt."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from jhu_robust.corpus.demo.dice import Dice, zipf
from jhu_robust.corpus.demo.table import Phrase, phrases, rows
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

_JAPANESE_MARKS = str.maketrans(".?!", "。？！")

# Pattern | its replacements. A slash separates the alternatives of a pattern, and ∅ deletes.
_SHORTHAND = {
    "en": r"""
        \byou're\b | ur youre
        \byour\b | ur
        \byou\b(?!') | u ya
        \bare\b(?!') | r
        \bgoing to\b(?! the\b/ [A-Z]) | gonna
        \bwant to\b | wanna
        \bhave to\b | hafta
        \bbecause\b | cuz bc
        \ba lot of\b | lotsa
        \btomorrow\b | tmrw 2moro
        \btonight\b | tonite
        \bwith\b | w wit
        \bhonestly\b | tbh
        \bby the way\b | btw
        \boh my god\b | omg
        \bseriously\b | srsly
        \bdon't worry\b | dw
        (?<=\w\w\w)ing\b | in
        ' | ∅
    """,
    "fr": r"""
        \bt'inquiète\b | tkt
        \bje n' | j'
        \bne /(?<!je )\bn' | ∅
        \bpourquoi\b | pk pq
        \bbeaucoup\b | bcp
        \bparce que\b | pcq psk
        \bje suis\b | chui jsuis
        \btu (?=[ae]s\b) | t'
        \bj'ai\b | g jai
        \bje (?=[pvl]) | j
        \bquand\b | qd
        \bavec\b | ac avc
        \bdans\b | ds
        \bdemain\b | 2main dem1
        \baujourd'hui\b | ajd auj
        \btout le monde\b | tlm
        \bsérieux\b | srx
        \bmais\b | mé
        \bmdr\b | mdrrr ptdr
    """,
    "de": r"""
        \bhabe\b | hab
        \bwerde\b | werd
        \bglaube\b | glaub
        \beinen\b | nen
        \beine\b | ne
        \bein\b(?= \w) | n
        \bnicht\b | nich net
        \bist\b | is
        \bhast du\b | haste
        \bbist du\b | biste
        \bwillst du\b | willste
        \bjetzt\b | jetz
        \bheute\b | heut
        \bdass\b | das
        \boh mein Gott\b | omg
        \bAlter\b | Alda
        , | ∅
    """,
    "ja": r"""
        （笑） | www 草 w
        (?<=[てで])い(?=[るたな]) | ∅
        を | ∅
        は | ∅ って わ
        俺 | おれ オレ
        君 | きみ キミ
        昨日 | きのう
        明日 | あした
        めっちゃ | めちゃ めっちゃー
        マジで | まじで ﾏｼﾞで
        一緒に | いっしょに
        けど | けどさ
        よ(?!\w) | よー よぉ ょ よーーー
        、 | ∅
    """,
}
_NOTHING = "∅"
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_LONG_WORD = re.compile(r"[^\W\d]{5,}")
_KATAKANA_WORD = re.compile("[ァ-ヶー]{3,}")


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


def punctuate(words: str, mark: str, language: str) -> str:
    if language == "ja":
        return words + mark.translate(_JAPANESE_MARKS)
    space = " " if language == "fr" and mark.startswith(("?", "!")) else ""
    return words[0].upper() + words[1:] + space + mark


@cache
def _shorthand(language: str) -> list[tuple[re.Pattern[str], list[str]]]:
    return [
        (re.compile(pattern.replace("/", "|")), [word.replace(_NOTHING, "") for word in spellings.split()])
        for pattern, spellings in rows(_SHORTHAND[language])
    ]


def abbreviate(text: str, language: str, dice: Dice) -> str:
    for pattern, spellings in _shorthand(language):
        if dice.roll() < 0.6:
            text = pattern.sub(dice.pick(spellings), text)
    return text


def misspell(text: str, language: str, dice: Dice) -> str:
    """No misspelling changes the meaning, or turns one content word into another."""
    if language == "ja":
        # As if the input method's conversion had been skipped.
        return _KATAKANA_WORD.sub(
            lambda word: word[0].translate(_HIRAGANA) if dice.roll() < 0.2 else word[0], text
        )
    if language == "fr" and dice.roll() < 0.5:
        text = unicodedata.normalize("NFD", text.replace("œ", "oe")).encode("ascii", "ignore").decode()
    if language == "de" and dice.roll() < 0.3:
        text = text.translate(_UMLAUTS)
    return _LONG_WORD.sub(lambda word: dice.pick(typos(word[0])) if dice.roll() < 0.08 else word[0], text)


def typos(word: str) -> list[str]:
    """Swapped and repeated letters. None is dropped or replaced, which could spell another word."""
    inner = range(1, len(word) - 2)
    swapped = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in inner]
    doubled = [word[:at] + word[at] + word[at:] for at in inner]
    return [*swapped, *doubled, word + word[-1] * 2, word + word[-1] * 3]
