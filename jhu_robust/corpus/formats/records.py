"""Records with named fields, from JSON Lines or Parquet: WMT's since 2025, and those of data sets."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from jhu_robust.corpus import instructions
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.directions import Entry, in_direction
from jhu_robust.corpus.formats.layout import (
    Fields,
    Layout,
    given_layout,
    other_languages,
    titled_layout,
    turned_by_name,
)
from jhu_robust.corpus.formats.titles import read_title
from jhu_robust.corpus.instructions import direction_in, instruction_of
from jhu_robust.corpus.language_id import CLEAR_MARGIN, label_of, likeliest_rival
from jhu_robust.corpus.lines import open_bytes
from jhu_robust.corpus.segment import Document, Role, Segment, on_one_line
from jhu_robust.corpus.term_lists import is_term_list
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

Record = dict[str, Any]

_COPIED_KEYS = ("dataset_id", "doc_id", "tgt_lang")
_LISTS_OF_REFERENCES = ("refs", "references")
_SAMPLE_RECORDS = 200
_LAYOUTS_KEPT = 1000

_ROWS_AT_ONCE = 4096

_CODE = r"[a-z]{2,3}(?:_[A-Z][A-Za-z]{1,3})*"
_IN_DOC_ID = re.compile(rf"^({_CODE})-({_CODE})_#_|_###_({_CODE})_###_({_CODE})_###_")
_DOMAIN_IN_DOC_ID = re.compile(r"[^#]+_(?:#|###)_([^#]+)_(?:#|###)_")
# Taking a document for another pair's leaves it untranslated, so this needs more than a line's evidence.
_MARGIN = 5 * CLEAR_MARGIN
_CHARACTERS_READ = 2000


class _Flat(NamedTuple):
    """A record with its nested objects unfolded."""

    fields: Record
    authors: dict[str, str]
    """The translator of each field that came from a list of references."""


def pairs(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None = None) -> Iterator[tuple[str, str]]:
    for entry, is_turned in in_direction(file, _entries(file, pair, columns), pair):
        found = _segments(file, entry, is_turned)
        sources, references = ([s.text for s in found if s.role == role] for role in ("source", "reference"))
        if not (sources and references):
            raise _refusal(
                file, entry, f"the record needs a source in {pair.source} and a reference in {pair.target}"
            )
        yield sources[0], next(filter(str.strip, references), references[0])


def segments(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None = None) -> Iterator[Segment]:
    """The only text of a record has no role, unless its key gives it one."""
    for entry, is_turned in in_direction(file, _entries(file, pair, columns), pair):
        if not (found := _segments(file, entry, is_turned)):
            raise _refusal(
                file, entry, "the record has no text under a key such as `src_text` or `hypothesis`"
            )
        yield from found


def _refusal(file: CorpusFile, entry: Entry, doubt: str) -> InputError:
    return Fields(file, entry.line, list(entry.extra.fields), []).unclear(doubt)


def _entries(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None) -> Iterator[Entry]:
    records = _parquet_records(file) if file.format == "parquet" else json_records(file)
    flats = ((line, _flattened(_with_languages(record, pair))) for line, record in records)
    sample = list(islice(flats, _SAMPLE_RECORDS))
    layouts: dict[tuple[str, ...], Layout] = {}
    first_keys = list(sample[0][1].fields) if sample else []
    for line, flat in chain(sample, flats):
        keys = tuple(flat.fields)
        if keys not in layouts:
            alike = [flat.fields, *(each.fields for _, each in sample if tuple(each.fields) == keys)]
            cells = [[each[key] if isinstance(each[key], str) else "" for each in alike] for key in keys]
            fields = Fields(file, line, keys, cells)
            layout = _given(fields, first_keys, columns) if columns else _titled(fields, pair)
            if layout.texts and not any(each.texts for each in layouts.values()):
                file.note(f"{fields.describe(layout, pair)}.")
            if len(layouts) >= _LAYOUTS_KEPT:
                layouts.popitem()
            layouts[keys] = layout
        yield Entry(line, list(flat.fields.values()), layouts[keys], flat)


def _given(fields: Fields, first_keys: list[str], columns: tuple[int, int]) -> Layout:
    """Columns count the keys of the first record, because a later one may have them in another order."""
    layout = given_layout(fields.file, columns)
    if max(columns) > len(first_keys) or not all(first_keys[n] in fields.names for n in layout.texts):
        raise fields.unclear(f"the record lacks column {columns[0]} or {columns[1]}")
    source, target = (fields.names.index(first_keys[n]) for n in layout.texts)
    return layout._replace(source=source, references=(target,))


def _titled(fields: Fields, pair: Pair) -> Layout:
    layout = titled_layout(fields, pair)
    if len(named := other_languages(fields, layout, pair)) > 1:
        # A record of another pair is passed over, as if it had said so in language fields.
        return Layout(languages=(named[0], named[1]))
    return turned_by_name(fields.file, layout, pair)


def _flattened(record: Record) -> _Flat:
    flat = _Flat({}, {})
    for key, value in record.items():
        if key in _LISTS_OF_REFERENCES and not isinstance(value, str):
            named = value.items() if isinstance(value, dict) else enumerate(_listed(value), 1)
            for number, (author, text) in enumerate(named, 1):
                flat.fields[f"{key}.{number}"] = _reference_text(text)
                flat.authors[f"{key}.{number}"] = str(author)
        elif isinstance(value, dict) and value and not is_term_list(key, value):
            flat.fields.update({f"{key}.{name}": each for name, each in _by_language(value).items()})
        else:
            flat.fields[key] = value
    return flat


def _reference_text(reference: Any) -> Any:
    if not isinstance(reference, dict):
        return reference
    return next((reference[key] for key in ("ref", "target", "tgt_text", "text") if key in reference), None)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _by_language(value: Record) -> Record:
    """Hugging Face stores a varying set of languages as two lists."""
    languages, texts = value.get("language"), value.get("translation")
    if isinstance(languages, list) and isinstance(texts, list) and len(languages) == len(texts):
        names = list(map(str, languages))
        earlier = (names[:place].count(name) for place, name in enumerate(names))
        return {
            f"{name} {n + 1}" if n else name: text
            for name, n, text in zip(names, earlier, texts, strict=True)
        }
    return value


def _segments(file: CorpusFile, entry: Entry, is_turned: bool) -> list[Segment]:
    line, values, layout, (fields, authors) = entry
    attributes = {key: fields[key] for key in _COPIED_KEYS if fields.get(key) is not None}
    _require_text(file, line, "doc_id, dataset_id or tgt_lang", "".join(map(str, attributes.values())))
    name = str(attributes.get("doc_id", ""))
    document = Document(name, {} if is_turned else attributes, _domain_of(fields))
    roles: list[tuple[int | None, Role | None]] = [(layout.source, "source")]
    roles += [(field, "reference") for field in layout.references]
    roles += [(layout.hypothesis, "hypothesis"), (layout.lone_text, None)]
    keys, found = list(fields), []
    term_lists = {key: value for key, value in fields.items() if is_term_list(key, value) and not is_turned}
    # A turned record's instruction is for the other direction.
    instruction = "" if is_turned else _instruction(file, line, fields)
    for field, role in roles:
        if field is None:
            continue
        may_be_missing = role == "reference" or (role == "source" and bool(layout.languages[0]))
        value = "" if values[field] is None and may_be_missing else values[field]
        author = authors.get(keys[field], keys[field]) if role == "reference" and not is_turned else ""
        text = _require_text(file, line, role or "text", value)
        with_breaks = value if text != value else ""
        segment = Segment(text, line, document, role=role, author=author, with_breaks=with_breaks)
        is_asked_more = term_lists or instruction
        found.append(
            segment._replace(term_lists=term_lists, instruction=instruction) if is_asked_more else segment
        )
    return found


def _instruction(file: CorpusFile, line: int, fields: Record) -> str:
    for key in instructions.KEYS:
        if fields.get(key):
            _require_text(file, line, key, fields[key])
    return instruction_of(fields)


def _require_text(file: CorpusFile, line: int, what: str, value: Any) -> str:
    if not isinstance(value, str):
        raise file.error(line, f"the {what} is {json.dumps(value, default=str)[:40]}. Write it as a string.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise file.error(
            line, f"the {what} holds half of a surrogate pair. Correct its \\u escape."
        ) from error
    return on_one_line(value)


def json_records(file: CorpusFile) -> Iterator[tuple[int, Record]]:
    """Gives each record of a JSON Lines file with its line."""
    for line, text in enumerate(file.lines(), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or too deeply nested")
            raise file.error(line, f"this is not JSON ({reason}). Put one object on each line.") from error
        if not isinstance(record, dict):
            raise file.error(line, "this is not a JSON object. Put one object on each line.")
        yield line, record


def _parquet_records(file: CorpusFile) -> Iterator[tuple[int, Record]]:
    """Each record with its number, counted from 1."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise file.error(
            None, "reading Parquet needs pyarrow. In a clone of jhu-robust, run: pip install '.[parquet]'"
        ) from None
    try:
        with open_bytes(file.path) as stream:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(_ROWS_AT_ONCE)
            yield from enumerate(
                (row for each in batches for row in each.to_pylist(maps_as_pydicts="lossy")), 1
            )
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise file.error(
            None, f"it cannot be read as Parquet ({error}). Copy or download it again."
        ) from error


def names_its_source(record: Record) -> bool:
    """Where it does not, its source language can only be guessed from its text."""
    return (
        "source_doc" not in record
        or "src_lang" in record
        or bool(direction_in(instruction_of(record))[0])
        or bool(_IN_DOC_ID.search(str(record.get("doc_id"))))
    )


def doubt_about_source(text: str, language: str) -> tuple[str, float]:
    """The likeliest language of a document, and how much likelier it is than `language`, as a logarithm."""
    label = label_of(language)
    rival, lead = likeliest_rival(re.sub(r"<[^<>]*>", " ", text[:_CHARACTERS_READ]), label, None)
    return rival, lead if label else 0.0


def _with_languages(record: Record, pair: Pair) -> Record:
    """Published outputs name their languages only in `doc_id`. WMT26's blind set has a field only for the
    target, and names the source in the instruction or nowhere.
    """
    if "src_lang" not in record and (named := _IN_DOC_ID.search(str(record.get("doc_id", "")))):
        source, target = filter(None, named.groups())
        return record | {"src_lang": source, "tgt_lang": record.get("tgt_lang") or target}
    record = record | _languages_from_instruction(record, pair)
    if "src_lang" in record or not isinstance(text := record.get("source_doc"), str):
        return record
    rival, lead = doubt_about_source(text, pair.source)
    return record | {"src_lang": rival if lead > _MARGIN else ""}


def _languages_from_instruction(record: Record, pair: Pair) -> Record:
    """Gives the language fields that the record lacks. Keys such as `text_en` say enough by themselves."""
    if not (instruction := instruction_of(record)):
        return {}
    titles = [read_title(key, pair) for key, value in _flattened(record).fields.items() if value]
    if any(title.language or title.kind == "pair" for title in titles):
        return {}
    source, target = direction_in(instruction)
    named = (("src_lang", "source language", source), ("tgt_lang", "target language", target))
    return {key: code for key, kind, code in named if code and all(each.kind != kind for each in titles)}


def _domain_of(record: Record) -> str:
    """It is the second part of a `doc_id` such as `en-ja_JP_#_social_#_123`."""
    if isinstance(domain := record.get("domain"), str):
        return domain
    return named[1] if (named := _DOMAIN_IN_DOC_ID.match(str(record.get("doc_id", "")))) else ""
