"""Traces of text processing that must not reach a reader."""

import re
from collections.abc import Iterator

from jhu_robust.corpus.documents.line import unescaped
from jhu_robust.submission.problems import Problem, Refusal

_ENTITY = "(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);"
_MARKERS = {
    re.compile("@@"): "a BPE marker",
    re.compile("▁"): "a SentencePiece marker",
    re.compile("<0x[0-9A-Fa-f]{2}>"): "an undecoded byte piece",
    re.compile("<unk>|</?s>|<pad>"): "a reserved token",
    re.compile("@-@"): "a Moses hyphen marker",
}
# In HTML an entity is right, and only a doubled one is not.
_ESCAPES = {False: re.compile(f"&{_ENTITY}"), True: re.compile(f"&amp;{_ENTITY}")}


def leftover_markers(translation: str, source: str, is_html: bool = False) -> Iterator[Problem]:
    """Each marker in `translation`, except those that the writer of `source` typed too."""
    rules: list[tuple[re.Pattern[str], str, Refusal]] = [(*each, "markers") for each in _MARKERS.items()]
    rules.append((_ESCAPES[is_html], "escaping that was doubled or not undone", "entities"))
    for pattern, description, refusal in rules:
        # In HTML a reserved token may have been escaped.
        ours, theirs = (
            unescaped(text) if is_html and refusal == "markers" else text for text in (translation, source)
        )
        for marker in dict.fromkeys(pattern.findall(ours)):
            if marker not in theirs:
                yield Problem(f"'{marker}' is {description}", refusal)
