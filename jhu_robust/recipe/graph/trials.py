"""How a search's templates and drawn settings make systems."""

from typing import Any

from jhu_robust.engines import StoppingSettings, history
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import SearchSection, SystemSection
from jhu_robust.search.halving import rungs_for
from jhu_robust.search.settings import Choices

# An assumption, for a training that only patience ends. `expected_checkpoints` overrides it.
PATIENCES_IN_A_TRAINING = 7
_OWN_TO_A_STAGE = {*StoppingSettings.model_fields, "schedule", "warmup", "decay_updates", "keep_best"}


def settings_keys(dotted: str) -> tuple[str, tuple[str, ...]]:
    """The section, and the keys in it, that one key of a space sets."""
    section, key = dotted.split(".", 1)
    return section, ("encoder_layers", "decoder_layers") if dotted == "model.layers" else (key,)


def with_settings(system: SystemSection, settings: dict[str, Any]) -> SystemSection:
    """Validated, since values that are each possible may be impossible together."""
    content = system.model_dump(exclude_unset=True)
    for dotted, value in settings.items():
        section, keys = settings_keys(dotted)
        content.setdefault(section, {}).update(dict.fromkeys(keys, value))
    return SystemSection.model_validate(content)


def inherited(settings: dict[str, Any], search: SearchSection) -> dict[str, Any]:
    """The drawn settings that stage 2 takes over: never its length or its schedule."""
    parts = ((*key.split(".", 1), value) for key, value in settings.items() if search.stage_2_inherits)
    return {
        f"{section}.{key}": value
        for section, key, value in parts
        if section == "training" and key not in _OWN_TO_A_STAGE
    }


def typed_value(system: SystemSection, dotted: str) -> Any:
    section, keys = settings_keys(dotted)
    return getattr(getattr(system, section), keys[0])


def typed_choices(recipe: Recipe) -> Choices:
    """A recipe's values are text until a schema has read them."""
    template, choices = recipe.systems[recipe.stages[0]], recipe.search.space.choices
    first = {key: values[0] for key, values in choices.items()}
    return {
        key: tuple(typed_value(with_settings(template, first | {key: value}), key) for value in values)
        for key, values in sorted(choices.items())
    }


def expected_checkpoints(recipe: Recipe) -> int | None:
    training = recipe.systems[recipe.stages[0]].training
    limits = [
        training.max_checkpoints,
        history.scheduled_checkpoints(training, training),
        training.patience and PATIENCES_IN_A_TRAINING * training.patience,
    ]
    return recipe.search.expected_checkpoints or min(filter(None, limits), default=None)


def rungs(recipe: Recipe) -> tuple[int, ...]:
    training, expected = recipe.systems[recipe.stages[0]].training, expected_checkpoints(recipe)
    if not (recipe.search.halving and expected):
        return ()
    warmup = max(typed_choices(recipe).get("training.warmup", [training.warmup]))
    every = training.checkpoint_every
    return rungs_for(recipe.search.rungs, expected, 0 if every == "epoch" else warmup / every)
