"""WMT's XML since 2021: each document holds its source, its references and systems' translations."""

from collections.abc import Iterator

from jhu_robust.corpus.alignment import side_by_side
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.corpus.formats.safe_xml import Element, elements
from jhu_robust.corpus.segment import Document, Role, Segment, element_text
from jhu_robust.languages import Pair


def pairs(file: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    """Each source segment with its document's first reference."""
    for doc in _documents(file):
        source, references = _source_and_references(file, doc, pair)
        if references:
            sides = _segments(doc, source, "source"), _segments(doc, references[0], "reference")
            yield from side_by_side(*sides, f"the source in {file.path}", f"the reference in {file.path}")
        elif not (doc.get("testsuite") or doc.getparent().get("id") == "testsuites"):
            raise file.error(
                doc.sourceline,
                f"document '{doc.get('id')}' has no reference in {pair.target}. "
                "Correct the pair, or use the edition of the test set that has references.",
            )


def segments(file: CorpusFile, pair: Pair) -> Iterator[Segment]:
    """The source and the references for `pair`, and the hypotheses in any language."""
    for doc in _documents(file):
        source, references = _source_and_references(file, doc, pair)
        yield from _segments(doc, source, "source")
        for reference in references:
            yield from _segments(doc, reference, "reference")
        for hypothesis in doc.iterfind("hyp"):
            yield from _segments(doc, hypothesis, "hypothesis")


def _documents(file: CorpusFile) -> Iterator[Element]:
    found = False
    for doc in elements(file, "doc"):
        found = True
        if doc.getparent() is None:
            raise file.error(doc.sourceline, "<doc> must be inside <dataset>.")
        yield doc
    if not found:
        raise file.error(1, "there is no <doc> element, so this is not a WMT test set.")


def _source_and_references(file: CorpusFile, doc: Element, pair: Pair) -> tuple[Element, list[Element]]:
    source = doc.find("src")
    if source is None:
        raise file.error(doc.sourceline, f"document '{doc.get('id')}' has no <src>. Put the source back.")
    language = source.get("lang", "")
    if may_be(language, pair.source):
        return source, [ref for ref in doc.iterfind("ref") if may_be(ref.get("lang", ""), pair.target)]
    for reference in doc.iterfind("ref"):
        if same_language(language, pair.target) and same_language(reference.get("lang", ""), pair.source):
            return reference, [source]
    raise file.error(source.sourceline, f"the source is in {language}, not {pair.source}. Correct the pair.")


def _segments(doc: Element, version: Element, role: Role) -> Iterator[Segment]:
    set_id = doc.getroottree().getroot().get("id", "")
    document = Document(doc.get("id", ""), {**doc.attrib, "setid": set_id})
    language, author = version.get("lang", ""), version.get("system") or version.get("translator", "")
    for paragraph, child in enumerate(version):
        for seg in child.iter("seg"):
            text = element_text("".join(seg.itertext()))
            yield Segment(
                text, seg.sourceline, document, seg.get("id", ""), paragraph, language, role, author
            )
