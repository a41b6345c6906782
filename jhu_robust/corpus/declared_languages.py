"""The languages that a file declares, in its content or its name, set against those that were asked for."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, standard_language

WIDESPREAD = frozenset(
    re.findall(
        r"\w+",
        "ar bg bn cs da de el en es et fa fi fr gu ha he hi hr hu is it ja kk km ko lt lv nl no pl ps pt "
        "ro ru sk sl sr sv ta th tr uk vi zh",
    )
)
"""Almost any short word is some language's code, so only these count as naming another language."""

_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{1,8})*")
_REGION = re.compile(r"[a-z]{2}|[0-9]{3}")
_NO_LANGUAGE = ("any", "und", "mul")
_NORWEGIAN = ("nb", "nn")
_CACHED = 4096

_SUBTAG = r"(?:[A-Z]{2}|[A-Z][a-z]{3})"


class Variety(NamedTuple):
    """A language, with as much as is said of its script and region. All parts are in lower case."""

    language: str
    script: str = ""
    region: str = ""
    others: frozenset[str] = frozenset()

    @property
    def likely_script(self) -> str:
        """A region can imply a script: `zh-TW` is traditional."""
        return self.script or (_likely_script(self.language, self.region) if self.region else "")

    def fits(self, other: "Variety") -> bool:
        """Whether nothing that one says contradicts the other."""
        stated = ((self.likely_script, other.likely_script), (self.region, other.region))
        return (
            self.language == other.language
            and all(mine == theirs or not mine or not theirs for mine, theirs in stated)
            and (self.others <= other.others or other.others <= self.others)
        )

    def distance(self, wanted: "Variety") -> tuple[int, int]:
        """How much of `wanted` it leaves unsaid, and how much it says beyond that."""
        mine, theirs = self._traits, wanted._traits
        return len(theirs - mine), len(mine - theirs)

    @property
    def code(self) -> str:
        """As `--pair` takes it."""
        parts = [self.language, self.script.title(), self.region.upper()]
        if self.language == "no" and (standard := self.others.intersection(_NORWEGIAN)):
            parts[0] = min(standard)
        return "_".join(filter(None, [*parts, *sorted(self.others.difference(_NORWEGIAN))]))

    @property
    def _traits(self) -> set[str]:
        return {self.likely_script, self.region, *self.others} - {""}


@lru_cache(_CACHED)
def variety_of(declared: str) -> Variety | None:
    """Reads a code such as `fra_Latn` or `pt-BR`, or a name such as `German`. It is None for `any`."""
    return coded_variety(declared) or named_variety(declared)


def coded_variety(code: str) -> Variety | None:
    code = code.strip().lower()
    if not _CODE.fullmatch(code) or code in _NO_LANGUAGE:
        return None
    first, *rest = re.split("[-_]", code)
    language = standard_language(first)
    script = next((each for each in rest if is_script(each)), "")
    region = next(filter(_REGION.fullmatch, rest), "")
    others = frozenset(rest) - {script, region}
    if language in _NORWEGIAN:
        return Variety("no", script, region, others | {language})
    return Variety(language, script, region, others)


@lru_cache(_CACHED)
def named_variety(name: str, written_in: str = "und") -> Variety | None:
    """Reads a name in any language, with a script or a region if it has one: `Portuguese (Brazil)`."""
    from language_data.names import name_to_code

    words = re.findall(r"[^\s(),_-]+", name)
    # JSON can hold half of a surrogate pair, which the table of names cannot look up.
    if not words or (len(name) < 4 and name.isascii()) or re.search("[\ud800-\udfff]", name):
        return None
    found = coded_variety(name_to_code("language", " ".join(words), written_in) or "")
    if found and len(words) > 1 and found == Variety(found.language):
        # The look-up has taken the first words for the name, and passed over the rest.
        rest = " ".join(words[1:])
        if subtag := name_to_code("script", rest, "en") or name_to_code("territory", rest, written_in):
            return coded_variety(f"{found.language}_{subtag}")
        if named_variety(" ".join(words[:-1]), written_in) == found:
            return None
    return found


def is_script(subtag: str) -> bool:
    from langcodes import Language

    return len(subtag) == 4 and subtag.isalpha() and Language.make(script=subtag.title()).is_valid()


def same_language(one: str, other: str) -> bool:
    """`pt`, `por`, `Portuguese` and `pt-BR` all match `pt_BR`; `pt-PT` does not."""
    if one == other:
        return True
    first, second = variety_of(one), variety_of(other)
    return bool(first and second and first.fits(second))


def may_be(declared: str, wanted: str) -> bool:
    """Whether a declaration leaves `wanted` possible. Many say `any`, or something that is no language."""
    if not declared or declared == wanted:
        return True
    variety = coded_variety(declared) or named_variety(declared, "en")
    if variety is None and (native := named_variety(declared)) and native.language in WIDESPREAD:
        variety = native
    return variety is None or same_language(declared, wanted)


def closest(declared: Iterable[str], wanted: str) -> list[str]:
    """Those of `declared` that fit `wanted` best. More than one variety among them is an ambiguity."""
    target = variety_of(wanted)
    distances = {
        each: variety.distance(target)
        for each in declared
        if target and (variety := variety_of(each)) and variety.fits(target)
    }
    if not distances:
        return []
    # An exact match wins. Among more specific ones, being less specific is no reason to prefer one.
    ranks = {each: (unsaid, bool(beyond)) for each, (unsaid, beyond) in distances.items()}
    return [each for each, rank in ranks.items() if rank == min(ranks.values())]


@lru_cache(_CACHED)
def _likely_script(language: str, region: str) -> str:
    from langcodes import Language

    return (Language.make(language=language, territory=region.upper()).maximize().script or "").lower()


class Varieties:
    """Follows the varieties in which one side of one file is read."""

    def __init__(self, file: CorpusFile, wanted: str) -> None:
        self._file, self._wanted = file, wanted
        self._seen: dict[Variety, str] = {}
        self._chosen: dict[tuple[str, ...], list[str]] = {}

    def choose(self, declared: Iterable[str], line: int | None) -> list[str]:
        """Of the languages that one record offers, those to read: one variety, or none."""
        offered = tuple(declared)
        if offered not in self._chosen:
            best = closest(offered, self._wanted)
            if len(rivals := {variety_of(each): each for each in best}) > 1:
                raise self._file.error(line, self._choice("has", list(rivals.values())))
            self._chosen[offered] = best
            for each in best:
                self.admit(each, line)
        return self._chosen[offered]

    def admit(self, declared: str, line: int | None) -> None:
        """Raises InputError at a second script, and warns at any other second variety."""
        variety = variety_of(declared) if declared else None
        if variety is None or variety in self._seen:
            return
        for earlier, spelling in self._seen.items():
            if len({earlier.likely_script, variety.likely_script} - {""}) > 1:
                raise self._file.error(line, self._choice("mixes the scripts of", [spelling, declared]))
            if len({(each.likely_script, each.region, each.others) for each in (earlier, variety)}) > 1:
                self._file.warn(
                    f"it has both {spelling} and {declared}, and both are read as {self._wanted}. "
                    "For one variety alone, keep only its records."
                )
        self._seen[variety] = declared

    def _choice(self, verb: str, spellings: list[str]) -> str:
        codes = [variety.code for variety in map(variety_of, spellings) if variety]
        return (
            f"it {verb} {' and '.join(spellings)}. "
            f"Say which is meant: in the pair, write {' or '.join(codes)} for {self._wanted}."
        )


def side_in_name(path: Path, pair: Pair) -> str | None:
    """The language of `pair` that ends a name such as `train.de-en.en.gz`, or None."""
    for part in reversed(path.name.split(".")):
        if re.fullmatch(rf"[A-Za-z]+(?:[-_]{_SUBTAG}){{0,2}}", part) and (variety := _variety(part)):
            languages = closest(pair, variety.code)
            if len(languages) == 1:
                return languages[0]
    return None


def reversed_in_name(path: Path, pair: Pair) -> bool:
    """Whether a name such as `test.en-fr.tsv` puts `pair.target` first."""
    wanted = (_language(pair.source), _language(pair.target))
    if wanted[0] == wanted[1]:
        return str(pair.reversed()) in path.name and str(pair) not in path.name
    name = re.sub(rf"(?<=[a-z])_{_SUBTAG}(?![A-Za-z])", "", path.name)
    words = [word for word in re.split(r"[\W\d_]+", name.lower()) if word not in ("", "to")]
    named = set(pairwise(map(_language, words)))
    named |= {(word[:2], word[2:]) for word in words if len(word) == 4}
    if wanted in named and wanted[::-1] in named:
        raise InputError(
            f"{path} has both {pair} and {pair.reversed()} in its name. "
            "Give the source and target columns, such as --columns 1,2."
        )
    if wanted in named or wanted[::-1] in named:
        return wanted not in named
    for first, second in re.findall(r"(?<![^._])([a-z]{2})-([a-z]{2})(?=\.)", name):
        if first in WIDESPREAD and second in WIDESPREAD:
            raise InputError(
                f"{path} is named as {first}-{second}, not {pair}. Correct the pair, "
                "or give the source and target columns, such as --columns 1,2."
            )
    return False


def _variety(word: str) -> Variety | None:
    # With names in every language, a word such as `final` could be one.
    return coded_variety(word) or named_variety(word, "en")


def _language(word: str) -> str:
    variety = _variety(word)
    return variety.language if variety else word
