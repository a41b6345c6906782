"""The languages of a WMT record that has no field for them."""

import re
from typing import Any

from jhu_robust.corpus.language_id import CLEAR_MARGIN, label_of, likeliest_rival
from jhu_robust.languages import Pair

_CODE = r"[a-z]{2,3}(?:_[A-Z][A-Za-z]{1,3})*"
_IN_DOC_ID = re.compile(rf"^({_CODE})-({_CODE})_#_|_###_({_CODE})_###_({_CODE})_###_")
# Taking a document for another pair's leaves it untranslated, so this needs more than a line's evidence.
_MARGIN = 5 * CLEAR_MARGIN
_CHARACTERS_READ = 2000


def with_languages(record: dict[str, Any], pair: Pair) -> dict[str, Any]:
    """Published outputs name their languages only in `doc_id`, and WMT26's blind set only the target."""
    if "src_lang" in record:
        return record
    if named := _IN_DOC_ID.search(str(record.get("doc_id", ""))):
        source, target = filter(None, named.groups())
        return record | {"src_lang": source, "tgt_lang": record.get("tgt_lang") or target}
    if not isinstance(text := record.get("source_doc"), str):
        return record
    words, label = re.sub(r"<[^<>]*>", " ", text[:_CHARACTERS_READ]), label_of(pair.source)
    rival, lead = likeliest_rival(words, label, None)
    return record | {"src_lang": rival if label and lead > _MARGIN else ""}
