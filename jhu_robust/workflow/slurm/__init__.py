"""Steps as Slurm jobs, through submitit."""

from jhu_robust.workflow.slurm.executor import SlurmExecutor
from jhu_robust.workflow.slurm.site import Site

__all__ = ["Site", "SlurmExecutor"]
