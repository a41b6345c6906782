"""The cache of one work folder: manifests, outputs, trainings' folders and logs."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.files import sha256, write_json
from jhu_robust.records import read_record
from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.step import Summary

_FORMAT = 1
_COARSEST_CLOCK_NS = 2 * 10**9


class FileRecord(NamedTuple):
    sha256: str
    size: int
    mtime_ns: int

    @classmethod
    def of(cls, path: Path, known_sha256: str | None = None) -> "FileRecord":
        stat = path.stat()
        return cls(known_sha256 or sha256(path), stat.st_size, stat.st_mtime_ns)

    def matches(self, path: Path) -> bool:
        """Reads the file only if its time has changed, as after a copy."""
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        return path.stat().st_mtime_ns == self.mtime_ns or sha256(path) == self.sha256


@dataclass(frozen=True)
class Manifest:
    fingerprint: Fingerprint
    files: dict[str, FileRecord]
    summary: Summary
    warnings: list[str]
    seconds: float
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Digest:
    stamp: list[int]
    sha256: str


@dataclass(frozen=True)
class _Digests:
    files: dict[str, _Digest]


def files_under(root: Path) -> Iterator[tuple[str, Path]]:
    """Each file with its name relative to `root`; a lone file is named ".". Hidden ones do not count."""
    if not root.is_dir():
        yield ".", root
        return
    for path in sorted(root.rglob("*")):
        relative = path.relative_to(root)
        if path.is_file() and not any(part.startswith(".") for part in relative.parts):
            yield relative.as_posix(), path


class Store:
    """Manifests are kept apart from outputs: later keys can be worked out after the outputs are deleted."""

    def __init__(self, work: Path) -> None:
        self.root = work.absolute() / "cache"
        self._digests_file = self.root / "digests.json"
        self._digests: dict[str, _Digest] | None = None

    @contextmanager
    def held(self, alone: bool = False) -> Iterator[None]:
        """Runs share the cache, and wait while it is being cleaned. Cleaning needs it alone."""
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / ".lock").open("a+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
            except BlockingIOError:
                raise WorkflowError(f"A run is using {self.root.parent}. Wait for it, or stop it.") from None
            yield

    def output(self, key: str) -> Path:
        return self.root / "outputs" / key

    def state(self, key: str) -> Path:
        return self.root / "trainings" / key

    def log(self, key: str) -> Path:
        return self.root / "logs" / f"{key}.log"

    def lock(self, key: str) -> Path:
        return self.root / "locks" / f"{key}.lock"

    def scratch(self, name: str) -> Path:
        return self.root / "scratch" / name

    def manifest(self, key: str) -> Manifest | None:
        """None if the step is not done. A damaged manifest counts as none."""
        with suppress(FileNotFoundError, InputError):
            return read_record(self._manifest_file(key), _FORMAT, Manifest)
        return None

    def write_manifest(self, key: str, manifest: Manifest) -> None:
        write_json(self._manifest_file(key), {"format": _FORMAT, **asdict(manifest)})

    def is_intact(self, key: str, manifest: Manifest) -> bool:
        return all(record.matches(self.output(key) / name) for name, record in manifest.files.items())

    def input_digest(self, path: Path) -> str:
        """The checksum of a user's file, remembered for as long as the file is untouched."""
        if self._digests is None:
            self._digests = {}
            with suppress(FileNotFoundError, InputError):
                self._digests = read_record(self._digests_file, _FORMAT, _Digests).files
        stat = path.stat()
        stamp = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        known = self._digests.get(str(path))
        if known and known.stamp == stamp:
            return known.sha256
        checksum = sha256(path)
        # A file written just now could change again without its times moving.
        if time.time_ns() - stat.st_ctime_ns > _COARSEST_CLOCK_NS:
            self._digests[str(path)] = _Digest(stamp, checksum)
        return checksum

    def save_input_digests(self) -> None:
        if self._digests:
            write_json(self._digests_file, {"format": _FORMAT, **asdict(_Digests(self._digests))})

    def _manifest_file(self, key: str) -> Path:
        return self.root / "manifests" / f"{key}.json"
