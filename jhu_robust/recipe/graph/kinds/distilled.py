"""`distil_from`: a student, which is trained from the start on another system's translations."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from jhu_robust.recipe.graph.kinds.trained import TrainedNode
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Problem


class DistilledNode(TrainedNode):
    @property
    def parent_names(self) -> Sequence[str]:
        return [self.section.distil_from or ""]

    @cached_property
    def parents(self) -> list[SystemNode]:
        """It needs its teacher's translations, but takes over none of its weights or settings."""
        return []

    @property
    def teacher(self) -> SystemNode | None:
        return next((node for node in self.dependencies if isinstance(node, SystemNode)), None)

    @property
    def vocabulary(self) -> object:
        """Subwords that are learned from its own corpora are learned from the teacher's translations."""
        section = self.section
        translated = sorted(set(section.train) & set(section.text.learn_from or section.train))
        return (super().vocabulary, section.distil_from, translated) if translated else super().vocabulary

    @property
    def in_words(self) -> str:
        return self._training_in_words(f"a student of {self.section.distil_from}, trained")

    def compared_with(self, scored: Sequence[str]) -> str | None:
        return next(
            (name for name in (self.section.against, self.section.distil_from) if name in scored), None
        )

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        if self.teacher and self.teacher.only_sets is not None:
            yield Problem(
                (*self.key, "distil_from"),
                f"'{self.teacher.name}' depends on ready-made translations (`outputs`), so it cannot "
                "translate a student's training text.",
            )
