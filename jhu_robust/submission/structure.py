"""Reading a submission strictly: what each format demands beyond what the corpus readers forgive."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.corpus.formats import records, sgml, wmt_xml
from jhu_robust.corpus.lines import read_lines
from jhu_robust.corpus.segment import Segment
from jhu_robust.submission.formats import SubmissionFormat, for_xml
from jhu_robust.submission.source import Source

_SGML_SEGMENT_LINE = re.compile(r"<seg [^<>]*>(.*)</seg>\s*")
_UNESCAPED = re.compile(r"<|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);)")


def read_strictly(path: Path, format: SubmissionFormat, source: Source) -> tuple[list[Segment], list[str]]:
    """The translations in a submission, and what is wrong with its structure."""
    if format == "txt":
        found = [Segment(text, line) for line, text in enumerate(read_lines(path), 1)]
        return found, [f"line {s.line}: a carriage return would split it" for s in found if "\r" in s.text]
    if format == "jsonl":
        found = [
            s for s in records.segments(CorpusFile(path, "jsonl"), source.pair) if s.role == "hypothesis"
        ]
        return found, [*_jsonl_problems(path, source, found)]
    if format == "sgm":
        found = list(sgml.segments(CorpusFile(path, "sgml")))
        return found, [*_sgml_problems(path, source, found), *_header_problems(source, found)]
    file = CorpusFile(path)
    if file.format != "wmt-xml":
        raise file.error(1, "WMT XML starts with <dataset>. SGML belongs in a file that ends in .sgm.")
    everything = list(wmt_xml.segments(file, source.pair))
    found = [segment for segment in everything if segment.role == "hypothesis"]
    kept = [segment for segment in everything if segment.role == "source"]
    return found, [*_kept_source_problems(source, kept), *_header_problems(source, found)]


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


def _kept_source_problems(source: Source, kept: list[Segment]) -> Iterator[str]:
    if len(kept) != len(source.segments):
        yield f"its <src> has {len(kept)} segments, but {source.path} has {len(source.segments)}"
        return
    for copy, original in zip(kept, source.segments, strict=True):
        if not copy.may_match(original) or _words(copy) != _words(original):
            yield f"line {copy.line}: <src> differs from {source.path}, line {original.line}"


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
    by_line = {segment.line: segment for segment in found}
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip():
            yield f"line {line} is blank, which the organisers' site refuses"
            continue
        record = json.loads(text)
        if missing := [key for key in ("doc_id", "tgt_lang", "hypothesis") if record.get(key) is None]:
            yield f"line {line}: the record has no {' or '.join(missing)}"
        elif record["doc_id"] == "":
            yield f"line {line}: doc_id is empty"
        # A source of many pairs is answered by one file of many pairs.
        elif (line in by_line or source.format != "jsonl") and not same_language(
            str(record["tgt_lang"]), source.pair.target
        ):
            yield f"line {line}: tgt_lang is '{record['tgt_lang']}', not {source.pair.target}"
