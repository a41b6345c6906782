"""What the report's figures share: panels, legends, fonts, and saving as SVG and PDF."""

import io
import math
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter

MARKERS = "osD^vP*Xh"
BLUE, ORANGE, GREEN, RED, GREY = "#1c5fa8", "#e08214", "#1b9e77", "#c2410c", "#5c6470"
_DEFAULT_FONT = "DejaVu Sans"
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


def plain_ticks(axis: Axis, format: str) -> None:
    """Labels a logarithmic axis with 1, 2, 5, 10 and so on, in place of powers of ten."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(format)
    axis.set_minor_formatter(NullFormatter())


def as_svg(figure: Figure, name: str) -> str:
    """`name` keeps the ids of two figures on one page apart. The same figure gives the same bytes."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
        _save(figure, svg, "svg", left_out=["Date", "Creator", "Format", "Type"])
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def save_pdf(figure: Figure, file: Path) -> None:
    """Without a date, the same figure gives the same bytes."""
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        _save(figure, file, "pdf", left_out=["CreationDate"])


def texts_without_a_font(figure: Figure) -> list[str]:
    texts = (each.get_text() for each in figure.findobj(Text))
    return [text for text in texts if not all(map(_family_with, text.replace("\n", "")))]


def _save(figure: Figure, file: Path | io.StringIO, format: str, left_out: list[str]) -> None:
    """Each text gets an installed font for the characters that the default font lacks."""
    for text in figure.findobj(Text):
        families = {_family_with(each) for each in text.get_text() if not each.isascii()}
        if fallbacks := sorted(family for family in families if family and family != _DEFAULT_FONT):
            text.set_fontfamily([_DEFAULT_FONT, *fallbacks])
    with warnings.catch_warnings():
        # matplotlib warns of each character, in a log that nobody reads. `font_warnings` says it once.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format=format, metadata=dict.fromkeys(left_out))


@cache
def _family_with(character: str) -> str | None:
    # matplotlib's "Last Resort" font has a box for every character.
    fonts = (font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name)
    for font in sorted(fonts, key=lambda font: (font.name != _DEFAULT_FONT, font.name, font.fname)):
        with suppress(OSError, RuntimeError):
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font.name
    return None
