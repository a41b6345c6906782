"""What the report's figures share."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
