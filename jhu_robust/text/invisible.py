"""Characters that a reader cannot see, and that must therefore not change a translation."""

import regex

# Joiners and variation selectors shape emoji and Arabic or Indic letters, but do nothing beside these.
_UNSHAPED = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\s\x21-\x7e’«»“”…"
_ALWAYS = (
    r"\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164"
    r"\ufeff\uffa0"
)
_SHAPING = r"\u200c\u200d\ufe00-\ufe0f\U000e0001-\U000e01ef"
_INVISIBLE = regex.compile(
    rf"[{_ALWAYS}]+|(?<![^{_UNSHAPED}])(?!\ufe0f\u20e3)[{_SHAPING}][{_SHAPING}{_ALWAYS}]*"
)


def without_invisible(text: str) -> str:
    """Removes soft hyphens, zero-width spaces, direction marks and the like."""
    if text.isascii():
        return text
    while (visible := _INVISIBLE.sub("", text)) != text:
        text = visible
    return text
