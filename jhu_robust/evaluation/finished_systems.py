"""The best system that a run has finished, also while a changed search replaces its results."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.errors import InputError
from jhu_robust.evaluation.selection import BEST, VALIDATION_FILE, VALIDATION_FORMAT
from jhu_robust.files import link_or_copy, remove
from jhu_robust.notices import LOGGER
from jhu_robust.records import read_record
from jhu_robust.system.description import Description
from jhu_robust.workflow import RunStatus, read_status
from jhu_robust.workflow.status import write_status

_BEST_SO_FAR = "best-so-far"
_EARLIER_STUDIES = "earlier-studies"
_RECIPE_FILE = "recipe.json"


@dataclass(frozen=True)
class _Validation:
    merit: float
    loses_too_much: bool = False


def best_finished_system(run: Path) -> Path:
    """Its folder lies in the `systems` of this run, or of a part of the run that was set aside."""
    if best := _best(run):
        return best
    for earlier in reversed(_earlier_studies(run)):
        if best := _best(earlier):
            LOGGER.warning(
                "The present study has finished no system yet, so the best system of the earlier study in %s "
                "is used.",
                earlier,
            )
            return best
    raise InputError(f"{run} has no finished system yet. See `jhu-robust status {run}`.")


def has_finished_system(run: Path) -> bool:
    with suppress(InputError):
        return bool(_best(run))
    return False


def keep_best_so_far(run: Path) -> None:
    """Sets the best system aside until the run has finished again, which then calls `drop_best_so_far`."""
    if has_finished_system(run) and (best := _best(run)) and best.parent.parent == run:
        name = Description.read(best).name
        own = {Path("systems", name), Path("outputs", name)}
        _set_aside(run, [path for path in _published(run) if own & {path, path.parent}], run / _BEST_SO_FAR)


def drop_best_so_far(run: Path) -> None:
    remove(run / _BEST_SO_FAR)


def keep_study(run: Path) -> None:
    """Sets aside all that the run has published, as a run folder of its own."""
    folder = next_study_folder(run)
    if has_finished_system(run):
        _set_aside(run, _published(run), folder)
        if (run / _BEST_SO_FAR).exists():
            (run / _BEST_SO_FAR).rename(folder / _BEST_SO_FAR)
        # Until the next status is written, the last one would offer these systems as the new study's.
        write_status(run, RunStatus("stopped", read_status(run).steps, []))


def next_study_folder(run: Path) -> Path:
    return (
        run / _EARLIER_STUDIES / str(max((int(each.name) for each in _earlier_studies(run)), default=0) + 1)
    )


def _best(run: Path) -> Path | None:
    if Path("systems", BEST) in _published(run):
        return run / "systems" / BEST
    scores = _validations(run)
    if (run / _BEST_SO_FAR).is_dir():
        scores |= _validations(run / _BEST_SO_FAR)
    return max(scores, key=lambda each: (not scores[each].loses_too_much, scores[each].merit), default=None)


def _validations(run: Path) -> dict[Path, _Validation]:
    published = _published(run)
    return {
        run / "systems" / file.parent.name: read_record(run / file, VALIDATION_FORMAT, _Validation)
        for file in published
        if file.name == VALIDATION_FILE and Path("systems", file.parent.name) in published
    }


def _published(run: Path) -> list[Path]:
    paths = map(Path, read_status(run).published)
    return [path for path in paths if not path.is_absolute() and (run / path).exists()]


def _earlier_studies(run: Path) -> list[Path]:
    numbered = (each for each in run.glob(f"{_EARLIER_STUDIES}/*") if each.name.isdecimal())
    return sorted(numbered, key=lambda each: int(each.name))


def _set_aside(run: Path, paths: list[Path], folder: Path) -> None:
    """The run replaces a file by renaming another over it, so a link keeps the old content."""
    remove(draft := folder.with_name(f".{folder.name}.partial"))
    for path in (*paths, Path(_RECIPE_FILE)):
        if (run / path).exists():
            link_or_copy(run / path, draft / path)
    write_status(draft, RunStatus("stopped", [], list(map(str, paths))))
    remove(folder)
    draft.rename(folder)
