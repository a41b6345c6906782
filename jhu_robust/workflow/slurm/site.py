"""What each kind of step asks of a cluster. None of it is part of a key."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from jhu_robust.settings import Amount, Count, CountOrZero, Names, Settings
from jhu_robust.workflow.step import Step


def _flag(value: Any) -> Any:
    return True if value == "true" else value


class Resources(Settings):
    local: bool | None = None
    """Run the step beside the driver, without a GPU. By default only downloads and bookkeeping do."""
    partition: str | None = None
    """Slurm's partition."""
    account: str | None = None
    """Slurm's account."""
    qos: str | None = None
    """Slurm's quality of service."""
    constraint: str | None = None
    """The features that a node must have."""
    minutes: Count = 240
    """The time limit of a job. Give a training well over ten, which is how often it saves. Unit: minutes."""
    memory_gb: Amount | None = None
    """The memory of a job. Unit: GB."""
    cores: Count | None = None
    """The cores of a job. The default is 4, or 4 for each GPU. A step that can use fewer asks for fewer.
    Unit: cores.
    """
    gpus: CountOrZero | None = None
    """The default is 1 where the partition has any. Only a training on Sockeye 3 takes several, by default
    `resources.devices`. Unit: GPUs.
    """
    gpu_type: str | None = None
    """The type of GPU, as Slurm names it."""
    setup: Names = ()
    """Shell lines that run first. So use only a site file that you trust."""
    sbatch: dict[str, Annotated[str | bool, BeforeValidator(_flag)]] = Field(default_factory=dict)
    """Any other options without their dashes, such as `{exclusive: true}`. Your `SBATCH_*` variables are
    ignored.
    """


class Site(Settings):
    """What the steps of a run ask of a Slurm cluster. Changing it reruns nothing."""

    max_jobs: Count = 20
    """How many jobs may be queued or running at a time. Unit: jobs."""
    max_requeues: CountOrZero = 50
    """How often one step may be put back into the queue. Unit: times."""
    poll_seconds: Amount = 10
    """The time between two calls of `squeue`. Unit: seconds."""
    default: Resources = Resources()
    """What every step asks for."""
    gpu: Resources = Resources()
    """What the steps that can use a GPU ask for. It overrides `default`, key by key."""
    kinds: dict[str, Resources] = Field(default_factory=dict)
    """What one kind of step asks for, such as `train`. The kind starts the name of its job. It overrides the
    other two.
    """

    @property
    def partitions(self) -> set[str | None]:
        return {section.partition for section in (self.default, self.gpu, *self.kinds.values())}

    def resources(self, step: Step) -> Resources:
        """Gives what a step requests from Slurm. `kinds.train` also covers trials and continued training."""
        lineage = [vars(base)["kind"] for base in reversed(type(step).__mro__) if "kind" in vars(base)]
        layers = [self.default, *[self.gpu] * step.needs.gpu, *filter(None, map(self.kinds.get, lineage))]
        merged: dict[str, Any] = {}
        options: dict[str, Any] = {}
        for layer in layers:
            merged |= layer.model_dump(exclude_unset=True)
            options |= layer.sbatch
        return Resources(**merged | {"sbatch": options})
