"""A run's figures: learning curves, a filter's scores, the shares of stage 2, and speed against quality."""

from collections.abc import Iterator
from itertools import pairwise

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from jhu_robust.report.drawing import BLUE, GREY, ORANGE, RED, as_svg, legend_below, panels, plain_ticks
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import Results
from jhu_robust.results.training import TrainingRow

_LOWEST_LINEAR_LEVEL = 0.01
_AXES = {"lines_a_second": "lines a second", "megabytes": "megabytes on disk"}


def learning_curve(training: TrainingRow) -> str:
    checkpoints = training["checkpoints"]
    updates = [checkpoint["updates"] for checkpoint in checkpoints]
    figure = Figure(figsize=(4.2, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.plot(updates, [c["train_perplexity"] for c in checkpoints], ".--", color="#8a8f98", label="training")
    axes.plot(updates, [c["perplexity"] for c in checkpoints], ".-", color=BLUE, label="validation")
    best = checkpoints[updates.index(training["best"][0])]
    axes.plot(best["updates"], best["perplexity"], "o", color=RED, fillstyle="none", ms=9, label="best")
    axes.set(xlabel="updates", ylabel="perplexity", xlim=(0, updates[-1] * 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    low, high = axes.dataLim.intervaly
    if high > 5 * low:
        axes.set_yscale("log")
        plain_ticks(axes.yaxis, "{x:g}")
    axes.legend(frameon=False)
    return as_svg(figure, training["system"])


def score_histogram(filter: FilteredCorpus) -> str:
    levels = filter["levels"][::-1]
    is_logarithmic = levels[0]["up_to"] < _LOWEST_LINEAR_LEVEL
    # The lowest level reaches down to 0, which a logarithmic axis cannot show.
    edges = [levels[0]["up_to"] / 2 if is_logarithmic else 0, *(level["up_to"] for level in levels)]
    figure = Figure(figsize=(7, 2.4), layout="constrained")
    axes = figure.subplots()
    widths = [high - low for low, high in pairwise(edges)]
    heights = [level["pairs"] for level in levels]
    axes.bar(edges[:-1], heights, widths, align="edge", color=BLUE, edgecolor="white")
    if filter.get("cut"):
        axes.axvline(max(filter["cut"], edges[0]), color=RED, label=f"cut at {filter['cut']:g}")
        axes.legend(frameon=False, loc="upper left")
    axes.set(xscale="log" if is_logarithmic else "linear", xlabel="score", ylabel="pairs", xlim=(edges[0], 1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.5f}".rstrip("0").rstrip(".")))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    return as_svg(figure, f"filter {filter['corpus']}")


def trade_off_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (found := results.get("interpolations")):
        return
    figure, grid = panels(len(found), most_across=2, height=3.2)
    for panel, system in zip(grid, found, strict=True):
        points = system["points"]
        losses, scores = [point["general_loss"] for point in points], [point["merit"] for point in points]
        panel.plot(losses, scores, "o-", color=BLUE, label="share of stage 2")
        if (limit := system["max_general_loss"]) is not None:
            panel.axvline(limit, color=GREY, linestyle="--", label="accepted loss")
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


def speed_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (speeds := results.get("speeds")):
        return
    test = results["copy_source"][0]["test"]
    bleu = {score["system"]: score["bleu"] for score in results["scores"] if score["test"] == test}
    figure, grid = panels(2, most_across=2, height=3.2)
    for panel, (key, label) in zip(grid, _AXES.items(), strict=True):
        for each in speeds:
            place = each["megabytes"] if key == "megabytes" else each["lines_a_second"], bleu[each["system"]]
            panel.plot(*place, "o", color=BLUE)
            panel.annotate(
                each["system"], place, xytext=(0, 6), textcoords="offset points", fontsize=8, ha="center"
            )
        panel.set(xscale="log", xlabel=label, ylabel="BLEU")
        plain_ticks(panel.xaxis, "{x:,g}")
        panel.margins(0.2)
    records: list[Record] = [{**each, "bleu": bleu[each["system"]]} for each in speeds]
    caption = (
        f"BLEU on {test} against speed and size. Each system translated {speeds[0]['lines']} of its "
        "lines once, with its model loaded, on one core or one GPU. Other steps may have run at the same "
        "time. The size counts each model once, as it is stored. A model becomes int8 only when it is loaded."
    )
    yield Exhibit("speed", caption, records, figure=figure)
    table = [["system", "BLEU", *_AXES.values()]]
    for each in speeds:
        speed, size = each["lines_a_second"], each["megabytes"]
        table.append([each["system"], f"{bleu[each['system']]:.1f}", f"{speed:,.1f}", f"{size:,.1f}"])
    yield Exhibit("speed-table", f"BLEU on {test}, speed and size.", records, table)
