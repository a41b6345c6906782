"""What each kind of step asks of a cluster. None of it is part of a key."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from jhu_robust.settings import Amount, Count, CountOrZero, Names, Settings
from jhu_robust.workflow.step import Step


def _flag(value: Any) -> Any:
    return True if value == "true" else value


class Resources(Settings):
    local: bool | None = None
    """Run beside the driver. Default: downloads and bookkeeping do."""
    partition: str | None = None
    account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    minutes: Count = 240
    memory_gb: Amount | None = None
    cores: Count | None = None
    gpus: CountOrZero | None = None
    gpu_type: str | None = None
    setup: Names = ()
    """Shell lines that run first."""
    sbatch: dict[str, Annotated[str | bool, BeforeValidator(_flag)]] = Field(default_factory=dict)
    """Any other option, without its dashes."""


class Site(Settings):
    max_jobs: Count = 20
    max_requeues: CountOrZero = 50
    poll_seconds: Amount = 10
    default: Resources = Resources()
    gpu: Resources = Resources()
    """For the steps that can use one."""
    kinds: dict[str, Resources] = Field(default_factory=dict)

    @property
    def partitions(self) -> set[str | None]:
        return {section.partition for section in (self.default, self.gpu, *self.kinds.values())}

    def resources(self, step: Step) -> Resources:
        """A kind's section holds for its subkinds too: `train` for trials and continued training."""
        lineage = [vars(base)["kind"] for base in reversed(type(step).__mro__) if "kind" in vars(base)]
        layers = [self.default, *[self.gpu] * step.needs.gpu, *filter(None, map(self.kinds.get, lineage))]
        merged: dict[str, Any] = {}
        options: dict[str, Any] = {}
        for layer in layers:
            merged |= layer.model_dump(exclude_unset=True)
            options |= layer.sbatch
        return Resources(**merged | {"sbatch": options})
