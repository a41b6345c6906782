"""The slips and habits of people who type in a hurry. Each touches only the scripts that have it."""

import random
import unicodedata
from functools import cache, partial

import regex

from jhu_robust.languages import primary_language
from jhu_robust.text.evidence.words import without_accents
from jhu_robust.text.noise.noising import EDITS, WordList, alphabet_of, natural_noise, noised_word
from jhu_robust.text.noise.settings import RealisticNoise

# An input method turns keys into these scripts, so a slip there gives another word, not another letter.
_TYPED_WORD = regex.compile(r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー])\p{L}\p{M}*)+")
# Elsewhere a mark makes another letter, as in й or が.

_APOSTROPHE = regex.compile(r"(?<=\p{L})['’](?=\p{L})")
_KANA = regex.compile(r"[ぁ-ゖ]+|[ァ-ヶ]+")
_OTHER_KANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_OTHER_KANA |= {katakana: hiragana for hiragana, katakana in _OTHER_KANA.items()}
_SMALL_KANA = str.maketrans("あいうえおわアイウエオ", "ぁぃぅぇぉゎァィゥェォ")
_NEAR_MISSES_TO_ONE_WILD = 3

# The three rows of letters. Each starts about half a key to the right of the one above.
_QWERTY = "qwertyuiop asdfghjkl zxcvbnm"
_AZERTY = "azertyuiop qsdfghjklmù wxcvbn"
_QWERTZ = "qwertzuiopü asdfghjklöä yxcvbnm"
_CYRILLIC = "йцукенгшщзхъ фывапролджэ ячсмитьбю"
_GREEK = ".ςερτυθιοπ ασδφγηξκλ ζχψωβνμ"
_LATIN_BY_LANGUAGE = {"fr": _AZERTY} | dict.fromkeys(("de", "cs", "sk", "hu", "hr", "sl"), _QWERTZ)
_BESIDE = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


def realistic_noise(
    source: str, target: str, language: str, settings: RealisticNoise, words: WordList, draw: random.Random
) -> tuple[str, str]:
    """Only upper case reaches the target too: a model should mend a slip, but shout back."""
    if draw.random() >= settings.share:
        return source, target
    source = unicodedata.normalize("NFC", source)
    if words:
        source = natural_noise(source, words, settings.natural, draw)
    if draw.random() < settings.accents:
        source = without_accents(source)
    if draw.random() < settings.apostrophes:
        source = _APOSTROPHE.sub(draw.choice(["", " "]), source)
    # Some writers make hardly any slip, and some many.
    rates = dict.fromkeys(EDITS, draw.uniform(0, 2 * settings.typos) / len(EDITS))
    wrong_keys = partial(_wrong_keys, language)

    def typed(match: regex.Match[str]) -> str:
        word = noised_word(match[0], rates, draw, wrong_keys)
        return _stretched(word, draw) if word and draw.random() < settings.repeats else word

    source = _TYPED_WORD.sub(typed, source)
    source = _KANA.sub(
        lambda run: _respelled(run[0], draw) if draw.random() < settings.kana else run[0], source
    )
    point = draw.random()
    if point < settings.upper_case and source != source.upper():
        return (source.upper(), target.upper()) if _is_mostly_typed(source) else (source, target)
    return source.lower() if 1 - point < settings.lower_case else source, target


@cache
def _wrong_keys(language: str, letter: str) -> str:
    near, wild = neighbours(letter, language), alphabet_of(letter)
    return near * (_NEAR_MISSES_TO_ONE_WILD * len(wild) // (len(near) or 1)) + wild


def _stretched(word: str, draw: random.Random) -> str:
    at = draw.choice([draw.randrange(len(word)), len(word) - 1])
    return word[:at] + word[at] * draw.randint(1, 4) * word[at].isalpha() + word[at:]


def _respelled(run: str, draw: random.Random) -> str:
    return draw.choice([run.translate(_OTHER_KANA), run.translate(_SMALL_KANA), run + draw.choice("ー〜っ")])


def _is_mostly_typed(text: str) -> bool:
    return 2 * sum(map(len, _TYPED_WORD.findall(text))) > sum(map(str.isalpha, text))


@cache
def neighbours(letter: str, language: str) -> str:
    """In the letter's own case. There are none for a letter that is on no keyboard known here."""
    for layout in (_LATIN_BY_LANGUAGE.get(primary_language(language), _QWERTY), _CYRILLIC, _GREEK):
        keys = {(row, at): key for row, text in enumerate(layout.split()) for at, key in enumerate(text)}
        for (row, at), key in keys.items():
            if key == letter.lower():
                found = "".join(keys.get((row + down, at + right), "") for down, right in _BESIDE)
                return "".join(filter(str.isalpha, found.upper() if letter.isupper() else found))
    return ""
