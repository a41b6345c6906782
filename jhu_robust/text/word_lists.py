"""Reads a user's own lists for hardening: words to keep, abbreviations, and pairs of raw and normal words."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import regex

from jhu_robust.corpus.corpus_file import TABLE_FORMATS, CorpusFile
from jhu_robust.corpus.formats.rows import Row, table_rows
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.term_lists import tidied
from jhu_robust.errors import InputError
from jhu_robust.files import with_home
from jhu_robust.languages import UNSPACED

_WORD = regex.compile(r"['’]?\w[\w'’./-]*")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_HEADER = regex.compile(
    r"(?:abbr\w*|short|raw|word|source|abréviation|abkürzung)\b.*\t"
    r"(?:meaning|expansion|long|full|normal|target|sens|signification|bedeutung).*",
    regex.IGNORECASE,
)


def with_lists_read(parts: Mapping[str, Any]) -> dict[str, Any]:
    """Puts each list in the place of its file's name, so that a stored system needs the file no longer."""
    return {
        name: _READERS[name](with_home(str(value)))
        if name in _READERS and isinstance(value, str | Path)
        else value
        for name, value in parts.items()
    }


def _words_to_keep(path: Path) -> list[str]:
    words = {
        word for _, cells in _rows(path) for cell in cells for word in regex.split(r"[\s,;]+", cell) if word
    }
    if not words:
        raise InputError(f"{path} lists no word. Write each word to keep on a line of its own.")
    return sorted(words)


def _abbreviations(path: Path) -> list[tuple[str, str]]:
    found: dict[str, tuple[int, str]] = {}
    for place, (number, cells) in enumerate(_rows(path)):
        cells = [each.strip() for each in cells[0].split("=", 1)] if len(cells) == 1 else cells
        if not place and _HEADER.fullmatch("\t".join(cells)):
            continue
        if len(cells) < 2 or not (cells[0] and cells[1]):
            raise InputError(
                f"{path}, line {number}: an abbreviation and its meaning are needed, with a tab or `=` "
                "between them, such as: appt = appointment"
            )
        first, meaning = found.setdefault(cells[0], (number, cells[1]))
        if meaning != cells[1]:
            raise InputError(f"{path}: lines {first} and {number} give `{cells[0]}` two meanings. Keep one.")
    if not found:
        raise InputError(f"{path} lists no abbreviation. Write one on each line, such as: appt = appointment")
    if len(found) > 1 and all(len(short) > len(meaning) for short, (_, meaning) in found.items()):
        raise InputError(
            f"{path} seems to have the meanings first. Put each abbreviation before its meaning."
        )
    return sorted((short, meaning) for short, (_, meaning) in found.items())


def _pairs(path: Path) -> list[tuple[str, str, int]]:
    """Counts how often each raw word has each normal form, which may be the word itself."""
    sentences: list[list[tuple[str, str]]] = [[]]
    for number, line in enumerate(read_lines(path), 1):
        raw, tab, normal = unicodedata.normalize("NFC", line).partition("\t")
        if not line.strip():
            sentences.append([])
        elif (not tab and len(raw.split()) > 1) or normal.strip("\t").count("\t"):
            raise InputError(f"{path}, line {number}: a raw word, one tab and its normal form are needed.")
        else:
            sentences[-1].append((raw.strip(), " ".join(normal.split())))
    counts = Counter(pair for sentence in sentences for pair in _pairs_in(sentence))
    if all(raw == normal for raw, normal in counts):
        raise InputError(f"{path} corrects no word. Each line needs a raw word, a tab and its normal form.")
    # Without spaces a word is found as a string, so every other place of that string speaks for keeping it.
    text = "\n".join("".join(raw for raw, _ in sentence) for sentence in sentences)
    replaced = Counter[str]()
    for (raw, normal), count in counts.items():
        replaced[raw] += count * (raw != normal and bool(_IS_UNSPACED.search(raw)))
    for raw, count in (+replaced).items():
        counts[raw, raw] = text.count(raw) - count
    return sorted((raw, normal, count) for (raw, normal), count in (+counts).items())


def _pairs_in(sentence: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for place, ((raw, normal), (_, following)) in enumerate(
        zip(sentence, [*sentence[1:], ("", "end")], strict=False)
    ):
        # A word with no normal form has been joined to the one before it.
        if not (normal and following and _WORD.fullmatch(raw)):
            continue
        if not place and raw[0].islower() and normal[0].isupper():  # only the sentence has given it a capital
            normal = normal[0].lower() + normal[1:]
        yield raw, normal


def _rows(path: Path) -> Iterator[Row]:
    return ((number, list(filter(None, cells))) for number, cells in typed_rows(CorpusFile(path)))


def typed_rows(file: CorpusFile) -> Iterator[Row]:
    """Gives the rows of a list that a person made, with tidy cells, and without comments or blank rows."""
    rows = (
        table_rows(file)
        if file.format in TABLE_FORMATS
        else enumerate((each.split("\t") for each in file.lines()), 1)
    )
    for number, cells in rows:
        cells = list(map(tidied, cells))
        if any(cells) and not next(filter(None, cells)).startswith("# "):
            yield number, cells


_READERS: dict[str, Callable[[Path], object]] = {
    "keep": _words_to_keep,
    "abbreviations": _abbreviations,
    "pairs": _pairs,
}
LIST_KINDS = tuple(_READERS)
