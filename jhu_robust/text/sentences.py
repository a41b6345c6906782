"""Finds the sentences of a line. Posts often lack capitals, so a lower-case word can start one."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import regex

from jhu_robust.languages import standard_language

_CLOSERS = r"""(?:["')\]”’“«」』）]|\s?»)*+"""
# After the stops of these scripts the next sentence starts without a space.
_UNSPACED_STOPS = "。！？｡។။།"
PUNCTUATED_END = (
    rf"(?P<stop>[[\p{{Sentence_Terminal}}…]--[{_UNSPACED_STOPS}]]++)(?P<closers>{_CLOSERS})(?:\s+|$)"
    rf"|(?P<stop>[{_UNSPACED_STOPS}]++)(?P<closers>{_CLOSERS.replace('“«', '')})\s*"
)
_ENDS = {
    False: regex.compile(rf"(?V1)(?<![\p{{Sentence_Terminal}}…])(?:{PUNCTUATED_END})"),
    True: regex.compile(rf"(?V1)(?<![\p{{Sentence_Terminal}}…])(?:{PUNCTUATED_END})|\s{{2,}}"),
}
_LONGEST_WORD = 40
_LAST_WORD = regex.compile(r"[\p{L}\p{M}\p{N}.°º-]*$", regex.REVERSE)
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.-?)+\p{L}|\p{Lu}")
_ORDINAL = regex.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{2,5}")
_LIST_NUMBER = regex.compile(r"\W*(?:\d{1,3}(?:\.\d{1,3})*|\p{L})")
_HAS_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]+")
_QUOTATION = regex.compile(r"「[^「」]{0,200}」|『[^『』]{0,200}』|（[^（）]{0,200}）|“[^“”]{0,200}”")
_GOES_ON = regex.compile(r"と|って|など|[、，]")
_WRITE_ORDINALS_WITH_A_STOP = frozenset(
    regex.findall(r"\w+", "bs cs da de et eu fi fo hr hu is lb lv nb nn no pl sk sl sr tr")
)
# Moses's lists have mostly titles. These are the other common ones that are no word themselves.
_ABBREVIATIONS = frozenset(
    regex.findall(
        r"\w+",
        "abs approx apr assn aug ave avg blvd bros bzw ca cf chap corp dec dept dr eq esp févr feb ggf "
        "inkl janv juil mlle mme mr mrs ms mt nov nr oct okt pp prof resp sept sra st ste vgl viz vs",
    )
)
# These end a sentence as often as not, so a capital after them starts the next.
_MAY_END_A_SENTENCE = frozenset(regex.findall(r"\w+", "al co env etc ex inc incl jr ltd max min sr usw"))
_LONGEST_ABBREVIATION = 4


def sentences(line: str, language: str, at_gaps: bool = True) -> Iterator[str]:
    """With `at_gaps`, two spaces end a sentence too, because corpora join a post's lines with them."""
    start, quoted = 0, _inside_quotations(line)
    for end in _ENDS[at_gaps].finditer(line):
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
        return True
    if end["closers"]:
        return not (following.islower() or _GOES_ON.match(line, end.end()))
    if end["stop"] != ".":
        return not (following.islower() and end["stop"].strip(".…") == "" and end[0].count(" ") < 2)
    if end.start() - start <= len(before) and _LIST_NUMBER.fullmatch(before):
        return False
    word = _LAST_WORD.search(before)
    return not (word and _is_abbreviation(word[0].lstrip(".-"), following, standard_language(language)))


def _is_abbreviation(word: str, following: str, language: str) -> bool:
    """Whether the full stop after `word` belongs to it, given the first character of the next word."""
    if _ORDINAL.fullmatch(word):
        return language in _WRITE_ORDINALS_WITH_A_STOP
    if word.lower() in _MAY_END_A_SENTENCE:
        return not following.isupper()
    if _INITIALS.fullmatch(word) or word.lower() in _ABBREVIATIONS or word in _moses_prefixes(language):
        return True
    if not word.isalpha() or len(word) > _LONGEST_ABBREVIATION:
        return False
    # As in `fig. 3`, `Tel. und Fax` and `tzv. problém`.
    return following.isdigit() or (
        following.islower() and (word.istitle() or bool(_HAS_NO_VOWEL.fullmatch(word)))
    )


@cache
def _moses_prefixes(language: str) -> frozenset[str]:
    """Read from sacremoses's table, since importing the package takes a quarter of a second."""
    package = find_spec("sacremoses")
    assert package and package.origin
    table = Path(package.origin).with_name("_data_nonbreaking_prefixes.py")
    lists = run_path(str(table))["NONBREAKING_PREFIXES"]
    lines = lists.get(f"nonbreaking_prefix.{language}", lists["nonbreaking_prefix.en"]).splitlines()
    return frozenset(line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#"))
