"""Finds whether a test set has terms of its own, and gives it those of a table."""

from contextlib import suppress
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.records import json_records
from jhu_robust.corpus.stored import store_in_context, stored_segments
from jhu_robust.corpus.term_lists import NO_TERMS, is_term_list
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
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


class AddListedTerms(Step):
    """For scoring, it gives each source the terms of a table that it has, beside its record's."""

    kind = "listed-terms"
    version = 2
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
        store_in_context(
            context.output, with_terms(stored_segments(self.sources.path), terms, self.pair.source)
        )
