"""What each share of stage 2 gains in its domain and loses elsewhere."""

from collections.abc import Iterator

from jhu_robust.report.drawing import BLUE, ORANGE, legend_below, panels
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.results.run import Results


def trade_off_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (found := results.get("interpolations")):
        return
    figure, grid = panels(len(found), most_across=2, height=3.2)
    for panel, system in zip(grid, found, strict=True):
        points = system["points"]
        losses, scores = [point["general_loss"] for point in points], [point["merit"] for point in points]
        panel.plot(losses, scores, "o-", color=BLUE, label="share of stage 2")
        if (limit := system["max_general_loss"]) is not None:
            panel.axvline(limit, color="#5c6470", linestyle="--", label="accepted loss")
        for point, place in zip(points, zip(losses, scores, strict=True), strict=True):
            panel.annotate(
                f"{point['share']:.0%}", place, xytext=(7, -11), textcoords="offset points", fontsize=8
            )
            if point["share"] == system["share"]:
                panel.plot(*place, "o", color=ORANGE, markersize=13, fillstyle="none", mew=2, label="chosen")
        panel.set(title=system["system"], xlabel="BLEU lost on general text", ylabel="in-domain BLEU")
        panel.margins(0.15)
    legend_below(figure)
    records = [
        {"system": system["system"], **point, "chosen": int(point["share"] == system["share"])}
        for system in found
        for point in system["points"]
    ]
    caption = (
        "Each point is a model whose weights lie between those of stage 1 (0%) and stage 2 (100%), scored on "
        "validation data. The loss shown is the largest on any general validation set."
    )
    yield Exhibit("trade-off", caption, records, figure=figure)
