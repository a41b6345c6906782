"""All the references or hypotheses that a file holds, in memory and matched up for scoring."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from pathlib import Path

from jhu_robust.corpus.alignment import aligned_to, is_padding, of_documents
from jhu_robust.corpus.corpus_file import RECORD_FORMATS, CorpusFile, CorpusFormat
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.formats import table
from jhu_robust.corpus.language_check import is_in_language
from jhu_robust.corpus.reading import (
    SGML_FORMATS,
    all_segments,
    in_language,
    is_table,
    missing_side,
    one_side,
    refuse_needless_columns,
    versions_of_side,
)
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.term_lists import is_of_the_terminology_task
from jhu_robust.languages import Pair

_FORMATS_WITHOUT_AUTHORS = ("text", "train-tags", "tmx")


@dataclass(frozen=True)
class References:
    """The segments of a test set and each one's references. Those of a test suite have none.

    A blank reference keeps its place here, so that files stay aligned. Scoring passes over it.
    """

    path: Path
    segments: Sequence[Segment]
    texts: Sequence[Sequence[str]]
    are_documents: bool = False
    """Whether they are records, whose texts keep their line breaks and markup."""

    @property
    def unscored(self) -> int:
        return sum(not any(map(str.strip, texts)) for texts in self.texts)

    def streams(self) -> tuple[list[str], list[list[str | None]]]:
        """The first reference of each scored segment, and the further ones, with None in their gaps."""
        scored = [texts for texts in self.texts if texts]
        further = range(1, max(map(len, scored), default=0))
        return [row[0] for row in scored], [
            [row[n] if n < len(row) else None for row in scored] for n in further
        ]

    def match(self, translation: Sequence[Segment], name: str) -> list[str]:
        """The scored segments of a translation, which covers either just those or the whole test set."""
        scored = [segment for segment, texts in zip(self.segments, self.texts, strict=True) if texts]
        if self.are_documents:
            translation = of_documents(translation, scored)
        if len(translation) == len(scored):
            return aligned_to(scored, translation, str(self.path), name, self.are_documents)
        whole = aligned_to(self.segments, translation, str(self.path), name, self.are_documents)
        return [text for text, texts in zip(whole, self.texts, strict=True) if texts]


def merged_references(files: Sequence[References]) -> References:
    """The references of several files as one test set, whatever the order of the files."""

    def extent(each: References) -> tuple[int, bool, int]:
        padding = sum(1 for _ in takewhile(is_padding, reversed(each.segments)))
        return len(each.segments) - padding, any(each.segments[0].key), len(each.segments)

    whole, *others = sorted(files, key=extent, reverse=True)
    texts = [list(each) for each in whole.texts]
    scored = [place for place, each in enumerate(texts) if each]
    for other in others:
        covered = [(segment, each) for segment, each in zip(other.segments, other.texts, strict=True) if each]
        if len(other.segments) == len(texts):
            covered = list(zip(other.segments, other.texts, strict=True))
        places = scored if len(covered) == len(scored) else range(len(texts))
        expected = [whole.segments[place] for place in places]
        for n in range(max(len(each) for _, each in covered)):
            stream = [segment._replace(text=each[n] if n < len(each) else "") for segment, each in covered]
            aligned = aligned_to(expected, stream, str(whole.path), str(other.path))
            for place, text in zip(places, aligned, strict=True):
                if text.strip():
                    texts[place].append(text)
    return References(whole.path, whole.segments, texts, whole.are_documents)


def read_references(
    path: Path,
    pair: Pair,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
    translator: str | None = None,
) -> References:
    file = CorpusFile(path, format)
    refuse_needless_columns(file, columns)
    sources: list[Segment]
    if is_table(file, pair, columns):
        sources, references = [], _references_in_table(file, pair, columns)
    elif file.format in _FORMATS_WITHOUT_AUTHORS:
        sources, references = [], list(one_side(file, pair, "target"))
        # A reference that is blank in a line still has its tab there.
        rows = [each.text for each in references if each.text.strip()]
        has_gaps = all("\t" in row for row in rows) and any("\t" in row.strip() for row in rows)
        if file.has_columns or (has_gaps and format is None and file.format == "text" and rows[1:]):
            references = _split_at_tabs(file, references, pair)
    else:
        everything = list(all_segments(file, pair, columns))
        references = list(versions_of_side(file, iter(everything), pair, "target"))
        sources = [] if file.format in SGML_FORMATS else [s for s in everything if s.role == "source"]
    if not any(segment.text.strip() for segment in references):
        raise missing_side(file, pair, "target")
    translators = sorted({segment.author for segment in references} - {""})
    if translator is not None and translator not in translators:
        known = ", ".join(translators) or "not named"
        raise file.error(None, f"it has no reference by '{translator}'. Its translators are {known}.")

    places: dict[object, tuple[Segment, list[str]]] = {}
    for place, segment in _placed(file, sources):
        places.setdefault(place, (segment, []))
    for place, segment in _placed(file, references):
        if sources and place not in places:
            raise file.error(segment.line, f"the reference has {segment.label}, which the source lacks.")
        _, texts = places.setdefault(place, (segment, []))
        if translator in (None, segment.author):
            texts.append(segment.whole_text)
    segments, all_texts = zip(*places.values(), strict=True)
    has_shapes = any(segment.with_breaks or is_html(segment.text) for segment in references)
    return References(path, segments, all_texts, file.format in RECORD_FORMATS and has_shapes)


def _references_in_table(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None) -> list[Segment]:
    """A table without a header may have a further reference where the source would be."""
    found, entries = table.open_table(file, pair, columns)
    table.columns_of(found, found.layout, pair, "reference")
    rows = list(entries)
    are_all_references = (
        not (columns or found.header_line)
        and found.layout.has_both_sides
        and all(is_in_language((row.values[n] for row in rows), pair, "target") for n in found.layout.texts)
    )
    if are_all_references:
        file.warn(f"both of its columns are in {pair.target}, so both are read as references.")
    segments = []
    for line, cells, layout, _ in rows:
        wanted = layout.texts if are_all_references else table.columns_of(found, layout, pair, "reference")
        segments += [Segment(cells[n], line, author=f"column {n + 1}" if wanted[1:] else "") for n in wanted]
    return segments


def _split_at_tabs(file: CorpusFile, lines: list[Segment], pair: Pair) -> list[Segment]:
    """sacreBLEU keeps several references in one file, with tabs between them."""
    columns = list(zip_longest(*(line.text.split("\t") for line in lines), fillvalue=""))
    if not all(is_in_language(column, pair, "target") for column in columns if any(column)):
        raise file.error(
            None,
            f"nearly every line has a tab, but not all its columns are clearly in {pair.target}. If it is a "
            "table with the source, add --format tsv. If it holds several references, give a file for each. "
            "If the tabs are part of the text, add --format text.",
        )
    file.note("each of its columns is read as a reference.")
    return [
        line._replace(text=text, author=f"column {n}")
        for n, column in enumerate(columns, 1)
        for line, text in zip(lines, column, strict=True)
    ]


def _placed(file: CorpusFile, segments: Sequence[Segment]) -> list[tuple[object, Segment]]:
    """Give the versions of a segment one place, even where ids are missing or repeated."""
    if file.format in RECORD_FORMATS:
        return [(segment.line, segment) for segment in segments]
    seen: Counter[object] = Counter()
    placed: list[tuple[object, Segment]] = []
    for segment in segments:
        seen[segment.author, segment.key] += 1
        placed.append(((segment.key, seen[segment.author, segment.key]), segment))
    return placed


def read_hypotheses(path: Path, pair: Pair) -> dict[str, list[Segment]]:
    """Each system's translation. The name is empty where the format records none."""
    file = CorpusFile(path)
    if is_table(file, pair):
        return {"": list(table.segments(file, pair, "hypothesis", None))}
    if file.format in _FORMATS_WITHOUT_AUTHORS:
        return {"": list(one_side(file, pair, "target"))}
    segments = all_segments(file, pair)
    if file.format in SGML_FORMATS:
        found = list(versions_of_side(file, segments, pair, "target"))
        found = [segment for segment in found if segment.role == "hypothesis"] or found
    else:
        everything = list(segments)
        # Records that have no source hold nothing but a translation, whatever its key.
        is_alone = len({segment.role for segment in everything}) == 1 and everything[0].role != "source"
        found = (
            [s._replace(author="") for s in everything] if is_alone and file.format in RECORD_FORMATS else []
        )
        found = found or list(
            in_language(file, (s for s in everything if s.role == "hypothesis"), pair.target)
        )
        # An entry of the terminology task has its translation under the code of its language.
        if not found and file.format == "jsonl" and is_of_the_terminology_task(everything, path):
            found = [s._replace(author="") for s in everything if s.role == "reference"]
    if not found:
        raise file.error(
            None, f"it has no system's translation into {pair.target}. Check the file and the pair."
        )
    systems: dict[str, list[Segment]] = {}
    for segment in found:
        systems.setdefault(segment.author, []).append(segment)
    return systems
