"""Finds the header and the sides of a table: TSV, both editions of MTNT, CSV or a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import side_in_name
from jhu_robust.corpus.formats.cells import (
    filled,
    holds_ids,
    holds_labels,
    holds_language_codes,
    holds_sentences,
    holds_whole_numbers,
    is_id,
)
from jhu_robust.corpus.formats.directions import Entry, in_direction
from jhu_robust.corpus.formats.layout import (
    Fields,
    LanguageFields,
    Layout,
    given_layout,
    other_languages,
    titled_layout,
    turned_by_name,
)
from jhu_robust.corpus.formats.rows import SAMPLE_LINES, Row, table_rows
from jhu_robust.corpus.formats.titles import REFERENCE_WORDS, SOURCE_WORDS, TRANSLATION_WORDS, Title
from jhu_robust.corpus.segment import Role, Segment
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

_SEPARATED_BY = {"csv": " separated by a comma or a semicolon", "xlsx": ""}

_ID_COLUMNS = {"mtnt": 1, "mtnt2019": 2}
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？][\"'”»)\s]*$")
_ROWS_ABOVE_HEADER = 5
_MOST_WORDS_IN_A_TITLE = 3
_FEWEST_ROWS_TO_TELL_IDS = 2


class Table(NamedTuple):
    layout: Layout
    fields: Fields
    width: int | None
    """Text beyond this many columns means that a segment holds a separator. None allows any."""
    header_line: int = 0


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
    rows = table_rows(file)
    first = list(islice(rows, SAMPLE_LINES))
    sample = [row for row in first if any(map(str.strip, row[1]))]
    if not sample:
        table = Table(Layout(0, (1,)), Fields(file, 1, [], []), 2)
    else:
        table = _layout_of(file, sample, pair, columns)
        are_named = bool(table.header_line) and max(table.layout.texts) < len(table.fields.names)
        header = f"Line {table.header_line} is its header." if table.header_line else "It has no header."
        file.note(f"{table.fields.describe(table.layout, pair, are_named)}. {header}")
    entries = (Entry(line, cells, table.layout) for line, cells in _checked(chain(first, rows), table))
    if table.layout.language_fields.exist:
        entries = (entry for entry, _ in in_direction(file, entries, pair))
    return table, entries


def _first_text(cells: Sequence[str], columns: tuple[int, ...]) -> str:
    return next((cells[n] for n in columns if cells[n].strip()), cells[columns[0]])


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


def _layout_of(file: CorpusFile, sample: Sequence[Row], pair: Pair, columns: tuple[int, int] | None) -> Table:
    """Works out the layout from the first rows that are not blank, or says why that cannot be done."""
    header = header_of(file, sample, pair)
    if header is None:
        if file.format == "csv" and columns is None:
            _refuse_cut_sentences(file, sample)
        _refuse_a_lone_title(file, sample)
    fields, header_line = (header, header.line) if header else (_untitled_fields(file, sample), 0)
    if columns is not None:
        return Table(given_layout(file, columns), fields, None, header_line)
    layout, width = Layout(), len(fields.names)
    if header:
        layout = titled_layout(header, pair)
        if named := other_languages(header, layout, pair):
            raise header.unclear(f"the header names {', '.join(named)}, not {pair}, so the pair may be wrong")
    elif file.format in _ID_COLUMNS:
        ids = _ID_COLUMNS[file.format]
        layout, width = Layout(ids, (ids + 1,)), ids + 2
    if not layout.texts:
        layout = _from_content(fields, pair, header.titles(pair) if header else None, layout.language_fields)
    return Table(turned_by_name(file, layout, pair), fields, width, header_line)


def header_of(file: CorpusFile, sample: Sequence[Row], pair: Pair) -> Fields | None:
    """Finds the row of titles among the first rows that are not blank."""
    has_one_column = all(len(filled(cells)) == 1 for _, cells in sample)
    for number, (line, cells) in enumerate(sample[:_ROWS_ABOVE_HEADER], 1):
        below = [row + [""] * len(cells) for _, row in sample[number:]]
        fields = Fields(file, line, cells, [[row[n] for row in below] for n in range(len(cells))])
        # Only a title, which fills one cell, may stand above a header. The column of row numbers that
        # pandas writes has no title, so a header may fill just its second cell.
        if len(filled(cells)) > 1 or has_one_column or not cells[0].strip():
            return fields if _is_header(fields, pair) else None
    return None


def _is_header(fields: Fields, pair: Pair) -> bool:
    titled = [(title, name.strip()) for title, name in zip(fields.titles(pair), fields.names, strict=True)]
    titles, names = [title for title, name in titled if name], filled(fields.names)
    is_twice = len(names) == 2 and _meaning(titles[0]) == _meaning(titles[1]) and titles[0].kind == "text"
    if (is_twice and not titles[0].is_numbered) or (len(names) == 2 and names[0] == names[1]):
        # A row such as `anglais`, `English` is a word and its translation.
        return False
    languages = {title.language for title in titles if title.language}
    roles = {title.role in SOURCE_WORDS for title in titles if title.role and title.is_plain}
    if (len(languages) > 1 and sum(title.is_plain for title in titles)) or len(roles) > 1:
        return True
    if any(len(name.split()) > _MOST_WORDS_IN_A_TITLE and not title.language for title, name in titled):
        return False
    if any(is_id(name) and title.kind == "unknown" and not name[0].isalpha() for title, name in titled):
        return False
    # `Je parle français` names a language too.
    are_short = all(len(name.split()) < _MOST_WORDS_IN_A_TITLE for name in names)
    if (len(languages) > 1 and are_short) or all(title.is_plain for title in titles):
        return len(names) > 1 or titles[0].kind == "text"
    return any(
        (title.kind == "text" and title.is_plain and holds_sentences(column))
        or (
            name and not is_id(name) and len(filled(column)) >= _FEWEST_ROWS_TO_TELL_IDS and holds_ids(column)
        )
        for (title, name), column in zip(titled, fields.columns, strict=True)
    ) and any(map(holds_sentences, fields.columns))


def _meaning(title: Title) -> Title:
    """`Quelle` and `source` say the same."""
    same = next(
        (words for words in (SOURCE_WORDS, REFERENCE_WORDS, TRANSLATION_WORDS) if title.role in words), None
    )
    return title._replace(role=same[0]) if same else title


def _refuse_cut_sentences(file: CorpusFile, rows: Sequence[Row]) -> None:
    """Refuses a CSV file without a header whose commas may be those of sentences, as in `Yes, I do.`"""
    lines = file.first_rows()
    starts = [(lines[line - 1], cells[0]) for line, cells in rows if line <= len(lines) and cells[1:]]
    cut = [
        line
        for line, first in starts
        if line.startswith((f"{first}, ", f"{first}; "))
        and not (is_id(first) or _ENDS_A_SENTENCE.search(first) or line.rstrip().endswith('"'))
    ]
    if 2 * len(cut) > len(starts):
        raise file.error(
            None,
            f"a line such as {cut[0][:60]!r} may be one sentence or two columns. If each line is one text, "
            "name the file .txt. If it has columns, add a header row, such as `source,target`.",
        )


def _refuse_a_lone_title(file: CorpusFile, sample: Sequence[Row]) -> None:
    """With no header below it, it could as well be a pair that lacks its second side."""
    counts = [len(filled(cells)) for _, cells in sample]
    titles = next((number for number, count in enumerate(counts) if count > 1), 0)
    line, (title, *_) = sample[0]
    if 0 < titles <= _ROWS_ABOVE_HEADER and min(counts[titles:]) > 1 and not holds_ids([title]):
        raise file.error(
            line,
            f"{title[:40]!r} stands alone above the table, so it may be a title. Remove it, or add a header "
            "row such as `source`, `target`: below it if it is a title, and above it if it is text.",
        )


def _untitled_fields(file: CorpusFile, sample: Sequence[Row]) -> Fields:
    width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
    line, example = next(row for row in sample if len(row[1]) == width)
    columns = list(zip(*(cells for _, cells in sample if len(cells) == width), strict=True))
    while len(columns) > 2 and not any(columns[-1]):
        columns.pop()
    return Fields(file, line, example[: len(columns)], columns)


def _from_content(fields: Fields, pair: Pair, titles: list[Title] | None, stated: LanguageFields) -> Layout:
    """Sets aside the columns that hold no text, the surest signs first, until two are left."""
    columns = fields.columns
    texts = [n for n in range(len(columns)) if not titles or titles[n].kind in ("text", "unknown")]
    for _ in range(2):
        if (
            len(texts) > 1
            and holds_whole_numbers(first := columns[texts[0]])
            and (len(texts) > 2 or filled(first))
        ):
            texts.pop(0)
    codes = [n for n in texts if holds_language_codes(columns[n], pair)]
    if len(texts) > 3 and len(codes) == 2:
        stated, texts = LanguageFields(*codes), [n for n in texts if n not in codes]
    # Tatoeba's exports end each row with its licence.
    if len(texts) > 2 and all(cell.startswith("CC-BY") for cell in columns[texts[-1]]):
        texts.pop()
    words = [n for n in texts if not holds_ids(columns[n])]
    if len(words) >= 2 or (len(words) == 1 and _is_text_beside_ids(fields, words[0], texts)):
        texts = words
    if len(texts) == 2:
        texts = [n for n, other in (texts, texts[::-1]) if not holds_labels(columns[n], columns[other])]
    if len(texts) == 1:
        return Layout(lone_text=texts[0], language_fields=stated, reason="as the only one with text")
    if len(texts) == 2:
        return Layout(texts[0], (texts[1],), language_fields=stated)
    raise fields.unclear(f"it is not clear which of the {len(columns)} columns are the source and the target")


def _is_text_beside_ids(fields: Fields, text: int, among: list[int]) -> bool:
    """A word such as `A4` may be a segment, but not in every row beside whole sentences."""
    ids = [filled(fields.columns[n]) for n in among if n != text]
    return holds_sentences(fields.columns[text]) and all(
        len(column) >= _FEWEST_ROWS_TO_TELL_IDS or (column and holds_whole_numbers(column)) for column in ids
    )
