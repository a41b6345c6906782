"""TMX translation memories."""

import html
import re
from collections.abc import Iterator

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import Varieties
from jhu_robust.corpus.formats.safe_xml import Element, elements, inner_text
from jhu_robust.corpus.segment import BREAK, element_text
from jhu_robust.languages import Pair

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the formatting codes of the original document, not its words.
_NATIVE_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_BREAKING_TYPE = re.compile(r"(?:x-)?(?:lb|pb|cb|br|tab|nbsp|(?:line|page|column)?-?break)", re.I)
_BREAKING_CODE = re.compile(
    r"</?(?:\w+:)?(?:br|hr|p|div|li|td|th|tr|h[1-6]|tab|cr|line-break)\b|\\(?:[nrt]\b|par\b|line\b|tab\b)"
    r"|&(?:nbsp|#160|#xa0|#10|#xa);|^\s+$",
    re.I,
)
_INSIDE_A_WORD = re.compile(
    r"shy\b|soft-?hyphen|\xad|\\-|<wbr|</?(?:b|i|u|em|strong|span|font|su[bp])\b", re.I
)
_ONE_SIGN = re.compile(r"[^\w\s]")


def pairs(file: CorpusFile, pair: Pair) -> Iterator[tuple[str, str]]:
    """The units that have both languages. A memory may hold many others."""
    languages: set[str] = set()
    sides = [Varieties(file, language) for language in pair]
    units, found = 0, 0
    for unit in elements(file, "tu"):
        units += 1
        variants = [(tuv.get(_XML_LANG) or tuv.get("lang", ""), tuv) for tuv in unit.iterfind("tuv")]
        languages.update(language for language, _ in variants)
        chosen = []
        for side in sides:
            left = [(code, tuv) for code, tuv in variants if tuv not in chosen]
            best = side.choose((code for code, _ in left), unit.sourceline)
            chosen += [tuv for code, tuv in left if code in best][:1]
        if len(chosen) == 2:
            found += 1
            yield _segment(file, chosen[0]), _segment(file, chosen[1])
    if not found:
        raise file.error(
            None,
            f"no unit has both {pair.source} and {pair.target}; its languages are "
            f"{', '.join(sorted(languages)) or 'not given'}. Correct the pair.",
        )
    file.note(f"{found:,} of its {units:,} units have both {pair.source} and {pair.target}.")


def _segment(file: CorpusFile, variant: Element) -> str:
    segment = variant.find("seg")
    if segment is None:
        raise file.error(variant.sourceline, "<tuv> has no <seg>. Correct or remove the unit.")
    return element_text(inner_text(segment, _in_place_of))


def _in_place_of(child: Element) -> str:
    if child.tag not in _NATIVE_CODES:
        return inner_text(child, _in_place_of)
    code, kind = "".join(child.itertext()), child.get("type", "")
    before = child.getparent().text if child.getprevious() is None else child.getprevious().tail
    if _BREAKING_TYPE.fullmatch(kind) or _BREAKING_CODE.search(code):
        return BREAK
    if child.tag != "ph" or _INSIDE_A_WORD.search(f"{kind} {code}"):
        return ""
    if _ONE_SIGN.fullmatch(sign := html.unescape(code)):
        return sign
    # Whatever else a placeholder stands for, it is no part of a word.
    return BREAK if re.fullmatch(r"\S\w", f"{(before or ' ')[-1]}{(child.tail or ' ')[0]}") else ""
