"""Reads the lists of chat abbreviations that come with the package."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jhu_robust.files import stored_lines

_AMBIGUOUS = "?"


class Abbreviation(NamedTuple):
    meanings: tuple[str, ...]
    """The commonest comes first. One that ends in ` _` needs a word after it, and ` _s` a plural."""
    is_ambiguous: bool
    """It is also an ordinary word, a unit or a letter."""


class ChatList(NamedTuple):
    abbreviations: Mapping[str, Abbreviation]
    signs: frozenset[str]
    """Words that only casual text has, such as `lol` and the abbreviations that are not ambiguous."""
    personal: frozenset[str]
    """Words such as `you`, which casual text has more often."""
    lettered: frozenset[str]
    """Words such as `vitamin`, after which a letter is a letter."""
    numbers: frozenset[str]
    """Numbers in words, after which an abbreviation may be a unit."""
    within_a_clause: frozenset[str]
    """Words such as the French `le` and `il`, after which no subject can stand."""


@cache
def chat_list(language: str) -> ChatList:
    file = Path(__file__).with_name(f"chat.{language}.txt")
    abbreviations: dict[str, Abbreviation] = {}
    groups: dict[str, set[str]] = {name: set() for name in ChatList._fields[1:]}
    for line in stored_lines(file) if file.is_file() else ():
        forms, _, meanings = line.partition(" = ")
        if line.startswith("#"):
            continue
        if not meanings:
            name, words = line.split(": ")
            groups[name].update(words.split())
            continue
        for form in forms.split():
            key = form.removesuffix(_AMBIGUOUS)
            abbreviations[key] = Abbreviation(tuple(meanings.split(" | ")), key != form)
    groups["signs"].update(key for key, each in abbreviations.items() if not each.is_ambiguous)
    return ChatList(abbreviations, **{name: frozenset(words) for name, words in groups.items()})
