"""Language codes and pairs."""

import re
from functools import cache
from typing import NamedTuple

from jhu_robust.errors import InputError

_CODE = r"[a-z]{2,3}(?:_[A-Za-z0-9]{2,8})*"
_WRITTEN_WITHOUT_SPACES = frozenset({"ja", "jpn", "zh", "zho", "yue", "th", "tha", "lo", "km", "my", "bo"})
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts that have no spaces between words, for a character class of the `regex` package."""
_COUNTRIES_TAKEN_FOR_LANGUAGES = {"jp": "ja", "cz": "cs", "cn": "zh"}


class Pair(NamedTuple):
    """A source and a target language, such as `Pair.parse("fr-en")`."""

    source: str
    target: str

    @classmethod
    def parse(cls, text: str) -> "Pair":
        """Reads a pair such as `fr-en` or `en-pt_BR`. Raises InputError for anything else."""
        match = re.fullmatch(f"({_CODE})-({_CODE})", text)
        if match is None:
            raise InputError(
                f"'{text}' is not a language pair. Write two lower-case codes, source first, "
                "such as fr-en or en-pt_BR."
            )
        return cls(*match.groups())

    def reversed(self) -> "Pair":
        """Gives the pair of the opposite direction."""
        return Pair(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


def primary_language(code: str) -> str:
    """The language without region or script: `pt` for `pt_BR` or `PT-br`."""
    return re.split("[-_]", code)[0].lower()


@cache
def standard_language(code: str) -> str:
    """The language's usual code: `fr` for `fra_Latn`, `fre` or `FR-ca`, and `zh` for `cmn`."""
    primary = primary_language(code)
    if primary in _COUNTRIES_TAKEN_FOR_LANGUAGES:
        return _COUNTRIES_TAKEN_FOR_LANGUAGES[primary]
    if not re.fullmatch("[a-z]{3}|iw|in|ji", primary):
        return primary
    from langcodes import Language  # slow to import, and most codes have two letters

    language = Language.get(primary).prefer_macrolanguage().language or primary
    return "tl" if language == "fil" else language


def is_japanese(code: str) -> bool:
    return primary_language(code) in ("ja", "jpn")


@cache
def uses_spaces(code: str) -> bool:
    return primary_language(code) not in _WRITTEN_WITHOUT_SPACES
