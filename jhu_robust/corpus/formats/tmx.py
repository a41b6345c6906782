"""TMX translation memories."""

from collections.abc import Iterator

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.corpus.formats.safe_xml import Element, elements
from jhu_robust.corpus.segment import element_text
from jhu_robust.languages import Pair

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the formatting codes of the original document, not its words.
_NATIVE_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})


def pairs(file: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    """The units that have both languages. A memory may hold many others."""
    languages: set[str] = set()
    found = False
    for unit in elements(file, "tu"):
        variants = [(tuv.get(_XML_LANG) or tuv.get("lang", ""), tuv) for tuv in unit.iterfind("tuv")]
        languages.update(language for language, _ in variants)
        sources, targets = ([tuv for code, tuv in variants if same_language(code, want)] for want in pair)
        targets = [tuv for tuv in targets if tuv not in sources[:1]]
        if sources and targets:
            found = True
            yield _segment(file, sources[0]), _segment(file, targets[0])
    if not found:
        raise file.error(
            None,
            f"no unit has both {pair.source} and {pair.target}; its languages are "
            f"{', '.join(sorted(languages)) or 'not given'}. Correct the pair.",
        )


def _segment(file: CorpusFile, variant: Element) -> str:
    segment = variant.find("seg")
    if segment is None:
        raise file.error(variant.sourceline, "<tuv> has no <seg>. Mend or remove the unit.")
    return element_text(_words(segment))


def _words(element: Element) -> str:
    inner = (("" if child.tag in _NATIVE_CODES else _words(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
