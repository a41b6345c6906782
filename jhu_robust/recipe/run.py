"""A recipe in a work folder."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jhu_robust.engines import get_engine
from jhu_robust.errors import RecipeError
from jhu_robust.files import read_versioned, write_json
from jhu_robust.recipe.plan import Plan
from jhu_robust.recipe.schema import Recipe
from jhu_robust.report import Results, read_results
from jhu_robust.workflow import Observer, RunStatus, Workflow

_RECIPE_FILE = "recipe.json"
_FORMAT = 1
_LOGGER = logging.getLogger("jhu_robust")


class Run:
    def __init__(
        self, recipe: Recipe, work: Path | str = "work", submissions: Path | str = "submissions"
    ) -> None:
        self.recipe = recipe
        self.folder = Path(work, recipe.run_name)
        for path in recipe.paths:
            if path.resolve().is_relative_to(self.folder.resolve()):
                raise RecipeError(
                    f"{path} is an input of the run in {self.folder}, which would replace it. "
                    "Copy it out of that folder, or give the recipe another name."
                )
        plan = Plan(recipe, Path(submissions))
        self._workflow = Workflow(plan.targets, Path(work), recipe.run_name)
        self.submissions = plan.submissions

    def dry_run(self) -> RunStatus:
        return self._workflow.dry_run()

    def execute(
        self,
        observer: Observer | None = None,
        announce: Callable[[str], None] = _LOGGER.warning,
    ) -> Results:
        """Do whatever is not done yet, and return the content of results.json."""

        def prepare() -> None:
            get_engine(self.recipe.engine).ensure_installed(announce)
            write_json(self.folder / _RECIPE_FILE, {"format": _FORMAT, "recipe": self.recipe.portable()})

        self._workflow.run(self.recipe.resources, observer, on_start=prepare)
        return read_results(self.folder)


def recipe_of(run: Path) -> dict[str, Any]:
    """The settings with which a run was last started."""
    return dict(read_versioned(run / _RECIPE_FILE, _FORMAT)["recipe"])
