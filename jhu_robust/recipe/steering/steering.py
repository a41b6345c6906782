"""Decides which study a run belongs to and which trials it starts from, and says so before any work."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jhu_robust.evaluation.finished_systems import (
    has_finished_system,
    keep_best_so_far,
    keep_study,
    next_study_folder,
)
from jhu_robust.recipe.check.search import obstacle_to_trial
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.trials import TrialTemplate, rungs, typed_dimensions, typed_settings
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.steering.facts import search_facts
from jhu_robust.recipe.steering.migration import recovered_history
from jhu_robust.recipe.steering.outcomes import note_best_ensemble, note_second_stages
from jhu_robust.recipe.steering.texts import DIGITS_OF_A_CHECKSUM, known_texts, text_steps
from jhu_robust.results.run import read_results
from jhu_robust.search.history import Change, Facts, History, in_words
from jhu_robust.search.rounds import Round, standing
from jhu_robust.search.space import keys_set_by
from jhu_robust.search.study import Studies
from jhu_robust.workflow import RunStatus, Step, Summary
from jhu_robust.workflow.fingerprint import digest
from jhu_robust.workflow.store import Store, files_under


class Steering:
    """Making one writes nothing, so a dry run can use it too."""

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._recipe, self._run, self._store = recipe, run, Store(run.parent)
        self._dimensions, self._studies = typed_dimensions(recipe), Studies(run)
        self.notices: list[str] = []
        self._text_steps = text_steps(recipe)
        if not self._studies.histories and (recovered := recovered_history(run, self._text_steps)):
            self._studies.adopt(recovered)
        additions, facts = self._studies.additions(), search_facts(recipe, self._checksum)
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
        note_second_stages(self.history, self._recipe, status)
        if status.state == "finished":
            note_best_ensemble(self.history, read_results(self._run))
        self._studies.record(now.trials, self._dimensions, announce)

    def _unknown_texts(self) -> dict[str, Step]:
        return {
            label: step
            for label, step in self._text_steps.items()
            if label not in self.history.facts.training
        }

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
        return digest(
            [own, repr(self._dimensions), picked, rungs(self._recipe), Graph(self._recipe).named_trials]
        )

    def _checksum(self, path: Path) -> str:
        checksums = [self._store.input_digest(file) for _, file in files_under(path)]
        return (checksums[0] if path.is_file() else digest(checksums))[:DIGITS_OF_A_CHECKSUM]
