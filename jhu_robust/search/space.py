"""The settings of a search: what it varies, among which values, and how it draws and stops trials."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from jhu_robust.errors import suggestion
from jhu_robust.limits import LARGEST_COUNT
from jhu_robust.settings import AmountOrZero, Count, CountOrZero, Settings, listed

Sampler = Literal["random", "grid", "tpe"]

MOST_TRIALS = 2000

# Sums of steps such as 0.1 are off in their last digits.
_DIGITS_OF_A_STEP = 12
_DIGITS_OF_A_DRAW = 4

_Number = CountOrZero | AmountOrZero


class Range(Settings):
    """Any number from `low` to `high`. A setting that counts something takes only whole numbers."""

    low: _Number
    """The smallest value that is tried. Unit: that of the setting."""
    high: _Number
    """The largest value that is tried. Unit: that of the setting."""
    log: bool = False
    """Whether values are drawn evenly on a logarithmic scale, which suits a learning rate."""
    step: _Number | None = None
    """The distance between two values that are tried. Unit: that of the setting."""

    @property
    def count(self) -> int | None:
        """The number of its values, or None if it is continuous."""
        return math.floor((self.high - self.low) / self._step + 1e-9) + 1 if self._step else None

    def at(self, index: int) -> int | float:
        """Gives the value at this index, for a range that is not continuous."""
        return self.rounded(self.low + index * (self._step or 0))

    def rounded(self, value: int | float) -> int | float:
        """Rounds a drawn value to a few digits, as a person would write it."""
        if isinstance(value, int):
            return value
        digits = _DIGITS_OF_A_STEP if self.step else _DIGITS_OF_A_DRAW
        return min(max(float(f"{value:.{digits}g}"), self.low), self.high)

    def __contains__(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        steps = (value - self.low) / self._step if self._step else 0
        return self.low <= value <= self.high and math.isclose(steps, round(steps), abs_tol=1e-9)

    @property
    def _step(self) -> int | float | None:
        return self.step or (1 if isinstance(self.low, int) and isinstance(self.high, int) else None)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, content: Any) -> Any:
        for key in content if isinstance(content, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"a range has no key '{key}'. {suggestion(key, cls.model_fields)}")
        return content

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.low >= self.high:
            raise ValueError("`low` must be below `high`")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("a range with `log` needs a `low` above 0, and cannot have a `step`")
        if (
            self.step is not None
            and not (self.high - self.low) / LARGEST_COUNT < self.step <= self.high - self.low
        ):
            raise ValueError("`step` must be above 0, and at most the distance from `low` to `high`")
        return self


Choices = dict[str, tuple[Any, ...]]
"""The values to try, by dotted key such as `model.heads`."""

Dimension = tuple[Any, ...] | Range
Dimensions = dict[str, Dimension]

_Section = dict[
    str,
    Annotated[
        Annotated[tuple[Any, ...], BeforeValidator(listed), Tag("list")] | Annotated[Range, Tag("range")],
        Discriminator(lambda value: "range" if value and isinstance(value, dict | Range) else "list"),
    ],
]


class Space(Settings):
    """The settings that a search varies. Each has a list of values or a `Range`."""

    text: _Section = Field(default_factory=dict)
    """Keys of `text`, each with a list of values or a range `{low, high, log, step}`."""
    model: _Section = Field(default_factory=dict)
    """The same for keys of `model`. `layers` sets the depth of both stacks."""
    training: _Section = Field(default_factory=dict)
    """The same for keys of `training`, except `checkpoint_every`."""

    @field_validator("text", "model", "training", mode="before")
    @classmethod
    def _null_varies_nothing(cls, section: Any) -> Any:
        return {} if section is None else section

    @property
    def dimensions(self) -> Dimensions:
        return {
            f"{section}.{key}": values for section, keys in self for key, values in keys.items() if values
        }

    @property
    def choices(self) -> Choices:
        """The settings that have a list of values."""
        return {key: values for key, values in self.dimensions.items() if isinstance(values, tuple)}

    @property
    def combinations(self) -> int:
        return combinations(self.dimensions)


def combinations(dimensions: Dimensions) -> int:
    """A continuous range counts as more values than any search has trials."""
    return math.prod(
        (each.count or LARGEST_COUNT) if isinstance(each, Range) else len(each)
        for each in dimensions.values()
    )


def listed_values(dimension: Dimension) -> Sequence[Any]:
    """Every value of a list, or of a range that is not continuous."""
    return list(map(dimension.at, range(dimension.count or 0))) if isinstance(dimension, Range) else dimension


def settings_keys(dotted: str) -> tuple[str, tuple[str, ...]]:
    """The section, and the keys in it, that one key of a space sets."""
    section, _, key = dotted.partition(".")
    return section, ("encoder_layers", "decoder_layers") if dotted == "model.layers" else (key,)


def keys_set_by(dotted_keys: Iterable[str]) -> set[str]:
    return {f"{section}.{key}" for section, keys in map(settings_keys, dotted_keys) for key in keys}


def _dotted(entries: Any) -> Any:
    """An entry may have sections, as a recipe has, or dotted keys, as the study shows them."""

    def flat(entry: dict[str, Any]) -> dict[str, Any]:
        sections = {name: keys for name, keys in entry.items() if isinstance(keys, dict)}
        nested = {f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()}
        return {key: value for key, value in entry.items() if key not in sections} | nested

    entries = [entries] if entries and isinstance(entries, dict) else listed(entries)
    return [flat(entry) if isinstance(entry, dict) else entry for entry in entries]


class SearchSettings(Settings):
    """What a search varies, and how it draws, stops and continues its trials."""

    space: Space = Space()
    """The settings to vary, each with a list of values or a range."""
    trials: int = Field(40, gt=0, le=MOST_TRIALS)
    """The size of the study, old trials included. No setting is drawn twice. Unit: trials."""
    sampler: Sampler = "random"
    """Which of Optuna's samplers draws the trials."""
    seed: int = Field(1, ge=0, lt=2**32)
    """The seed of the sampler."""
    batch: Count = 8
    """How many trials `tpe` draws at a time. It learns from their BLEU at the first rung. Unit: trials."""
    halving: bool = True
    """Stop poor trials early. `false` trains every trial to its end."""
    rungs: Annotated[
        tuple[Annotated[float, Field(gt=0, lt=1)], ...], BeforeValidator(listed), Field(min_length=1)
    ] = (0.04, 0.08, 0.16, 0.32)
    """The points at which the poorer half of the trials is stopped. Unit: share of the expected length."""
    expected_checkpoints: Count | None = None
    """The expected length of a training. The default is its nearest limit, and at most 7 times `patience`.
    Unit: checkpoints.
    """
    top: Count = 5
    """How many of the best trials go on to stage 2. Unit: trials."""
    ensemble: Count = 4
    """The size of the final ensemble. 1 makes none. Unit: systems."""
    enqueue: Annotated[
        tuple[dict[str, Any], ...], BeforeValidator(_dotted), Field(max_length=MOST_TRIALS)
    ] = ()
    """Hand-picked settings. They count towards `trials`, and are never stopped early."""
