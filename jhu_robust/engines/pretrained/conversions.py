"""Keeps the models that were last converted for CTranslate2, so that each starts quickly the next time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from jhu_robust.files import data_home, remove, written_aside
from jhu_robust.workflow import package_versions
from jhu_robust.workflow.fingerprint import digest

_VERSION = 2
"""Raise it when the same files are loaded or converted differently."""

_KEPT = 4
"""A search converts a model for every trial."""


def conversion_name(folder: Path, variant: object) -> str:
    """It changes with the model's files, and with the libraries that convert it."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    stamps = [(file.name, (own := file.stat()).st_ino, own.st_size, own.st_mtime_ns) for file in files]
    return digest([stamps, variant, _VERSION, *package_versions("ctranslate2", "transformers").values()])[:24]


def _lock(folder: Path) -> BaseFileLock:
    """Names share a few locks, because a lock's file cannot safely be removed."""
    return FileLock(folder.with_name(f"{folder.name[0]}.lock"))


@contextmanager
def kept_conversion(name: str, convert: Callable[[Path], None]) -> Iterator[Path]:
    """No other process removes the folder before the block ends."""
    folder = data_home() / "converted" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _lock(folder):
        if not folder.is_dir():
            with written_aside(folder) as aside:
                convert(aside)
        folder.touch()
        yield folder
    with suppress(FileNotFoundError, Timeout):
        kept = [each for each in folder.parent.glob("[!.]*") if each.is_dir()]
        for old in sorted(kept, key=lambda each: each.stat().st_mtime)[:-_KEPT]:
            with _lock(old).acquire(timeout=0):
                # Under its own name, a half-deleted folder would pass for a model.
                remove(old.rename(old.with_name(f".{old.name}.old")))
