"""A space as Optuna's distributions."""

from collections.abc import Sequence
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from jhu_robust.search.space import Dimension, Dimensions, Range
from jhu_robust.search.template import keys_of
from jhu_robust.search.trial import Trial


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
