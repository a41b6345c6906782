"""What a recipe may leave unsaid about systems from outside: where their files are, and what to mix in."""

from pathlib import Path

from jhu_robust.engines.pretrained.hub import name_and_revision
from jhu_robust.files import with_home
from jhu_robust.recipe.graph.kinds import starts_from_a_pretrained_model
from jhu_robust.recipe.load.entries import Entries
from jhu_robust.recipe.recipe import Recipe


def anchor_outside_systems(entries: Entries, data: Path | None) -> None:
    """Writes out the short forms `pretrained: FOLDER` and `command: [...]`, each with its place."""
    for key, entry in list(entries.items()):
        if len(key) != 3 or key[0] != "systems" or entry.value is None:
            continue
        roots = [data] if data else []
        if key[2] == "pretrained":
            named = entries.get((*key, "name"), entry)
            if isinstance(named.value, str):
                is_there = any((root / with_home(named.value)).is_dir() for root in [named.folder, *roots])
                name, revision = name_and_revision(named.value)
                entries.pop((*key, "name"), None)
                entries[key] = entry._replace(value={})
                if named.value.startswith((".", "/", "~")) or is_there:
                    entries[*key, "folder"] = named
                else:
                    entries[*key, "name"] = named._replace(value=name)
                    entries |= {(*key, "revision"): named._replace(value=revision)} if revision else {}
        elif key[2] == "command":
            if entry.value != {}:
                entries[key], entries[*key, "arguments"] = entry._replace(value={}), entry
            given = entries.get((*key, "directory"))
            origin = given or entries.get((*key, "arguments"), entry)
            directory = (
                origin.folder / with_home(given.value)
                if given and isinstance(given.value, str)
                else origin.folder
            )
            entries[*key, "directory"] = origin._replace(value=str(directory))


def with_text_to_mix(recipe: Recipe) -> Recipe:
    """A pretrained model's own training text is not at hand, so `mix` takes the recipe's other corpora."""
    taken = {
        *recipe.validation.roles,
        *recipe.tests.roles,
        *(each.corpus for each in recipe.submissions.values()),
    }
    taken |= {corpus.pollute.foreign for corpus in recipe.corpora.values() if corpus.pollute}
    taken |= {name for name in recipe.corpora if recipe.has_only_sources(name)}
    free = [
        name for name, corpus in recipe.corpora.items() if name not in taken and not corpus.back_translate
    ]
    systems = {
        name: system.model_copy(update={"mix_from": tuple(each for each in free if each not in system.train)})
        for name, system in recipe.systems.items()
        if system.mix and not system.mix_from and starts_from_a_pretrained_model(system, recipe.systems)
    }
    return recipe.model_copy(update={"systems": recipe.systems | systems})
