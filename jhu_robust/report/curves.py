"""Learning curves, as SVG."""

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from jhu_robust.report.svg import as_svg
from jhu_robust.results.training import TrainingRow


def learning_curve(training: TrainingRow) -> str:
    checkpoints = training["checkpoints"]
    updates = [checkpoint["updates"] for checkpoint in checkpoints]
    figure = Figure(figsize=(4.2, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.plot(updates, [c["train_perplexity"] for c in checkpoints], ".--", color="#8a8f98", label="training")
    axes.plot(updates, [c["perplexity"] for c in checkpoints], ".-", color="#1c5fa8", label="validation")
    best = checkpoints[updates.index(training["best"][0])]
    axes.plot(best["updates"], best["perplexity"], "o", color="#c2410c", fillstyle="none", ms=9, label="best")
    axes.set(xlabel="updates", ylabel="perplexity", xlim=(0, updates[-1] * 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    low, high = axes.dataLim.intervaly
    if high > 5 * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(frameon=False)
    return as_svg(figure, training["system"])
