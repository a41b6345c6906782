"""The tables and figures of Gupta et al. 2019, for a run's studies."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, takewhile
from statistics import fmean
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.report.drawing import BLUE, GREEN, GREY, MARKERS, ORANGE, grouped_bars, legend_below, panels
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.results.run import Results
from jhu_robust.results.studies import DepthRow, Findings, NoiseCurve, NoiseRow, StudiedSystem, TuningRow
from jhu_robust.studies.settings import CHARACTERS

_KIND_OF_FIGURE_1 = "insert"
_COPYING = "copying the source"
_ARCHITECTURES = {
    "post": ("post-norm", ORANGE, "o-"),
    "pre": ("pre-norm", BLUE, "s-"),
    "transparent": ("pre-norm + transparent attention", GREEN, "^--"),
}
_SHORT = {"post": "PostN", "pre": "PreN", "transparent": "PreN+T"}


class StudyResults:
    """The studies of one system, with the run's scores."""

    def __init__(self, results: Results, study: Findings) -> None:
        self.found, self.system, self.test = study, study["system"], study["test"]
        self.bleu = {(s["system"], s["test"]): s["bleu"] for s in results["scores"] + results["copy_source"]}
        self.published = {(p["system"], p["test"]): p["bleu"] for p in results.get("published", [])}
        generated = {score["test"] for score in results["scores"] if score["generated"]}
        self._generated = " The text is generated." if self.test in generated else ""
        self.where = f"{results['pair']}, {self.system}, on {self.test}"

    def exhibit(
        self, name: str, caption: str, records: Sequence[Record], shown: Figure | list[list[str]]
    ) -> Exhibit:
        """Makes a figure or a table, which has the system in its name and says if the text is generated."""
        table, figure = ((), shown) if isinstance(shown, Figure) else (shown, None)
        return Exhibit(f"{self.system}-{name}", caption + self._generated, records, table, figure)

    def label(self, row: StudiedSystem) -> str:
        if row["vocabulary"] is None or row["vocabulary"] == CHARACTERS:
            return str(row["vocabulary"] or self.system)
        return f"{'BPE' if self.found['subwords'] == 'bpe' else 'SentencePiece'} {int(row['vocabulary']):,}"

    def colours(self, rows: Sequence[StudiedSystem]) -> dict[str, Any]:
        """Characters are green, as in the paper, and larger vocabularies darker."""
        sizes = [self.label(row) for row in rows if row["vocabulary"] != CHARACTERS]
        shades = colormaps["PuBu"]([0.45 + 0.55 * (index + 1) / len(sizes) for index in range(len(sizes))])
        return {CHARACTERS: GREEN, **dict(zip(sizes, map(tuple, shades), strict=True))}


def vocabulary_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["vocabulary"]):
        return
    seeds = len(rows[0]["bleu"])
    published = [study.published.get((row["system"], study.test)) for row in rows]
    table = [["vocabulary", "BLEU", *["published"] * any(published)]]
    records: list[Record] = []
    for row, theirs in zip(rows, published, strict=True):
        spread = "" if row["sd"] is None else f" ± {row['sd']:.1f}"
        table.append([study.label(row), f"{row['mean']:.1f}{spread}", *[str(theirs or "")] * any(published)])
        each_seed = {f"seed {number}": bleu for number, bleu in enumerate(row["bleu"], 1)}
        records.append({"vocabulary": study.label(row), "mean": row["mean"], "sd": row["sd"], **each_seed})
    over = f"Mean and standard deviation of {seeds} seeds." if seeds > 1 else "One seed."
    caption = f"BLEU by vocabulary ({study.where}), as in Table 1 of Gupta et al. {over}"
    yield study.exhibit("vocabulary", caption, records, table)


def tuning_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := [row for row in study.found["tuning"] if len(row["tried"]) > 1]):
        return
    table = [["system", "chosen", "validation BLEU", "lowest", "failed"], *map(_tuned, rows)]
    records: list[Record] = [
        {
            "system": row["system"],
            **each["settings"],
            "bleu": each["bleu"],
            "chosen": int(index == row["chosen"]),
        }
        for row in rows
        for index, each in enumerate(row["tried"])
    ]
    caption = f"The settings that were chosen on validation data for each variant of {study.system}."
    yield Exhibit(f"{study.system}-tuning", caption, records, table)


def _tuned(row: TuningRow) -> list[str]:
    scores = [each["bleu"] for each in row["tried"] if each["bleu"] is not None]
    failed = f"{len(row['tried']) - len(scores)} of {len(row['tried'])}"
    if row["chosen"] is None:
        return [row["system"], "none", "", "", failed]
    settings = row["tried"][row["chosen"]]["settings"]
    chosen = ", ".join(
        f"{key.partition('.')[2].replace('_', ' ')} {value}" for key, value in settings.items()
    )
    return [row["system"], chosen, f"{max(scores):.1f}", f"{min(scores):.1f}", failed]


def noise_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["noise"]):
        return
    kinds = [each["kind"] for each in rows[0]["kinds"]]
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
        yield study.exhibit(f"noise-{suffix}", caption, points, _curves(study, rows, shown))
    fits: list[Record] = [
        {"system": study.label(row), "kind": each["kind"], "alpha": each["alpha"], "beta": each["beta"]}
        | dict(zip(("beta low", "beta high"), each["beta_ci"], strict=True))
        for row in rows
        for each in row["kinds"]
    ]
    meaning = "A β of −100 means that each percentage point of noise costs one BLEU point."
    caption = f"Sensitivity β in BLEU = β p + α, with its 95% interval ({study.where})"
    table = [["system", "clean BLEU", *kinds]]
    table += [[study.label(row), f"{row['clean']:.1f}", *map(_beta, row["kinds"])] for row in rows]
    yield study.exhibit(
        "noise-sensitivity",
        f"{caption}, as in Figure 2 of Gupta et al. {meaning}",
        fits,
        _sensitivities(study, rows),
    )
    yield study.exhibit("noise-sensitivity-table", f"{caption}. {meaning}", fits, table)
    if compared := [row for row in rows if "leads" in row]:
        table = [["against", *kinds]]
        table += [
            [study.label(row), *(_where_characters_win(row, kind) for kind in kinds)] for row in compared
        ]
        caption = (
            f"The level of noise from which characters are ahead ({study.where}). There and at every higher "
            "level, the 95% interval of their lead lies above zero."
        )
        yield study.exhibit("noise-lead", caption, _lead_records(compared), table)


def _where_characters_win(row: NoiseRow, kind: str) -> str:
    highest_first = (lead for lead in reversed(row["leads"]) if lead["kind"] == kind)
    won = [lead["level"] for lead in takewhile(lambda lead: lead["ci"][1] < 0, highest_first)]
    return f"{100 * won[-1]:g}%" if won else "never"


def _lead_records(rows: list[NoiseRow]) -> list[Record]:
    return [
        {"system": row["system"], "kind": lead["kind"], "prob": lead["level"], "lead": lead["lead"]}
        | dict(zip(("lead low", "lead high"), lead["ci"], strict=True))
        for row in rows
        for lead in row["leads"]
    ]


def noised_training_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["noised_training"]):
        return
    level = f"{100 * rows[0]['kinds'][0]['levels'][0]:g}%"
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
    yield study.exhibit(
        "noised-training-matrix", f"{caption}, as in Tables 6 and 7 of Gupta et al.", records, table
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
    yield study.exhibit(
        "noised-training", f"{caption}, as in Figures 3 and 4 of Gupta et al.", records, figure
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
    panel.axhline(0, color=GREY, lw=0.8)
    panel.set(ylabel="sensitivity β (nearer 0 is more robust)", xlim=(-0.5, len(rows) - 0.5))
    legend_below(figure)
    return figure


def domain_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (found := study.found["domains"]):
        return
    sets = found["sets"]
    systems = {study.label(row): row["system"] for row in found["systems"]} | {_COPYING: COPY_SOURCE}
    bleu = {label: [study.bleu[system, each["test"]] for each in sets] for label, system in systems.items()}
    records: list[Record] = [
        {**each, **{label: bleu[label][index] for label in bleu}} for index, each in enumerate(sets)
    ]

    table = [["test set", "sentences", "% unseen", "perplexity"]]
    table += [
        [s["test"], f"{s['sentences']:,}", f"{s['unseen']:.1f}", f"{s['perplexity']:,.0f}"] for s in sets
    ]
    estimator = "KenLM" if found["estimator"] == "kenlm" else "the built-in estimator"
    caption = (
        f"How far each test set's source lies from the training text of {study.system}, as in Table 2 of "
        "Gupta et al. The table shows the share of running words that the training text lacks, and the "
        f"perplexity under a 4-gram Kneser-Ney model from {estimator}."
    )
    yield study.exhibit("domains-distance", caption, sets, table)

    figure, (panel,) = panels(1, height=3.4)
    groups = [f"{each['test']}\n{each['unseen']:.0f}% unseen" for each in sets]
    grouped_bars(panel, groups, bleu, study.colours(found["systems"]) | {_COPYING: "#b8bdc5"})
    panel.set_ylabel("BLEU")
    panel.tick_params(axis="x", labelsize=9)
    legend_below(figure)
    caption = f"BLEU in each test domain ({study.system})"
    yield study.exhibit("domains", f"{caption}, as in Figure 5 of Gupta et al.", records, figure)
    table = [["system", *(each["test"] for each in sets)]]
    table += [[label, *(f"{score:.1f}" for score in scores)] for label, scores in bleu.items()]
    yield study.exhibit("domains-bleu", f"{caption}.", records, table)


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
    caption = f"BLEU by encoder depth ({study.where})"
    legend = "PostN and PreN are post-norm and pre-norm, and T is transparent attention."
    yield study.exhibit(
        "depth-table", f"{caption}, as in Tables 3 and 4 of Gupta et al. {legend}", records, table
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
    yield study.exhibit("depth", f"{caption}, as in Figure 6 of Gupta et al.", records, figure)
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
    yield study.exhibit("depth-weights", caption, records, figure)
