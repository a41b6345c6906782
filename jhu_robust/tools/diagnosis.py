"""Tries out what a run needs of this machine."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

from jhu_robust.engines import comet, get_engine
from jhu_robust.errors import EngineError, JhuRobustError
from jhu_robust.notices import LOGGER
from jhu_robust.recipe.loading import load_site
from jhu_robust.system.probe import try_device
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.gpus import busy_advice, driver_fault, find_gpus
from jhu_robust.workflow.slurm.queue import nodes_of

_FOR_PRETRAINED_MODELS = ("transformers", "peft", "sentence_transformers")
# Those with compiled code, which can be installed and still not load.
_LIBRARIES = ("ctranslate2", "fastchrf", "lxml.etree", "Mykytea", "numpy", "sentencepiece")


class Finding(NamedTuple):
    """The outcome of one check of this machine."""

    verdict: Literal["ok", "absent", "FAILED"]
    """`absent` is not a fault. It marks an optional part that is not installed or not available."""
    subject: str
    detail: str


_NO_SLURM = Finding("absent", "Slurm", "no cluster answers; only --executor slurm needs one")


def diagnose(work: Path | str = "work", site: Path | str | None = None) -> Iterator[Finding]:
    """Checks the installation, the work folder, each device and Slurm, and gives each finding as it is made.

    It trains and decodes with a tiny model on each device. `site` is a site file to try on Slurm.
    """
    yield _tried("libraries", _load_libraries)
    yield _tried("work folder", partial(_write_and_lock, Path(work)))
    yield from _device_findings(f"{available_cores()} CPU cores", "sockeye", "")
    free, busy = find_gpus()
    for gpu in free:
        yield from _device_findings(f"GPU {gpu}", "sockeye", gpu)
    for gpu in busy:
        yield Finding("absent", f"GPU {gpu}", f"it is busy, and was left alone. {busy_advice([gpu])}")
    if fault := driver_fault():
        yield Finding("FAILED", "GPU", fault)
    elif not (free or busy):
        yield Finding("absent", "GPU", "the demo and small scales need none")
    if get_engine("mxnet").is_installed():
        yield from _device_findings("MXNet", "mxnet", "")
    else:
        yield Finding("absent", "MXNet", "only `engine: mxnet` and models of Sockeye 1.18 need it")
    if comet.ENVIRONMENT.is_installed():
        yield Finding("ok", "COMET", f"its library is in {comet.ENVIRONMENT.folder}; no model was tried")
    else:
        yield Finding("absent", "COMET", "only that metric needs it: jhu-robust engine install comet")
    if missing := [name for name in _FOR_PRETRAINED_MODELS if not find_spec(name)]:
        advice = "only pretrained models and embeddings need it: pip install '.[pretrained]'"
        yield Finding("absent", missing[0], advice)
    slurm = (
        _tried("Slurm", partial(_ask_slurm, Path(site) if site else None))
        if site or shutil.which("sbatch")
        else _NO_SLURM
    )
    yield slurm if site or slurm.verdict == "ok" else _NO_SLURM


def _tried(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding("ok", subject, check())
    except (JhuRobustError, OSError, NotImplementedError) as error:
        return Finding("FAILED", subject, str(error))


def _load_libraries() -> str:
    # In a child, since a library built for another processor ends its process.
    child = subprocess.run(
        [sys.executable, "-P", "-c", f"import {', '.join(_LIBRARIES)}"], capture_output=True, text=True
    )
    if child.returncode:
        cause = (child.stderr.strip().splitlines() or [f"status {child.returncode}"])[-1]
        raise EngineError(
            f"A library does not load ({cause}). Install jhu-robust again in a new environment."
        )
    return f"load in Python {sys.version.split()[0]}"


def _write_and_lock(work: Path) -> str:
    nearest = next(folder for folder in (work.absolute(), *work.absolute().parents) if folder.exists())
    with tempfile.TemporaryDirectory(dir=nearest) as folder, FileLock(Path(folder, "lock"), timeout=5):
        Path(folder, "text").write_text("text")
    return f"{work} can be written and locked; {shutil.disk_usage(nearest).free / 10**9:,.1f} GB are free"


def _device_findings(subject: str, engine_name: str, gpu: str) -> Iterator[Finding]:
    """A GPU on which only CTranslate2 fails is still of use, because torch then decodes on it."""
    try:
        tried = try_device(engine_name, gpu, LOGGER.warning)
    except (JhuRobustError, OSError) as error:
        yield Finding("FAILED", subject, str(error))
        return
    yield Finding(
        "ok",
        subject,
        f"a tiny model trains with {tried.trained_by}, and decodes with {' and '.join(tried.decoders)}",
    )
    if tried.ctranslate2_fault:
        yield Finding(
            "absent", f"CTranslate2 on {subject}", f"{tried.ctranslate2_fault} Until then, torch decodes."
        )


def _ask_slurm(file: Path | None) -> str:
    site = load_site(file)
    nodes = [nodes_of(partition) for partition in site.partitions]
    gpus = "with" if any(each.have_gpus for each in nodes) else "without"
    return f"answers; nodes have up to {max(each.most_cores for each in nodes)} cores, {gpus} GPUs"
