"""Domain shift: Table 2 and Figure 5."""

from collections.abc import Iterator

from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.report.drawing import grouped_bars, legend_below, panels
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.studies.results import StudyResults

_COPYING = "copying the source"


def domain_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (found := study.found["domains"]):
        return
    sets, name = found["sets"], f"{study.system}-domains"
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
        f"perplexity under a 4-gram Kneser-Ney model from {estimator}.{study.generated}"
    )
    yield Exhibit(f"{name}-distance", caption, sets, table)

    figure, (panel,) = panels(1, height=3.4)
    groups = [f"{each['test']}\n{each['unseen']:.0f}% unseen" for each in sets]
    grouped_bars(panel, groups, bleu, study.colours(found["systems"]) | {_COPYING: "#b8bdc5"})
    panel.set_ylabel("BLEU")
    panel.tick_params(axis="x", labelsize=9)
    legend_below(figure)
    caption = f"BLEU in each test domain ({study.system})"
    yield Exhibit(name, f"{caption}, as in Figure 5 of Gupta et al.{study.generated}", records, figure=figure)
    table = [["system", *(each["test"] for each in sets)]]
    table += [[label, *(f"{score:.1f}" for score in scores)] for label, scores in bleu.items()]
    yield Exhibit(f"{name}-bleu", f"{caption}.{study.generated}", records, table)
