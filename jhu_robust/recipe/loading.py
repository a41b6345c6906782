"""From a recipe's name or file to a checked `Recipe`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.errors import RecipeError
from jhu_robust.files import with_home
from jhu_robust.recipe.cautions import cautions
from jhu_robust.recipe.checks import feasibility_problems, structural_problems
from jhu_robust.recipe.entries import Entries, Key, nested
from jhu_robust.recipe.layering import layered
from jhu_robust.recipe.library import find_recipe
from jhu_robust.recipe.problems import Problem, refusal, schema_problems
from jhu_robust.recipe.schema import Recipe, RecipeFile

_PATH_KEYS = {"corpora": ("source", "target", "file"), "systems": ("folder",), "submissions": ("source",)}


def load_recipe(
    recipe: str | Path, scale: str | None = None, overrides: Sequence[str] = (), data: Path | None = None
) -> Recipe:
    """Every fault that can be found without reading the corpora is reported here.

    `overrides` are KEY=VALUE. A relative path is looked for beside the file that names it, then in
    `data`, which defaults to JHU_ROBUST_DATA.
    """
    if data and not data.is_dir():
        raise RecipeError(f"The data folder {data} does not exist.")
    if data is None and os.environ.get("JHU_ROBUST_DATA"):
        data = Path(os.environ["JHU_ROBUST_DATA"])
    path = find_recipe(str(recipe), Path())
    entries, scale = layered(path, scale, overrides)
    missing = dict(_locate_files(entries, data))

    def refuse_any(problems: Iterable[Problem]) -> None:
        if found := list(problems):
            raise refusal(found, entries)

    content = nested(entries)
    try:
        RecipeFile.model_validate(content)
    except ValidationError as error:
        raise refusal(schema_problems(error), entries) from None
    loaded = Recipe.model_validate(content | {"name": path.stem, "scale": scale})
    refuse_any(structural_problems(loaded))
    refuse_any(
        Problem(key, why) for key, why in missing.items() if key[0] != "corpora" or key[1] in loaded.uses
    )
    refuse_any(feasibility_problems(loaded))
    return loaded.model_copy(update={"warnings": tuple(cautions(loaded, entries))})


def _locate_files(entries: Entries, data: Path | None) -> Iterator[tuple[Key, str]]:
    """Makes each path absolute, and yields those that lead nowhere."""
    for key, entry in entries.items():
        if len(key) == 3 and key[2] in _PATH_KEYS.get(key[0], ()) and isinstance(entry.value, str):
            written = with_home(entry.value)
            roots = [entry.folder, *([data.absolute()] if data else [])]
            places = list(dict.fromkeys(root / written for root in roots))
            exists = Path.is_dir if key[2] == "folder" else Path.is_file
            found = next(filter(exists, places), None)
            entries[key] = entry._replace(value=str(found or places[0]))
            if found is None:
                hint = "" if data or written.is_absolute() else " If it is in a data folder, give --data."
                what = "folder" if key[2] == "folder" else "file"
                yield key, f"there is no {what} {' or '.join(map(str, places))}.{hint}"
