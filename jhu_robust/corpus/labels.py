"""Files that say what each segment of a test set is: its domain, or the kinds of noise in it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from jhu_robust.corpus.corpus_file import TABLE_FORMATS, CorpusFile
from jhu_robust.corpus.formats.rows import Row, table_rows
from jhu_robust.corpus.segment import Segment
from jhu_robust.wording import count_of

CANARY = "canary"
"""The domain of the line by which WMT recognises its test sets in training data."""

_DOMAIN_TITLES = {"domain", "domains", "genre"}
_NOISE_TITLES = {"manual", "noise"}
_MOST_DOMAINS = 40


def standard_label(text: str) -> str:
    """`Social` and `social ` are one label, and so are `spelling_error` and `spelling error`."""
    return " ".join(re.sub(r"[_-]", " ", text).casefold().split())


def standard_domain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def declared_domains(segments: Sequence[Segment]) -> list[str] | None:
    """The domain of each segment, if the file declares any."""
    domains = [standard_domain(segment.document.domain) for segment in segments]
    return [each or "undeclared" for each in domains] if any(domains) else None


def read_domains(path: Path, segments: int) -> list[str]:
    """The file has a row for each segment. Its domain is in the first column, or under the title `domain`."""
    file = CorpusFile(path)
    rows = _rows(file, segments)
    filled = [row for row in rows if "".join(row[1]).strip()]
    rows = filled if len(filled) >= segments else rows
    if all(len(cells) == 1 for _, cells in rows) and ".docs" in path.suffixes:
        rows = [(line, cells[0].split()[:1] or [""]) for line, cells in rows]
    column = _titled(rows, _DOMAIN_TITLES)
    cells = [(line, _cell(row, column or 0)) for line, row in (rows if column is None else rows[1:])]
    _require_count(file, len(cells), segments)
    for line, cell in cells:
        if not cell.strip():
            raise file.error(line, "this segment has no domain.")
    is_one_column = column is None and all(len(row) == 1 for _, row in rows)
    if is_one_column and file.format in ("text", "tsv") and all(re.search("[,;]", cell) for _, cell in cells):
        line, cell = cells[0]
        raise file.error(
            line, f"'{cell[:40]}' seems to be several columns. Put tabs between them, or name the file .csv."
        )
    domains = [standard_domain(cell) for _, cell in cells]
    remedy = "Put the domain in the first column and a tab after it, or give its column the title `domain`."
    if column is None and rows[0][1][1:] and all(map(str.isdecimal, domains)):
        raise file.error(None, f"its first column holds numbers, which do not look like domains. {remedy}")
    if (count := len(set(domains))) > _MOST_DOMAINS:
        raise file.error(None, f"it names {count} different domains, such as '{domains[-1][:40]}'. {remedy}")
    return domains


def read_noise(path: Path, segments: int) -> list[list[str]]:
    """The kinds of noise in each segment, with commas between them.

    The file has a row for each segment, or is in the layout of RoCS-MT: a row for each word, with the titles
    `sentid` and `manual`.
    """
    file = CorpusFile(path)
    rows = _rows(file, segments)
    column, sentence = _titled(rows, _NOISE_TITLES), _titled(rows, {"sentid"})
    for line, cells in rows if column is not None else ():
        if "".join(cells[len(rows[0][1]) :]).strip():
            raise file.error(line, "this row has more cells than the header has titles.")
    if column is not None and sentence is not None:
        words = [
            (_cell(cells, sentence), _cell(cells, column)) for _, cells in rows[1:] if "".join(cells).strip()
        ]
        kinds = [_kinds(cell for _, cell in own) for _, own in groupby(words, lambda word: word[0].strip())]
    elif column is not None:
        kinds = [_kinds([_cell(cells, column)]) for _, cells in rows[1:]]
    else:
        kinds = [_kinds(cells) for _, cells in rows]
    _require_count(file, len(kinds), segments)
    return kinds


def _rows(file: CorpusFile, segments: int) -> list[Row]:
    """Blank rows after the last segment are left out."""
    if file.format not in ("text", *TABLE_FORMATS):
        raise file.error(None, f"it is {file.format}, but a list of labels is plain text or a table.")
    rows = list(table_rows(file))
    has_titles = _titled(rows, _DOMAIN_TITLES | _NOISE_TITLES) is not None
    while len(rows) > segments + has_titles and not "".join(rows[-1][1]).strip():
        rows.pop()
    return rows


def _titled(rows: Sequence[Row], titles: set[str]) -> int | None:
    first = rows[0][1] if rows else []
    return next((place for place, cell in enumerate(first) if standard_label(cell) in titles), None)


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _kinds(cells: Iterable[str]) -> list[str]:
    return sorted({standard_label(kind) for cell in cells for kind in re.split("[,;]", cell)} - {""})


def _require_count(file: CorpusFile, found: int, segments: int) -> None:
    if found != segments:
        raise file.error(
            None,
            f"it describes {count_of(found, 'segment')}, but the test set has {segments}. It needs a "
            "row for each segment, with nothing above them but one row of titles, and tabs between "
            "columns unless it is a .csv file.",
        )
