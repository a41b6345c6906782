"""Quality against speed and size, for a run with a student."""

from collections.abc import Iterator

from matplotlib.ticker import LogLocator, NullFormatter

from jhu_robust.report.drawing import BLUE, panels
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.results.run import Results

_AXES = {"lines_a_second": "lines a second", "megabytes": "megabytes on disk"}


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
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set_major_formatter("{x:,g}")
        panel.xaxis.set_minor_formatter(NullFormatter())
        panel.margins(0.2)
    records: list[Record] = [{**each, "bleu": bleu[each["system"]]} for each in speeds]
    caption = (
        f"BLEU on {test} against speed and size. Each system translated {speeds[0]['lines']} of its "
        "lines once, with its model loaded, on one core or one GPU. Other steps may have run at the same "
        "time. The size counts each model once, as it is stored. A model becomes int8 only when it is loaded."
    )
    yield Exhibit("speed", caption, records, figure=figure)
    table = [["system", "BLEU", *_AXES.values()]]
    table += [
        [
            each["system"],
            f"{bleu[each['system']]:.1f}",
            f"{each['lines_a_second']:,.1f}",
            f"{each['megabytes']:,.1f}",
        ]
        for each in speeds
    ]
    yield Exhibit("speed-table", f"BLEU on {test}, speed and size.", records, table)
