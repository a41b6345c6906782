"""The characters and tokens that stand for something other than text."""

import re

# Private-use plane 16, which `escaping` leaves free. One character each, so none can be half written.
PLACEHOLDER = "\U00100000"
TITLE = "\U00100001"
UPPER = "\U00100002"
LOWER = "\U00100003"
LITERAL = "\U00100004"
"""Goes before a digit that names one of the casing markers, where the text itself held it."""

CASING_MARKERS = TITLE + UPPER + LOWER

GAP = "\U00100005"
"""Stands where a model wanted to write a character that its vocabulary lacks."""

TERM_START, TERM_MIDDLE, TERM_END = "\U00100006", "\U00100007", "\U00100008"
"""The first two stand around a term's source words, and the last two around its target."""
TERM_MARKERS = TERM_START + TERM_MIDDLE + TERM_END

FIRST_MARK, LAST_MARK = 0x100100, 0x10FFFD
MARKS = f"{chr(FIRST_MARK)}-{chr(LAST_MARK)}"
"""Among the stages, each hidden span of a piece is one of these characters. No model is given one."""
MARK = re.compile(f"[{MARKS}]")

TAG_SIGN = "\u2585"
"""Starts a tag. `escaping` hides it wherever it is text, so no text can pass for a tag."""

# SentencePiece's, which the character models share.
SPACE = "▁"
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
BYTE_TOKEN = re.compile("<0x([0-9A-F]{2})>")
