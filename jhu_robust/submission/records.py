"""The records of a JSONL test set, of every language pair, and the rules for a file that answers them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.formats.records import json_records, names_its_source
from jhu_robust.corpus.lines import open_bytes, read_lines
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.submission.plausibility import Row
from jhu_robust.submission.problems import Problem
from jhu_robust.submission.shapes import leftover_markers, shape_problems
from jhu_robust.wording import first_few

_SOURCE_KEYS = ("src_text", "source_doc")
_STRING_KEYS = ("dataset_id", "collection_id", "src_lang", "tgt_lang", "src_text", "hypothesis")
_UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_IDS_SHOWN = 3


class Record(NamedTuple):
    line: int
    fields: dict[str, Any]

    @property
    def doc_id(self) -> str:
        return str(self.fields.get("doc_id", ""))

    @property
    def target(self) -> str:
        return str(self.fields.get("tgt_lang") or "")

    @property
    def source_text(self) -> str:
        return next((text for key in _SOURCE_KEYS if isinstance(text := self.fields.get(key), str)), "")

    @property
    def is_wmt26(self) -> bool:
        return "source_doc" in self.fields or "_###_" in self.doc_id

    def answered(self, hypothesis: str) -> str:
        """The line of a submission that gives this record its translation."""
        copied = {
            key: self.fields[key] for key in ("doc_id", "tgt_lang", "dataset_id") if self.fields.get(key)
        }
        return json_line(copied | {"hypothesis": hypothesis})


def read_records(path: Path) -> list[Record]:
    return [Record(*each) for each in json_records(CorpusFile(path, "jsonl"))]


def json_line(record: Mapping[str, Any]) -> str:
    # Escaped, these cannot split a record, however the organisers read lines.
    line = json.dumps(record, ensure_ascii=False)
    return _UNICODE_LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


class WmtTestSet:
    """A source in WMT's layout: every record has a `doc_id`, a `tgt_lang` and a document."""

    def __init__(self, path: Path, records: list[Record]) -> None:
        self.path, self.records = path, records
        self._by_id: dict[str, list[Record]] = {}
        for record in records:
            self._by_id.setdefault(record.doc_id, []).append(record)

    @classmethod
    def find(cls, path: Path) -> "WmtTestSet | None":
        """None for any other file."""
        records = read_records(path) if CorpusFile(path).format == "jsonl" else []
        keys = {(record.doc_id, record.target) for record in records}
        has_documents = all(set(_SOURCE_KEYS) & set(record.fields) for record in records)
        is_wmt = records and has_documents and len(keys) == len(records) and all(map(all, keys))
        return cls(path, records) if is_wmt else None

    @classmethod
    def read(cls, path: Path) -> "WmtTestSet":
        if test_set := cls.find(path):
            return test_set
        raise InputError(
            f"{path} is not WMT's JSONL, with a doc_id, a tgt_lang and a document in each record. "
            "For any other source, give one translation or one system, and --pair."
        )

    @property
    def is_blind(self) -> bool:
        """Whether the source language of its records has to be guessed."""
        return not all(names_its_source(record.fields) for record in self.records)

    def answered_by(self, answer: Record) -> Record | None:
        """An answer without `tgt_lang` fits only where its `doc_id` leaves no doubt."""
        found = self._by_id.get(answer.doc_id, [])
        if answer.target:
            found = [each for each in found if each.target == answer.target] or [
                each for each in found if same_language(each.target, answer.target)
            ]
        return found[0] if len(found) == 1 else None

    def matched(self, answers: Sequence[Record]) -> tuple[dict[int, Row], list[Problem]]:
        """Gives each answer beside its source, by the line of that source, and the answers' problems."""
        rows: dict[int, Row] = {}
        problems: list[Problem] = []
        for answer in answers:
            record, found = self.answered_by(answer), []
            if record is None:
                found.append(Problem(f"{self.path} has no such record for {answer.target or 'one language'}"))
            elif record.line in rows:
                found.append(Problem("an earlier line has that record already"))
            else:
                if rows and record.line < next(reversed(rows)):
                    found.append(Problem(f"its record comes earlier in {self.path}; keep that order"))
                text, source = str(answer.fields.get("hypothesis") or ""), record.source_text
                pair = Pair(str(record.fields.get("src_lang") or "und"), record.target)
                rows[record.line] = Row(record.doc_id, text, source, pair, is_document=True)
                if text.strip():
                    found += shape_problems(text, source, record.is_wmt26)
                    found += leftover_markers(text, source, is_html(source))
            problems += (problem.at(f"line {answer.line} ({answer.doc_id})") for problem in found)
        return rows, problems

    def lack_of(self, missing: Sequence[Record]) -> str:
        """Says which records have no translation, as in `12 into de (a, b, c, ...); 1 into cs (d)`."""
        ids: dict[str, list[str]] = {}
        for record in missing:
            ids.setdefault(record.target, []).append(record.doc_id)
        listing = "; ".join(
            f"{len(each)} into {target} ({first_few(each, _IDS_SHOWN)})" for target, each in ids.items()
        )
        return (
            f"{len(missing)} of the {len(self.records)} records of {self.path.name} have no translation: "
            f"{listing}. The submission site may demand every record: give `submit` more translations "
            "or systems, or add --fill-missing to write empty translations"
        )


def line_problems(path: Path) -> Iterator[str]:
    """What stops a script that reads each line as JSON."""
    with open_bytes(path) as stream:
        if stream.read(2) in (b"\xef\xbb", b"\xff\xfe", b"\xfe\xff"):
            yield "it starts with a byte order mark; save it as plain UTF-8"
    yield from (f"line {n} is blank" for n, text in enumerate(read_lines(path), 1) if not text.strip())


def syntax_problems(path: Path) -> Iterator[str]:
    """What OCELoT refuses in any JSONL submission, whatever its source."""
    yield from line_problems(path)
    records = read_records(path)
    for line, fields in records:
        if missing := [key for key in ("doc_id", "tgt_lang", "hypothesis") if fields.get(key) is None]:
            yield f"line {line}: the record has no {' or '.join(missing)}"
        elif fields["doc_id"] == "":
            yield f"line {line}: doc_id is empty"
        elif wrong := [key for key in _STRING_KEYS if not isinstance(fields.get(key, ""), str)]:
            yield f"line {line}: {' and '.join(wrong)} must be a string"
    if not any(str(record.fields.get("hypothesis") or "").strip() for record in records):
        yield "every translation in it is empty" if records else "it has no record"
