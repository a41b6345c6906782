"""A recipe in a work folder."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import cast

from jhu_robust.engines import get_engine
from jhu_robust.errors import RecipeError
from jhu_robust.evaluation.finished_systems import drop_best_so_far
from jhu_robust.files import remove
from jhu_robust.notices import LOGGER
from jhu_robust.recipe.check.feasibility import prepare_judges
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.plan.whole import Plan
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.steering import Steering
from jhu_robust.recipe.stored import require_own_folder, write_recipe
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.recipe.tensorboard import CurveWriter
from jhu_robust.report import Results, read_results
from jhu_robust.system.server import Server
from jhu_robust.workflow import Bundle, Observer, RunStatus, Workflow
from jhu_robust.workflow.slurm import Site, SlurmExecutor


class Run:
    """A recipe in a work folder. `dry_run` says what is left to do, and `execute` does it.

    The run's results go to `folder`, within `work`, and its packaged files to `submissions`. A recipe with a
    command as a system runs only with `allow_commands`.
    """

    def __init__(
        self,
        recipe: Recipe,
        work: Path | str = "work",
        submissions: Path | str = "submissions",
        *,
        allow_commands: bool = False,
    ) -> None:
        self.recipe = recipe
        self.folder = Path(work, recipe.run_name)
        require_own_folder(self.folder, recipe.file)
        for path in recipe.paths:
            if path.resolve().is_relative_to(self.folder.resolve()):
                raise RecipeError(
                    f"{path} is an input of the run in {self.folder}, which would replace it. "
                    "Copy it out of that folder, or give the run a name with --name."
                )
        self.graph = graph_of(recipe)
        self._submissions_folder, self._allows_commands = Path(submissions), allow_commands
        self._prepare()
        self.submissions = self._plan.submissions

    @property
    def notices(self) -> list[str]:
        """Messages on what will happen to an earlier search in this run folder. `execute` announces them."""
        return list(self._steering.notices) if self._steering else []

    def dry_run(self) -> RunStatus:
        """Gives the state of every step, and why it would run. It changes nothing."""
        return self._workflow.dry_run()

    def execute(
        self,
        observer: Observer | None = None,
        announce: Callable[[str], None] = LOGGER.warning,
        slurm: Site | None = None,
    ) -> Results:
        """Does whatever is not done yet, and returns the content of results.json.

        `observer` is given the run's status whenever that changes, and `announce` any message for the user.
        With a site as `slurm`, the steps run on that cluster.
        """
        # Steps run whatever they are given, so this is the only check.
        commands = [name for name, node in self.graph.systems.items() if node.runs_commands]
        if commands and not self._allows_commands:
            does = _what_it_does(self.graph.systems[commands[0]].section)
            raise RecipeError(
                f"The system '{commands[0]}' {does}. If you trust this recipe, give --allow-commands."
            )

        def run(workflow: Workflow, observe: Observer | None, on_start: Callable[[], None]) -> None:
            budget = self.recipe.resources
            workflow.run(
                budget, observe, SlurmExecutor(slurm, budget, workflow.work) if slurm else None, on_start
            )

        if self._steering and self._steering.is_outdated:
            self._prepare()
        if self._steering and (texts := self._steering.texts_to_compare):
            # They get a workflow of their own, which leaves the run's status and results as they are.
            aside = Workflow(
                {Path(): Bundle.requiring(*texts)}, self.folder.parent, f"{self.folder.name}/.text"
            )
            run(aside, observer, partial(self._install, announce))
            remove(aside.folder)
            self._prepare()
        while True:
            run(self._workflow, self._observing(observer, announce), partial(self._begin, announce))
            # A user may have enqueued a trial on the study while the search ran.
            if not (self._steering and self._steering.is_outdated):
                return read_results(self.folder)
            self._prepare()

    def _install(self, announce: Callable[[str], None]) -> None:
        for engine in self.graph.engines():
            get_engine(engine).ensure_installed(announce)
        prepare_judges(self.recipe)

    def _begin(self, announce: Callable[[str], None]) -> None:
        self._install(announce)
        if self._steering:
            self._steering.begin(announce)
        else:
            drop_best_so_far(self.folder)
        write_recipe(self.folder, self.graph)

    def _observing(self, observer: Observer | None, announce: Callable[[str], None]) -> Observer:
        """Gives an observer that keeps the search's history and the curves, and then calls the user's."""
        steering, search, summary = self._steering, self._plan.search, cache(self._workflow.summary)
        curves = CurveWriter(self.folder, summary)

        def observe(status: RunStatus) -> None:
            if steering and search:
                steering.observe(list(search.rounds.values()), status, summary, announce)
            curves.observe(status)
            if status.state == "finished":
                drop_best_so_far(self.folder)
            if observer:
                observer(status)

        return observe

    def _prepare(self) -> None:
        self._steering = Steering(self.graph, self.folder) if self.recipe.search.enabled else None
        self._make_plan()
        if not (self._steering and (review := self._steering.history.review)):
            return
        # Rounds that are no longer cached might draw or stop other trials if they were played again.
        if review not in (step.key for step in self.dry_run().having("cached")):
            self._steering.start_again()
            self._make_plan()

    def _make_plan(self) -> None:
        history = self._steering.history if self._steering else None
        self._plan = Plan(SystemPlans(self.graph), self._submissions_folder, history)
        self._workflow = Workflow(self._plan.targets, self.folder.parent, self.recipe.run_name)


def _what_it_does(system: SystemSection) -> str:
    if system.kind != "api":
        return "runs a command or calls a server" if system.folder else "runs a command"
    server = cast(Server.Options, system.options())
    key = f", with the key in {server.key_variable}" if server.key_variable else ""
    return f"sends your text to {server.url}{key}"
