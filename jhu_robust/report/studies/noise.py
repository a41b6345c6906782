"""Sensitivity to noise (Figures 1, 2 and 7 to 9), and training on noise (Tables 6 and 7, Figures 3 and 4)."""

import math
from collections.abc import Iterator
from itertools import cycle, groupby
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jhu_robust.report.drawing import BLUE, MARKERS, ORANGE, grouped_bars, legend_below, panels
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.studies.results import StudyResults
from jhu_robust.results.studies import NoiseCurve, NoiseRow

_KIND_OF_FIGURE_1 = "insert"


def noise_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["noise"]):
        return
    kinds, name = [each["kind"] for each in rows[0]["kinds"]], f"{study.system}-noise"
    for shown, suffix, figures in (
        ([_KIND_OF_FIGURE_1], _KIND_OF_FIGURE_1, "Figure 1"),
        (kinds, "curves", "Figures 7 to 9"),
    ):
        if shown[0] not in kinds:
            continue
        points: list[Record] = [
            {"system": study.label(row), "kind": kind, "prob": prob, "bleu": bleu}
            for row in rows
            for kind in shown
            for prob, bleu in _curve(row, kind)
        ]
        caption = (
            f"BLEU as noise grows ({study.where}), as in {figures} of Gupta et al. "
            "The lines are fitted to the scores under noise, without the clean score."
        )
        yield Exhibit(
            f"{name}-{suffix}", caption + study.generated, points, figure=_curves(study, rows, shown)
        )
    fits: list[Record] = [
        {"system": study.label(row), "kind": each["kind"], "alpha": each["alpha"], "beta": each["beta"]}
        | dict(zip(("beta low", "beta high"), each["beta_ci"], strict=True))
        for row in rows
        for each in row["kinds"]
    ]
    meaning = f"A β of −100 means that each percentage point of noise costs one BLEU point.{study.generated}"
    caption = f"Sensitivity β in BLEU = β p + α, with its 95% interval ({study.where})"
    table = [["system", "clean BLEU", *kinds]]
    table += [[study.label(row), f"{row['clean']:.1f}", *map(_beta, row["kinds"])] for row in rows]
    yield Exhibit(
        f"{name}-sensitivity",
        f"{caption}, as in Figure 2 of Gupta et al. {meaning}",
        fits,
        figure=_sensitivities(study, rows),
    )
    yield Exhibit(f"{name}-sensitivity-table", f"{caption}. {meaning}", fits, table)


def noised_training_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["noised_training"]):
        return
    name, level = f"{study.system}-noised-training", f"{100 * rows[0]['kinds'][0]['levels'][0]:g}%"
    records: list[Record] = [
        {
            "system": study.label(row),
            "trained on": row["trained_on"],
            **_by_test(row),
            "mean": fmean(_by_test(row).values()),
        }
        for row in rows
    ]
    table = [
        list(records[0]),
        *([f"{v:.1f}" if isinstance(v, float) else str(v) for v in r.values()] for r in records),
    ]
    caption = (
        f"BLEU by the kind of noise in the training text and in the test set, both at {level} ({study.where})"
    )
    yield Exhibit(
        f"{name}-matrix", f"{caption}, as in Tables 6 and 7 of Gupta et al.{study.generated}", records, table
    )

    by_system = {
        label: {r["trained_on"]: _by_test(r) for r in group} for label, group in groupby(rows, study.label)
    }
    figure, axes = panels(len(by_system), most_across=1, height=1.9, sharey=True)
    for panel, (label, trained) in zip(axes, by_system.items(), strict=True):
        clean = trained["clean"]
        if "all" in trained and len(trained) < len(clean):
            second, scores = "trained on all kinds mixed", list(trained["all"].values())
        else:
            second = "trained on the test's noise"
            scores = [trained[test][test] if test in trained else math.nan for test in clean]
        series = {"trained on clean text": list(clean.values()), second: scores}
        grouped_bars(panel, list(clean), series, dict(zip(series, (ORANGE, BLUE), strict=True)))
        panel.set(title=label, ylabel="BLEU")
    axes[-1].set_xlabel("noise in the test set")
    legend_below(figure)
    yield Exhibit(
        name, f"{caption}, as in Figures 3 and 4 of Gupta et al.{study.generated}", records, figure=figure
    )


def _by_test(row: NoiseRow) -> dict[str, float]:
    return {"clean": row["clean"]} | {each["kind"]: each["bleu"][0] for each in row["kinds"]}


def _of_kind(row: NoiseRow, kind: str) -> NoiseCurve:
    return next(each for each in row["kinds"] if each["kind"] == kind)


def _curve(row: NoiseRow, kind: str) -> list[tuple[float, float]]:
    measured = _of_kind(row, kind)
    return [(0.0, row["clean"]), *zip(measured["levels"], measured["bleu"], strict=True)]


def _beta(fit: NoiseCurve) -> str:
    low, high = fit["beta_ci"]
    digits = 1 if max(abs(low), abs(high)) < 20 else 0
    return f"{fit['beta']:z.{digits}f} ± {(high - low) / 2:.{digits}f}".replace("-", "−")


def _curves(study: StudyResults, rows: list[NoiseRow], kinds: list[str]) -> Figure:
    figure, axes = panels(len(kinds), height=3.4 if len(kinds) == 1 else 2.7, sharey=True)
    colours = study.colours(rows)
    for panel, kind in zip(axes, kinds, strict=True):
        for row, marker in zip(rows, cycle(MARKERS)):
            _draw_curve(panel, row, kind, marker, study.label(row), colours[study.label(row)])
        panel.set(title=kind, xlabel="% of listed words" if kind == "natural" else "% of characters")
        panel.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for panel in axes[::3]:
        panel.set_ylabel("BLEU")
    legend_below(figure)
    return figure


def _draw_curve(panel: Axes, row: NoiseRow, kind: str, marker: str, label: str, colour: str) -> None:
    fit, (probs, scores) = _of_kind(row, kind), zip(*_curve(row, kind), strict=True)
    panel.plot([100 * prob for prob in probs], scores, marker, ms=4, color=colour, label=label)
    ends = min(fit["levels"]), max(fit["levels"])
    panel.plot(
        [100 * end for end in ends], [fit["beta"] * end + fit["alpha"] for end in ends], color=colour, lw=1
    )


def _sensitivities(study: StudyResults, rows: list[NoiseRow]) -> Figure:
    figure, (panel,) = panels(1, height=3.4)
    kinds = [each["kind"] for each in rows[0]["kinds"]]
    for index, (kind, marker) in enumerate(zip(kinds, MARKERS, strict=False)):
        fits = [_of_kind(row, kind) for row in rows]
        places = [place + 0.04 * (index - (len(kinds) - 1) / 2) for place in range(len(rows))]
        (line,) = panel.plot(places, [fit["beta"] for fit in fits], f"{marker}-", ms=5, lw=1, label=kind)
        panel.vlines(
            places, *zip(*(fit["beta_ci"] for fit in fits), strict=True), color=line.get_color(), lw=1
        )
    panel.set_xticks(range(len(rows)), [study.label(row).replace(" ", "\n") for row in rows])
    panel.axhline(0, color="#5c6470", lw=0.8)
    panel.set(ylabel="sensitivity β (nearer 0 is more robust)", xlim=(-0.5, len(rows) - 0.5))
    legend_below(figure)
    return figure
