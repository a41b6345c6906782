"""The text of a submission in each format, and the organisers' schema of WMT XML."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Literal, get_args

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be
from jhu_robust.corpus.formats.safe_xml import Element, whole_tree
from jhu_robust.corpus.segment import Segment
from jhu_robust.submission.records import json_line
from jhu_robust.submission.source import Source
from jhu_robust.submission.terminology import entry_lines

SubmissionFormat = Literal["txt", "sgm", "xml", "jsonl"]

_LINE_BREAK = re.compile(r"\r\n|[\r\n]")
_NOT_IN_XML = re.compile("\r\n|[\x00-\x08\x0a-\x1f\ufffe\uffff]")

_XSD_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")
_LANGUAGE_ATTRIBUTES = {"doc": "origlang", "src": "lang", "ref": "lang", "hyp": "lang"}
_CHILDREN = {"src": "p", "ref": "p", "hyp": "p", "p": "seg", "seg": None}
_ORDER_IN_A_DOCUMENT = ("src", "ref", "hyp", "supplemental")


def format_of_suffix(path: Path) -> SubmissionFormat | None:
    formats: tuple[SubmissionFormat, ...] = get_args(SubmissionFormat)
    return next((format for format in formats if path.suffix.lower() == f".{format}"), None)


def render(format: SubmissionFormat, hypotheses: Sequence[str], source: Source, system: str) -> Iterator[str]:
    """The lines of the file."""
    if format == "txt":
        return (_LINE_BREAK.sub(" ", text) for text in hypotheses)
    if format == "jsonl":
        return (entry_lines if source.is_of_the_terminology_task else _jsonl)(hypotheses, source)
    return (_sgml if format == "sgm" else _xml)(hypotheses, source, system)


def for_xml(text: str) -> str:
    """Spaces in place of line breaks, and of the control characters that XML cannot hold even escaped."""
    return _NOT_IN_XML.sub(" ", text)


def _jsonl(hypotheses: Sequence[str], source: Source) -> Iterator[str]:
    for number, (segment, text) in enumerate(zip(source.segments, hypotheses, strict=True), 1):
        record = {"doc_id": segment.document.id or str(number), "tgt_lang": source.pair.target}
        if source.format == "jsonl":
            record |= segment.document.attributes
        yield json_line(record | {"hypothesis": text})


def _documents(source: Source, texts: Sequence[str]) -> Iterator[tuple[dict[str, str], list[list[Segment]]]]:
    """Each document's attributes and paragraphs of `texts`, with ids made up where the source has none."""
    counts: Counter[str] = Counter()
    numbered = []
    for segment, text in zip(source.segments, texts, strict=True):
        counts[segment.document.id] += 1
        numbered.append(segment._replace(text=text, id=segment.id or str(counts[segment.document.id])))
    for document, segments in groupby(numbered, lambda segment: segment.document):
        attributes = {
            "id": document.id or source.set_id,
            "genre": document.attributes.get("genre", "unknown"),
            "origlang": document.attributes.get("origlang", source.pair.source),
        }
        yield attributes, [list(group) for _, group in groupby(segments, lambda segment: segment.paragraph)]


def _tag(name: str, **attributes: str) -> str:
    return f"<{name}" + "".join(f' {k}="{escape(for_xml(v))}"' for k, v in attributes.items()) + ">"


def _paragraphs(paragraphs: list[list[Segment]]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield "<p>"
        for segment in paragraph:
            yield f"{_tag('seg', id=segment.id)}{escape(for_xml(segment.text), quote=False)}</seg>"
        yield "</p>"


def _sgml(hypotheses: Sequence[str], source: Source, system: str) -> Iterator[str]:
    first = source.segments[0]
    # WMT's sources say srclang="any", and its scorer wants the submission to say the same.
    declared = first.document.attributes.get("srclang") if first.role == "source" else None
    yield _tag(
        "tstset", setid=source.set_id, srclang=declared or source.pair.source, trglang=source.pair.target
    )
    for attributes, paragraphs in _documents(source, hypotheses):
        yield _tag("doc", docid=attributes.pop("id"), sysid=system, **attributes)
        yield from _paragraphs(paragraphs)
        yield "</doc>"
    yield "</tstset>"


def _xml(hypotheses: Sequence[str], source: Source, system: str) -> Iterator[str]:
    from lxml import etree

    dataset = _source_dataset(source)
    texts = iter(hypotheses)
    for doc in dataset.iter("doc"):
        for other in doc.findall("ref") + doc.findall("hyp"):
            doc.remove(other)
        original = doc.find("src")
        translation = deepcopy(original)
        translation.tag = "hyp"
        translation.attrib.clear()
        translation.attrib.update({"lang": source.pair.target, "system": system})
        for seg in list(translation.iter("seg")):
            del seg[:]
            seg.text = for_xml(next(texts))
        original.addnext(translation)
    give_valid_languages(dataset, source.pair.source)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield etree.tostring(dataset, encoding="unicode")


def _source_dataset(source: Source) -> Element:
    """The organisers' own tree if there is one, so that its collections and attributes survive."""
    from lxml import etree

    if source.format == "wmt-xml":
        dataset = whole_tree(CorpusFile(source.path))
        originals = [doc.find("src") for doc in dataset.iter("doc")]
        count = sum(1 for original in originals for _ in original.iter("seg"))
        languages = {original.get("lang", "") for original in originals}
        if count == len(source.segments) and all(may_be(code, source.pair.source) for code in languages):
            return dataset
    lines = [_tag("dataset", id=source.set_id)]
    for attributes, paragraphs in _documents(source, [segment.text for segment in source.segments]):
        lines += [_tag("doc", id=attributes["id"], origlang=attributes["origlang"])]
        lines += [_tag("src", lang=source.pair.source), *_paragraphs(paragraphs), "</src>", "</doc>"]
    return etree.fromstring("\n".join([*lines, "</dataset>"]))


def give_valid_languages(dataset: Element, source_language: str) -> None:
    """`pt_BR` becomes `pt-BR`, and a document without an original language gets the source's."""
    for element in dataset.iter(*_LANGUAGE_ATTRIBUTES):
        name = _LANGUAGE_ATTRIBUTES[element.tag]
        code = element.get(name, "").replace("_", "-")
        element.set(name, code if _XSD_LANGUAGE.fullmatch(code) else source_language.replace("_", "-"))


def schema_problems(dataset: Element) -> Iterator[str]:
    for element in dataset.iter("doc", *_CHILDREN):
        if element.getparent().tag != "supplemental" and (problem := _problem(element)):
            yield f"line {element.sourceline}: <{element.tag}> {problem}"


def _problem(element: Element) -> str | None:
    name, children = _LANGUAGE_ATTRIBUTES.get(element.tag), [child.tag for child in element]
    if name and not _XSD_LANGUAGE.fullmatch(code := element.get(name, "")):
        return f'has {name}="{code}", where a code such as de or pt-BR is expected'
    if element.tag == "seg" and not re.fullmatch(r"0*[1-9][0-9]*", element.get("id", "")):
        return "needs a positive whole number as its id"
    if element.tag == "doc":
        in_order = [tag for kind in _ORDER_IN_A_DOCUMENT for tag in children if tag == kind]
        return None if children == in_order else "must hold <src>, any <ref> and <hyp>, in that order"
    if strangers := [tag for tag in children if tag != _CHILDREN[element.tag]]:
        return f"must not hold <{strangers[0]}>"
    return "needs at least one <p>" if _CHILDREN[element.tag] == "p" and not children else None
