"""What the report's figures share."""

import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from jhu_robust.report.latex import BEYOND_PDFLATEX

MARKERS = "osD^vP*Xh"
BLUE, ORANGE, GREEN = "#1c5fa8", "#e08214", "#1b9e77"
_AUTOMATIC_LABEL = re.compile(r"_(?:child\d+|container\d+|nolegend_)|")


def panels(
    count: int, most_across: int = 3, height: float = 2.7, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    across = min(count, most_across)
    down = math.ceil(count / across)
    figure = Figure(figsize=(9, height * down + 0.5), layout="constrained")
    grid = list(figure.subplots(down, across, squeeze=False, **sharing).flat)
    for unused in grid[count:]:
        unused.remove()
    for axes in grid[:count]:
        axes.grid(axis="y", color="#e6e9ed")
        axes.set_axisbelow(True)
    return figure, grid[:count]


def legend_below(figure: Figure) -> None:
    # `get_legend_handles_labels` would pass over a system whose name starts with an underscore.
    artists: list[Any] = [each for axes in figure.axes for each in (*axes.lines, *axes.containers)]
    entries = {each.get_label(): each for each in artists if not _AUTOMATIC_LABEL.fullmatch(each.get_label())}
    legend = figure.legend(
        entries.values(),
        ["label"] * len(entries),
        loc="outside lower center",
        ncols=min(len(entries), 5),
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)


def grouped_bars(
    axes: Axes, groups: Sequence[str], series: Mapping[str, Sequence[float]], colours: Mapping[str, Any]
) -> None:
    """A bar that is NaN is left out."""
    width = 0.8 / len(series)
    for index, (label, values) in enumerate(series.items()):
        places = [group - 0.4 + width * (index + 0.5) for group in range(len(groups))]
        bars = axes.bar(
            places, values, width, label=label, color=colours[label], edgecolor="white", linewidth=0.5
        )
        if len(series) * len(groups) <= 24:
            axes.bar_label(
                bars, ["" if math.isnan(value) else f"{value:.1f}" for value in values], fontsize=7
            )
    axes.set_xticks(range(len(groups)), groups)
    axes.margins(y=0.1)


def as_svg(figure: Figure, name: str) -> str:
    """`name` keeps the ids of two figures on one page apart. The same figure gives the same bytes."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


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
