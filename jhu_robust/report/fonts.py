"""Names in scripts that the figures' font, or pdflatex, does not have."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from jhu_robust.report.latex import BEYOND_PDFLATEX

if TYPE_CHECKING:
    from jhu_robust.report.exhibits import Exhibit

_DEFAULT_FONT = "DejaVu Sans"
_EXAMPLES_SHOWN = 3


def add_fallback_fonts(figure: Figure) -> None:
    """Gives each text an installed font for the characters that the default font lacks."""
    for text in figure.findobj(Text):
        families = {_family_with(each) for each in text.get_text() if not each.isascii()}
        if fallbacks := sorted(family for family in families if family and family != _DEFAULT_FONT):
            text.set_fontfamily([_DEFAULT_FONT, *fallbacks])


@contextmanager
def missing_glyphs_ignored() -> Iterator[None]:
    """matplotlib warns of each character, in a log that nobody reads. `font_warnings` says it once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def font_warnings(exhibits: "Iterable[Exhibit]") -> Iterator[str]:
    in_latex, in_figures = dict[str, None](), dict[str, None]()
    for exhibit in exhibits:
        # Quoted sentences often have emoji, and a warning about those would come with every run.
        if not exhibit.text_columns:
            in_latex |= dict.fromkeys(BEYOND_PDFLATEX.findall(" ".join(exhibit.latex)))
        texts = [each.get_text() for each in exhibit.figure.findobj(Text)] if exhibit.figure else []
        in_figures |= dict.fromkeys(
            text for text in texts if not all(map(_family_with, text.replace("\n", "")))
        )
    if in_latex:
        yield (
            f"pdflatex cannot set {_examples(in_latex)} in the exhibits' LaTeX, and prints [?] there. "
            "Compile it "
            "with XeLaTeX or LuaLaTeX and a font that has these characters (the package xeCJK does it for "
            "Chinese, Japanese and Korean), or use names in Latin letters."
        )
    if in_figures:
        yield (
            f"no installed font has {_examples(in_figures)}, so the PDF figures show empty boxes. Use names "
            "in Latin letters, or convert the SVG files on a machine with a font such as Noto Sans CJK."
        )


@cache
def _family_with(character: str) -> str | None:
    # matplotlib's "Last Resort" font has a box for every character.
    fonts = (font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name)
    for font in sorted(fonts, key=lambda font: (font.name != _DEFAULT_FONT, font.name, font.fname)):
        with suppress(OSError, RuntimeError):
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font.name
    return None


def _examples(texts: Iterable[str]) -> str:
    return ", ".join(f"'{text}'" for text in list(texts)[:_EXAMPLES_SHOWN])
