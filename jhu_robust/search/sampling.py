"""A space as Optuna's distributions, and new settings drawn from them. The studies here live in memory."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.samplers import BaseSampler, GridSampler, RandomSampler, TPESampler
from optuna.trial import create_trial

from jhu_robust.limits import LARGEST_GRID
from jhu_robust.search.space import Dimension, Dimensions, Range, Sampler, combinations, listed_values
from jhu_robust.search.trial import Template, Trial, keys_of, with_same_keys

_TPE_ATTEMPTS = 20
# A space that is too large to list counts as used up after this many draws in vain.
_RANDOM_ATTEMPTS = 10_000
_GOOD_SHARE = 0.25

_Evidence = Sequence[tuple[Trial, float]]

optuna.logging.set_verbosity(optuna.logging.ERROR)


def draw(
    dimensions: Dimensions,
    sampler: Sampler,
    seed: int,
    earlier: Sequence[Trial],
    count: int,
    template: Template,
) -> list[Trial]:
    """Up to `count` further trials, each possible and unlike any other.

    Random and grid draws are the same whether they are made at once or in parts.
    """
    keys, trials = keys_of(earlier, dimensions), with_same_keys(earlier, dimensions, template)
    taken, evidence = [trial.all_settings for trial in trials], _first_standings(trials)

    def is_new(settings: dict[str, Any]) -> bool:
        return not template.obstacle(settings) and template.completed(settings, keys) not in taken

    attempts: int | None = _RANDOM_ATTEMPTS
    grid = {}
    if combinations(dimensions) <= LARGEST_GRID:
        grid = {key: listed_values(dimension) for key, dimension in dimensions.items()}
        every = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
        count, attempts = len(list(islice(filter(is_new, every), count))), None
    plain = _asked(dimensions, GridSampler(grid, seed) if sampler == "grid" else RandomSampler(seed), [])
    for number in range(len(earlier), len(earlier) + count):
        candidates: Iterator[dict[str, Any]] = islice(plain, attempts)
        if sampler == "tpe" and evidence:
            # Once TPE proposes only what was tried, a random draw takes over.
            tpe = TPESampler(seed=(seed + number) % 2**32, n_startup_trials=1)
            candidates = chain(islice(_asked(dimensions, tpe, evidence), _TPE_ATTEMPTS), candidates)
        if (settings := next(filter(is_new, candidates), None)) is None:
            break
        taken.append(template.completed(settings, keys))
        trials.append(Trial(number, settings, "", origin=sampler))
    return with_same_keys(trials[len(earlier) :], keys, template)


def importances(dimensions: Dimensions, trials: Sequence[Trial]) -> dict[str, float]:
    """PED-ANOVA (Watanabe et al. 2023): how much each setting sets the best quarter apart. They sum to 1."""
    evidence = [(trial, trial.bleu) for trial in trials if trial.bleu is not None]
    if len({bleu for _, bleu in evidence}) < 3:
        return {}
    evaluator = PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE)
    study = _study(covering(dimensions, trials), RandomSampler(), evidence)
    return {key: float(share) for key, share in get_param_importances(study, evaluator=evaluator).items()}


def _first_standings(trials: Sequence[Trial]) -> _Evidence:
    """Each trial's percentile among those whose first BLEU was measured at the same checkpoint.

    TPE needs only an order, and this one holds even if the rungs have moved since.
    """

    def standing(trial: Trial) -> float:
        if not (own := trial.first_bleu):
            return 0.0
        peers = [t.first_bleu or 0 for t in scored if t.first_checkpoint == trial.first_checkpoint]
        return sum((bleu < own) + (bleu <= own) for bleu in peers) / (2 * len(peers))

    scored = [trial for trial in trials if trial.first_bleu is not None or trial.state == "failed"]
    return [(trial, standing(trial)) for trial in scored]


def _asked(dimensions: Dimensions, sampler: BaseSampler, evidence: _Evidence) -> Iterator[dict[str, Any]]:
    study, space = _study(dimensions, sampler, evidence), distributions(dimensions)
    ranges = {key: each for key, each in dimensions.items() if isinstance(each, Range)}
    while True:
        drawn = study.ask(space).params
        yield drawn | {key: span.rounded(drawn[key]) for key, span in ranges.items()}


def _study(dimensions: Dimensions, sampler: BaseSampler, evidence: _Evidence) -> optuna.Study:
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        create_trial(**as_parameters(trial, dimensions), value=value) for trial, value in evidence
    )
    return study


def distributions(dimensions: Dimensions) -> dict[str, BaseDistribution]:
    return {key: _distribution(dimension) for key, dimension in dimensions.items()}


def as_parameters(trial: Trial, dimensions: Dimensions) -> dict[str, Any]:
    """The arguments of Optuna's `create_trial` for those of the trial's settings that lie in the space."""
    inside = {key: value for key, value in trial.all_settings.items() if value in dimensions.get(key, ())}
    return {"params": inside, "distributions": distributions({key: dimensions[key] for key in inside})}


def covering(dimensions: Dimensions, trials: Sequence[Trial]) -> Dimensions:
    """The space, widened to hold every trial: also those that were enqueued, or drawn from an earlier one."""
    widened: Dimensions = {}
    for key in sorted(keys_of(trials, dimensions)):
        values = [trial.all_settings[key] for trial in trials if key in trial.all_settings]
        dimension = dimensions.get(key, ())
        if isinstance(dimension, Range):
            widened[key] = _widened(dimension, values)
        else:
            widened[key] = tuple(dict.fromkeys([*dimension, *values]))
    return widened


def _widened(span: Range, values: list[Any]) -> Range:
    outside = [value for value in values if isinstance(value, int | float) and value not in span]
    if not outside:
        return span
    low, high = min(span.low, *outside), max(span.high, *outside)
    return Range(low=low, high=high, log=span.log and low > 0)


def _distribution(dimension: Dimension) -> BaseDistribution:
    if not isinstance(dimension, Range):
        return CategoricalDistribution(dimension)
    high = dimension.at(dimension.count - 1) if dimension.count else dimension.high
    if isinstance(dimension.low, int):
        return IntDistribution(dimension.low, int(high), dimension.log, int(dimension.step or 1))
    return FloatDistribution(dimension.low, high, dimension.log, dimension.step)
