"""Finds the English words that a spelling by ear may stand for, such as `shud`, from CMU's pronunciations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from jhu_robust.files import stored_lines
from jhu_robust.text.evidence.context import sphinx_file

# The plain ways to write each sound. `AH` is also the unstressed vowel, which is written in any way.
_SPELLINGS = {
    **{sound: sound.lower() for sound in ["B", "D", "G", "L", "M", "N", "P", "R", "T", "V", "TH"]},
    "AA": "o|a|ah",
    "AE": "a",
    "AH": "[aeiou]|ou|(?=[lmn])",
    "AO": "o|aw|au|a|oo",
    "AW": "ow|ou",
    "AY": "i|y|igh|ie|ai",
    "CH": "t?ch",
    "DH": "th|^d",
    "EH": "e|ea",
    "ER": "[aeiou]r",
    "EY": "a|ay|ai|ey",
    "F": "f|ph",
    "HH": "h",
    "IH": "i|e|y",
    "IY": "ee|e|ea|i|y|ie|ei|ey",
    "JH": "j|d?g(?=[eiy])",
    "K": "c?k|c(?![eiy])",
    "NG": "ng?",
    "OW": "o|ow|oa|oe",
    "OY": "oi|oy",
    "S": "s|c(?=[eiy])",
    "SH": "sh|ti|ci|si",
    "UH": "u|oo",
    "UW": "u|oo|ew|ue",
    "W": "w",
    "Y": "y?",
    "Z": "z|(?<=.)s",
    "ZH": "si?|zh",
}
# Letters and sounds that give only these classes of consonants find each other in the index.
_CLASS_OF_LETTER = str.maketrans("dckqzgjf", "tssssssp", "aeiouyhw'")
_CLASS_OF_SOUND = {"CH": "s", "DH": "t", "JH": "s", "NG": "n", "ER": "r"}
_REPEATED = re.compile(r"(.)\1+")


class Sounds:
    def __init__(self, shares: Mapping[str, float], least: float) -> None:
        """Only words with at least the frequency `least` are found."""
        self._sounds: dict[str, list[str]] = defaultdict(list)
        self._by_outline: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for line in stored_lines(Path(sphinx_file("cmudict-en-us.dict"))):
            entry, _, sounds = line.partition(" ")
            if shares.get(word := entry.partition("(")[0], 0.0) >= least:
                self._sounds[word].append(sounds)
                self._by_outline[_outline_of_sounds(sounds)].append((word, sounds))

    def written_by_ear(self, key: str) -> Iterator[str]:
        """Gives the words of which `key` is a plain spelling."""
        single = _REPEATED.sub(lambda run: run[0] if run[1] in "eo" else run[1], key)
        outlines = {_outline(key), _outline(key.replace("ng", "n").replace("ti", "s").replace("gh", ""))}
        for word, sounds in (each for outline in outlines for each in self._by_outline.get(outline, ())):
            if word != key and _spellings(sounds).fullmatch(single):
                yield word

    def sounding_the_same(self, key: str) -> Iterator[str]:
        """Gives `their` and `they're` for `there`."""
        for sounds in self._sounds.get(key, ()):
            yield from (
                w
                for w, others in self._by_outline[_outline_of_sounds(sounds)]
                if others == sounds and w != key
            )


def _outline(letters: str) -> str:
    return _REPEATED.sub(r"\1", letters.translate(_CLASS_OF_LETTER))


def _outline_of_sounds(sounds: str) -> str:
    return _outline("".join(_CLASS_OF_SOUND.get(sound, sound.lower()) for sound in sounds.split()))


@lru_cache(20_000)
def _spellings(sounds: str) -> re.Pattern[str]:
    """A silent `e` may follow the last consonant, as in `nite`."""
    parts = sounds.split()
    is_one_syllable = sum(sound[0] in "AEIOU" for sound in parts) == 1
    spellings = _SPELLINGS | {"AH": "[aou]", "IH": "i", "EH": "e"} if is_one_syllable else _SPELLINGS
    return re.compile("".join(f"(?:{spellings[sound]})" for sound in parts) + "e?")
