"""Hides from the subword tools and the engine whatever they would misread.

Each such character moves to its own place in private-use plane 15. A stand-in is a single character,
so a model cannot produce half of one, and any output can be turned back.
"""

import re

_PLANE = 0xF0000
_LITERAL = "\U0010fffd"

_MISREAD = re.compile(
    r"""
      [^\S ] | ^[ ] | [ ]\Z | (?<=[ ])[ ]     # tokens are split on any white space
    | [\x00-\x1f\x7f-\x9f\ud800-\udfff]
    | @(?=@(?:[ ]|\Z))                        # BPE's marker
    | [\u2581\u2585\u2047\ufffd]              # SentencePiece's space and its signs for "unknown"
    | <(?=(?:/?s|unk|pad|/w|0x[0-9A-F]{2})>)  # reserved tokens
    | [\U000f0000-\U000fffff\U0010fffd]
    """,
    re.VERBOSE,
)
_STAND_IN = re.compile("\U0010fffd([\U000f0000-\U000fffff\U0010fffd])?|([\U000f0000-\U000fffff])")


def escape(text: str) -> str:
    return _MISREAD.sub(_stand_in, text)


def unescape(text: str) -> str:
    return _STAND_IN.sub(lambda match: chr(ord(match[2]) - _PLANE) if match[2] else match[1] or "", text)


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _LITERAL + match[0] if code >= _PLANE else chr(_PLANE + code)
