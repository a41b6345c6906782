"""What the plan knows of a system once its steps are made."""

from dataclasses import dataclass

from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.text.settings import TextStages
from jhu_robust.text.stages.choice import stage_versions
from jhu_robust.training.storing import StoreSystem
from jhu_robust.workflow import Input, Step


@dataclass(frozen=True, eq=False)
class PlannedText:
    """The text processing of Sockeye models."""

    owner: str
    """The first system to use it, after which its steps are named."""
    stages: TextStages
    folder: Input
    kytea: Input | None

    def known(self, tag: str | None) -> str | None:
        return tag if tag in self.stages.tags else None


@dataclass(frozen=True, eq=False)
class PlannedSystem:
    node: SystemNode
    folder: StoreSystem
    tools: dict[str, str]
    """The versions of the tools that its translator runs on."""
    weights: tuple[Input, ...] = ()
    """The folders of its Sockeye models, or that of its pretrained model in Transformers' layout."""
    text: PlannedText | None = None
    training: Step | None = None
    interpolation: Step | None = None
    """The step that chooses its share of the second stage's weights."""
    first_stage: "PlannedSystem | None" = None
    """The system behind it that was never adapted, unless it is that system. Of several, it is the first."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def versions(self) -> dict[str, str]:
        """The versions of all that shapes its translations, for the key of a step that translates with it."""
        return self.tools | stage_versions(self.node.harden, self.node.stages)
