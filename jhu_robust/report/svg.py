"""Figures as SVG text."""

import io

import matplotlib
from matplotlib.figure import Figure


def as_svg(figure: Figure, name: str) -> str:
    """`name` keeps the ids of two figures on one page apart. The same figure gives the same bytes."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return svg.getvalue()[svg.getvalue().index("<svg") :]
