"""Tables: TSV, both editions of MTNT, CSV and spreadsheets."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import side_in_name
from jhu_robust.corpus.formats.cells import holds_sentences
from jhu_robust.corpus.formats.columns import Row, Table, find_table
from jhu_robust.corpus.formats.directions import Entry, in_direction
from jhu_robust.corpus.formats.layout import Fields, Layout
from jhu_robust.corpus.formats.rows import SAMPLE_LINES, delimited_rows, sheet_rows
from jhu_robust.corpus.segment import Role, Segment
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

_SEPARATED_BY = {"csv": " separated by a comma or a semicolon", "xlsx": ""}


def pairs(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None) -> Iterator[tuple[str, str]]:
    table, entries = open_table(file, pair, columns)
    if not table.layout.has_both_sides:
        raise _missing_side(table, pair, "reference" if table.layout.source is not None else "source")
    return (
        (cells[layout.source or 0], _first_text(cells, layout.references)) for _, cells, layout, _ in entries
    )


def segments(file: CorpusFile, pair: Pair, role: Role, columns: tuple[int, int] | None) -> Iterator[Segment]:
    """Of several references, the first that is not blank."""
    table, entries = open_table(file, pair, columns)
    columns_in = cache(lambda layout: columns_of(table, layout, pair, role))
    # A table without that text is refused even if it has no rows.
    columns_in(table.layout)
    return (Segment(_first_text(cells, columns_in(layout)), line) for line, cells, layout, _ in entries)


def columns_of(table: Table, layout: Layout, pair: Pair, role: Role) -> tuple[int, ...]:
    """Raises InputError if the table has no such text."""
    if role == "hypothesis" and layout.hypothesis is not None:
        return (layout.hypothesis,)
    if role == "source" and layout.source is not None:
        return (layout.source,)
    if role == "hypothesis" and layout.references and table.header_line and table.width:
        titled = enumerate(zip(table.fields.titles(pair), table.fields.columns, strict=True))
        if any(
            n not in layout.texts and not t.language and holds_sentences(cells) for n, (t, cells) in titled
        ):
            raise table.fields.file.error(
                table.header_line,
                "more than one column may be the system's translation. Give it the title `hypothesis`.",
            )
    if role != "source" and layout.references:
        return layout.references
    # Ids and one text, with no header, are how blind test sets are published. They are no reference.
    if layout.lone_text is not None and (
        role != "reference"
        or table.width == 1
        or table.header_line
        or side_in_name(table.fields.file.path, pair) == pair.target
    ):
        return (layout.lone_text,)
    raise _missing_side(table, pair, role)


def open_table(
    file: CorpusFile, pair: Pair, columns: tuple[int, int] | None
) -> tuple[Table, Iterator[Entry]]:
    rows = sheet_rows(file) if file.format == "xlsx" else delimited_rows(file)
    first = list(islice(rows, SAMPLE_LINES))
    sample = [row for row in first if any(map(str.strip, row[1]))]
    if not sample:
        table = Table(Layout(0, (1,)), Fields(file, 1, [], []), 2)
    else:
        table = find_table(file, sample, pair, columns)
        _note(table, pair)
    entries = (Entry(line, cells, table.layout) for line, cells in _checked(chain(first, rows), table))
    if table.layout.language_fields.exist:
        entries = (entry for entry, _ in in_direction(file, entries, pair))
    return table, entries


def _first_text(cells: Sequence[str], columns: tuple[int, ...]) -> str:
    return next((cells[n] for n in columns if cells[n].strip()), cells[columns[0]])


def _note(table: Table, pair: Pair) -> None:
    is_within_header = max(table.layout.texts) < len(table.fields.names)
    described = table.fields.describe(table.layout, pair, bool(table.header_line) and is_within_header)
    header = f"Line {table.header_line} is its header." if table.header_line else "It has no header."
    table.fields.file.note(f"{described}. {header}")


def _missing_side(table: Table, pair: Pair, role: Role) -> InputError:
    file, side = table.fields.file, f"{pair.source} source" if role == "source" else f"{pair.target} target"
    if table.header_line:
        return table.fields.unclear(f"no column's title names the {side}")
    return file.error(
        1,
        f"there is one column of text, not two{_separated_by(file)}. Give a file for "
        "each language, or name the columns, such as --columns 1,2.",
    )


def _separated_by(file: CorpusFile) -> str:
    return _SEPARATED_BY.get(file.format, " separated by a tab")


def _checked(rows: Iterator[Row], table: Table) -> Iterator[Row]:
    file, width, needed = table.fields.file, table.width, max(table.layout.texts) + 1
    # A blank row keeps its place as an empty pair, unless only blank rows follow.
    blank_rows = 0
    for line, cells in rows:
        if line <= table.header_line:
            continue
        if table.header_line and table.width != 1 and cells == table.fields.names:
            file.note(
                "its header row is repeated further down, as in concatenated files. The repeats are left out."
            )
            continue
        if not any(map(str.strip, cells)):
            blank_rows += 1
            continue
        if len(cells) < needed or (width and any(map(str.strip, cells[width:]))):
            raise file.error(
                line,
                f"expected {width or needed} columns{_separated_by(file)}, found {len(cells)}. "
                "Correct or remove the row, or name other columns with --columns.",
            )
        if blank_rows:
            yield from ((blank, [""] * needed) for blank in range(line - blank_rows, line))
            blank_rows = 0
        yield line, cells
