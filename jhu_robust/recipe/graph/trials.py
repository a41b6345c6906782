"""How a search's templates and drawn settings make systems."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from jhu_robust.engines import history
from jhu_robust.engines.settings import StoppingSettings
from jhu_robust.recipe.problems import schema_problems
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection, clashes
from jhu_robust.search.halving import rungs_for
from jhu_robust.search.space import Dimension, Dimensions, Range, settings_keys
from jhu_robust.search.trial import Trial
from jhu_robust.settings import Settings
from jhu_robust.workflow.fingerprint import digest

# An assumption, for a training that only patience ends. `expected_checkpoints` overrides it.
PATIENCES_IN_A_TRAINING = 7
_OWN_TO_A_STAGE = {*StoppingSettings.model_fields, "schedule", "warmup", "decay_updates", "keep_best"}


class TrialTemplate(Settings):
    """The system that a search's trials vary."""

    system: SystemSection

    @classmethod
    def of(cls, recipe: Recipe) -> "TrialTemplate":
        return cls(system=recipe.systems[recipe.stages[0]])

    def obstacle(self, settings: dict[str, Any]) -> str | None:
        try:
            problems = clashes((), with_settings(self.system, settings))
        except ValidationError as error:
            problems = schema_problems(error)
        return next((f"{'.'.join(key)}: {message}" for key, message in problems), None)

    def completed(self, settings: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        if missing := [key for key in keys if key not in settings]:
            system = with_settings(self.system, settings)
            has_equal_stacks = system.model.encoder_layers == system.model.decoder_layers
            missing = [key for key in missing if key != "model.layers" or has_equal_stacks]
            settings = settings | {key: typed_value(system, key) for key in missing}
        return dict(sorted(settings.items()))


def with_settings(system: SystemSection, settings: dict[str, Any]) -> SystemSection:
    """Validated, since values that are each possible may be impossible together."""
    content = system.model_dump(exclude_unset=True)
    for dotted, value in settings.items():
        section, keys = settings_keys(dotted)
        content.setdefault(section, {}).update(dict.fromkeys(keys, value))
    return SystemSection.model_validate(content)


def inherited(settings: dict[str, Any], recipe: Recipe) -> dict[str, Any]:
    """The drawn settings that stage 2 takes over: never its length, its schedule or what it sets itself."""
    own = {*_OWN_TO_A_STAGE, *recipe.stage_2_sets}
    return {
        key: value
        for key, value in settings.items()
        if recipe.search.stage_2_inherits and key.startswith("training.") and key.split(".")[1] not in own
    }


def second_stage(recipe: Recipe, trial: Trial) -> SystemSection:
    system = with_settings(recipe.systems[recipe.stages[1] or ""], inherited(trial.settings, recipe))
    return system.model_copy(update={"continue_from": trial.name})


def second_stage_digest(recipe: Recipe, trial: Trial) -> str | None:
    return digest(second_stage(recipe, trial).written()) if recipe.stages[1] else None


def typed_value(system: SystemSection, dotted: str) -> Any:
    section, keys = settings_keys(dotted)
    return getattr(getattr(system, section), keys[0])


def typed(dotted: str, value: Any) -> Any:
    """A recipe's values are text until a schema has read them. Raises ValidationError."""
    return _reader(dotted).validate_python(value)


def typed_dimension(dotted: str, dimension: Dimension) -> Dimension:
    if isinstance(dimension, tuple):
        return tuple(typed(dotted, value) for value in dimension)
    low, high = typed(dotted, dimension.low), typed(dotted, dimension.high)
    return Range(low=low, high=high, log=dimension.log, step=dimension.step and type(low)(dimension.step))


def typed_dimensions(recipe: Recipe) -> Dimensions:
    return {key: typed_dimension(key, each) for key, each in sorted(recipe.search.space.dimensions.items())}


def typed_settings(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: typed(key, value) for key, value in sorted(settings.items())}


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
    warmups = typed_dimensions(recipe).get("training.warmup", (training.warmup,))
    warmup, every = warmups.high if isinstance(warmups, Range) else max(warmups), training.checkpoint_every
    return rungs_for(recipe.search.rungs, expected, 0 if every == "epoch" else warmup / every)


@cache
def _reader(dotted: str) -> TypeAdapter[Any]:
    section, keys = settings_keys(dotted)
    field = SystemSection.model_fields[section].default.__class__.model_fields[keys[0]]
    annotation: Any = Annotated[(field.annotation, *field.metadata, None)]
    return TypeAdapter(annotation, config={"allow_inf_nan": False})
