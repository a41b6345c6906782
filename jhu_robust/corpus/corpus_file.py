"""An open corpus file, and how its format is recognised."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal, get_args

from jhu_robust.corpus.lines import read_chunks, split_lines
from jhu_robust.errors import InputError
from jhu_robust.files import COMPRESSION_SUFFIXES
from jhu_robust.notices import LOGGER

CorpusFormat = Literal[
    "text",
    "tsv",
    "csv",
    "mtnt",
    "mtnt2019",
    "sgml",
    "iwslt-xml",
    "train-tags",
    "wmt-xml",
    "jsonl",
    "tmx",
    "parquet",
    "xlsx",
]
TABLE_FORMATS = ("tsv", "csv", "mtnt", "mtnt2019", "xlsx")
RECORD_FORMATS = ("jsonl", "parquet")

_BINARY_FORMATS: dict[str, CorpusFormat] = {".parquet": "parquet", ".xlsx": "xlsx"}
_HEAD_CHARACTERS = 1 << 16
_SHARE_OF_ROWS = 0.8
_ROOT_ELEMENT = re.compile(
    r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?(\w+)[\s>/]", re.I | re.S
)
_FORMAT_OF_ROOT: dict[str, CorpusFormat] = {
    "srcset": "sgml",
    "refset": "sgml",
    "tstset": "sgml",
    "mteval": "iwslt-xml",
    "dataset": "wmt-xml",
    "tmx": "tmx",
}
_FORMAT_OF_SUFFIX: dict[str, CorpusFormat] = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".sgm": "sgml",
    ".sgml": "sgml",
    ".tmx": "tmx",
}
_JSON_RECORD = re.compile(
    r"""\s*\{(?=\s*")(?: [^\n]*"(?:doc_id|src_text|hypothesis|translation|source|src)"\s*:
                     | \s*"[^"\n]+"\s*:[^\n]*\}\s*\n\s*\{" )""",
    re.VERBOSE,
)
_MTNT_ROW = re.compile(r"\d*\t(?:\d+\t)?[^\t]*\t[^\t]*\t?")


class CorpusFile:
    """Can be read once. Its start is kept for recognising the format, since a pipe cannot be reopened."""

    def __init__(self, path: Path, format: CorpusFormat | None = None, is_live: bool = False) -> None:
        """With `is_live`, the format is told from the lines that come first, without waiting for more."""
        if format is not None and format not in get_args(CorpusFormat):
            raise InputError(f"'{format}' is not a format. Use one of {', '.join(get_args(CorpusFormat))}.")
        self.path = path
        self._head, self._noted = "", set[str]()
        self._rest: Iterator[str] = iter(())
        self._is_recognised = format is None
        format = format or _BINARY_FORMATS.get(path.suffix.lower())
        if format not in _BINARY_FORMATS.values():
            self._rest = read_chunks(path)
        for chunk in self._rest:
            self._head += chunk
            if len(self._head) > _HEAD_CHARACTERS or (is_live and "\n" in chunk):
                break
        self.format: CorpusFormat = format or self._recognise()

    @property
    def has_columns(self) -> bool:
        """Whether a file that was taken for plain text has a tab within nearly all of its first lines."""
        rows = [row for row in self.first_rows() if row.strip()]
        # A tab that only indents a line, or trails it, separates nothing.
        is_even = len(rows) > 1 and sum("\t" in row.strip() for row in rows) > _SHARE_OF_ROWS * len(rows)
        return self._is_recognised and self.format == "text" and is_even

    @property
    def first_columns(self) -> list[tuple[str, ...]]:
        """Its first lines, split at their tabs."""
        return list(zip_longest(*(row.split("\t") for row in self.first_rows() if row.strip()), fillvalue=""))

    def chunks(self) -> Iterator[str]:
        return chain([self._head], self._rest)

    def lines(self) -> Iterator[str]:
        return split_lines(self.chunks(), str(self.path))

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}" if line else f"{self.path}: {message}")

    def warn(self, message: str) -> None:
        LOGGER.warning("%s: %s", self.path, message)

    def note(self, message: str) -> None:
        """Says, once, something about how the file is read."""
        if message not in self._noted:
            self._noted.add(message)
            LOGGER.info("%s (%s): %s", self.path.name, self.format, message)

    def first_rows(self) -> list[str]:
        head = self._head[:_HEAD_CHARACTERS]
        lines = head.split("\n")
        return lines if head == self._head else lines[:-1]

    def _recognise(self) -> CorpusFormat:
        # A fixed length, so that the answer does not depend on how a pipe delivered the text.
        head = self._head[:_HEAD_CHARACTERS]
        name = Path(self.path.name.lower())
        suffix = Path(name.stem).suffix if name.suffix in COMPRESSION_SUFFIXES else name.suffix
        root = match[1].lower() if (match := _ROOT_ELEMENT.match(head)) else ""
        if root in _FORMAT_OF_ROOT:
            return _FORMAT_OF_ROOT[root]
        if root == "doc" and "<seg" in head.lower():
            return "sgml"
        if name.name.startswith("train.tags.") or (root in ("doc", "url") and "<talkid>" in head):
            return "train-tags"
        if suffix in _FORMAT_OF_SUFFIX:
            return _FORMAT_OF_SUFFIX[suffix]
        if suffix == ".xml" or head.startswith("<?xml "):
            raise self.error(1, "expected XML that starts with <dataset> (WMT), <mteval> (IWSLT) or <tmx>.")
        if _JSON_RECORD.match(head):
            return "jsonl"
        rows = [row for row in self.first_rows() if row.strip()]
        if any(row[0].isdigit() for row in rows) and all(_MTNT_ROW.fullmatch(row) for row in rows):
            return "tsv"
        return "text"
