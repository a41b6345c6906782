"""`continue_from`: a model whose training starts from another model's weights."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from jhu_robust.engines import Ability
from jhu_robust.recipe.graph.kinds.trained import TrainingNode
from jhu_robust.recipe.graph.models import PlannedModels
from jhu_robust.recipe.problems import Problem
from jhu_robust.training.train import ContinuedTraining
from jhu_robust.training.weights import ChooseShare, Interpolate
from jhu_robust.workflow import Decision, Input

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class ContinuedNode(TrainingNode):
    @property
    def parent_names(self) -> Sequence[str]:
        return [self.section.continue_from or ""]

    @property
    def in_words(self) -> str:
        words = self._training_in_words(f"{self.section.continue_from}, continued")
        return f"{words}; interpolated" if self.section.interpolate else words

    def compared_with(self, scored: Sequence[str]) -> str | None:
        return next(
            (name for name in (self.section.against, self.section.continue_from) if name in scored), None
        )

    def problems(self) -> Iterator[Problem]:
        section = self.section
        if len(self.models) > 1:
            yield Problem(
                (*self.key, "continue_from"), f"'{section.continue_from}' is an ensemble; name one member."
            )
            return
        yield from super().problems()
        if section.mix and not self.mixed_in:
            yield Problem(
                (*self.key, "mix"),
                "there is no general text to mix in: the recipe names no training corpus of "
                f"'{section.continue_from}' that this stage does not use already. Name a corpus in "
                "`mix_from`.",
            )
        if section.interpolate and not self.recipe.validation.general:
            yield Problem(
                (*self.key, "interpolate"),
                "needs a general validation set, to measure how much general BLEU is lost.",
            )

    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        parent = plans.models_of(self.parents[0])
        text = plans.texts_of(self).knowing(self.step_name, parent.text, self.section.train)
        trained = self._outcome(
            ContinuedTraining(**self._training_fields(plans, text), parent=parent.folders[0]), text
        )
        return self._interpolated(plans, parent.folders[0], trained) if self.section.interpolate else trained

    def _needed_abilities(self) -> Mapping[Ability, object]:
        return {**super()._needed_abilities(), "continue": True, "interpolate": self.section.interpolate}

    def _interpolated(self, plans: "SystemPlans", start: Input, trained: PlannedModels) -> PlannedModels:
        """Each share of the new weights is validated as a system of its own, and the best is chosen."""
        (end,), shares = trained.folders, sorted({0.0, *self.section.interpolate})
        folders, validations = {0.0: start, 1.0: end}, []
        for share in shares:
            point = f"{self.name} at {100 * share:g}%"
            folders.setdefault(share, Interpolate(f"interpolate {point}", self.engine, start, end, share))
            plans.add_with_models(point, self.section, replace(trained, folders=(folders[share],)))
            validations.append(plans.validation(point).summary_only())
        limit = self.recipe.scoring.max_general_loss
        choice = ChooseShare(f"choose a share for {self.name}", tuple(shares), tuple(validations), limit)
        chosen = Decision(choice, lambda found: folders[found["share"]], f"assemble and score {self.name}")
        return replace(trained, folders=(chosen,), interpolation=choice)
