"""Which columns of a table hold the source and the target."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import is_language, reversed_in_name, same_language
from jhu_robust.languages import Pair

Row = tuple[int, list[str]]

_ID_COLUMNS = {"mtnt": 1, "mtnt2019": 2}
_SOURCE_TITLE = re.compile(r"(source|src|original)([ _-]?(text|sentence|segment))?")
_TARGET_TITLE = re.compile(r"(target|tgt|trg|reference|ref|translation)([ _-]?(text|sentence|segment))?")
_ROWS_ABOVE_HEADER = 5


class Layout(NamedTuple):
    """Columns count from 0. A table of ids and one text has no target."""

    source: int
    target: int | None
    # Text beyond this many columns means that a segment holds a separator. None allows any.
    width: int | None
    header_line: int = 0


def find_layout(
    file: CorpusFile, sample: Sequence[Row], pair: Pair, columns: tuple[int, int] | None
) -> Layout:
    """Work out the layout from the first rows that are not blank, or say why that cannot be done."""
    header_line, titles = _header(sample, pair)
    if not header_line:
        _refuse_a_lone_title(file, sample)
    if columns is not None:
        if min(columns) < 1 or columns[0] == columns[1]:
            raise file.error(None, f"give two different columns, counted from 1, not {list(columns)}.")
        return Layout(columns[0] - 1, columns[1] - 1, None, header_line)
    if languages := _language_columns(titles, pair):
        return Layout(*languages, len(titles), header_line)
    line, first_row = sample[0]
    if len(first_row) > 1 and len(set(first_row)) == len(first_row) and all(map(is_language, first_row)):
        raise file.error(line, f"the header names {', '.join(first_row)}, not {pair}. Correct the pair.")
    if roles := _role_columns(titles):
        layout = Layout(*roles, len(titles), header_line)
    elif file.format in _ID_COLUMNS:
        ids = _ID_COLUMNS[file.format]
        layout = Layout(ids, ids + 1, ids + 2)
    else:
        layout = _from_content(file, sample)
    if layout.target is not None and reversed_in_name(file.path, pair):
        return layout._replace(source=layout.target, target=layout.source)
    return layout


def _header(sample: Sequence[Row], pair: Pair) -> tuple[int, list[str]]:
    for line, cells in sample[:_ROWS_ABOVE_HEADER]:
        titles = [cell.strip().lower() for cell in cells]
        if _language_columns(titles, pair) or _role_columns(titles):
            return line, titles
        # Only a title, which fills one cell, may stand above a header.
        if sum(map(bool, titles)) > 1:
            break
    return 0, []


def _refuse_a_lone_title(file: CorpusFile, sample: Sequence[Row]) -> None:
    """With no header below it, it could as well be a pair that lacks its second side."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    titles = next((number for number, count in enumerate(filled) if count > 1), 0)
    line, (title, *_) = sample[0]
    if 0 < titles <= _ROWS_ABOVE_HEADER and min(filled[titles:]) > 1 and not _holds_ids([title], True):
        raise file.error(
            line,
            f"{title[:40]!r} stands alone above the table, so it may be a title. Remove it, or add a header "
            "row such as `source`, `target`: below it if it is a title, and above it if it is text.",
        )


def _language_columns(titles: list[str], pair: Pair) -> tuple[int, int] | None:
    source, target = ([same_language(title, language) for title in titles] for language in pair)
    return _two_columns(source, target)


def _role_columns(titles: list[str]) -> tuple[int, int] | None:
    source, target = ([bool(role.fullmatch(t)) for t in titles] for role in (_SOURCE_TITLE, _TARGET_TITLE))
    return _two_columns(source, target)


def _two_columns(source: list[bool], target: list[bool]) -> tuple[int, int] | None:
    if sum(source) == sum(target) == 1 and source != target:
        return source.index(True), target.index(True)
    return None


def _from_content(file: CorpusFile, sample: Sequence[Row]) -> Layout:
    width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
    line, example = next(row for row in sample if len(row[1]) == width)
    columns = list(zip(*(cells for _, cells in sample if len(cells) == width), strict=True))
    while len(columns) > 2 and not any(columns[-1]):
        columns.pop()
    ids = 0
    while ids < min(2, len(columns) - 1) and _holds_ids(columns[ids], may_be_empty=len(columns) - ids > 2):
        ids += 1
    texts = len(columns) - ids
    if texts == 1:
        return Layout(ids, None, len(columns))
    # Tatoeba's exports end each row with its licence.
    if texts == 2 or (texts == 3 and all(cell.startswith("CC-BY") for cell in columns[-1])):
        return Layout(ids, ids + 1, len(columns))
    shown = ", ".join(f"{number}: {cell[:25]!r}" for number, cell in enumerate(example[:8], 1))
    raise file.error(
        line,
        f"it is not clear which of the {len(columns)} columns are the source and the target ({shown}). "
        "Give them, such as --columns 1,2, or `columns: [1, 2]` in a recipe.",
    )


def _holds_ids(column: Sequence[str], may_be_empty: bool) -> bool:
    filled = [cell.strip() for cell in column if cell.strip()]
    return all(cell.isdecimal() for cell in filled) and (may_be_empty or bool(filled))
