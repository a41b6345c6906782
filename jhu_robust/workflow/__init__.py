"""Cached steps and their scheduler. Knows nothing about translation."""

from jhu_robust.workflow.budget import BESIDE_DRIVER, ENGINE_NEEDS, Budget, Needs
from jhu_robust.workflow.context import Context, Progress
from jhu_robust.workflow.scheduler import Observer, Workflow
from jhu_robust.workflow.status import RunStatus, StepStatus, read_status
from jhu_robust.workflow.step import Bundle, Decision, File, Input, Role, Step, Summary, package_versions

__all__ = [
    "BESIDE_DRIVER",
    "ENGINE_NEEDS",
    "Budget",
    "Bundle",
    "Context",
    "Decision",
    "File",
    "Input",
    "Needs",
    "Observer",
    "Progress",
    "Role",
    "RunStatus",
    "Step",
    "StepStatus",
    "Summary",
    "Workflow",
    "package_versions",
    "read_status",
]
