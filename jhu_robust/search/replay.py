"""What successive halving would have saved and lost on trainings that were recorded to their end."""

import json
import math
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from jhu_robust.corpus import read_lines
from jhu_robust.errors import InputError
from jhu_robust.search.halving import SuccessiveHalving, rungs_for
from jhu_robust.search.space import SearchSettings
from jhu_robust.search.trial import Trial, ranked


class Recording(NamedTuple):
    vocabulary: str
    curve: list[float]
    bleu: float


class Replay(NamedTuple):
    saving: float
    """The checkpoints of training every trial, over those that halving trained."""
    regret: float
    """The mean BLEU by which the best finished trial falls short of the best one drawn."""
    worst_regret: float
    finished: float
    rungs: tuple[int, ...]


def read_recordings(path: Path) -> list[Recording]:
    recordings = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                recordings.append(_recording(json.loads(line)))
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: {getattr(error, 'msg', error)}. Each line should be like "
                    '{"bpe": 30000, "perplexity_curve": [81.5, 47.5], "dev_bleu": 15.4}.'
                ) from error
    return recordings


def replay(
    recordings: Sequence[Recording],
    trials: int = 40,
    repeats: int = 200,
    keep: int = 1,
    seed: int = 1,
    expected_checkpoints: int | None = None,
) -> Replay:
    """The expected length of a training is by default the median of the recordings."""
    if trials > len(recordings):
        raise InputError(f"{trials} trials cannot be drawn from {len(recordings)} recorded trainings.")
    if not 1 <= keep <= trials or repeats < 1:
        raise InputError(f"`keep` must be between 1 and the {trials} trials, and `repeats` at least 1.")
    expected = expected_checkpoints or median(len(recording.curve) for recording in recordings)
    halving = SuccessiveHalving(rungs_for(SearchSettings().rungs, expected), keep)
    dice, whole, spent, regrets, finished = random.Random(seed), 0, 0, [], []
    for _ in range(repeats):
        drawn = dice.sample(recordings, trials)
        outcome = search(halving, drawn)
        whole += sum(len(recording.curve) for recording in drawn)
        spent += sum(len(trial.curve) for trial in outcome)
        regrets.append(max(recording.bleu for recording in drawn) - drawn[ranked(outcome)[0].number].bleu)
        finished.append(len(ranked(outcome)))
    return Replay(whole / spent, fmean(regrets), max(regrets), fmean(finished), halving.rungs)


def search(halving: SuccessiveHalving, drawn: Sequence[Recording]) -> list[Trial]:
    """The scheduler sees a curve only as far as it has paid for, and BLEU only at the end."""
    trials = [Trial(number, {}, recording.vocabulary) for number, recording in enumerate(drawn)]
    while orders := halving.orders(trials):
        for order in orders:
            recording = drawn[order.number]
            trial = trials[order.number].trained(order, recording.curve[: order.checkpoints])
            trials[order.number] = trial.scored(order, recording.bleu) if order.scored else trial
    return trials


def _recording(record: Any) -> Recording:
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    for key in ("bpe", "perplexity_curve", "dev_bleu"):
        if key not in record:
            raise ValueError(f"`{key}` is missing")
    curve, bleu = record["perplexity_curve"], record["dev_bleu"]
    if not (isinstance(curve, list) and curve and all(type(point) in (int, float) for point in curve)):
        raise ValueError("`perplexity_curve` must be a list of numbers")
    if type(bleu) not in (int, float) or not math.isfinite(bleu):
        raise ValueError("`dev_bleu` must be a number")
    # NaN, from a diverged training, would sort anywhere.
    return Recording(str(record["bpe"]), [math.inf if math.isnan(p) else p for p in curve], bleu)
