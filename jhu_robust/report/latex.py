"""Text as LaTeX that compiles, whatever characters it has."""

import unicodedata

import regex

_COMMANDS = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "*": "{*}",
    "[": "{[}",
    "]": "{]}",
    "±": r"$\pm$",
    "β": r"$\beta$",
    "α": r"$\alpha$",
    "−": "$-$",
    "–": "--",
    "↓": r"$\downarrow$",
    "«": r"$\ll$",
    "»": r"$\gg$",
    "„": ",,",
    "\u202f": r"\,",
}
# What pdflatex can set without any package.
_LATIN = r"\x20-\x7e\xa0¡£§©°¿À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĀ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž—‘’“”†‡…€™"
BEYOND_PDFLATEX = regex.compile(f"[^{_LATIN}{regex.escape(''.join(_COMMANDS))}]+")
_CONTROLS = regex.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

UNICODE_COMMAND = r"\unicodetext"
UNICODE_DEFINITION = rf"\providecommand{{{UNICODE_COMMAND}}}[1]{{\ifdefined\Umathcode#1\else\mbox{{[?]}}\fi}}"
"""XeLaTeX and LuaLaTeX set such text. pdflatex would stop at it, so there it becomes [?]."""


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def escaped(text: str) -> str:
    plain = "".join(_COMMANDS.get(each, each) for each in unicodedata.normalize("NFC", one_line(text)))
    return BEYOND_PDFLATEX.sub(lambda found: f"{UNICODE_COMMAND}{{{found[0]}}}", plain)
