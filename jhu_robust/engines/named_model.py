"""A judging model as a user names it: NAME or NAME@REVISION on Hugging Face, or a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jhu_robust.engines.pretrained import hub
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, with_home
from jhu_robust.workflow.fingerprint import digest


def is_a_path(written: str) -> bool:
    return written.startswith((".", "/", "~")) or Path(written).is_dir()


@dataclass(frozen=True)
class NamedModel:
    written: str
    kind: str
    """What it must be, such as `a COMET model`."""
    marker: str
    """A small file that every such model has."""
    patterns: Sequence[str]
    """The files that it is made of."""

    @property
    def name(self) -> str:
        return self._folder.resolve().name if self._folder else hub.name_and_revision(self.written)[0]

    @property
    def version(self) -> str:
        """Its commit, or the checksum of a folder's files."""
        if not (folder := self._folder):
            return self._commit
        # A user's folder may have its weights only as a pickle.
        patterns = (*self.patterns, "**/pytorch_model*.bin")
        files = sorted({file for pattern in patterns for file in folder.glob(pattern)})
        return digest([_checksum(file.resolve(), file.stat().st_mtime_ns) for file in files])

    @property
    def signature(self) -> str:
        return f"{self.name}@{self.version[:8]}"

    def fetched(self) -> Path:
        """Its folder on this machine. Raises DownloadError."""
        return self._folder or _fetched(self.name, self._commit, tuple(self.patterns))

    @property
    def _commit(self) -> str:
        return hub.folder_with(self.marker, *hub.name_and_revision(self.written)).name

    @property
    def _folder(self) -> Path | None:
        if not is_a_path(self.written):
            return None
        folder = with_home(self.written).absolute()
        if not (folder / self.marker).is_file():
            raise InputError(f"{self.written} is not the folder of {self.kind}: it has no {self.marker}.")
        return folder


_fetched = cache(hub.snapshot)


@cache
def _checksum(file: Path, changed_at: int) -> str:
    return sha256(file)
