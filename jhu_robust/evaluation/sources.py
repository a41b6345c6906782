"""The step that gives the sources of a validation or test set what their file says about them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import cast

from jhu_robust.corpus.corpus_file import CorpusFile, CorpusFormat
from jhu_robust.corpus.documents.placing import are_whole_documents, placed
from jhu_robust.corpus.escapes import unescaped_line
from jhu_robust.corpus.reading import DOCUMENT_FORMATS, source_side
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
    with suppress(InputError, OSError), without_notes():
        if all(path.is_file() for path in paths):
            files = [CorpusFile(path, corpus.format) for path in paths]
            return source_side(files, corpus.pair, corpus.columns)[0].format in DOCUMENT_FORMATS
    return False


class AddContext(Step):
    """Gives each stored source its document, and the instruction and the terms of its record."""

    kind = "source-context"
    needs = BESIDE_DRIVER
    precedes_training = True

    pair: Pair
    sources: Input
    files: tuple[Input, ...]
    """The files of the corpus, as in `ReadCorpus`."""
    sets: int
    file_names: tuple[str, ...]
    """In the key, because a name can declare a format."""
    format: CorpusFormat | None
    columns: tuple[int, int] | None
    lines: tuple[LineSettings, ...]
    term_list: str | None

    def run(self, context: Context) -> None:
        given, sources = [CorpusFile(each.path, self.format) for each in self.files], self.sources.path
        per_set = len(given) // self.sets
        with without_notes():
            starts = range(0, len(given), per_set)
            sides = [source_side(given[at : at + per_set], self.pair, self.columns) for at in starts]
            read = [record for side in sides for record in self._records(*side)]
        first, records = sides[0][0], list(reduce(chosen_lines, self.lines, cast(Iterable[_Record], read)))
        found = _records_of(list(stored_lines(sources)), records)
        if found is None:
            if any(terms or segment.instruction for segment, terms in records):
                raise InputError(
                    f"The sources no longer match the records of {first.path.name}, so their terms and "
                    "instructions are not known. Leave the text of this corpus unchanged."
                )
            store_in_context(context.output, stored_lines(sources))
            return
        segments, terms = zip(*found, strict=True)
        are_whole = are_whole_documents(segments, first.format)
        store_in_context(context.output, placed(segments, terms, are_whole), are_whole)

    def _records(self, file: CorpusFile, sources: Iterable[Segment]) -> Iterable[_Record]:
        segments = list(sources)
        return zip(segments, terms_of_records(segments, file.path, self.term_list), strict=True)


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
