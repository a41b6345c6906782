"""The test set that a submission translates."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile, CorpusFormat
from jhu_robust.corpus.documents.placing import are_whole_documents, placed
from jhu_robust.corpus.documents.shape import Shape, is_json
from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.corpus.reading import one_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.term_lists import Terms, chosen_list, is_of_the_terminology_task, terms_of_records
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


@dataclass(frozen=True)
class Source:
    path: Path
    pair: Pair
    format: CorpusFormat
    segments: list[Segment]
    term_list: str
    """The name of the list of terms that is used, of those that its records have."""
    terms: list[Terms]
    """The terms of each segment."""

    @classmethod
    def read(
        cls, path: Path, pair: Pair, columns: tuple[int, int] | None = None, term_list: str | None = None
    ) -> "Source":
        file = CorpusFile(path)
        segments = list(one_side(file, pair, "source", columns))
        if not any(segment.text.strip() for segment in segments):
            raise file.error(None, "it is empty, so there is nothing to translate.")
        name = chosen_list(segments, path, term_list)
        source = cls(path, pair, file.format, segments, name, terms_of_records(segments, path, name))
        for segment in segments if source.has_documents else ():
            _require_text(file, segment.line, segment.whole_text)
        return source

    @cached_property
    def has_documents(self) -> bool:
        return are_whole_documents(self.segments, self.format)

    @cached_property
    def is_of_the_terminology_task(self) -> bool:
        return self.format == "jsonl" and is_of_the_terminology_task(self.segments, self.path)

    @cached_property
    def documents(self) -> DocumentLines | None:
        return DocumentLines(placed(self.segments, self.terms, True)) if self.has_documents else None

    @property
    def lines(self) -> list[str]:
        """What a system is given: the segments, or the lines of documents and then their marked phrases."""
        if self.documents is not None:
            return self.documents.lines + self.documents.phrases
        return placed(self.segments, self.terms, False)

    @property
    def declared_set_id(self) -> str:
        attributes = self.segments[0].document.attributes
        return str(attributes.get("setid") or attributes.get("dataset_id") or "")

    @property
    def set_id(self) -> str:
        return self.declared_set_id or self.path.name.split(".")[0] or "test"


def source_segments(
    source: Path | str,
    pair: Pair | str,
    *,
    columns: tuple[int, int] | None = None,
    term_list: str | None = None,
) -> list[str]:
    """The lines to translate, in the order in which `write_submission` expects their translations.

    A document gives each of its lines without HTML, and with a stand-in such as `{X1}` for a piece of code.
    The phrases that inline tags mark come last. Each line carries its document, and the instruction and the
    terms of its record, which a `System` follows. `term_list` names the list of terms, where the records
    have several.
    """
    return Source.read(Path(source), Pair.parse(str(pair)), columns, term_list).lines


def _require_text(file: CorpusFile, line: int, document: str) -> None:
    """Names the record of a JSON document whose strings cannot be read."""
    try:
        if is_json(document):
            Shape.of(document)
    except InputError as error:
        raise file.error(line, str(error)[0].lower() + str(error)[1:]) from error


def refuse_pipe(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file, and has to be read twice. Save it to a file first.")
