"""The instruction that comes with a record, as in WMT's test sets since 2025, and the direction it names."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from jhu_robust.corpus.declared_languages import coded_variety, named_variety

KEYS = ("instruction", "prompt_instruction")

_CODE = r"[a-z]{2,3}(?:[_-][A-Z][A-Za-z]{1,3})*"
_NAME = r"\b[A-Z][\w']*(?: [A-Z][\w']*){0,2}(?: \([^()]{1,40}\))?"
_LANGUAGE = rf"(?:{_NAME}|{_CODE}\b)"
_FROM_AND_TO = rf"\bfrom (?P<source>{_LANGUAGE}) (?:in)?to (?P<target>{_LANGUAGE})"
# A direction counts only in a sentence about translating, so `a flight from French to Dutch Guiana` does not.
_DIRECTIONS = [
    re.compile(rf"[Tt]ranslat[^.:\n]{{0,80}}?{_FROM_AND_TO}"),
    re.compile(rf"(?P<source>{_NAME})[ -](?:in)?to[ -](?P<target>{_NAME}) [Tt]ranslat"),
    re.compile(
        rf"[Tt]ranslate (?:th\w+ )?(?:following )?(?:(?P<source>{_NAME}) )?(?:(?!from )[a-z]+ ){{0,2}}"
        rf"(?:in)?to (?P<target>{_LANGUAGE})"
    ),
]
_ONLY_A_DIRECTION = re.compile(
    rf"(?:[Pp]lease )?[Tt]ranslate (?:th\w+ )?(?:following )?(?:{_NAME} )?(?:(?:text|document|sentence) )?"
    rf"(?:from {_LANGUAGE} )?(?:in)?to {_LANGUAGE}[.:]?"
)
_CACHED = 4096


def instruction_of(record: Mapping[str, Any]) -> str:
    """Gives a record's instruction, which is empty if it has none."""
    texts = (text.strip() for key in KEYS if isinstance(text := record.get(key), str))
    return next(filter(None, texts), "")


@lru_cache(_CACHED)
def direction_in(instruction: str) -> tuple[str, str]:
    """Gives the codes of the source and the target language that it names. Either may be empty."""
    named = list(_named_directions(instruction))
    source, target = (next((each[side] for each in named if each[side]), "") for side in (0, 1))
    return source, target


def says_more_than_the_direction(instruction: str) -> bool:
    """Whether it asks for anything that `Translate from en to de.` does not."""
    return bool(instruction) and not (
        _ONLY_A_DIRECTION.fullmatch(instruction) and direction_in(instruction)[1]
    )


def _named_directions(instruction: str) -> Iterator[tuple[str, str]]:
    for pattern in _DIRECTIONS:
        for found in pattern.finditer(instruction):
            source, target = (_code_of(found[side] or "") for side in ("source", "target"))
            if target and (source or not found["source"] or pattern is _DIRECTIONS[-1]):
                yield source, target


def _code_of(language: str) -> str:
    """Reads `en`, `English`, `Portuguese (Brazil)` or `Czech (ces_Latn)`."""
    from langcodes import tag_is_valid

    name, _, remark = language.removesuffix(")").partition(" (")
    for code in (remark, name):
        if re.fullmatch(_CODE, code) and tag_is_valid(code) and code != "the" and coded_variety(code):
            return code
    variety = named_variety(language, "en") or named_variety(name, "en")
    return variety.code if variety else ""
