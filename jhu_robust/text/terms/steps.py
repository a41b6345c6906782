"""The steps that give the sources of a validation or test set their terms."""

from contextlib import suppress
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile, CorpusFormat
from jhu_robust.corpus.documents.splitting import carrying
from jhu_robust.corpus.escapes import unescaped_line
from jhu_robust.corpus.formats.records import json_records
from jhu_robust.corpus.reading import one_side
from jhu_robust.corpus.sampling import chosen_lines
from jhu_robust.corpus.settings import LineSettings
from jhu_robust.corpus.stored import store_with_terms, stored_sources
from jhu_robust.corpus.term_lists import NO_TERMS, is_term_list, terms_of_records
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.text.terms.finding import matching_versions, with_terms
from jhu_robust.text.terms.table import read_terms
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step


def gives_terms(file: Path | None, term_list: str | None) -> bool:
    """Whether a file's records have terms to use. Its faults are left to the step that reads it."""
    if file is None or term_list:
        return file is not None and term_list != NO_TERMS
    with suppress(InputError, OSError):
        if file.is_file() and (opened := CorpusFile(file)).format == "jsonl":
            fields = (field for _, record in json_records(opened) for field in record.items())
            return any(value and is_term_list(key, value) for key, value in fields)
    return False


class AddRecordTerms(Step):
    """Gives each stored source the terms of the record that it came from."""

    kind = "record-terms"
    needs = BESIDE_DRIVER
    precedes_training = True

    pair: Pair
    sources: Input
    file: Input
    file_name: str
    """In the key, because a name can declare a format."""
    format: CorpusFormat | None
    columns: tuple[int, int] | None
    lines: LineSettings | None
    term_list: str | None

    def run(self, context: Context) -> None:
        with without_notes():
            segments = list(
                one_side(CorpusFile(self.file.path, self.format), self.pair, "source", self.columns)
            )
        terms = terms_of_records(segments, self.file.path, self.term_list)
        records = zip((_letters(each.text) for each in segments), terms, strict=True)
        # A sample or a validation set has lost some records, but the others have kept their order.
        left = iter(chosen_lines(records, self.lines or LineSettings()))
        lines = []
        for line in stored_sources(self.sources.path):
            wanted = _letters(line)
            if (own := next((own for text, own in left if text == wanted), None)) is None:
                raise InputError(
                    f"{self.file_name} has no record with the source {line[:60]!r}, so its terms are not "
                    f"known. Set `term_list: {NO_TERMS}` for this corpus, or leave its text unchanged."
                )
            lines.append(carrying(line, own))
        store_with_terms(context.output, lines)


class AddListedTerms(Step):
    """For scoring, it gives each source the terms of a table that it has, beside its record's."""

    kind = "listed-terms"
    needs = BESIDE_DRIVER

    pair: Pair
    sources: Input
    file: Input
    file_name: str
    """In the key, because a name can declare a format or a direction."""

    def tools(self) -> dict[str, str]:
        return matching_versions()

    def run(self, context: Context) -> None:
        terms = read_terms(self.file.path, self.pair)
        store_with_terms(
            context.output, with_terms(stored_sources(self.sources.path), terms, self.pair.source)
        )


def _letters(text: str) -> str:
    """Reading a corpus may have decoded its escapes, or detokenised it."""
    return "".join(filter(str.isalnum, unescaped_line(text)))
