"""`ensemble`: models of one vocabulary that decode together."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from jhu_robust.recipe.graph.models import ModelsNode, PlannedModels
from jhu_robust.recipe.problems import Problem

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class EnsembleNode(ModelsNode):
    @property
    def parent_names(self) -> Sequence[str]:
        return self.section.ensemble

    @property
    def in_words(self) -> str:
        return f"ensemble of {', '.join(self.parent_names)}"

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        key, (first, *others) = (*self.key, "ensemble"), cast(list[ModelsNode], self.parents)
        if not others:
            yield Problem(key, "an ensemble needs two systems or more.")
        if any(member.engine != first.engine for member in others):
            listing = ", ".join(dict.fromkeys(f"'{each.name}' is on {each.engine}" for each in self.parents))
            yield Problem(
                key,
                f"the members of an ensemble need one engine, but {listing}. "
                "Use `combine` for systems on different engines.",
            )
        advice = "Give them the same `text` section, with the same `learn_from`."
        if self.rests_on_a_student:
            advice += " A student learns subwords from its teacher's translations, so you may need `combine`."
        for member in others:
            if member.vocabulary != first.vocabulary:
                yield Problem(
                    key, f"'{first.name}' and '{member.name}' have different vocabularies. {advice}"
                )

    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        members = list(map(plans.models_of, self.parents))
        text = members[0].text
        if any(member.text is not text for member in members):
            later_stages = (each.section for each in self.lineage if each.section.continue_from)
            taught = (corpus for stage in later_stages for corpus in stage.train)
            text = plans.texts_of(self).knowing(self.step_name, text, taught)
        return PlannedModels(text, tuple(folder for member in members for folder in member.folders))
