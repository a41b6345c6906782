"""The histogram of a filter's scores."""

from itertools import pairwise

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from jhu_robust.report.svg import as_svg
from jhu_robust.results.filtering import FilteredCorpus

_LOWEST_LINEAR_LEVEL = 0.01


def score_histogram(filter: FilteredCorpus) -> str:
    levels = filter["levels"][::-1]
    is_logarithmic = levels[0]["up_to"] < _LOWEST_LINEAR_LEVEL
    # The lowest level reaches down to 0, which a logarithmic axis cannot show.
    edges = [levels[0]["up_to"] / 2 if is_logarithmic else 0, *(level["up_to"] for level in levels)]
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    widths = [high - low for low, high in pairwise(edges)]
    heights = [level["pairs"] for level in levels]
    axes.bar(edges[:-1], heights, widths, align="edge", color="#1c5fa8", edgecolor="white")
    if filter.get("cut"):
        axes.axvline(max(filter["cut"], edges[0]), color="#c2410c", label=f"cut at {filter['cut']:g}")
        axes.legend(frameon=False, loc="upper left")
    axes.set(xscale="log" if is_logarithmic else "linear", xlabel="score", ylabel="pairs", xlim=(edges[0], 1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.5f}".rstrip("0").rstrip(".")))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    return as_svg(figure, f"filter {filter['corpus']}")
