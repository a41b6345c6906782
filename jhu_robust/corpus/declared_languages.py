"""The languages that a file declares, in its name or its markup, set against those that were asked for."""

import re
from itertools import pairwise
from pathlib import Path

from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, primary_language

# IWSLT writes `german` and OPUS `deu`. A language missing here still matches its own code.
_SPELLINGS = """
    ar:ara:arabic bg:bul:bulgarian bn:ben:bengali cs:ces:cze:czech da:dan:danish de:deu:ger:german
    el:ell:greek en:eng:english es:spa:spanish et:est:estonian fa:fas:persian:farsi fi:fin:finnish
    fr:fra:fre:french gu:guj:gujarati ha:hau:hausa he:heb:hebrew hi:hin:hindi hr:hrv:croatian
    hu:hun:hungarian is:isl:icelandic it:ita:italian ja:jpn:jp:japanese kk:kaz:kazakh km:khm:khmer
    ko:kor:korean lt:lit:lithuanian lv:lav:latvian nl:nld:dutch no:nor:norwegian pl:pol:polish
    ps:pus:pashto pt:por:portuguese ro:ron:romanian ru:rus:russian sk:slk:slovak sl:slv:slovenian
    sr:srp:serbian sv:swe:swedish ta:tam:tamil th:tha:thai tr:tur:turkish uk:ukr:ukrainian
    vi:vie:vietnamese zh:zho:chi:chinese
"""
_CODES = {spelling: entry[:2] for entry in _SPELLINGS.split() for spelling in entry.split(":")}


def _code(language: str) -> str:
    primary = primary_language(language.strip())
    return _CODES.get(primary, primary)


def _variety(language: str) -> set[str]:
    return set(re.split("[-_]", language.strip().lower())[1:])


def same_language(one: str, other: str) -> bool:
    """`pt`, `por` and `pt-BR` all match `pt_BR`; `pt-PT` does not."""
    if one == other:
        return True
    first, second = _variety(one), _variety(other)
    return _code(one) == _code(other) and (first <= second or second <= first)


def is_language(text: str) -> bool:
    return text.strip().lower() in _CODES


def may_be(declared: str, wanted: str) -> bool:
    """Whether a declaration leaves `wanted` possible. Many say `any`, or name a language unknown here."""
    is_code = re.fullmatch("[a-z]{2,3}", _code(declared)) and _code(declared) not in ("any", "und")
    return not is_code or same_language(declared, wanted)


def side_in_name(path: Path, pair: Pair) -> str | None:
    """The language of `pair` that ends a name such as `train.de-en.en.gz`, or None."""
    for part in reversed(path.name.split(".")):
        languages = {language for language in pair if _is_code(part) and same_language(part, language)}
        if len(languages) == 1:
            return languages.pop()
    return None


def _is_code(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z]+(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}))?", text) is not None


def reversed_in_name(path: Path, pair: Pair) -> bool:
    """Whether a name such as `test.en-fr.tsv` puts `pair.target` first."""
    wanted = (_code(pair.source), _code(pair.target))
    name = re.sub(r"(?<=[a-z])_(?:[A-Z]{2}|[A-Z][a-z]{3})(?![A-Za-z])", "", path.name)
    words = [word for word in re.split(r"[\W\d_]+", name.lower()) if word not in ("", "to")]
    named = {(_code(first), _code(second)) for first, second in pairwise(words)}
    named |= {(word[:2], word[2:]) for word in words if len(word) == 4}
    if wanted[0] == wanted[1]:
        return str(pair.reversed()) in path.name and str(pair) not in path.name
    if wanted in named and wanted[::-1] in named:
        raise InputError(
            f"{path} has both {pair} and {pair.reversed()} in its name. "
            "Give the source and target columns, such as --columns 1,2."
        )
    if wanted in named or wanted[::-1] in named:
        return wanted not in named
    for first, second in re.findall(r"(?<![^._])([a-z]{2})-([a-z]{2})(?=\.)", name):
        if first in _CODES and second in _CODES:
            raise InputError(
                f"{path} is named as {first}-{second}, not {pair}. Correct the pair, "
                "or give the source and target columns, such as --columns 1,2."
            )
    return False
