"""The words of running text, and how common each is."""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec

import regex

from jhu_robust.errors import InputError
from jhu_robust.languages import standard_language, uses_spaces
from jhu_robust.text.casing import LineCase
from jhu_robust.text.spans import LETTER

# Not a part of `user_name`, `$total`, `main.c`, `U.S.` or `f*cking`.
PROSE_WORD = regex.compile(
    rf"(?<![_$\\]|\w[.*\])]|{LETTER}['’]?)(?>{LETTER}+(?:['’]{LETTER}+)*)(?!_|[.*\[(]\w)"
)

_SENTENCE_START = regex.compile(r"(?:^|\n)[^\p{L}\p{N}]{0,8}$", regex.REVERSE)
_WITH_A_DOTLESS_I = ("tr", "az")
# In these scripts a slip of the finger does not give a word that is one letter off.
_TYPED_BY_SYLLABLE = ("ko",)
_LISTED_AS = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}


def in_case(text: str, case: LineCase, language: str) -> str:
    if language in _WITH_A_DOTLESS_I:
        text = text.replace("i", "İ") if case == "upper" else text.replace("İ", "i").replace("I", "ı")
    return text.upper() if case == "upper" else text.lower()


def starts_a_sentence(word: regex.Match[str]) -> bool:
    """In a text that has each sentence on a line of its own."""
    return bool(_SENTENCE_START.match(word.string, 0, word.start()))


def with_true_apostrophes(text: str) -> str:
    """On some keyboards an accent is easier to find."""
    return regex.sub(r"(?<=\p{L})[´`‘](?=\p{L})", "'", text)


def key_of(word: str) -> str:
    return word.lower().replace("’", "'").replace("ς", "σ")


def require_word_lists() -> None:
    if not find_spec("wordfreq"):
        raise InputError("Hardening needs lists of words. Install them with: pip install '.[pretrained]'")


@cache
def frequencies(language: str) -> Mapping[str, float]:
    """Each word's share of all text, by its `key_of`. It is empty where words cannot be looked up."""
    require_word_lists()
    import wordfreq

    listed = _LISTED_AS.get(standard_language(language), standard_language(language))
    if (
        not uses_spaces(listed)
        or listed in _TYPED_BY_SYLLABLE
        or listed not in wordfreq.available_languages()
    ):
        return {}
    found: Mapping[str, float] = wordfreq.get_frequency_dict(listed)
    return found


def frequency(word: str, listed: Mapping[str, float]) -> float:
    """The lists write `ß` as `ss`, and `ς` as `σ`."""
    return listed.get(word.casefold().replace("’", "'"), 0.0)
