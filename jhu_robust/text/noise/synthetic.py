"""Delete, insert, replace and switch: each character inside a word meets one with a given probability."""

import random
import unicodedata
from collections.abc import Callable

from jhu_robust.text.noise.settings import SyntheticKind
from jhu_robust.text.noise.words import CHARACTER, WORD, alphabet_of

EDITS = ("delete", "insert", "replace", "switch")


def synthetic_noise(line: str, kind: SyntheticKind, prob: float, draw: random.Random) -> str:
    rates: dict[str, float] = dict.fromkeys(EDITS, prob / len(EDITS)) if kind == "all" else {kind: prob}
    return WORD.sub(lambda match: noised_word(match[0], rates, draw) if match["word"] else match[0], line)


def noised_word(
    word: str, rates: dict[str, float], draw: random.Random, wrong: Callable[[str], str] = alphabet_of
) -> str:
    """`wrong` gives the letters that may be typed beside a letter or in its place."""
    characters = list(word) if word.isascii() else CHARACTER.findall(word)
    written, is_taken, chance_of_being_taken = [], False, 0.0
    for index, character in enumerate(characters):
        # Never the first or the last character, and never two that are the same, which would change nothing.
        can_switch = 0 < index < len(characters) - 2 and _plain(character) != _plain(characters[index + 1])
        # A switch takes the next character along. Those that stay free make up for it, so each has its rate.
        edit = None if is_taken else _choose(rates, draw.random() * (1 - chance_of_being_taken))
        if edit == "switch" and can_switch:
            written += [characters[index + 1], character]
        elif edit == "insert":
            written += [character, draw.choice(wrong(_plain(character)[0]))]
        elif edit == "replace":
            letter = _plain(character)[0]
            written.append(draw.choice(wrong(letter).replace(letter, "")))
        elif edit != "delete" and not is_taken:
            written.append(character)
        is_taken = edit == "switch" and can_switch
        chance_of_being_taken = rates.get("switch", 0.0) if can_switch else 0.0
    return "".join(written)


def _choose(rates: dict[str, float], point: float) -> str | None:
    for edit, rate in rates.items():
        if point < rate:
            return edit
        point -= rate
    return None


def _plain(character: str) -> str:
    return unicodedata.normalize("NFC", character)
