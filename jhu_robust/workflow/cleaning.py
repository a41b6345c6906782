"""Frees the disk that no result needs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.files import remove
from jhu_robust.workflow.slurm.queue import Queue
from jhu_robust.workflow.status import STATUS_FILE, RunStatus, read_status
from jhu_robust.workflow.step import step_kinds
from jhu_robust.workflow.store import Store


def clean(work: Path, everything: bool = False, dry_run: bool = False) -> dict[str, int]:
    """Returns the bytes freed, by what held them. Run folders and manifests are never touched."""
    store = Store(work)
    if not (store.root / "manifests").is_dir():
        raise InputError(f"{work} is not a work folder: it has no cache/manifests.")
    if any(store.root.glob("scratch/slurm-*")) and (jobs := Queue(work).live_jobs()):
        raise WorkflowError(f"Slurm jobs still use {work}. Wait for them, or: scancel {' '.join(jobs)}")
    with store.held(alone=True):
        runs = {file.parent.name: read_status(file.parent) for file in sorted(work.glob(f"*/{STATUS_FILE}"))}
        doomed = _not_needed(store, runs, everything)
        freed = _bytes_freed(doomed)
        for path in () if dry_run else (path for paths in doomed.values() for path in paths):
            remove(path)
    return freed


def _not_needed(store: Store, runs: dict[str, RunStatus], everything: bool) -> dict[str, list[Path]]:
    unfinished = [name for name, status in runs.items() if status.state != "finished"]
    if everything and unfinished:
        raise WorkflowError(
            f"{unfinished[0]} has not finished, so --all cannot tell which files it still needs. "
            "Finish it or delete its folder, or leave out --all."
        )
    disposable = {kind for kind, step in step_kinds().items() if step.disposable}
    outputs = set(store.root.glob("outputs/*"))
    texts = {path for path in outputs if path.name.rpartition("-")[0] in disposable}
    doomed = {
        "leftovers of stopped steps": [*store.root.glob("scratch/*")],
        "intermediate text": sorted(texts - _outputs(store, (runs[name] for name in unfinished))),
    }
    if everything:
        doomed["results of earlier plans"] = sorted(outputs - texts - _outputs(store, runs.values()))
        doomed["state for resuming trainings"] = [*store.root.glob("trainings/*")]
    return doomed


def _outputs(store: Store, runs: Iterable[RunStatus]) -> set[Path]:
    return {store.output(step.key) for run in runs for step in run.steps if step.key}


def _bytes_freed(doomed: dict[str, list[Path]]) -> dict[str, int]:
    """A file with several names is freed with the last of them."""
    freed, names = dict.fromkeys(doomed, 0), Counter[int]()
    for label, paths in doomed.items():
        for stat in (file.lstat() for path in paths for file in _files(path)):
            names[stat.st_ino] += 1
            freed[label] += stat.st_size * (names[stat.st_ino] == stat.st_nlink)
    return freed


def _files(path: Path) -> Iterator[Path]:
    return (file for file in (path, *path.rglob("*")) if file.is_file())
