"""Installs into the user's data folder what cannot be a dependency: Sockeye's wheel, or an environment."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jhu_robust.errors import EngineError
from jhu_robust.files import data_home, remove, sha256, write_lines, written_aside

_OUR_NEEDS = ("filelock", "platformdirs", "pydantic>=2.7,<3")
_WHOLE = "installed.txt"


@dataclass(frozen=True)
class SockeyeWheel:
    """One release of Sockeye, which is unpacked without its dependencies."""

    version: str
    checksum: str
    engine: str
    """The name of its engine in `jhu-robust engine install`."""
    title = "Sockeye"

    @property
    def folder(self) -> Path:
        return data_home() / "engines" / f"sockeye-{self.version}"

    def is_installed(self) -> bool:
        return (self.folder / "sockeye" / "__init__.py").is_file()

    def install(self, announce: Callable[[str], None], wheel: Path | None = None) -> None:
        """Unless `wheel` is given, pip fetches it, because only pip knows the user's package index."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"), tempfile.TemporaryDirectory() as downloads:
            if wheel is None and self.is_installed():
                return
            announce(f"Installing sockeye {self.version} into {self.folder}")
            wheel = wheel or self._download(Path(downloads))
            if (found := sha256(wheel)) != self.checksum:
                raise EngineError(
                    f"{wheel} is not the sockeye {self.version} wheel: "
                    f"its SHA-256 is {found}, not {self.checksum}."
                )
            with written_aside(self.folder) as aside, zipfile.ZipFile(wheel) as archive:
                archive.extractall(aside)

    def _download(self, folder: Path) -> Path:
        requirement = f"sockeye=={self.version}"
        pip = (sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:")
        hint = (
            f"\nFetch it elsewhere with `pip download --no-deps {requirement}`, "
            f"then run `jhu-robust engine install {self.engine} --wheel FILE`."
        )
        _run(f"download {requirement}", *pip, "--dest", folder, requirement, hint=hint)
        return next(folder.glob("*.whl"))


@dataclass(frozen=True)
class OwnEnvironment:
    """A virtual environment for a library whose pins clash with ours."""

    title: str
    """What messages call the library."""
    module: str
    """The library's module, which is also its name in `jhu-robust engine install`."""
    version: str
    pythons: Sequence[str]
    """The releases of Python that it runs on, the preferred one first."""
    size: str
    requirements: Callable[[], Sequence[str]]
    loading_hint: str = ""
    only_on: str | None = None
    """The one kind of machine that has a build of the library, such as `Linux on x86_64`."""

    @property
    def folder(self) -> Path:
        return data_home() / "engines" / f"{self.module}-{self.version}"

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    def is_installed(self) -> bool:
        return (self.folder / _WHOLE).is_file() and self.python.exists()

    def obstacle(self, given: Path | None = None) -> str | None:
        """Says why it cannot be built on the given Python, or else on any that this machine has."""
        if self.only_on not in (None, here := f"{platform.system()} on {platform.machine()}"):
            return f"{self.title} runs only on {self.only_on}, and this is {here}."
        need = f"{self.title} needs Python {' or '.join(self.pythons)}"
        if given and (found := _version_of(given)) not in self.pythons:
            return f"{need}, and {given} is {found or 'not a Python that runs'}."
        if not (given or self.is_installed() or self._base_python()):
            return (
                f"{need}, and there is no python{self.pythons[0]} on the PATH. "
                f"Install one, then run `jhu-robust engine install {self.module} --python PATH`."
            )
        return None

    def install(self, announce: Callable[[str], None], base: Path | None = None) -> None:
        """`base` is the Python to build on. Without one, an environment that is whole already is kept."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            if self.is_installed() and not base:
                return
            announce(f"Installing {self.title} {self.version} into {self.folder} ({self.size})")
            # An environment cannot be built aside, since its scripts name their folder.
            earlier = self.folder.with_name(f"{self.folder.name}.earlier")
            if self.is_installed():
                remove(earlier)
                self.folder.rename(earlier)
            remove(self.folder)
            try:
                self._build([*self.requirements(), *_OUR_NEEDS], base or self._base_python())
            except BaseException:
                remove(self.folder)
                if earlier.exists():
                    earlier.rename(self.folder)
                raise
            remove(earlier)

    def _build(self, requirements: Sequence[str], base: Path | None) -> None:
        # Python compiles the few modules that are used, which saves half the time.
        pip = (self.python, "-m", "pip", "--disable-pip-version-check", "--quiet", "install", "--no-compile")
        _run("make a virtual environment", base, "-m", "venv", self.folder)
        hint = " Without a network, set PIP_FIND_LINKS to a folder of the wheels (docs/engines.md)."
        _run(f"install {self.title}", *pip, *requirements, hint=hint)
        _run(f"load {self.title}", self.python, "-c", f"import {self.module}", hint=self.loading_hint)
        write_lines(self.folder / _WHOLE, requirements)

    def _base_python(self) -> Path | None:
        if platform.python_version().rpartition(".")[0] in self.pythons:
            return Path(sys.executable)
        found = (Path(path) for release in self.pythons if (path := shutil.which(f"python{release}")))
        return next((path for path in found if _version_of(path) in self.pythons), None)


def _run(purpose: str, *command: object, hint: str = "") -> None:
    left_out = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        lines = list(map(str.strip, (done.stderr or done.stdout).strip().splitlines()))
        # pip ends with notes that name no cause.
        errors = [line for line in lines if line.startswith("ERROR")]
        cause = (errors or lines or [f"status {done.returncode}"])[-1]
        raise EngineError(f"Could not {purpose}: {cause.rstrip('.')}.{hint}")


def _version_of(program: Path) -> str | None:
    script = "import sys; print('%d.%d' % sys.version_info[:2])"
    try:
        done = subprocess.run([program, "-c", script], capture_output=True, text=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()
