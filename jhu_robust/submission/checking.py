"""Finding what organisers would refuse, before they do."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus.alignment import is_padding, of_documents
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.corpus.documents.splitting import carrying
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.corpus.formats import records, sgml, wmt_xml
from jhu_robust.corpus.formats.safe_xml import whole_tree
from jhu_robust.corpus.language_check import doubt_about_side
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.languages import Pair
from jhu_robust.submission.formats import SubmissionFormat, for_xml, format_of_suffix, schema_problems
from jhu_robust.submission.manifest import manifest_problems, overruled_before
from jhu_robust.submission.plausibility import Row, doubts, doubts_about_terms, implausibilities
from jhu_robust.submission.problems import Problem, refuse_if_any, require_known
from jhu_robust.submission.records import WmtTestSet, read_records, syntax_problems
from jhu_robust.submission.shapes import ENTITY, leftover_markers, shape_problems
from jhu_robust.submission.source import Source, refuse_pipe
from jhu_robust.submission.terminology import doubt_about_name, read_entry
from jhu_robust.text.terms.table import read_terms

_FORMAT_OF_CONTENT: dict[str, SubmissionFormat] = {
    "sgml": "sgm",
    "iwslt-xml": "sgm",
    "wmt-xml": "xml",
    "jsonl": "jsonl",
}

_SGML_SEGMENT_LINE = re.compile(r"<seg [^<>]*>(.*)</seg>\s*")
_UNESCAPED = re.compile(f"<|&(?!{ENTITY})")


@dataclass(frozen=True)
class Summary:
    """A submission that passed. Text and JSONL do not name their system."""

    format: SubmissionFormat
    segments: int
    system: str | None
    warnings: tuple[str, ...]
    missing_records: int = 0
    """The records of a JSONL source that the file lacks. The site may refuse it until there are none."""


class Findings(NamedTuple):
    """What was found in a submission, before any refusal is overruled."""

    rows: list[Row]
    problems: list[Problem]
    warnings: list[str]
    system: str | None = None
    missing_records: int = 0


def check_submission(
    path: Path | str,
    source: Path | str,
    pair: Pair | str | None,
    *,
    columns: tuple[int, int] | None = None,
    allow: Iterable[str] = (),
    terms: Path | str | None = None,
    term_list: str | None = None,
) -> Summary:
    """Raises SubmissionError, listing the problems, unless `path` is a sound translation of `source`.

    Without a pair, it must answer every record of a WMT JSONL source. `allow` names the checks to
    overrule, as `--allow` does, beside those that the manifest records. It warns of missing terms: those of
    the file `terms`, and those of the source's records, whose list `term_list` may name.
    """
    path, source, pair = Path(path), Path(source), Pair.parse(str(pair)) if pair else None
    refuse_pipe(path)
    require_known(allow := set(allow))
    allow |= overruled_before(path)
    if (terms or term_list) and not pair:
        raise InputError("Terms are checked for one language pair. Give it as --pair.")
    listed = read_terms(Path(terms), pair) if terms else []
    test_set = Source.read(source, pair, columns, term_list) if pair else WmtTestSet.read(source)
    format: SubmissionFormat = "jsonl"
    try:
        if isinstance(test_set, WmtTestSet):
            found = examine_records(path, test_set)
        else:
            format = format_of_suffix(path) or _FORMAT_OF_CONTENT.get(CorpusFile(path).format, "txt")
            found = examine(path, format, test_set)
    except InputError as error:
        raise SubmissionError(str(error)) from error
    overruled = refuse_if_any(found.problems + manifest_problems(path), path, allow)
    warnings = [*found.warnings, *doubts(found.rows)]
    if isinstance(test_set, Source) and (doubt := doubt_about_side(test_set.lines, test_set.pair, "source")):
        warnings.append(f"its source, {source.name}, {doubt}")
    if isinstance(test_set, Source):
        warnings += doubts_about_terms([row for row in found.rows if row.pair == pair], listed)
        is_an_entry = format == "jsonl" and test_set.is_of_the_terminology_task
        warnings += filter(None, [doubt_about_name(path, test_set)] if is_an_entry else [])
    # In JSONL, the warnings above have named the records that are missing or were filled in.
    unnamed = [name for name in overruled if format != "jsonl" or name not in ("incomplete", "empty")]
    warnings += (f"it fails the check '{name}', which was overruled" for name in unnamed)
    return Summary(format, len(found.rows), found.system, tuple(warnings), found.missing_records)


def examine(path: Path, format: SubmissionFormat, source: Source) -> Findings:
    """Examines the translations of one language pair."""
    if format == "jsonl" and (whole_set := WmtTestSet.find(source.path)):
        return examine_records(path, whole_set, source)
    found, problems = _read_strictly(path, format, source)
    due, warnings = len(source.segments), []
    # As in `score` and `submit`, blank lines at the end of the longer file do not count.
    surplus = found[due:] + source.segments[len(found) :]
    if format == "txt" and surplus and all(map(is_padding, surplus)):
        found = found[:due] + [Segment("", line) for line in range(len(found) + 1, due + 1)]
        warnings.append(
            "it differs from its source in the blank lines at its end. In case the organisers count them, "
            "hand in the file that `jhu-robust submit` writes from it"
        )
    if format != "jsonl" and any(segment.with_breaks for segment in source.segments):
        warnings.append("its source has documents of several lines, whose line breaks only JSONL can hold")
    problems += map(Problem, _id_problems(found, source))
    if len(found) != due:
        return Findings([], [count_problem(len(found), source), *problems], warnings)
    rows, are_documents = [], source.has_documents
    for number, (new, old) in enumerate(zip(found, source.segments, strict=True), 1):
        ours, theirs = (new.whole_text, old.whole_text) if are_documents else (new.text, old.text)
        rows.append(
            Row(
                f"segment {number}",
                ours,
                carrying(theirs, source.terms[number - 1]),
                source.pair,
                are_documents,
            )
        )
        own = list(leftover_markers(ours, theirs, are_documents and is_html(old.text)))
        if format == "jsonl" and are_documents and ours and not source.is_of_the_terminology_task:
            own += shape_problems(ours, theirs)
        place = f"line {number}" if format == "txt" else f"line {new.line} (translation {number})"
        problems += (problem.at(place) for problem in own)
    return Findings(rows, [*problems, *implausibilities(rows)], warnings, found[0].author or None)


def examine_records(path: Path, test_set: WmtTestSet, source: Source | None = None) -> Findings:
    """Examines a JSONL file of any language pairs. With `source`, only the records of its pair are due."""
    by_line, problems = test_set.matched(read_records(path))
    terms = dict(zip((each.line for each in source.segments), source.terms, strict=True)) if source else {}
    due = set(terms) or {each.line for each in test_set.records}
    # The records of a pair in a blind set were found by a guess, which a user may overrule.
    are_all_judged = source is None or test_set.is_blind
    rows = [
        row._replace(pair=source.pair, source=carrying(row.source, terms[line]))
        if source and line in due
        else row
        for line, row in by_line.items()
        if line in due or are_all_judged
    ]
    problems = [*map(Problem, syntax_problems(path)), *problems, *implausibilities(rows)]
    missing = [record for record in test_set.records if record.line not in by_line]
    if lacking := [record for record in missing if record.line in due]:
        problems.append(Problem(test_set.lack_of(lacking), "incomplete" if are_all_judged else None))
    return Findings(rows, problems, [test_set.lack_of(missing)] if missing else [], None, len(missing))


def count_problem(count: int, source: Source) -> Problem:
    message = f"it has {count} translations, but {source.path} has {len(source.segments)} segments"
    if len(source.lines) != len(source.segments):
        message += f", which are {len(source.lines)} lines to translate"
    return Problem(message)


def _id_problems(found: list[Segment], source: Source) -> list[str]:
    """Only the first, since one missing segment displaces all that follow."""
    counts: Counter[str] = Counter()
    for translation, original in zip(found, source.segments, strict=False):
        if not translation.may_match(original):
            return [
                f"line {translation.line} has {translation.label}, where {source.path}, "
                f"line {original.line} has {original.label}"
            ]
        counts[translation.document.id] += 1
        expected = str(counts[translation.document.id])
        if translation.id and not original.id and translation.id != expected:
            return [f"line {translation.line} has {translation.label}, where segment {expected} is expected"]
    return []


def _read_strictly(
    path: Path, format: SubmissionFormat, source: Source
) -> tuple[list[Segment], list[Problem]]:
    """Reads the translations, and finds what their format forbids although the corpus readers forgive it."""
    if format == "txt":
        found = [Segment(text, line) for line, text in enumerate(read_lines(path), 1)]
        return found, [
            Problem(f"line {s.line}: it contains a carriage return, which would split it in two")
            for s in found
            if "\r" in s.text
        ]
    if format == "jsonl" and source.is_of_the_terminology_task:
        return read_entry(path, source)
    if format == "jsonl":
        segments = records.segments(CorpusFile(path, "jsonl"), source.pair)
        found = list(of_documents([each for each in segments if each.role == "hypothesis"], source.segments))
        return found, list(map(Problem, _jsonl_problems(path, source, found)))
    if format == "sgm":
        found = list(sgml.segments(CorpusFile(path, "sgml")))
        messages = [*_sgml_problems(path, source, found), *_header_problems(source, found)]
        return found, list(map(Problem, messages))
    file = CorpusFile(path)
    if file.format != "wmt-xml":
        raise file.error(1, "WMT XML starts with <dataset>. SGML belongs in a file that ends in .sgm.")
    everything = list(wmt_xml.segments(file, source.pair))
    found = [segment for segment in everything if segment.role == "hypothesis"]
    kept = [segment for segment in everything if segment.role == "source"]
    messages = [*_header_problems(source, found), *schema_problems(whole_tree(CorpusFile(path)))]
    return found, [*_kept_source_problems(source, kept), *map(Problem, messages)]


def _header_problems(source: Source, found: list[Segment]) -> Iterator[str]:
    systems = list(dict.fromkeys(segment.author for segment in found))
    if len(systems) > 1:
        yield f"it must hold one system, but holds {len(systems)}: {', '.join(systems)}"
    elif systems == [""]:
        yield "it does not name its system"
    for language in dict.fromkeys(segment.language for segment in found):
        if not same_language(language, source.pair.target):
            yield f"its target language is {language or 'not given'}, not {source.pair.target}"
    for set_id in dict.fromkeys(segment.document.attributes.get("setid", "") for segment in found):
        if not set_id or source.declared_set_id not in ("", set_id):
            yield f"its test set is '{set_id}', not '{source.set_id}'"
    if nameless := next((segment for segment in found if not all(segment.key)), None):
        yield f"line {nameless.line}: the segment or its document has no id"


def _kept_source_problems(source: Source, kept: list[Segment]) -> Iterator[Problem]:
    if len(kept) != len(source.segments):
        yield Problem(f"its <src> has {len(kept)} segments, but {source.path} has {len(source.segments)}")
        return
    for copy, original in zip(kept, source.segments, strict=True):
        if not copy.may_match(original) or _words(copy) != _words(original):
            yield Problem(
                f"line {copy.line}: <src> differs from {source.path}, line {original.line}", "changed-source"
            )


def _words(segment: Segment) -> list[str]:
    return unicodedata.normalize("NFC", for_xml(segment.text)).split()


def _sgml_problems(path: Path, source: Source, found: list[Segment]) -> Iterator[str]:
    # Line by line, as the organisers' scripts read it: real submissions are not all well-formed XML.
    if any(segment.role != "hypothesis" for segment in found):
        yield "its segments must be inside <tstset>"
    declared = found[0].document.attributes.get("srclang")
    if not declared or not may_be(declared, source.pair.source):
        yield f"its source language is {declared or 'not given'}, not {source.pair.source}"
    markup = []
    for line, text in enumerate(read_lines(path), 1):
        if match := _SGML_SEGMENT_LINE.fullmatch(text):
            if unescaped := _UNESCAPED.search(match[1]):
                yield f"line {line}: '{unescaped[0]}' must be escaped"
            if for_xml(match[1]) != match[1]:
                yield f"line {line}: XML cannot hold its control character"
        elif "<seg" in text.lower():
            yield f'line {line}: each <seg id="...">...</seg> must be unindented, on a line of its own'
        else:
            markup += re.findall(r"<(/?\w+)", text.lower())
    for name in ("doc", "p"):
        if markup.count(name) != markup.count(f"/{name}"):
            yield f"it has {markup.count(name)} <{name}> but {markup.count(f'/{name}')} </{name}>"
    if markup.count("tstset") > 1:
        yield "it must have one <tstset>"


def _jsonl_problems(path: Path, source: Source, found: list[Segment]) -> Iterator[str]:
    yield from syntax_problems(path)
    of_the_pair = {segment.line for segment in found}
    # Records of documents that the source does not have would otherwise pass for another pair's.
    known = {each.doc_id for each in read_records(source.path)} if source.format == "jsonl" else set()
    known |= {segment.document.id for segment in found}
    for record in read_records(path):
        # A source of many pairs is answered by one file of many pairs.
        is_due = record.line in of_the_pair or source.format != "jsonl"
        if is_due and record.target and not same_language(record.target, source.pair.target):
            yield f"line {record.line}: tgt_lang is '{record.target}', not {source.pair.target}"
        if record.doc_id not in known:
            yield f"line {record.line}: {source.path} has no '{record.doc_id}'"
