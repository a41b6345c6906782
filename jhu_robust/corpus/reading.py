"""Reading a corpus in any format, as pairs or one side at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path

from jhu_robust.corpus.alignment import side_by_side
from jhu_robust.corpus.corpus_file import RECORD_FORMATS, TABLE_FORMATS, CorpusFile, CorpusFormat
from jhu_robust.corpus.declared_languages import Varieties, may_be, same_language, side_in_name
from jhu_robust.corpus.formats import records, sgml, table, tmx, wmt_xml
from jhu_robust.corpus.formats.cells import holds_ids
from jhu_robust.corpus.language_check import is_in_language
from jhu_robust.corpus.segment import Role, Segment, Side
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

SGML_FORMATS = ("sgml", "iwslt-xml")
DOCUMENT_FORMATS = ("wmt-xml", *SGML_FORMATS, *RECORD_FORMATS)
"""In these, a segment can know its document."""
_ONE_SIDED_FORMATS = ("text", "train-tags", *SGML_FORMATS)
_ROLES: dict[Side, Role] = {"source": "source", "target": "reference"}


def as_paths(files: Sequence[Path | str] | Path | str) -> list[Path]:
    """One name is one file, and not a sequence of letters."""
    return [Path(files)] if isinstance(files, Path | str) else list(map(Path, files))


def read_pairs(
    paths: Sequence[Path | str] | Path | str,
    pair: Pair | str,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> Iterator[tuple[str, str]]:
    """Stream (source, target) from one file that holds both sides, or from a file for each.

    `pair.source` comes first even if the files declare the other direction. `columns`, counted from 1,
    are a table's source and target, and override what its name or header says.
    """
    files, pair = as_paths(paths), Pair.parse(str(pair))
    if len(files) == 1:
        yield from _from_one_file(CorpusFile(files[0], format), pair, columns)
    elif len(files) != 2:
        raise InputError(f"A corpus is one file, or a source and a target file; {len(files)} were given.")
    elif columns is not None:
        raise InputError(f"Columns are for a single table, but {files[0]} and {files[1]} were both given.")
    else:
        yield from _from_two_files(CorpusFile(files[0], format), CorpusFile(files[1], format), pair)


def read_segments(
    path: Path | str,
    pair: Pair | str,
    side: Side,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> Iterator[str]:
    """Stream one side of a file in any format. Plain text is taken to be that side."""
    for segment in one_side(CorpusFile(Path(path), format), Pair.parse(str(pair)), side, columns):
        yield segment.text


def one_side(
    file: CorpusFile, pair: Pair, side: Side, columns: tuple[int, int] | None = None
) -> Iterator[Segment]:
    """Of several references, each document's first."""
    refuse_needless_columns(file, columns)
    if is_table(file, pair, columns):
        return table.segments(file, pair, _ROLES[side], columns)
    if file.format == "tmx":
        return (Segment(both[side == "target"], n) for n, both in enumerate(tmx.pairs(file, pair), 1))
    everything = all_segments(file, pair, columns)
    return _first_versions(file, versions_of_side(file, everything, pair, side), pair, side)


def is_table(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None = None) -> bool:
    """Text with tabs throughout is a table, unless it has a name such as `test.fr` and no ids."""
    if file.format == "text" and columns is not None:
        return True
    if file.format in TABLE_FORMATS or not file.has_columns:
        return file.format in TABLE_FORMATS
    if not side_in_name(file.path, pair) or holds_ids(file.first_columns[0]):
        return True
    _refuse_both_sides(file, pair)
    return False


def _refuse_both_sides(file: CorpusFile, pair: Pair) -> None:
    if all(any(is_in_language(each, pair, side) for each in file.first_columns) for side in _ROLES):
        raise file.error(
            None,
            f"its name says that it is one side, but it holds both {pair.source} and {pair.target}, with a "
            "tab between them. Cut out the one column, or name the file as a table, with the suffix .tsv.",
        )


def all_segments(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None = None) -> Iterator[Segment]:
    """Every segment in every role, for the formats that are not tables or memories."""
    if file.format in SGML_FORMATS:
        return sgml.segments(file)
    if file.format == "train-tags":
        return sgml.train_tags_segments(file)
    if file.format == "wmt-xml":
        return wmt_xml.segments(file, pair)
    if file.format in RECORD_FORMATS:
        return records.segments(file, pair, columns)
    return (Segment(text, line) for line, text in enumerate(file.lines(), 1))


def in_language(file: CorpusFile, segments: Iterator[Segment], language: str) -> Iterator[Segment]:
    """The segments that may be in `language`. It is an error if there were only others."""
    other, found = None, False
    verdicts: dict[str, bool] = {}
    varieties = Varieties(file, language)
    for segment in segments:
        if segment.language not in verdicts:
            verdicts[segment.language] = may_be(segment.language, language)
            if verdicts[segment.language]:
                varieties.admit(segment.language, segment.line)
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
        segments = (segment for segment in segments if segment.role in (_ROLES[side], None))
    return in_language(file, segments, language)


def _first_versions(
    file: CorpusFile, segments: Iterator[Segment], pair: Pair, side: Side
) -> Iterator[Segment]:
    if file.format in ("text", "train-tags"):
        yield from segments
        return
    found = False
    if file.format in RECORD_FORMATS:
        # A record stands alone, whatever its doc_id.
        for _, group in groupby(segments, lambda segment: segment.line):
            found, versions = True, list(group)
            yield next((each for each in versions if each.text.strip()), versions[0])
    first: dict[str, tuple[str | None, str]] = {}
    for segment in segments:
        found, version = True, (segment.role, segment.author)
        if first.setdefault(segment.document.id, version) == version:
            yield segment
    if not found:
        raise missing_side(file, pair, side)


def missing_side(file: CorpusFile, pair: Pair, side: Side) -> InputError:
    return file.error(
        None, f"it has no {_ROLES[side]} in {getattr(pair, side)}. Check the file and the pair."
    )


def refuse_needless_columns(file: CorpusFile, columns: tuple[int, int] | None) -> None:
    if columns is not None and file.format not in ("text", *TABLE_FORMATS, *RECORD_FORMATS):
        raise file.error(
            None, f"it is {file.format}, which has no columns. Leave out --columns, or `columns` in a recipe."
        )


def _from_one_file(
    file: CorpusFile, pair: Pair, columns: tuple[int, int] | None
) -> Iterator[tuple[str, str]]:
    refuse_needless_columns(file, columns)
    if file.format == "text" or file.format in TABLE_FORMATS:
        return table.pairs(file, pair, columns)
    if file.format in _ONE_SIDED_FORMATS:
        raise file.error(None, f"{file.format} holds one language. Give a source file and a target file.")
    if file.format in RECORD_FORMATS:
        return records.pairs(file, pair, columns)
    return tmx.pairs(file, pair) if file.format == "tmx" else wmt_xml.pairs(file, pair)


def _from_two_files(first: CorpusFile, second: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    (source, sources), (target, targets) = _both_sides([first, second], pair)
    return side_by_side(sources, targets, str(source.path), str(target.path))


def source_side(
    files: Sequence[CorpusFile], pair: Pair, columns: tuple[int, int] | None = None
) -> tuple[CorpusFile, Iterator[Segment]]:
    """Of a corpus's one or two files, gives the one with the sources of `read_pairs`, and those sources."""
    if len(files) == 1:
        return files[0], one_side(files[0], pair, "source", columns)
    return _both_sides(list(files), pair)[0]


def _both_sides(files: list[CorpusFile], pair: Pair) -> list[tuple[CorpusFile, Iterator[Segment]]]:
    """The source comes first, even if the files declare the other order."""
    opened = [_open_one_sided(file, pair) for file in files]
    for file, other in (files, files[::-1]):
        if file.has_columns and not is_table(file, pair) and len(other.first_columns) == 1:
            raise file.error(
                None,
                f"nearly every line has a tab, and none of {other.path} has, so it seems to hold several "
                "texts. Cut out the one column. If the tabs are part of the text, give the format `text`.",
            )
    languages = [language for language, _ in opened]
    in_order = languages[0] == pair.source or languages[1] == pair.target
    if not in_order and (languages[0] == pair.target or languages[1] == pair.source):
        files.reverse()
        opened.reverse()
    reason = "markup or names" if any(languages) else "order"
    for file, language in zip(files, pair, strict=True):
        file.note(f"it is the {language} side, according to the {reason} of the files.")
    sides: tuple[Side, Side] = ("source", "target")
    sources, targets = (
        one_side(file, pair, side)
        if segments is None
        else _first_versions(file, in_language(file, segments, getattr(pair, side)), pair, side)
        for file, (_, segments), side in zip(files, opened, sides, strict=True)
    )
    return [(files[0], sources), (files[1], targets)]


def _open_one_sided(file: CorpusFile, pair: Pair) -> tuple[str | None, Iterator[Segment] | None]:
    """The language of `pair` that the file's markup or else its name declares, and its segments."""
    if file.format not in _ONE_SIDED_FORMATS or is_table(file, pair):
        return side_in_name(file.path, pair), None
    rest = all_segments(file, pair)
    first = list(islice(rest, 1))
    declared = [language for language in pair if first and same_language(first[0].language, language)]
    return declared[0] if len(declared) == 1 else side_in_name(file.path, pair), chain(first, rest)
