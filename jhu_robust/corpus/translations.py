"""All the references or hypotheses that a file holds, in memory and matched up for scoring."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.alignment import aligned_to
from jhu_robust.corpus.corpus_file import TABLE_FORMATS, CorpusFile, CorpusFormat
from jhu_robust.corpus.reading import (
    SGML_FORMATS,
    all_segments,
    in_language,
    missing_side,
    one_side,
    versions_of_side,
)
from jhu_robust.corpus.segment import Segment
from jhu_robust.languages import Pair

_FORMATS_WITHOUT_AUTHORS = ("text", "train-tags", "tmx", *TABLE_FORMATS)


@dataclass(frozen=True)
class References:
    """The segments of a test set and each one's references. Those of a test suite have none."""

    path: Path
    segments: Sequence[Segment]
    texts: Sequence[Sequence[str]]

    @property
    def unscored(self) -> int:
        return sum(not texts for texts in self.texts)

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
        if len(translation) == len(scored):
            return aligned_to(scored, translation, str(self.path), name)
        whole = aligned_to(self.segments, translation, str(self.path), name)
        return [text for text, texts in zip(whole, self.texts, strict=True) if texts]

    def match_references(self, other: "References") -> list[list[str | None]]:
        """The references of another file, as further streams beside these."""
        covered = [(s, texts) for s, texts in zip(other.segments, other.texts, strict=True) if texts]
        streams = []
        for n in range(max(len(texts) for _, texts in covered)):
            stream = [s._replace(text=texts[n] if n < len(texts) else "") for s, texts in covered]
            streams.append([text or None for text in self.match(stream, str(other.path))])
        return streams


def read_references(
    path: Path,
    pair: Pair,
    *,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
    translator: str | None = None,
) -> References:
    file = CorpusFile(path, format)
    if file.format in _FORMATS_WITHOUT_AUTHORS or columns is not None:
        sources, references = [], list(one_side(file, pair, "target", columns))
    else:
        everything = list(all_segments(file, pair))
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
            texts.append(segment.text)
    return References(path, [segment for segment, _ in places.values()], [t for _, t in places.values()])


def _placed(file: CorpusFile, segments: Sequence[Segment]) -> list[tuple[object, Segment]]:
    """Give the versions of a segment one place, even where ids are missing or repeated."""
    if file.format == "jsonl":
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
    if file.format in _FORMATS_WITHOUT_AUTHORS:
        return {"": list(one_side(file, pair, "target"))}
    segments = all_segments(file, pair)
    if file.format in SGML_FORMATS:
        found = list(versions_of_side(file, segments, pair, "target"))
        found = [segment for segment in found if segment.role == "hypothesis"] or found
    else:
        found = list(in_language(file, (s for s in segments if s.role == "hypothesis"), pair.target))
    if not found:
        raise file.error(
            None, f"it has no system's translation into {pair.target}. Check the file and the pair."
        )
    systems: dict[str, list[Segment]] = {}
    for segment in found:
        systems.setdefault(segment.author, []).append(segment)
    return systems
