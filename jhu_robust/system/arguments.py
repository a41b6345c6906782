"""Keeps a command's arguments out of all that is printed or passed on, since any of them may be a secret."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from jhu_robust.workflow.fingerprint import digest

COMMAND = "cmd:"
SERVER = "api:"

_LEFT_OUT = re.compile(r"\(arguments left out, checksum \w+\)")
# The first word may be a mistake, such as `KEY=hush` or a whole command line in one pair of quotes.
_NO_PROGRAM = re.compile(r"[\s=:@]")
_WORD = re.compile(r"[^\W_]+")
# A shorter word would be found inside most words of a message.
_SHORTEST_FOUND_ANYWHERE = 4


def program_of(words: Sequence[str]) -> str | None:
    """The name of the program, without its folder, if the first word is one."""
    return PurePath(words[0]).name if words and not _NO_PROGRAM.search(words[0]) else None


def shown_words(words: Sequence[str]) -> list[str]:
    """Turns `curl -u me:hush` into `curl` and a checksum, which tells two commands apart."""
    if are_left_out(words):
        return list(words)
    program, left_out = program_of(words), f"(arguments left out, checksum {digest(list(words))[:16]})"
    if program and list(words) == [program]:
        return [program]
    return [program, left_out] if program else [left_out]


def are_left_out(words: Sequence[str]) -> bool:
    return any(map(_LEFT_OUT.fullmatch, words))


def shown_name(system: object) -> str:
    """The name under which a system was given, for a message. `cmd:curl -u me:hush` is `cmd:curl`."""
    name = str(system)
    if name.startswith(SERVER):
        # A password or a query is refused, and the refusal must not print it.
        return re.sub(r"[?#].*", "", re.sub(r"(?<=^api:)(\w+://)?.*@", r"\1", name, flags=re.S), flags=re.S)
    if not name.startswith(COMMAND):
        return name
    return COMMAND + (program_of(name.removeprefix(COMMAND).split()) or "...")


def without_arguments(settings: Any) -> Any:
    """Gives a recipe's keys, or any part of them, with the arguments of each command left out."""
    if isinstance(settings, list | tuple):
        return list(map(without_arguments, settings))
    if not isinstance(settings, Mapping):
        return settings
    shown = {key: without_arguments(value) for key, value in settings.items()}
    if isinstance(given := settings.get("arguments"), str | list | tuple):
        shown["arguments"] = shown_words(shlex.split(given) if isinstance(given, str) else [*map(str, given)])
    return shown


def masked(message: str, words: Sequence[str]) -> str:
    """Puts `***` over each word of the arguments in what a program said, because programs quote them."""
    arguments = words[1:] if program_of(words) else words
    hidden = {word for argument in arguments for word in _WORD.findall(argument)}
    # In `-kHUSH`, the value follows its option without a space.
    hidden |= {word for argument in arguments for word in re.findall(r"(?<!\S)-\w([^\W_]+)", argument)}
    long = [word for word in hidden if len(word) >= _SHORTEST_FOUND_ANYWHERE]
    return _WORD.sub(
        lambda word: "***" if word[0] in hidden or any(each in word[0] for each in long) else word[0], message
    )
