"""The catalogue's entries, and the files that each stands for in a language pair."""

import os
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import urlsplit

import yaml
from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.settings import LineSettings
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import with_home
from jhu_robust.languages import Pair
from jhu_robust.settings import PairText, Settings

_BUILT_IN = Path(__file__).with_name("catalogue.yaml")
_OWN = "JHU_ROBUST_CATALOGUE"


def _stays_inside(name: str) -> str:
    path = PurePosixPath(name)
    if not path.parts or path.is_absolute() or ".." in path.parts or "\\" in name:
        raise ValueError(f"'{name}' must be a relative path that stays inside its folder")
    return path.as_posix()


_Inside = Annotated[str, AfterValidator(_stays_inside)]


class Archive(Settings):
    """A tar or zip file, or a single plain one. Without a `url`, the user supplies its members."""

    name: _Inside
    url: str | None = Field(None, pattern="^(https?|ftp|file)://")
    file: _Inside | None = None
    """The name under which the download is saved, if the end of its URL is not distinctive."""
    checksum: str | None = Field(None, pattern="^(md5:[0-9a-f]{32}|sha256:[0-9a-f]{64})$")
    megabytes: PositiveFloat | None = None
    licence: str = "not stated"
    citation: str = "none"
    note: str = ""
    second_url: str | None = Field(None, pattern="^(https?|ftp|file)://")
    """A fallback URL of an archive with the same files, which may be packed in another way."""

    @property
    def copies(self) -> list["Archive"]:
        """This archive, followed by the one at `second_url` if there is one. Each has its own checksum."""
        changes = {"name": f"{self.name}-second", "url": self.second_url, "file": None, "checksum": None}
        return [self, self.model_copy(update=changes | {"second_url": None})] if self.second_url else [self]

    @property
    def published_name(self) -> str:
        return PurePosixPath(urlsplit(self.url or "").path).name.strip(".") or self.name

    @property
    def file_name(self) -> str:
        return self.file or self.published_name


class Extent(Settings):
    lines: PositiveInt | None = None
    megabytes: PositiveFloat | None = None


class Entry(Settings):
    archive: str
    members: tuple[_Inside, ...] = ()
    sets: tuple[_Inside, ...] = ()
    """The corpus is the members once for each, in turn."""
    pairs: dict[PairText, Extent] = Field(default_factory=dict)
    """The directions in which it is published. It is no bitext without any."""
    language: str | None = None
    """Of monolingual text."""
    other_direction: bool = False
    format: CorpusFormat | None = None
    columns: tuple[PositiveInt, PositiveInt] | None = None
    column: PositiveInt | None = None
    lines: LineSettings | None = None

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        if self.pairs and len(self.members) not in (1, 2):
            raise ValueError("a bitext must name one file of the archive, or one for each side")
        if self.columns and not self.pairs:
            raise ValueError("`columns` goes with `pairs`. For monolingual text, use `column`")
        if self.column and not self.language:
            raise ValueError("`column` goes with `language`. For the two sides of a bitext, use `columns`")
        return self


class Listing(NamedTuple):
    """One corpus in one direction."""

    name: str
    archive: Archive
    parts: tuple[tuple[str, ...], ...]
    """For each part of the corpus, the names of its files in the archive, source first."""
    format: CorpusFormat | None
    columns: tuple[int, int] | None
    lines: LineSettings | None
    extent: Extent

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(member for part in self.parts for member in part))


class Catalogue(Settings):
    """The corpora that can be downloaded by name, and the archives that hold them."""

    archives: dict[str, Archive]
    corpora: dict[str, Entry]

    @model_validator(mode="after")
    def _has_every_archive(self) -> Self:
        for name, entry in self.corpora.items():
            if entry.archive not in self.archives:
                raise ValueError(f"{name} names the archive '{entry.archive}', which is not listed")
        return self

    def entry(self, name: str) -> Entry:
        """Looks a corpus up by its name. Raises InputError, with a suggestion, if there is none."""
        if name not in self.corpora:
            raise InputError(f"The catalogue has no '{name}'. {suggestion(name, self.corpora)}")
        return self.corpora[name]

    def listing(self, name: str, pair: Pair | None = None) -> Listing:
        """Gives a corpus in either direction, as `pair` says. `pair` is None unless it is a bitext."""
        entry = self.entry(name)
        if pair is None and entry.pairs:
            raise InputError(f"'{name}' is a bitext, not a list of words or sentences.")
        direction = pair and self._published_direction(name, pair)
        step = -1 if direction != pair else 1
        parts = tuple(
            tuple(_filled(member, direction, each) for member in entry.members)[::step]
            for each in entry.sets or ("",)
        )
        columns = entry.columns and (entry.columns if step == 1 else (entry.columns[1], entry.columns[0]))
        extent = entry.pairs.get(str(direction), Extent())
        return Listing(name, self.archives[entry.archive], parts, entry.format, columns, entry.lines, extent)

    def listings(self, name: str) -> list[Listing]:
        """Gives the named corpus in every direction in which it is published."""
        return [self.listing(name, pair) for pair in map(Pair.parse, self.entry(name).pairs)] or [
            self.listing(name)
        ]

    def _published_direction(self, name: str, pair: Pair) -> Pair:
        entry = self.corpora[name]
        for direction in [pair.reversed()] if entry.other_direction else [pair, pair.reversed()]:
            if str(direction) in entry.pairs:
                return direction
        has = f"It has {', '.join(entry.pairs)}." if entry.pairs else "It is not listed as a bitext."
        raise InputError(f"The catalogue's '{name}' has no {pair}. {has}")


def load_catalogue() -> Catalogue:
    """Reads the built-in catalogue. A file that JHU_ROBUST_CATALOGUE names overrides it, key by key."""
    own = os.environ.get(_OWN)
    if not own:
        return _validated(_BUILT_IN, "")
    return _validated(with_home(own), "\n".join(read_lines(with_home(own))))


@cache
def _validated(place: Path, own: str) -> Catalogue:
    content = yaml.safe_load(_BUILT_IN.read_text(encoding="utf-8"))
    try:
        added: Any = yaml.safe_load(own) or {}
        for section, entries in added.items():
            known = content.setdefault(section, {})
            known |= {name: known.get(name, {}) | entry for name, entry in (entries or {}).items()}
        content["archives"] = {name: entry | {"name": name} for name, entry in content["archives"].items()}
        return Catalogue.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(": ".join(filter(None, [str(place), where, first["msg"]]))) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{place} is not valid YAML: {error}") from error
    except (AttributeError, TypeError) as error:
        raise InputError(f"{place} must hold `archives` and `corpora`, with keys under each name.") from error


def _filled(member: str, direction: Pair | None, one_set: str) -> str:
    values = {"set": one_set} | ({"pair": str(direction), **direction._asdict()} if direction else {})
    for key, value in values.items():
        member = member.replace(f"{{{key}}}", value)
    return member
