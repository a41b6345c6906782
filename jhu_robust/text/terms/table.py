"""Reads a file of terms: a table, a translation memory, a JSON object, or records that carry terms."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.corpus.corpus_file import RECORD_FORMATS, TABLE_FORMATS, CorpusFile
from jhu_robust.corpus.formats.cells import holds_whole_numbers
from jhu_robust.corpus.formats.layout import Fields, Layout, other_languages, titled_layout, turned_by_name
from jhu_robust.corpus.formats.rows import SAMPLE_LINES, Row
from jhu_robust.corpus.formats.table import header_of
from jhu_robust.corpus.reading import one_side, read_pairs
from jhu_robust.corpus.term_lists import filled_lists, is_term_list, terms_in, terms_of_records, tidied
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.word_lists import typed_rows
from jhu_robust.wording import count_of

_UNKNOWN_PAIR = Pair("und", "und")
_TERM_IN_A_TITLE = re.compile(r"(?i)(?<![^\W_])(?:terme?s?|begriffe?|benennung|término|用語)(?![^\W_])")
_TYPED_SEPARATOR = re.compile(r" (?:[-=]>|→) |=")
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')


class Term(NamedTuple):
    """A source term and its translation. If the two are equal, the term is not to be translated."""

    source: str
    target: str


def read_terms(path: Path, pair: Pair | None) -> list[Term]:
    """Reads a file of terms. A source that comes several times has alternatives, the preferred one first."""
    file, pair = CorpusFile(path), pair or _UNKNOWN_PAIR
    pairs: Iterable[tuple[str, str]]
    if file.format == "jsonl" or (
        file.format == "text" and _STARTS_AS_JSON.match("".join(file.first_rows()))
    ):
        pairs = _from_json(file, pair)
    elif file.format == "text" or file.format in TABLE_FORMATS:
        pairs = _from_table(file, pair)
    else:
        pairs = _from_corpus(file, pair)
    if not (terms := [Term(*each) for each in dict.fromkeys(pairs)]):
        raise InputError(f"{path} has no terms. Write a term, a tab and its translation on each line.")
    return terms


def _from_corpus(file: CorpusFile, pair: Pair) -> list[tuple[str, str]]:
    if file.format in RECORD_FORMATS:
        records = list(one_side(CorpusFile(file.path), pair, "source"))
        if len(names := filled_lists(records)) > 1:
            raise file.error(
                None,
                f"its records have several lists of terms ({', '.join(names)}), so it cannot serve as one "
                "table. Give it as the source instead, and name a list with --term-list.",
            )
        if any(record.term_lists for record in records):
            return [term for terms in terms_of_records(records, file.path) for term in terms]
    pairs = ((tidied(source), tidied(target)) for source, target in read_pairs(file.path, pair))
    return list(filter(all, pairs))


def _from_json(file: CorpusFile, pair: Pair) -> Iterable[tuple[str, str]]:
    if not (text := "".join(file.chunks())).strip():
        return []
    try:
        whole = json.loads(text, object_pairs_hook=_with_alternatives)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # one record on each line
            return _from_corpus(file, pair)
        raise file.error(error.lineno, f"this is not JSON ({error.msg}). Correct it.") from error
    if isinstance(whole, dict):
        lists = [value for key, value in whole.items() if is_term_list(key, value)]
        if len(lists) == len(whole) == 1:
            return terms_in(lists[0], str(file.path))
        if any(isinstance(each, dict) for each in lists):
            return _from_corpus(file, pair)
        # A file with a single record, such as {"en": "space", "de": "Raum"}, is one object too.
        if len(whole) == 2 and _titled(file, [(1, list(whole))], pair):
            whole = [whole]
    if isinstance(whole, list) and whole and all(isinstance(each, dict) for each in whole):
        keys = list(whole[0])
        cells = ([tidied(str(each.get(key) or "")) for key in keys] for each in whole)
        rows = [(0, keys), *enumerate(cells, 1)]
        if not (titled := _titled(file, rows, pair)):
            raise file.error(None, f"its keys ({', '.join(keys)}) name no sides. Use `source` and `target`.")
        return _sides(file, rows[1:], titled[1])
    return terms_in(whole if isinstance(whole, dict | list) else [whole], str(file.path))


def _with_alternatives(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep only the last value of a key that comes twice."""
    merged: dict[str, Any] = {}
    for key, value in fields:
        earlier = merged.get(key, [])
        both = (each if isinstance(each, list) else [each] for each in (earlier, value))
        merged[key] = list(chain.from_iterable(both)) if key in merged else value
    return merged


def _from_table(file: CorpusFile, pair: Pair) -> Iterable[tuple[str, str]]:
    """A corpus has its sides told from its sentences. A term is too short for that, so order decides."""
    rows = [
        (line, [each.strip() for each in _TYPED_SEPARATOR.split(cells[0], 1)] if len(cells) == 1 else cells)
        for line, cells in typed_rows(file)
    ]
    if not rows:
        return []
    if titled := _titled(file, rows, pair):
        header_line, layout = titled
        titles = dict(rows)[header_line]
        rows = [(line, cells) for line, cells in rows if line > header_line and cells != titles]
    else:
        layout = _untitled(file, rows)
    return _sides(file, rows, layout if pair == _UNKNOWN_PAIR else turned_by_name(file, layout, pair))


def _titled(file: CorpusFile, rows: Sequence[Row], pair: Pair) -> tuple[int, Layout] | None:
    """Gives the line of the titles, and the sides that they name."""
    # The readers of corpora know the title `source text`, but not `source term`.
    sample = [
        (line, [_TERM_IN_A_TITLE.sub("text", cell) for cell in cells]) for line, cells in rows[:SAMPLE_LINES]
    ]
    if not (header := header_of(file, sample, pair)):
        return None
    languages = [n for n, title in enumerate(header.titles(pair)) if title.language]
    if pair == _UNKNOWN_PAIR and len(languages) == 2:
        return header.line, Layout(languages[0], (languages[1],))
    try:
        layout = titled_layout(header, pair)
    except InputError as error:
        raise _unclear_titles(header, dict(rows)[header.line], pair) from error
    if len(other_languages(header, layout, pair)) > 1:
        raise _unclear_titles(header, dict(rows)[header.line], pair)
    return (header.line, layout) if layout.has_both_sides else None


def _unclear_titles(header: Fields, titles: Sequence[str], pair: Pair) -> InputError:
    return header.file.error(
        header.line,
        f"the titles ({', '.join(titles)}) do not name one column for each language of {pair}. "
        "Check the language pair, or put the titles `source` and `target` in the first row.",
    )


def _untitled(file: CorpusFile, rows: Sequence[Row]) -> Layout:
    used = sorted({n for _, cells in rows for n, cell in enumerate(cells) if cell})
    if len(used) > 2 and holds_whole_numbers([cells[used[0]] for _, cells in rows if cells[used[0] :]]):
        used.pop(0)
    if len(used) > 2:
        raise file.error(
            next(line for line, cells in rows if any(cells[used[2] :])),
            "there are more than two columns, so it is not clear which are the terms. Remove the others, or "
            "add a first row with the titles `source` and `target`.",
        )
    return Layout(used[0], (used[-1] if used[1:] else used[0] + 1,))


def _sides(file: CorpusFile, rows: Sequence[Row], layout: Layout) -> Iterator[tuple[str, str]]:
    incomplete = []
    for line, cells in rows:
        if len(cells) == 1:
            raise file.error(
                line,
                f"{cells[0][:40]!r} has no translation beside it. Separate the two with "
                f"{'a comma' if file.format == 'csv' else 'a tab'}. To keep a term as it is, write it twice.",
            )
        source, *targets = (
            cells[n] if n < len(cells) else "" for n in (layout.source or 0, *layout.references)
        )
        if source and any(targets):
            yield from ((source, target) for target in targets if target)
        else:
            incomplete.append(line)
    if incomplete:
        file.warn(
            f"left out {count_of(len(incomplete), 'row')} with an empty side, the first in line "
            f"{incomplete[0]}. To keep a term as it is, write it on both sides."
        )
