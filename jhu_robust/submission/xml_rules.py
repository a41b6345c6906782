"""What the schema of the organisers' site, OCELoT, demands of WMT XML."""

import re
from collections.abc import Iterator

from jhu_robust.corpus.formats.safe_xml import Element

_XSD_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")
_LANGUAGE_ATTRIBUTES = {"doc": "origlang", "src": "lang", "ref": "lang", "hyp": "lang"}
_CHILDREN = {"src": "p", "ref": "p", "hyp": "p", "p": "seg", "seg": None}
_ORDER_IN_A_DOCUMENT = ("src", "ref", "hyp", "supplemental")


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
