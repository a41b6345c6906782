"""Characters that a reader cannot see, and that must therefore not change a translation."""

import regex

# Joiners and variation selectors shape emoji and Arabic or Indic letters, but do nothing beside these.
_UNSHAPED = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\s.,;:'’-"
_ALWAYS = r"\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\ufeff"
_INVISIBLE = regex.compile(
    rf"[{_ALWAYS}]+|(?<![^{_UNSHAPED}])[\u200c\u200d\ufe0e\ufe0f][\u200c\u200d\ufe0e\ufe0f{_ALWAYS}]*"
)


def without_invisible(text: str) -> str:
    """Removes soft hyphens, zero-width spaces, direction marks and the like."""
    if text.isascii():
        return text
    while (visible := _INVISIBLE.sub("", text)) != text:
        text = visible
    return text
