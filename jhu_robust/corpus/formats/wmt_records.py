"""The languages and the domain of a WMT record that has no field for them."""

import re
from typing import Any

from jhu_robust.corpus.language_id import CLEAR_MARGIN, label_of, likeliest_rival
from jhu_robust.languages import Pair

_CODE = r"[a-z]{2,3}(?:_[A-Z][A-Za-z]{1,3})*"
_IN_DOC_ID = re.compile(rf"^({_CODE})-({_CODE})_#_|_###_({_CODE})_###_({_CODE})_###_")
_DOMAIN_IN_DOC_ID = re.compile(r"[^#]+_(?:#|###)_([^#]+)_(?:#|###)_")
# Taking a document for another pair's leaves it untranslated, so this needs more than a line's evidence.
_MARGIN = 5 * CLEAR_MARGIN
_CHARACTERS_READ = 2000


def names_its_source(record: dict[str, Any]) -> bool:
    """Where it does not, its source language can only be guessed from its text."""
    return (
        "source_doc" not in record
        or "src_lang" in record
        or bool(_IN_DOC_ID.search(str(record.get("doc_id"))))
    )


def doubt_about_source(text: str, language: str) -> tuple[str, float]:
    """The likeliest language of a document, and how much likelier it is than `language`, as a logarithm."""
    label = label_of(language)
    rival, lead = likeliest_rival(re.sub(r"<[^<>]*>", " ", text[:_CHARACTERS_READ]), label, None)
    return rival, lead if label else 0.0


def with_languages(record: dict[str, Any], pair: Pair) -> dict[str, Any]:
    """Published outputs name their languages only in `doc_id`, and WMT26's blind set only the target."""
    if "src_lang" in record:
        return record
    if named := _IN_DOC_ID.search(str(record.get("doc_id", ""))):
        source, target = filter(None, named.groups())
        return record | {"src_lang": source, "tgt_lang": record.get("tgt_lang") or target}
    if not isinstance(text := record.get("source_doc"), str):
        return record
    rival, lead = doubt_about_source(text, pair.source)
    return record | {"src_lang": rival if lead > _MARGIN else ""}


def domain_of(record: dict[str, Any]) -> str:
    """It is the second part of a `doc_id` such as `en-ja_JP_#_social_#_123`."""
    if isinstance(domain := record.get("domain"), str):
        return domain
    return named[1] if (named := _DOMAIN_IN_DOC_ID.match(str(record.get("doc_id", "")))) else ""
