"""Finds what must pass through a translation untouched."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from jhu_robust.text.markers import PLACEHOLDER

# Scripts without spaces go on straight after an address, so they end one.
_LETTER = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー\ufe0f\u20e3])[\p{L}\p{M}0-9])"
_IN_URL = rf"""
    (?: {_LETTER} | [-._~:/?\#@!$&*+,;=%|'] | \((?:{_LETTER}|[-._%,']){{0,80}}+\) | \[\w{{0,20}}+\] )
"""
_PATH = rf"{_IN_URL}* (?<![.,;:!?'*])"
_HOST = r"(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
# Without a path, only a well-known ending tells an address from two words and a forgotten space.
_DOMAINS = "com|org|net|edu|gov|info|io|tv|fr|jp|uk|ch"
_ADDRESS = rf"""
    (?: (?i:https?|ftp):// | (?<![A-Za-z0-9.-]) (?i:www)\. ) {_IN_URL} {_PATH}
  | (?<!{_LETTER}|[._%+-]) (?:[OoDd]')?@?(?:{_LETTER}|[._%+-]){{1,64}}+ @ {_HOST} [A-Za-z]{{2,24}}+
  | (?<!{_LETTER}|[.@-]) {_HOST}
    (?: (?:{_DOMAINS}|[a-z]{{2}}) (?::[0-9]{{2,5}})? (?:/|\?(?=\w++=)) {_PATH}
      | (?:{_DOMAINS}) (?!{_LETTER}|[-']) )
"""
_NAME = rf"""
    (?<!{_LETTER}|[@_]) [@＠] (?:{_LETTER}|_){{2,}}+ (?:[.-](?:{_LETTER}|_)++)*+
  | (?<!{_LETTER}|/) /?[urUR]/ [A-Za-z0-9_] [A-Za-z0-9_-]++ (?:/{_PATH})?
"""
_EMOJI = r"(?![©®™](?!\ufe0f)) (?=\p{Extended_Pictographic}|\p{Regional_Indicator}|[0-9\#*]\ufe0f?\u20e3) \X"
_EMOTICON = rf"""
    (?<![0-9:;=]) >?[:;=]['’]?[-^]? (?:\)++|\(++) (?!{_LETTER})
  | (?<![^\s.,!?…。！？])
    (?: [:;=]['’]?-?(?:D++|[PpOoSs3/\\|*$]) | [xX](?:D++|d|'?\)) | </?3++ | \\o/ | T[_.]T | [oO0]_[oO0] )
    (?![^\s.,!?…。！？)])
  | (?<![-^_]) (?: \^[-_.o]?+_*+\^++['";]? | -_++-['";]? | >[_.]< | ;_; | ಠ_+ಠ | \((?:;\ ?;|T[oOдД]T)\) )
  | ¯\\{{0,3}}+_?\(ツ\)_?/¯
"""
_FACE_PART = r"[ω∀ДдΦ▽∇◇□△ﾟ゜°´｀`＾^･_＿≧≦◕‿๑•ᴗ╯ツʖε＞＜；☆＊ಠ益皿艸꒳˘˙ᵕ◡]"
_IN_FACE = r"""
    (?: [ツシノつっへロ益皿艸人ーﾉ・]
      | (?![A-Za-z0-9]{2}|\p{Latin}{2}) [^()（）\p{Han}\p{Hiragana}\p{Katakana}] )
"""
_KAOMOJI = rf"""
    (?:[ヽヾ\\＼٩╰Σ⊂]|(?<!{_LETTER})m(?=\(_))?
    [(（] (?={_IN_FACE}{{0,15}}{_FACE_PART}) (?![\s0-9A-Za-z°.,-]*+[)）]) {_IN_FACE}{{2,16}}+ [)）]
    (?:[ﾉ/／۶ゞ⊃]|ノ(?!\p{{Katakana}})|╯(?:︵\s?┻━+┻)?|(?<=_\))m(?!{_LETTER}))?
"""
# Corpora join a comment's lines with two spaces, so a marker can follow those, or the end of a sentence.
_QUOTE_MARKER = r"""
    (?<=^\s?|\s\s|[.!?]\s) (?: (?:(?:>|&gt;|＞)\x20?)* (?:>|&gt;|＞) | (?:\#{1,6}|\*)(?=\s) )
"""

_SPAN = regex.compile(
    rf"(?P<word>{_ADDRESS}|{_NAME}|{PLACEHOLDER})|{_KAOMOJI}|{_EMOTICON}|{_EMOJI}|{_QUOTE_MARKER}",
    regex.VERBOSE,
)
# Every span holds one of these, and most lines none, which is far quicker to see.
_SIGN = regex.compile(r"[:;=@/\\^_<>(（＞＠#*]|\.\w|[xX][Dd')]|\u20e3|[^\p{L}\p{N}\p{P}\p{Z}]")

WORD = regex.compile(f"{_LETTER}+")
"""In the scripts that have spaces between words."""


class Span(NamedTuple):
    start: int
    end: int
    is_word: bool
    """An address or a name can be part of the sentence. The others only decorate it."""


def find_spans(line: str, is_copied: Callable[[str], bool] | None = None) -> list[Span]:
    """`is_copied` adds words. Text that imitates the placeholder is a span, and so comes back as it was."""
    found = _SPAN.finditer(line) if _SIGN.search(line) else ()
    spans = [Span(match.start(), match.end(), bool(match["word"])) for match in found]
    if not is_copied:
        return spans
    gaps = zip([0, *(span.end for span in spans)], [*(span.start for span in spans), len(line)], strict=True)
    words = (word for start, end in gaps for word in WORD.finditer(line, start, end))
    return sorted([*spans, *(Span(word.start(), word.end(), True) for word in words if is_copied(word[0]))])
