"""Builds MXNet's virtual environment in the user's data folder."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from jhu_robust.engines.wheels import PinnedWheel
from jhu_robust.errors import EngineError
from jhu_robust.files import data_home, remove, write_lines

WHEEL = PinnedWheel("sockeye", "1.18.106", "1518a93b96486121fb9d80150914e3a44f6aff72fd4e564411d7fb5b0079b9ad")
MXNET_VERSION = "1.9.1"

# MXNet needs a NumPy below 1.24, which has no build for a later Python. This package needs 3.11.
_PYTHON = "3.11"
_SOCKEYES_NEEDS = (f"mxnet=={MXNET_VERSION}", "numpy==1.23.5", "sacrebleu==1.3.6", "portalocker", "pyyaml")
_OUR_NEEDS = ("filelock", "platformdirs", "pydantic>=2.7,<3")
_WHOLE = "installed.txt"


def folder() -> Path:
    return data_home() / "engines" / f"mxnet-{MXNET_VERSION}"


def python() -> Path:
    return folder() / "bin" / "python"


def is_installed() -> bool:
    return (folder() / _WHOLE).is_file() and python().exists() and WHEEL.is_installed()


def obstacle(given: Path | None = None) -> str | None:
    if (here := (platform.system(), platform.machine())) != ("Linux", "x86_64"):
        return f"MXNet runs only on Linux on x86_64, and this is {' on '.join(here)}."
    if given and (found := _version_of(given)) != _PYTHON:
        return f"MXNet needs Python {_PYTHON}, and {given} is {found or 'not a Python that runs'}."
    if not (given or is_installed() or _base_python()):
        return (
            f"MXNet needs Python {_PYTHON}, and there is no python{_PYTHON} on the PATH. "
            "Install one, then run `jhu-robust engine install mxnet --python PATH`."
        )
    return None


def install(announce: Callable[[str], None], wheel: Path | None = None, base: Path | None = None) -> None:
    """`wheel` is Sockeye's. `base` is the Python to build on; without one, a whole environment is kept."""
    if reason := obstacle(base):
        raise EngineError(reason)
    WHEEL.install(announce, wheel, engine="mxnet")
    with FileLock(f"{folder()}.lock"):
        if is_installed() and not base:
            return
        announce(f"Installing MXNet {MXNET_VERSION} into {folder()} (300 MB)")
        # An environment cannot be built aside, since its scripts name their folder.
        earlier = folder().with_name(f"{folder().name}.earlier")
        if is_installed():
            remove(earlier)
            folder().rename(earlier)
        remove(folder())
        try:
            _build(base or _base_python())
        except BaseException:
            remove(folder())
            if earlier.exists():
                earlier.rename(folder())
            raise
        remove(earlier)


def _build(base: Path | None) -> None:
    pip = (python(), "-m", "pip", "--disable-pip-version-check", "--quiet")
    _run("make a virtual environment", base, "-m", "venv", folder())
    hint = " Without a network, set PIP_FIND_LINKS to a folder of the wheels (docs/engines.md)."
    _run("install MXNet", *pip, "install", *_SOCKEYES_NEEDS, *_OUR_NEEDS, hint=hint)
    _run("load MXNet", python(), "-c", "import mxnet", hint=" It needs libquadmath and libgomp.")
    write_lines(folder() / _WHOLE, [*_SOCKEYES_NEEDS, *_OUR_NEEDS])


def _run(purpose: str, *command: object, hint: str = "") -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        lines = list(map(str.strip, (done.stderr or done.stdout).strip().splitlines()))
        # pip ends with notes that name no cause.
        errors = [line for line in lines if line.startswith("ERROR")]
        cause = (errors or lines or [f"status {done.returncode}"])[-1]
        raise EngineError(f"Could not {purpose}: {cause.rstrip('.')}.{hint}")


def _base_python() -> Path | None:
    if platform.python_version().startswith(f"{_PYTHON}."):
        return Path(sys.executable)
    found = shutil.which(f"python{_PYTHON}")
    return Path(found) if found and _version_of(Path(found)) == _PYTHON else None


def _version_of(program: Path) -> str | None:
    script = "import sys; print('%d.%d' % sys.version_info[:2])"
    try:
        done = subprocess.run([program, "-c", script], capture_output=True, text=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()
