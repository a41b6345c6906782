"""What a recipe says of a system's terms and of its dictionary."""

from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, standard_language
from jhu_robust.settings import Count, Settings
from jhu_robust.workflow import package_versions

DictionaryName = Literal["jmdict"]

_OF_JMDICT = ("jamdict_data", "sudachipy", "sudachidict_core", "jaconv")


class TermsSection(Settings):
    file: Path
    """A table with a source term and its target term in each row."""


class DictionarySection(Settings):
    name: DictionaryName | None = None
    """`jmdict` is JMdict and JMnedict, for Japanese to English and back. It needs the extra `dictionary`."""
    file: Path | None = None
    """A table of your own, with a word and a translation in each row. A word may have several rows."""
    rare_below: Count = 100
    """A word is looked up if the training text has it less often. Unit: occurrences."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.name) == bool(self.file):
            raise ValueError("a dictionary needs either `name: jmdict` or a `file`")
        return self


def dictionary_versions(name: DictionaryName | None, pair: Pair) -> dict[str, str]:
    """Gives the versions of the packages that words are looked up in, or says why that cannot be done."""
    versions = package_versions("wordfreq", "simplemma")
    if not name:
        return versions
    if set(map(standard_language, pair)) != {"ja", "en"}:
        raise InputError(f"JMdict translates between Japanese and English. For {pair}, give a `file`.")
    if not all(map(find_spec, _OF_JMDICT)):
        raise InputError(
            "JMdict is not installed. In the folder of jhu-robust, run: make install EXTRAS=dictionary"
        )
    return versions | package_versions(*_OF_JMDICT)
