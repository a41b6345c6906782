"""Finds a table's header, and its source and target where it has no header that names them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.cells import (
    filled,
    holds_ids,
    holds_labels,
    holds_language_codes,
    holds_sentences,
    holds_whole_numbers,
    is_id,
)
from jhu_robust.corpus.formats.layout import (
    Fields,
    LanguageFields,
    Layout,
    given_layout,
    other_languages,
    titled_layout,
    turned_by_name,
)
from jhu_robust.corpus.formats.titles import REFERENCE_WORDS, SOURCE_WORDS, TRANSLATION_WORDS, Title
from jhu_robust.languages import Pair

Row = tuple[int, list[str]]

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


def find_table(file: CorpusFile, sample: Sequence[Row], pair: Pair, columns: tuple[int, int] | None) -> Table:
    """Works out the layout from the first rows that are not blank, or says why that cannot be done."""
    header = _header(file, sample, pair)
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


def _header(file: CorpusFile, sample: Sequence[Row], pair: Pair) -> Fields | None:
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
