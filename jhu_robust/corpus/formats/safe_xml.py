"""Streaming XML that never expands an entity or opens another file."""

from collections.abc import Callable, Iterator
from typing import Any

from jhu_robust.corpus.corpus_file import CorpusFile

# lxml's element class is private, and importing lxml is left until a file needs it.
Element = Any

ENTITY_REFUSAL = "custom XML entities are never expanded. Replace each by its text."


def elements(file: CorpusFile, name: str) -> Iterator[Element]:
    """Each complete element called `name`. It is discarded when the next is asked for."""
    for element in _closed_elements(file):
        if element.tag == name:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def inner_text(element: Element, in_place_of: Callable[[Element], str]) -> str:
    """Gives the text of an element, with what `in_place_of` says for each of its children."""
    return (element.text or "") + "".join(in_place_of(child) + (child.tail or "") for child in element)


def whole_tree(file: CorpusFile) -> Element:
    *_, root = _closed_elements(file)
    return root


def _closed_elements(file: CorpusFile) -> Iterator[Element]:
    from lxml import etree

    parser: Any = etree.XMLPullParser(
        events=("end",),
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )

    def parsed() -> Iterator[Element]:
        for chunk in file.chunks():
            parser.feed(chunk.encode())
            yield from (element for _, element in parser.read_events())
        parser.close()
        yield from (element for _, element in parser.read_events())

    try:
        for number, element in enumerate(parsed()):
            if number == 0:
                declarations = element.getroottree().docinfo.internalDTD
                if declarations is not None and declarations.entities():
                    raise file.error(1, ENTITY_REFUSAL)
            if any(child.tag is etree.Entity for child in element):
                raise file.error(element.sourceline, ENTITY_REFUSAL)
            if element.tag.startswith("{"):
                element.tag = element.tag.rpartition("}")[2]
            yield element
    except etree.XMLSyntaxError as error:
        first = next(iter(parser.feed_error_log.filter_from_errors()), None)
        line, reason = (first.line, first.message) if first else (error.lineno, error.msg)
        raise file.error(
            line or 1,
            f"the XML is not well-formed ({reason.strip()}). Correct it, or check that the file is complete.",
        ) from error
