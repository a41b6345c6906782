"""Deep encoders: Tables 3 and 4, Figure 6, and the weights that transparent attention has learned."""

import math
from collections.abc import Iterator
from itertools import groupby

from matplotlib.colors import TwoSlopeNorm
from matplotlib.ticker import MaxNLocator

from jhu_robust.report.drawing import BLUE, GREEN, ORANGE, legend_below, panels
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.studies.results import StudyResults
from jhu_robust.results.studies import DepthRow

_ARCHITECTURES = {
    "post": ("post-norm", ORANGE, "o-"),
    "pre": ("pre-norm", BLUE, "s-"),
    "transparent": ("pre-norm + transparent attention", GREEN, "^--"),
}
_SHORT = {"post": "PostN", "pre": "PreN", "transparent": "PreN+T"}


def depth_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["depth"]):
        return
    cells = {
        (study.label(r), r["architecture"], r["layers"]): study.bleu.get((r["system"], study.test))
        for r in rows
    }
    records: list[Record] = [
        {"system": label, "architecture": architecture, "layers": layers, "bleu": bleu}
        for (label, architecture, layers), bleu in cells.items()
    ]
    columns, depths = list(dict.fromkeys(key[:2] for key in cells)), sorted({key[2] for key in cells})
    shown = {key: "failed" if bleu is None else f"{bleu:.1f}" for key, bleu in cells.items()}
    table = [["encoder layers", *(f"{label} {_SHORT[architecture]}" for label, architecture in columns)]]
    table += [[str(layers), *(shown.get((*column, layers), "") for column in columns)] for layers in depths]
    caption, name = f"BLEU by encoder depth ({study.where})", f"{study.system}-depth"
    legend = "PostN and PreN are post-norm and pre-norm, and T is transparent attention."
    yield Exhibit(
        f"{name}-table",
        f"{caption}, as in Tables 3 and 4 of Gupta et al. {legend}{study.generated}",
        records,
        table,
    )

    labels = list(dict.fromkeys(label for label, _ in columns))
    figure, axes = panels(len(labels), height=3.2, sharey=True)
    for (label, architecture), group in groupby(cells, lambda key: key[:2]):
        scores = {key[2]: cells[key] for key in group}
        panel, (line, colour, style) = axes[labels.index(label)], _ARCHITECTURES[architecture]
        panel.plot(
            list(scores),
            [math.nan if s is None else s for s in scores.values()],
            style,
            color=colour,
            label=line,
        )
        if failed := [layers for layers, score in scores.items() if score is None]:
            panel.plot(failed, [0] * len(failed), "x", color=colour, label=f"{line}, failed")
        panel.set(title=label, xlabel="encoder layers", xticks=depths)
    axes[0].set_ylabel("BLEU")
    legend_below(figure)
    yield Exhibit(name, f"{caption}, as in Figure 6 of Gupta et al.{study.generated}", records, figure=figure)
    yield from _mixtures(study, [row for row in rows if row.get("mixtures")])


def _mixtures(study: StudyResults, rows: list[DepthRow]) -> Iterator[Exhibit]:
    if not rows:
        return
    records: list[Record] = [
        {"system": row["system"], "decoder layer": decoder, "encoder layer": encoder, "weight": share}
        for row in rows
        for decoder, shares in enumerate(row["mixtures"] or [], 1)
        for encoder, share in enumerate(shares)
    ]
    # Against an even mixture, so that one scale serves every depth.
    ratios = [[[share * len(shares) for share in shares] for shares in row["mixtures"] or []] for row in rows]
    values = [ratio for matrix in ratios for shares in matrix for ratio in shares]
    scale = TwoSlopeNorm(1, min(*values, 0.9), max(*values, 1.1))
    figure, axes = panels(len(rows), most_across=2, height=1.9)
    for panel, row, matrix in zip(axes, rows, ratios, strict=True):
        encoder, decoder = len(matrix[0]), len(matrix)
        across, down = (
            [edge - 0.5 for edge in edges] for edges in (range(encoder + 1), range(1, decoder + 2))
        )
        mesh = panel.pcolormesh(across, down, matrix, norm=scale, cmap="RdBu")
        panel.set(title=f"{study.label(row)}, {row['layers']} layers", yticks=range(1, decoder + 1))
        panel.set(xlabel="encoder layer (0 is the embeddings)", ylabel="decoder layer")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.grid(visible=False)
    bar = figure.colorbar(mesh, ax=axes, label="weight / even weight")
    bar.ax.set_yscale("linear")
    caption = f"What each decoder layer attends to under transparent attention ({study.system})."
    yield Exhibit(f"{study.system}-depth-weights", caption + study.generated, records, figure=figure)
