"""Errors that a user can act on. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable


class JhuRobustError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(JhuRobustError):
    """A file or an argument cannot be used as it is."""


class DownloadError(JhuRobustError):
    """A corpus could not be had from its address."""


class RecipeError(JhuRobustError):
    """A recipe is malformed or asks for something impossible."""


class SubmissionError(JhuRobustError):
    """A submission would be refused by the task's organisers."""


class EngineError(JhuRobustError):
    """An engine could not be installed, or could not finish a job."""


class DivergedError(EngineError):
    """A training's loss stopped being meaningful."""


class OutOfMemoryError(EngineError):
    """A job did not fit in the memory of its device."""


class GpuUnusableError(EngineError):
    """One backend cannot run on the GPU that it was given. Another may."""


class WorkflowError(JhuRobustError):
    """A run could not be started or finished."""


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    names = sorted(valid)
    if close := difflib.get_close_matches(wrong.lower(), names, n=1, cutoff=0.6):
        return f"Did you mean '{close[0]}'?"
    return f"The choices are: {', '.join(names)}." if names else "None is defined."
