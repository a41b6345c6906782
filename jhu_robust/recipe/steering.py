"""Carries a search from one run of its recipe to the next, however the recipe has changed in between."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.errors import InputError, RecipeError
from jhu_robust.evaluation.finished_systems import (
    has_finished_system,
    keep_best_so_far,
    keep_study,
    next_study_folder,
)
from jhu_robust.recipe.check.search import obstacle_to_trial
from jhu_robust.recipe.graph.graph import Graph, build_nodes
from jhu_robust.recipe.graph.outline import outline_of
from jhu_robust.recipe.graph.trials import (
    TrialTemplate,
    rungs,
    second_stage_digest,
    typed_dimensions,
    typed_settings,
)
from jhu_robust.recipe.plan.search import ensembles_in
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.search_facts import (
    DIGITS_OF_A_CHECKSUM,
    known_texts,
    search_facts,
    text_fact,
    text_steps,
)
from jhu_robust.recipe.stored import recipe_of
from jhu_robust.results.run import Results, read_results
from jhu_robust.search.history import Change, Facts, History, TrialRecord, in_words
from jhu_robust.search.rounds import Round, standing
from jhu_robust.search.space import keys_set_by
from jhu_robust.search.steps import Review, orders_in, trials_in
from jhu_robust.search.study import Studies
from jhu_robust.search.trial import Order
from jhu_robust.workflow import RunStatus, Step, Summary, read_status
from jhu_robust.workflow.fingerprint import digest
from jhu_robust.workflow.store import Store, files_under


class Steering:
    """Decides which study a run belongs to and which trials it starts from, and says so before any work.

    Making one writes nothing, so a dry run can use it too.
    """

    def __init__(self, graph: Graph, run: Path) -> None:
        recipe, plans = graph.recipe, SystemPlans(graph)
        self._graph, self._recipe, self._run, self._store = graph, recipe, run, Store(run.parent)
        self._dimensions, self._studies = typed_dimensions(recipe), Studies(run)
        self.notices: list[str] = []
        self._text_steps = text_steps(plans.corpora)
        template, is_new = plans.named(recipe.stages[0]), not self._studies.histories
        if is_new and (recovered := _recovered_history(run, self._text_steps, template.versions)):
            self._studies.adopt(recovered)
        additions = self._studies.additions()
        facts = search_facts(graph, template.node, template.versions, self._checksum)
        facts.training.update(known_texts(self._text_steps, self._store))
        self._leaves_a_study = False
        self.history = self._chosen_history(facts)
        for addition in additions:
            cause = (
                "It was not enqueued, and results from elsewhere cannot be compared with the run's own. "
                "Use `enqueue_trial` instead."
            )
            if addition.is_enqueued and not (cause := obstacle_to_trial(recipe, addition.settings) or ""):
                self.history.requests.append(addition.settings)
                self.notices.append(f"{addition.label} joins the search.")
            else:
                self.history.refusals.append(f"{addition.label} is refused. {cause}")
                self.notices.append(f"warning: {self.history.refusals[-1]}")
        if (method := self._method()) != self.history.method or facts != self.history.facts:
            self._take_up_changes(facts)
            self.history.method = method
        if self.texts_to_compare:
            self.notices.append(
                "The search's text is read and cleaned again. "
                "If it turns out to have changed, a new study starts."
            )

    @property
    def texts_to_compare(self) -> list[Step]:
        """The steps that must run before it is known whether the stored trials still count."""
        unknown = self._unknown_texts().values()
        return list(unknown) if self.history.begun else []

    @property
    def is_outdated(self) -> bool:
        return self._studies.is_outdated

    def start_again(self) -> None:
        """Has the plan start from the trials as they stand, rather than from the rounds that led there."""
        requests = [each for each in self.history.requests if not obstacle_to_trial(self._recipe, each)]
        picked = list(map(typed_settings, [*requests, *self._recipe.search.enqueue]))
        self.history.start_again(picked, self._dimensions, TrialTemplate.of(self._recipe))

    def begin(self, announce: Callable[[str], None]) -> None:
        """Call it before the run replaces any file in its folder."""
        for notice in self.notices:
            announce(notice)
        if self._leaves_a_study:
            keep_study(self._run)
        else:
            keep_best_so_far(self._run)
        self.notices, self._leaves_a_study = [], False
        self._store.save_input_digests()
        self._studies.record(self.history.trials, self._dimensions, announce)

    def observe(
        self,
        rounds: Sequence[Round],
        status: RunStatus,
        summary_of: Callable[[str], Summary],
        announce: Callable[[str], None],
    ) -> None:
        now = standing(rounds, self.history.latest, status, summary_of)
        self.history.latest, self.history.review = now.records, now.review
        if self.texts_to_compare:
            self.history.facts.training.update(known_texts(self._unknown_texts(), self._store))
        _note_second_stages(self.history, self._recipe, status.subjects("train", "cached", "done"))
        if status.state == "finished":
            _note_best_ensemble(self.history, read_results(self._run))
        self._studies.record(now.trials, self._dimensions, announce)

    def _unknown_texts(self) -> dict[str, Step]:
        known = self.history.facts.training
        return {label: step for label, step in self._text_steps.items() if label not in known}

    def _chosen_history(self, facts: Facts) -> History:
        histories = self._studies.histories
        if not histories:
            histories.append(History(facts))
        present = histories[-1]
        if not (changes := present.changes(facts, self._dimensions).of_training):
            return present
        fitting = [each for each in histories if not each.changes(facts, self._dimensions).of_training]
        chosen = fitting[-1] if fitting else History(facts, cause=in_words(changes))
        histories[:] = [each for each in histories if each is not chosen] + [chosen]
        if present.begun:
            what = f"goes back to the study '{chosen.name}'" if fitting else "starts a new study"
            self._leave(
                f"The search {what}, because new results would not be comparable with the earlier ones",
                changes,
            )
        return chosen

    def _take_up_changes(self, facts: Facts) -> None:
        history, search, trials = self.history, self._recipe.search, self._recipe.search.trials
        draws = digest([repr(self._dimensions), search.sampler, search.seed, trials])
        changes, kept = history.changes(facts, self._dimensions), len(history.begun)
        history.keep_values(changes.of_varied_settings)
        if kept and changes.of_scoring:
            history.score_again(changes.of_scoring, facts)
            what = f"goes back to the study '{history.name}'" if history.name else "starts a new study"
            self._leave(f"The search {what}, where its trials go on or are scored again", changes.of_scoring)
        searched = keys_set_by(self._dimensions)
        if kept and (fixed := [each for each in changes.of_varied_settings if each.key not in searched]):
            self.notices.append(
                "The existing trials keep their settings, and this change applies only to new trials: "
                f"{in_words(fixed)}."
            )
        history.facts = facts
        self.start_again()
        if kept and (added := max(trials, len(history.start)) - kept):
            self.notices.append(f"The search keeps its {kept} trials, and adds up to {added} more.")
        elif kept:
            advice = f" To draw more, raise search.trials above {kept}." if draws != history.draws else ""
            self.notices.append(f"The search keeps its {kept} trials.{advice}")
        history.draws = draws

    def _leave(self, what: str, changes: Sequence[Change]) -> None:
        self._leaves_a_study = True
        self.notices.append(f"{what}: {in_words(changes)}.")
        if has_finished_system(self._run):
            self.notices[-1] += f" The earlier systems and results stay in {next_study_folder(self._run)}."

    def _method(self) -> str:
        search = self._recipe.search
        own = search.model_dump(
            mode="json", include={"sampler", "seed", "batch", "trials", "top", "ensemble"}
        )
        picked = [*self.history.requests, *map(typed_settings, search.enqueue)]
        return digest([own, repr(self._dimensions), picked, rungs(self._recipe), self._graph.named_trials])

    def _checksum(self, path: Path) -> str:
        checksums = [self._store.input_digest(file) for _, file in files_under(path)]
        return (checksums[0] if path.is_file() else digest(checksums))[:DIGITS_OF_A_CHECKSUM]


def _note_second_stages(history: History, recipe: Recipe, trained: Container[str]) -> None:
    """A grown search keeps what it has made of its trials. `trained` are the names of finished systems."""
    history.latest = [
        replace(record, stage_2=second_stage_digest(recipe, record.trial))
        if f"{record.trial.name}-adapted" in trained
        else record
        for record in history.latest
    ]


def _note_best_ensemble(history: History, results: Results) -> None:
    members = ensembles_in(results["search"]).get(results["best"]) if "search" in results else None
    if members and set(members) not in map(set, history.best_ensembles):
        history.best_ensembles.append(members)


def _recovered_history(run: Path, texts: dict[str, Step], versions: dict[str, str]) -> History | None:
    """Rebuilds the history of a search from its status and the cache, since the first release stored none.

    It gives None where the run has had no search, or too little is left of it. Its trainings still count.
    """
    with suppress(FileNotFoundError, InputError, RecipeError, ValidationError):
        recipe, status, store = Recipe.model_validate(recipe_of(run)), read_status(run), Store(run.parent)
        done = {step.name: step.key for step in status.having("cached", "done") if step.key}
        reviews = [key for key in done.values() if key.startswith(f"{Review.kind}-")]
        if not (recipe.search.enabled and reviews and (last := store.manifest(reviews[-1]))):
            return None
        outline, first = outline_of(recipe), recipe.stages[0]
        facts = search_facts(outline, build_nodes(outline, [first], {})[first], versions, None)
        facts.scoring.pop("harden", None)  # that release had no stages to choose among
        for label, step in texts.items():
            if step.name in done and (manifest := store.manifest(done[step.name])):
                facts.training[label] = text_fact(
                    {name: file.sha256 for name, file in manifest.files.items()}
                )
        history = History(facts, latest=list(_recovered_records(last.summary, status, recipe.search.sampler)))
        adapted = (f"{trial.name}-adapted" for trial in history.trials)
        _note_second_stages(history, recipe, [name for name in adapted if f"train {name}" in done])
        with suppress(FileNotFoundError, InputError):
            _note_best_ensemble(history, read_results(run))
        return history
    return None


def _recovered_records(review: Summary, status: RunStatus, sampler: str) -> Iterator[TrialRecord]:
    """That release gave its steps no roles, so a training is looked up under the name that it had then."""
    begun = {step.name for step in status.steps if step.state != "waiting" or step.detail.startswith("was ")}
    orders = {order.number: order for order in orders_in(review)}
    for trial in trials_in(review):
        order = orders.get(trial.number)
        until = f" to checkpoint {order.checkpoints}" if order and order.checkpoints else ""
        if not (order and f"train {trial.name}{until}" in begun):
            last = Order(trial.number, None if trial.has_ended else len(trial.curve), trial.bleu is not None)
            order = None if trial.state == "waiting" else last
        yield TrialRecord(replace(trial, origin=trial.origin or sampler), order)
