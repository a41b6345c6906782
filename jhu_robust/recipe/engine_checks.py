"""Which engine runs each system, and what it cannot do."""

from collections.abc import Iterator, Mapping

from jhu_robust.engines import Ability, get_engine
from jhu_robust.recipe.entries import Key
from jhu_robust.recipe.problems import Problem
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import SystemSection
from jhu_robust.system.description import Description


def engine_of(system: SystemSection, systems: Mapping[str, SystemSection], default: str) -> str:
    """A stored system keeps its own, and so does all that is built on it."""
    if system.folder:
        return Description.read(system.folder).engine
    return engine_of(systems[system.parents[0]], systems, default) if system.parents else default


def engines_of(recipe: Recipe) -> list[str]:
    names = [engine_of(system, recipe.systems, recipe.engine) for system in recipe.systems.values()]
    if recipe.filtered and recipe.filtering.reverse_scorer:
        names.append(Description.read(recipe.filtering.reverse_scorer).engine)
    return sorted(set(names))


def platform_problems(recipe: Recipe) -> Iterator[Problem]:
    for name in engines_of(recipe):
        if obstacle := get_engine(name).obstacle():
            yield Problem(("engine",) if name == recipe.engine else ("systems",), obstacle)


def ability_problems(recipe: Recipe, key: Key, system: SystemSection, models: int = 1) -> Iterator[Problem]:
    """`models` is how many it decodes with at once."""
    engine = get_engine(engine_of(system, recipe.systems, recipe.engine))
    needed: dict[Ability, object] = {
        "train": system.train,
        "continue": system.continue_from,
        "average": system.average > 1,
        "interpolate": system.interpolate,
        "ensemble": models > 1,
        "transparent attention": system.model.transparent_attention,
        "several devices": system.train and recipe.resources.devices > 1,
    }
    for ability in (ability for ability, is_needed in needed.items() if is_needed):
        if ability not in engine.abilities:
            place = ("resources", "devices") if ability == "several devices" else key
            yield Problem(place, f"the {engine.name} engine does not offer '{ability}'.")
    by_member = {
        name: engine_of(recipe.systems[name], recipe.systems, recipe.engine) for name in system.parents
    }
    if system.ensemble and len(set(by_member.values())) > 1:
        listing = ", ".join(f"'{name}' is on {engine}" for name, engine in by_member.items())
        yield Problem((*key, "ensemble"), f"needs one engine, but {listing}. `combine` takes any.")
    decoding = system.decoding
    if decoding.backend == "ctranslate2" or decoding.int8:
        place = (*key, "decoding", "int8" if decoding.int8 else "backend")
        unable = [
            name for name in (engine.name, *by_member.values()) if "export" not in get_engine(name).abilities
        ]
        if models > 1:
            yield Problem(place, f"needs CTranslate2, which cannot run the ensemble '{key[-1]}'.")
        elif unable:
            yield Problem(place, f"needs CTranslate2, to which the {unable[0]} engine exports no model.")
        elif decoding.backend == "sockeye":
            yield Problem(place, "needs CTranslate2, but the backend is sockeye.")
