"""Reading a corpus in any format, as pairs or one side at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from jhu_robust.corpus.alignment import side_by_side
from jhu_robust.corpus.corpus_file import TABLE_FORMATS, CorpusFile, CorpusFormat
from jhu_robust.corpus.declared_languages import may_be, same_language, side_in_name
from jhu_robust.corpus.formats import jsonl, sgml, table, tmx, train_tags, wmt_xml
from jhu_robust.corpus.segment import Segment, Side
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

SGML_FORMATS = ("sgml", "iwslt-xml")
_ONE_SIDED_FORMATS = ("text", "train-tags", *SGML_FORMATS)
_ROLES = {"source": "source", "target": "reference"}


def read_pairs(
    paths: Sequence[Path],
    pair: Pair,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> Iterator[tuple[str, str]]:
    """Stream (source, target) from one file that holds both sides, or from a file for each.

    `pair.source` comes first even if the files declare the other direction. `columns`, counted from 1,
    are a table's source and target, and override what its name or header says.
    """
    if len(paths) == 1:
        yield from _from_one_file(CorpusFile(paths[0], format), pair, columns)
    elif len(paths) != 2:
        raise InputError(f"A corpus is one file, or a source and a target file; {len(paths)} were given.")
    elif columns is not None:
        raise InputError(f"Columns are for a single table, but {paths[0]} and {paths[1]} were both given.")
    else:
        yield from _from_two_files(CorpusFile(paths[0], format), CorpusFile(paths[1], format), pair)


def read_segments(
    path: Path,
    pair: Pair,
    side: Side,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> Iterator[str]:
    """Stream one side of a file in any format. Plain text is taken to be that side."""
    for segment in one_side(CorpusFile(path, format), pair, side, columns):
        yield segment.text


def one_side(
    file: CorpusFile, pair: Pair, side: Side, columns: tuple[int, int] | None = None
) -> Iterator[Segment]:
    """Of several references, each document's first."""
    _refuse_needless_columns(file, columns)
    if file.format in TABLE_FORMATS or columns is not None:
        return table.segments(file, pair, side, columns)
    if file.format == "tmx":
        return (Segment(both[side == "target"], n) for n, both in enumerate(tmx.pairs(file, pair), 1))
    return _first_versions(file, versions_of_side(file, all_segments(file, pair), pair, side), pair, side)


def all_segments(file: CorpusFile, pair: Pair) -> Iterator[Segment]:
    """Every segment in every role, for the formats that are not tables or memories."""
    if file.format in SGML_FORMATS:
        return sgml.segments(file)
    if file.format == "train-tags":
        return train_tags.segments(file)
    if file.format == "wmt-xml":
        return wmt_xml.segments(file, pair)
    if file.format == "jsonl":
        return jsonl.segments(file, pair)
    return (Segment(text, line) for line, text in enumerate(file.lines(), 1))


def in_language(file: CorpusFile, segments: Iterator[Segment], language: str) -> Iterator[Segment]:
    """The segments that may be in `language`. It is an error if there were only others."""
    other, found = None, False
    verdicts: dict[str, bool] = {}
    for segment in segments:
        if segment.language not in verdicts:
            verdicts[segment.language] = may_be(segment.language, language)
        if verdicts[segment.language]:
            found = True
            yield segment
        else:
            other = other or segment
    if other and not found:
        raise file.error(other.line, f"the text is in {other.language}, not {language}. Correct the pair.")


def versions_of_side(
    file: CorpusFile, segments: Iterator[Segment], pair: Pair, side: Side
) -> Iterator[Segment]:
    """The segments that belong to `side`, from every translator."""
    language = getattr(pair, side)
    if file.format in SGML_FORMATS:
        # Test sets are used in both directions, so a set serves as the other side if it is in that language.
        named = side_in_name(file.path, pair) == language
        segments = (
            segment
            for segment in segments
            if segment.role is None
            or (segment.role == "source") == (side == "source")
            or named
            or same_language(segment.language, language)
        )
    elif file.format not in _ONE_SIDED_FORMATS:
        segments = (segment for segment in segments if segment.role == _ROLES[side])
    return in_language(file, segments, language)


def _first_versions(
    file: CorpusFile, segments: Iterator[Segment], pair: Pair, side: Side
) -> Iterator[Segment]:
    if file.format in ("text", "train-tags"):
        yield from segments
        return
    first: dict[str, tuple[str | None, str]] = {}
    for segment in segments:
        version = segment.role, segment.author
        # A JSON record stands alone, whatever its doc_id.
        if file.format == "jsonl" and str(segment.line) not in first:
            first.clear()
        scope = str(segment.line) if file.format == "jsonl" else segment.document.id
        if first.setdefault(scope, version) == version:
            yield segment
    if not first:
        raise missing_side(file, pair, side)


def missing_side(file: CorpusFile, pair: Pair, side: Side) -> InputError:
    return file.error(
        None, f"it has no {_ROLES[side]} in {getattr(pair, side)}. Check the file and the pair."
    )


def _refuse_needless_columns(file: CorpusFile, columns: tuple[int, int] | None) -> None:
    if columns is not None and file.format not in ("text", *TABLE_FORMATS):
        raise file.error(None, f"it is {file.format}, which has no columns. Leave them out.")


def _from_one_file(
    file: CorpusFile, pair: Pair, columns: tuple[int, int] | None
) -> Iterator[tuple[str, str]]:
    _refuse_needless_columns(file, columns)
    if file.format == "text" or file.format in TABLE_FORMATS:
        return table.pairs(file, pair, columns)
    if file.format in _ONE_SIDED_FORMATS:
        raise file.error(None, f"{file.format} holds one language. Give a source file and a target file.")
    return {"wmt-xml": wmt_xml.pairs, "jsonl": jsonl.pairs, "tmx": tmx.pairs}[file.format](file, pair)


def _from_two_files(first: CorpusFile, second: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    files = [first, second]
    opened = [_open_one_sided(file, pair) for file in files]
    languages = [language for language, _ in opened]
    in_order = languages[0] == pair.source or languages[1] == pair.target
    if not in_order and (languages[0] == pair.target or languages[1] == pair.source):
        files.reverse()
        opened.reverse()
    sides: tuple[Side, Side] = ("source", "target")
    sources, targets = (
        one_side(file, pair, side)
        if segments is None
        else _first_versions(file, in_language(file, segments, getattr(pair, side)), pair, side)
        for file, (_, segments), side in zip(files, opened, sides, strict=True)
    )
    return side_by_side(sources, targets, str(files[0].path), str(files[1].path))


def _open_one_sided(file: CorpusFile, pair: Pair) -> tuple[str | None, Iterator[Segment] | None]:
    """The language of `pair` that the file's markup or else its name declares, and its segments."""
    if file.format not in _ONE_SIDED_FORMATS:
        return None, None
    rest = all_segments(file, pair)
    first = list(islice(rest, 1))
    declared = [language for language in pair if first and same_language(first[0].language, language)]
    return declared[0] if len(declared) == 1 else side_in_name(file.path, pair), chain(first, rest)
