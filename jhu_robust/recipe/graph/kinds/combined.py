"""`combine`: a choice among the translations of systems of any kind."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from jhu_robust.engines import get_engine
from jhu_robust.languages import is_japanese
from jhu_robust.metrics.registry import metric_info, metric_versions
from jhu_robust.metrics.settings import ScoringSettings, usual_tokenizer
from jhu_robust.recipe.graph.models import backend_problems
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Problem
from jhu_robust.settings import part
from jhu_robust.system.combination import Combination
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.training.storing import Combine
from jhu_robust.workflow import Step, package_versions

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans

_METHODS = {"mbr": "minimum Bayes risk", "rescore": "rescoring"}


class CombinedNode(SystemNode):
    @property
    def parent_names(self) -> Sequence[str]:
        return self.section.combine

    @property
    def method(self) -> str:
        """Rescoring has given the better translations, so it is the default wherever it is possible."""
        stated = self.section.model_fields_set
        if "method" in stated:
            return self.section.method
        can_rescore = len(self.parents) > 1 and all(map(_gives_probabilities, self.parents))
        return "rescore" if can_rescore and "metric" not in stated else "mbr"

    @property
    def in_words(self) -> str:
        by = "" if self.section.metric == "chrf" else f" by {metric_info(self.section.metric)['label']}"
        return f"{_METHODS[self.method]}{by} over {', '.join(self.parent_names)}"

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return Combination.abilities

    def in_force(self) -> dict[str, Any]:
        return super().in_force() | {"method": self.method}

    def translator_versions(self) -> dict[str, str]:
        versions = package_versions("fastchrf") if self.method == "mbr" else {}
        if self._scoring:
            versions = metric_versions([self.section.metric], self._scoring)
        for member in self.parents:
            versions |= member.decoder_versions()
            if member.engine and member.models and self.section.decoding.backend == "sockeye":
                versions |= get_engine(member.engine).tools()
        return versions

    def problems(self) -> Iterator[Problem]:
        yield from backend_problems(self, self.key)
        if self.method != "mbr" and "metric" in self.section.model_fields_set:
            yield Problem(
                (*self.key, "metric"),
                "this key is only for `method: mbr`. Rescoring uses probabilities, not a metric.",
            )
        for member in self.parents:
            if member.section.combine:
                yield Problem(
                    self.key,
                    f"cannot be built on '{member.name}', which is itself a combination. "
                    "Name its members instead.",
                )
            elif self.method == "rescore" and not _gives_probabilities(member):
                yield Problem(
                    (*self.key, "method"),
                    f"needs probabilities, which '{member.name}' does not give. Use `mbr`.",
                )

    @property
    def _scoring(self) -> ScoringSettings | None:
        """chrF has no settings. A combination has no KyTea model, so its metric sees Japanese characters."""
        if self.section.metric == "chrf":
            return None
        scoring = part(self.recipe.scoring, ScoringSettings)
        if not self.is_reverse and not scoring.needs_kytea(self.pair.target):
            return scoring
        tokenize = "char" if is_japanese(self.pair.target) else usual_tokenizer(self.pair.target)
        return scoring.model_copy(update={"tokenize": tokenize})

    @property
    def _uses_a_length_penalty(self) -> bool:
        return self.method == "rescore"

    @property
    def _inherited_harden(self) -> None:
        """Each member is hardened on its own."""

    def plan(self, plans: "SystemPlans") -> Step:
        description = self.description(
            engine=self.engine or "",
            models=self.models,
            backend=self.decoding.backend,
            int8=self.decoding.int8,
            combination=part(self.section, CombinationSettings).model_copy(update={"method": self.method}),
            scoring=self._scoring,
            members=len(self.parents),
        )
        return Combine(f"assemble {self.step_name}", description, tuple(map(plans.folder_of, self.parents)))


def _gives_probabilities(system: SystemNode) -> bool:
    return bool(system.abilities & {"score", "rescore"})
