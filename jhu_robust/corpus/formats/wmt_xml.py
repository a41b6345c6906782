"""WMT's XML since 2021: each document holds its source, its references and systems' translations."""

from collections.abc import Iterator

from jhu_robust.corpus.alignment import side_by_side
from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import Varieties, may_be, same_language, variety_of
from jhu_robust.corpus.formats.safe_xml import Element, elements, inner_text
from jhu_robust.corpus.segment import BREAK, Document, Role, Segment, element_text
from jhu_robust.languages import Pair


def pairs(file: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    """Each source segment with its first reference that is not blank."""
    for doc, source, references in _versions(file, pair):
        sources = list(_segments(doc, source, "source"))
        translations = [found for each in references if (found := list(_segments(doc, each, "reference")))]
        names = f"the source in {file.path}", f"the reference in {file.path}"
        if translations:
            first = [text for _, text in side_by_side(sources, translations[0], *names)]
            later = {each.id: each.text for found in translations[:0:-1] for each in found if each.text}
            for segment, text in zip(sources, first, strict=True):
                yield segment.text, text or (segment.id and later.get(segment.id, ""))
        elif sources and not (doc.get("testsuite") or doc.getparent().get("id") == "testsuites"):
            raise file.error(
                doc.sourceline,
                f"document '{doc.get('id')}' has no reference in {pair.target}. "
                "Correct the pair, or use the edition of the test set that has references.",
            )


def segments(file: CorpusFile, pair: Pair) -> Iterator[Segment]:
    """The source and the references for `pair`, and the hypotheses in any language."""
    for doc, source, references in _versions(file, pair):
        yield from _segments(doc, source, "source")
        for reference in references:
            yield from _segments(doc, reference, "reference")
        for hypothesis in doc.iterfind("hyp"):
            yield from _segments(doc, hypothesis, "hypothesis")


def _versions(file: CorpusFile, pair: Pair) -> Iterator[tuple[Element, Element, list[Element]]]:
    """Each document with its source and its references."""
    source_side, target_side = (Varieties(file, language) for language in pair)

    def references_in(doc: Element, side: Varieties) -> list[Element]:
        """A blank reference counts only where the document has no other."""
        every = doc.findall("ref")
        for offered in ([ref for ref in every if "".join(map(_words, ref.iter("seg"))).strip()], every):
            if best := side.choose((ref.get("lang", "") for ref in offered), doc.sourceline):
                return [ref for ref in offered if ref.get("lang", "") in best]
        return []

    doc = None
    for doc in elements(file, "doc"):
        if doc.getparent() is None:
            raise file.error(doc.sourceline, "<doc> must be inside <dataset>.")
        source = doc.find("src")
        if source is None:
            raise file.error(doc.sourceline, f"document '{doc.get('id')}' has no <src>. Put the source back.")
        language = source.get("lang", "")
        if may_be(language, pair.source):
            source_side.admit(language, source.sourceline)
            named = references_in(doc, target_side)
            unnamed = [ref for ref in doc.iterfind("ref") if not variety_of(ref.get("lang", ""))]
            file.note(f"<src> is {pair.source}, and <ref> is {pair.target}.")
            yield doc, source, [ref for ref in doc.iterfind("ref") if ref in (*named, *unnamed)]
        elif same_language(language, pair.target) and (turned := references_in(doc, source_side)):
            file.note(
                f"<ref> is {pair.source}, and <src> is {pair.target}, so source and reference were swapped."
            )
            yield doc, turned[0], [source]
        else:
            raise file.error(
                source.sourceline, f"the source is in {language}, not {pair.source}. Correct the pair."
            )
    if doc is None:
        raise file.error(1, "there is no <doc> element, so this is not a WMT test set.")


def _segments(doc: Element, version: Element, role: Role) -> Iterator[Segment]:
    set_id = doc.getroottree().getroot().get("id", "")
    document = Document(
        doc.get("id", ""), {**doc.attrib, "setid": set_id}, doc.get("domain") or doc.get("genre", "")
    )
    language, author = version.get("lang", ""), version.get("system") or version.get("translator", "")
    for paragraph, child in enumerate(version):
        for seg in child.iter("seg"):
            text = element_text(_words(seg))
            yield Segment(
                text, seg.sourceline, document, seg.get("id", ""), paragraph, language, role, author
            )


def _words(element: Element) -> str:
    return BREAK if element.tag == "br" else inner_text(element, _words)
