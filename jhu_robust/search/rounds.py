"""The rounds of a search, and where its trials stand in the middle of one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from jhu_robust.search.history import TrialRecord
from jhu_robust.search.steps import with_outcome
from jhu_robust.search.trial import Order, Trial
from jhu_robust.training.train import CURVE, FAILURE
from jhu_robust.workflow import RunStatus, Step, Summary


class Assignment(NamedTuple):
    order: Order
    system: str
    training: Step
    validation: Step


class Round(NamedTuple):
    review: Step | None
    """The step that gave its orders. The first round completes the orders of an earlier run."""
    trials: list[Trial]
    assignments: list[Assignment]


class Standing(NamedTuple):
    records: list[TrialRecord]
    trials: list[Trial]
    """As in the records, but with the curves of the trainings that are under way."""
    review: str | None


def standing(
    rounds: Sequence[Round],
    earlier: Sequence[TrialRecord],
    status: RunStatus,
    summary_of: Callable[[str], Summary],
) -> Standing:
    """The last review's trials, with what the round under way has found so far."""
    steps, last = {step.name: step for step in status.steps}, rounds[-1]
    done = {step.name: step.key for step in status.having("cached", "done") if step.key}
    records = [
        replace(earlier[trial.number], trial=trial) if trial.number < len(earlier) else TrialRecord(trial)
        for trial in last.trials
    ]
    for order, _, training, _ in (assignment for each in rounds for assignment in each.assignments):
        step, record = steps.get(training.name), records[order.number]
        if step and step.state in ("cached", "done", "running"):
            seconds = {str(order.checkpoints): step.seconds} if step.seconds else {}
            records[order.number] = replace(record, order=order, seconds=seconds | record.seconds)
    curves = {}
    for order, _, training, validation in last.assignments:
        record, step = records[order.number], steps.get(training.name)
        if training.name in done:
            result = summary_of(done[training.name])
            curves[order.number] = [each["perplexity"] for each in result.get("checkpoints", ())]
            if FAILURE in result or not order.scored or validation.name in done:
                scores = summary_of(done[validation.name]) if order.scored and FAILURE not in result else None
                records[order.number] = replace(
                    record, trial=with_outcome(record.trial, order, result, scores)
                )
        elif step and step.state == "running":
            curves[order.number] = step.progress.facts.get(CURVE, []) if step.progress else []
    trials = [_with_curve(each.trial, curves.get(each.trial.number)) for each in records]
    return Standing(records, trials, done.get(last.review.name) if last.review else None)


def _with_curve(trial: Trial, curve: list[float] | None) -> Trial:
    if curve is None or (trial.state != "waiting" and len(curve) <= len(trial.curve)):
        return trial
    return replace(trial, state="paused", curve=curve, bleu=None)
