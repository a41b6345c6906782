"""What the studies' tables and figures share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jhu_robust.report.results import Results
from jhu_robust.studies.settings import CHARACTERS

Row = dict[str, Any]

MARKERS = "osD^vP*Xh"
BLUE, ORANGE, GREEN = "#1c5fa8", "#e08214", "#1b9e77"


class StudyResults:
    """The studies of one system, with the run's scores."""

    def __init__(self, results: Results, study: Row) -> None:
        self.found, self.system, self.test = study, study["system"], study["test"]
        self.bleu = {(s["system"], s["test"]): s["bleu"] for s in results["scores"] + results["copy_source"]}
        self.published = {(p["system"], p["test"]): p["bleu"] for p in results.get("published", [])}
        generated = {score["test"] for score in results["scores"] if score["generated"]}
        self.generated = " The text is generated." if self.test in generated else ""
        self.where = f"{results['pair']}, {self.system}, on {self.test}"

    def label(self, row: Row) -> str:
        if row["vocabulary"] in (None, CHARACTERS):
            return str(row["vocabulary"] or self.system)
        return f"{'BPE' if self.found['subwords'] == 'bpe' else 'SentencePiece'} {int(row['vocabulary']):,}"

    def colours(self, rows: Sequence[Row]) -> dict[str, Any]:
        """Characters are green, as in the paper, and larger vocabularies darker."""
        sizes = [self.label(row) for row in rows if row["vocabulary"] != CHARACTERS]
        shades = colormaps["PuBu"]([0.45 + 0.55 * (index + 1) / len(sizes) for index in range(len(sizes))])
        return {CHARACTERS: GREEN, **dict(zip(sizes, map(tuple, shades), strict=True))}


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
    entries = {
        label: line
        for axes in figure.axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(),
        entries.keys(),
        loc="outside lower center",
        ncols=min(len(entries), 5),
        frameon=False,
    )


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
