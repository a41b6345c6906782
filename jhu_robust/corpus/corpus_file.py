"""An open corpus file, and how its format is recognised."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, get_args

from jhu_robust.corpus.lines import read_chunks, split_lines
from jhu_robust.errors import InputError

CorpusFormat = Literal[
    "text", "tsv", "csv", "mtnt", "mtnt2019", "sgml", "iwslt-xml", "train-tags", "wmt-xml", "jsonl", "tmx"
]
TABLE_FORMATS = ("tsv", "csv", "mtnt", "mtnt2019")

_HEAD_CHARACTERS = 1 << 16
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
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
_JSON_RECORD = re.compile(r'\s*\{(?=\s*")[^\n]*"(?:doc_id|src_text|hypothesis|translation|source|src)"\s*:')
_MTNT_ROW = re.compile(r"\d*\t(?:\d+\t)?[^\t]*\t[^\t]*\t?")


class CorpusFile:
    """Can be read once. Its start is kept for recognising the format, since a pipe cannot be reopened."""

    def __init__(self, path: Path, format: CorpusFormat | None = None, is_live: bool = False) -> None:
        """With `is_live`, the format is told from the lines that come first, without waiting for more."""
        if format is not None and format not in get_args(CorpusFormat):
            raise InputError(f"'{format}' is not a format. Use one of {', '.join(get_args(CorpusFormat))}.")
        self.path = path
        self._rest = read_chunks(path)
        self._head = ""
        for chunk in self._rest:
            self._head += chunk
            if len(self._head) > _HEAD_CHARACTERS or (is_live and "\n" in chunk):
                break
        self.format: CorpusFormat = format or self._recognise()

    def chunks(self) -> Iterator[str]:
        return chain([self._head], self._rest)

    def lines(self) -> Iterator[str]:
        return split_lines(self.chunks(), str(self.path))

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}" if line else f"{self.path}: {message}")

    def _recognise(self) -> CorpusFormat:
        # A fixed length, so that the answer does not depend on how a pipe delivered the text.
        head = self._head[:_HEAD_CHARACTERS]
        name = Path(self.path.name.lower())
        suffix = Path(name.stem).suffix if name.suffix in _COMPRESSION_SUFFIXES else name.suffix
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
        lines = head.split("\n")
        rows = [row for row in (lines if head == self._head else lines[:-1]) if row.strip()]
        if any(row[0].isdigit() for row in rows) and all(_MTNT_ROW.fullmatch(row) for row in rows):
            return "tsv"
        return "text"
