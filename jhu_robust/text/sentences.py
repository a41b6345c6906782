"""Finds the sentences of a line. Posts often lack capitals, so a lower-case word can start one."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import regex

from jhu_robust.languages import standard_language
from jhu_robust.text import abbreviations
from jhu_robust.text.gaps import opens_a_line

_CLOSERS = r"""(?:["')\]”’“«」』）]|\s*+»)*+"""
# After the stops of these scripts the next sentence starts without a space.
_UNSPACED_STOPS = "。！？｡។။།"
PUNCTUATED_END = (
    rf"(?P<stop>[[\p{{Sentence_Terminal}}…]--[{_UNSPACED_STOPS}]]++)(?P<closers>{_CLOSERS})(?:\s+|$)"
    rf"|(?P<stop>[{_UNSPACED_STOPS}]++)(?P<closers>{_CLOSERS.replace('“«', '')})\s*"
)
_END = regex.compile(rf"(?V1)(?<![\p{{Sentence_Terminal}}…])(?:{PUNCTUATED_END})|(?<!\s)\s{{2,}}+")
_LONGEST_WORD = 40
_LAST_WORD = regex.compile(r"[\p{L}\p{M}\p{N}.°º-]*$", regex.REVERSE)
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.-?)+\p{L}|\p{Lu}|EE|UU")
_FIRST_WORD = regex.compile(r"[\p{L}\p{N}]{1,40}|.", regex.S)
_ORDINAL = regex.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{2,5}")
_LIST_NUMBER = regex.compile(r"\W*(?:\d{1,3}(?:\.\d{1,3})*|\p{L})")
_HAS_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+")
_QUOTATION = regex.compile(r"「[^「」]{0,200}」|『[^『』]{0,200}』|（[^（）]{0,200}）|“[^“”]{0,200}”")
_GOES_ON = regex.compile(r"と|って|など|[、，]")
_WRITE_ORDINALS_WITH_A_STOP = frozenset(
    regex.findall(r"\w+", "bs cs da de et eu fi fo hr hu is ko lb lv nb nn no pl sk sl sr tr")
)
_WRITE_YEARS_WITH_A_STOP = ("hu", "ko")
_LONGEST_ABBREVIATION = 4


def sentences(line: str, language: str) -> Iterator[str]:
    """Punctuation ends a sentence. A run of spaces does so only where another plainly begins after it."""
    start, quoted = 0, _inside_quotations(line)
    is_greek = standard_language(language) == "el"
    for end in _END.finditer(line.replace(";", "?") if is_greek else line):
        if end.end() < len(line) and end.end() not in quoted and _ends_here(line, start, end, language):
            yield line[start : end.end()].strip()
            start = end.end()
    if line[start:].strip():
        yield line[start:].strip()


def _inside_quotations(line: str) -> set[int]:
    if not regex.search(f"[{_UNSPACED_STOPS}]", line):
        return set()
    return {place for each in _QUOTATION.finditer(line) for place in range(each.start() + 1, each.end())}


def _ends_here(line: str, start: int, end: regex.Match[str], language: str) -> bool:
    before, following = line[max(start, end.start() - _LONGEST_WORD) : end.start()], line[end.end()]
    if not before.strip():
        return False
    if not end["stop"]:
        return opens_a_line(line, end.end(), standard_language(language))
    if end["closers"]:
        return not (following.islower() or _GOES_ON.match(line, end.end()))
    if end["stop"] == "!" and before.endswith("Yahoo") and following.islower():
        return False
    if end["stop"] != ".":
        return not (following.islower() and end["stop"].strip(".…") == "")
    if end.start() - start <= len(before) and _LIST_NUMBER.fullmatch(before):
        return False
    word, following_word = _LAST_WORD.search(before), _FIRST_WORD.match(line, end.end())
    assert word and following_word
    return not _is_abbreviation(word[0].lstrip(".-"), following_word[0], standard_language(language))


def _is_abbreviation(word: str, following: str, language: str) -> bool:
    """Whether the full stop after `word` belongs to it, given the next word."""
    lower, starts_a_sentence = word.lower(), following in abbreviations.SENTENCE_STARTERS
    if _ORDINAL.fullmatch(word) or (language in _WRITE_YEARS_WITH_A_STOP and word.isdecimal()):
        return language in _WRITE_ORDINALS_WITH_A_STOP and not starts_a_sentence
    if lower in abbreviations.MAY_END_A_SENTENCE and not (lower == "sr" and language in ("es", "pt")):
        return not following[0].isupper() or (following.isupper() and len(following) > 1)
    if _INITIALS.fullmatch(word):
        return not (starts_a_sentence and ("." in word or language == "en"))
    if lower in abbreviations.NEVER_END_A_SENTENCE or word in _moses_prefixes(language):
        return True
    if lower in abbreviations.BEFORE_A_NUMBER or lower.endswith("str"):
        # In lower case, some of them are words: `I like art. it is fun.`
        if following[0].islower() and ((word.istitle() and word != "No") or not word.isascii()):
            return True
        return any(map(str.isdigit, following)) or following.lower() in abbreviations.BEFORE_A_NUMBER
    if not word.isalpha() or len(word) > _LONGEST_ABBREVIATION:
        return False
    is_likely = bool(_HAS_NO_VOWEL.fullmatch(word))
    if language in abbreviations.LISTED_LANGUAGES:
        return is_likely and not following[0].isupper()
    # As in `obr. 3` and `tzv. problém`.
    return following[0].isdigit() or (following[0].islower() and (is_likely or word.istitle()))


@cache
def _moses_prefixes(language: str) -> frozenset[str]:
    """Read from sacremoses's table, since importing the package takes a quarter of a second."""
    package = find_spec("sacremoses")
    assert package and package.origin
    table = Path(package.origin).with_name("_data_nonbreaking_prefixes.py")
    lists = run_path(str(table))["NONBREAKING_PREFIXES"]
    lines = lists.get(f"nonbreaking_prefix.{language}", lists["nonbreaking_prefix.en"]).splitlines()
    return frozenset(line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#"))
