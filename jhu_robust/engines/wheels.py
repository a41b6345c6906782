"""Puts a pinned pure-Python wheel, without its dependencies, into the user's data folder."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jhu_robust.errors import EngineError
from jhu_robust.files import data_home, sha256, written_aside


@dataclass(frozen=True)
class PinnedWheel:
    package: str
    version: str
    checksum: str

    @property
    def folder(self) -> Path:
        return data_home() / "engines" / f"{self.package}-{self.version}"

    def is_installed(self) -> bool:
        return (self.folder / self.package / "__init__.py").is_file()

    def install(
        self, announce: Callable[[str], None], wheel: Path | None = None, engine: str = "sockeye"
    ) -> None:
        """From the package index that pip is set up for, unless `wheel` is given."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"), tempfile.TemporaryDirectory() as downloads:
            if wheel is None and self.is_installed():
                return
            announce(f"Installing {self.package} {self.version} into {self.folder}")
            wheel = wheel or self._download(Path(downloads), engine)
            if (found := sha256(wheel)) != self.checksum:
                raise EngineError(
                    f"{wheel} is not the {self.package} {self.version} wheel: "
                    f"its SHA-256 is {found}, not {self.checksum}."
                )
            with written_aside(self.folder) as aside, zipfile.ZipFile(wheel) as archive:
                archive.extractall(aside)

    def _download(self, folder: Path, engine: str) -> Path:
        requirement = f"{self.package}=={self.version}"
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
        pip = subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, requirement], capture_output=True, text=True
        )
        if pip.returncode:
            cause = (pip.stderr.strip().splitlines() or ["pip failed"])[-1]
            raise EngineError(
                f"Could not download {requirement}: {cause}\n"
                f"Fetch it elsewhere with `pip download --no-deps {requirement}`, "
                f"then run `jhu-robust engine install {engine} --wheel FILE`."
            )
        return next(folder.glob("*.whl"))
