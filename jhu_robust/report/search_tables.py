"""Tables 5 and 6 of Post and Duh 2019 for a run's search, and what stage 2 cost on general text."""

from typing import NamedTuple

from jhu_robust.results.run import Results
from jhu_robust.results.training import TrialRow

_ORDER = ("finished", "pruned", "failed")


class TrialScores(NamedTuple):
    trial: TrialRow
    tests: list[float | None]
    """BLEU on each test set, which only a finished trial is given."""


class StageRow(NamedTuple):
    trial: str
    in_ensemble: bool
    stages: list[tuple[float, float]]
    """For each test set, BLEU before and after."""


def stage_1_table(results: Results) -> list[TrialScores]:
    def rank(trial: TrialRow) -> tuple[int, int, float]:
        reached = len(trial["curve"]) if trial["state"] == "pruned" else 0
        return _ORDER.index(trial["state"]), -reached, -(trial["bleu"] or 0)

    bleu, tests = _test_bleu(results)
    return [
        TrialScores(trial, [bleu.get((trial["trial"], test)) for test in tests])
        for trial in sorted(results["search"]["trials"], key=rank)
    ]


def stage_2_table(results: Results) -> list[StageRow]:
    """Empty if the search had no second stage."""
    search, (bleu, tests) = results["search"], _test_bleu(results)
    return [
        StageRow(
            trial, continued in search["ensemble"], [(bleu[trial, t], bleu[continued, t]) for t in tests]
        )
        for trial, continued in search["finalists"].items()
        if continued != trial
    ]


def _test_bleu(results: Results) -> tuple[dict[tuple[str, str], float], list[str]]:
    bleu = {(score["system"], score["test"]): score["bleu"] for score in results["scores"]}
    return bleu, [score["test"] for score in results["copy_source"]]
