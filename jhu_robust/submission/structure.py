"""Reading a submission strictly: what each format demands beyond what the corpus readers forgive."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from jhu_robust.corpus.alignment import of_documents
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.corpus.formats import records, sgml, wmt_xml
from jhu_robust.corpus.formats.safe_xml import whole_tree
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.submission.formats import SubmissionFormat, for_xml, schema_problems
from jhu_robust.submission.problems import Problem
from jhu_robust.submission.records import read_records, syntax_problems
from jhu_robust.submission.shapes import ENTITY
from jhu_robust.submission.source import Source

_SGML_SEGMENT_LINE = re.compile(r"<seg [^<>]*>(.*)</seg>\s*")
_UNESCAPED = re.compile(f"<|&(?!{ENTITY})")


def read_strictly(
    path: Path, format: SubmissionFormat, source: Source
) -> tuple[list[Segment], list[Problem]]:
    """The translations in a submission, and what is wrong with its structure."""
    if format == "txt":
        found = [Segment(text, line) for line, text in enumerate(read_lines(path), 1)]
        return found, [
            Problem(f"line {s.line}: it contains a carriage return, which would split it in two")
            for s in found
            if "\r" in s.text
        ]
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
