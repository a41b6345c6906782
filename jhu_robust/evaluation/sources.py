"""The step that gives the sources of a validation or test set what their file says about them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import cast

from jhu_robust.corpus.corpus_file import RECORD_FORMATS, CorpusFile, CorpusFormat
from jhu_robust.corpus.documents.placing import are_whole_documents, placed
from jhu_robust.corpus.escapes import unescaped_line
from jhu_robust.corpus.reading import DOCUMENT_FORMATS, one_side
from jhu_robust.corpus.sampling import chosen_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.settings import LineSettings
from jhu_robust.corpus.steps import ReadCorpus
from jhu_robust.corpus.stored import store_in_context
from jhu_robust.corpus.term_lists import Terms, terms_of_records
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step

_Record = tuple[Segment, Terms]


def knows_its_documents(corpus: ReadCorpus, paths: Sequence[Path]) -> bool:
    """Whether its format can have documents or records. A catalogue's file is known by its name."""
    if not paths:
        return corpus.format in DOCUMENT_FORMATS or corpus.file_names[0].endswith((".sgm", ".xml", ".jsonl"))
    # A fault of the file is left to the step that reads it.
    with suppress(InputError, OSError):
        return paths[0].is_file() and CorpusFile(paths[0], corpus.format).format in DOCUMENT_FORMATS
    return False


class AddContext(Step):
    """Gives each stored source its document, and the instruction and the terms of its record."""

    kind = "source-context"
    needs = BESIDE_DRIVER
    precedes_training = True

    pair: Pair
    sources: Input
    files: tuple[Input, ...]
    """The files that the sources were read from, one after another."""
    file_names: tuple[str, ...]
    """In the key, because a name can declare a format."""
    format: CorpusFormat | None
    columns: tuple[int, int] | None
    lines: tuple[LineSettings, ...]
    term_list: str | None

    def run(self, context: Context) -> None:
        files, sources = [CorpusFile(each.path, self.format) for each in self.files], self.sources.path
        try:
            records = list(reduce(chosen_lines, self.lines, cast(Iterable[_Record], self._records(files))))
        except InputError:
            if files[0].format in RECORD_FORMATS:
                raise
            records = []  # The two files were named in the other order, and this one has the references.
        found = _records_of(list(stored_lines(sources)), records)
        if found is None:
            if any(terms or segment.instruction for segment, terms in records):
                raise InputError(
                    f"The sources no longer match the records of {self.file_names[0]}, so their terms and "
                    "instructions are not known. Leave the text of this corpus unchanged."
                )
            store_in_context(context.output, stored_lines(sources))
            return
        segments, terms = zip(*found, strict=True)
        are_whole = are_whole_documents(segments, files[0].format)
        store_in_context(context.output, placed(segments, terms, are_whole), are_whole)

    def _records(self, files: Sequence[CorpusFile]) -> list[_Record]:
        records: list[_Record] = []
        for file in files:
            with without_notes():
                segments = list(one_side(file, self.pair, "source", self.columns))
            records += zip(segments, terms_of_records(segments, file.path, self.term_list), strict=True)
        return records


def _records_of(sources: Sequence[str], records: Sequence[_Record]) -> list[_Record] | None:
    """A sample or a validation set has lost some records, but the others have kept their order."""
    left, found = ((_letters(each[0].text), each) for each in records), []
    for source in sources:
        wanted = _letters(source)
        if not (record := next((record for text, record in left if text == wanted), None)):
            return None
        segment, terms = record
        found.append((segment._replace(text=source), terms))
    return found


def _letters(text: str) -> str:
    """Reading a corpus may have decoded its escapes, or detokenised it."""
    return "".join(filter(str.isalnum, unescaped_line(text)))
