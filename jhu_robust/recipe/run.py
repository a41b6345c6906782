"""A recipe in a work folder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.engines import get_engine
from jhu_robust.errors import RecipeError
from jhu_robust.files import write_json
from jhu_robust.notices import LOGGER
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.trials import typed_choices
from jhu_robust.recipe.plan.whole import Plan
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.records import read_record
from jhu_robust.report import Results, read_results
from jhu_robust.search.study import Study
from jhu_robust.workflow import Observer, RunStatus, Workflow
from jhu_robust.workflow.slurm import Site, SlurmExecutor

_RECIPE_FILE = "recipe.json"
_FORMAT = 1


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
        self._study = self._open_study() if recipe.search.enabled else None
        plan = Plan(recipe, Path(submissions), self._study.sizes if self._study else ())
        self._search = plan.search
        self._workflow = Workflow(plan.targets, Path(work), recipe.run_name)
        self.submissions = plan.submissions

    def dry_run(self) -> RunStatus:
        return self._workflow.dry_run()

    def execute(
        self,
        observer: Observer | None = None,
        announce: Callable[[str], None] = LOGGER.warning,
        slurm: Site | None = None,
    ) -> Results:
        """Do whatever is not done yet, here or on Slurm, and return the content of results.json."""

        def prepare() -> None:
            for engine in Graph(self.recipe).engines():
                get_engine(engine).ensure_installed(announce)
            write_json(self.folder / _RECIPE_FILE, {"format": _FORMAT, "recipe": self.recipe.portable()})
            if self._study:
                self._study.start()

        def observe(status: RunStatus) -> None:
            if self._study and self._search:
                self._study.record(self._search.trials_now(status, summary), announce)
            if observer:
                observer(status)

        summary = cache(self._workflow.summary)
        executor = SlurmExecutor(slurm, self.recipe.resources, self._workflow.work) if slurm else None
        self._workflow.run(self.recipe.resources, observe, executor, on_start=prepare)
        return read_results(self.folder)

    def _open_study(self) -> Study:
        recipe, search = self.recipe, self.recipe.search
        identity = [
            search.model_dump(
                mode="json",
                include={"space", "sampler", "seed", "batch", "halving", "rungs", "expected_checkpoints"},
                exclude_defaults=True,
            ),
            recipe.systems[recipe.stages[0]].model_dump(
                mode="json", exclude={"decoding"}, exclude_defaults=True
            ),
        ]
        return Study(self.folder, identity, search.size, typed_choices(recipe))


@dataclass(frozen=True)
class _Started:
    recipe: dict[str, Any]


def recipe_of(run: Path) -> dict[str, Any]:
    """The settings with which a run was last started."""
    return read_record(run / _RECIPE_FILE, _FORMAT, _Started).recipe
