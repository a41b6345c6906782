"""Writing files so that a reader never sees half of one, and reading our own formats back."""

import hashlib
import io
import json
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from platformdirs import user_data_dir

from jhu_robust.errors import InputError, RecipeError

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

_PRIVATE = 0o600


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`; what is put there replaces `path` if the block succeeds.

    A file that is replaced keeps its mode, and an error names `path` rather than the temporary name.
    """
    path = path.resolve() if path.is_symlink() else path
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield aside
        if aside.is_dir():
            remove(path)
        # A hard link shares its mode with a file of the cache.
        elif path.is_file() and aside.lstat().st_nlink == 1 and not aside.is_symlink():
            shutil.copymode(path, aside)
        aside.replace(path)
    except OSError as error:
        if error.filename == str(aside):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        if os.path.lexists(aside):
            remove(aside)


def require_writable(*paths: Path) -> None:
    """Raises OSError now, rather than after the work whose result goes there."""
    for path in paths:
        folder = next(each for each in path.resolve().parents if each.exists())
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error


def require_unused(output: Path) -> None:
    if output.exists():
        raise InputError(f"{output} exists already. Choose another name, or delete it first.")


def remove(path: Path) -> None:
    """Delete a file, link or folder if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def make_private(path: Path) -> None:
    """Lets only its owner read the file, which is created if need be. Call this before a secret goes in."""
    path.touch(_PRIVATE)
    path.chmod(_PRIVATE)


def is_private(path: Path) -> bool:
    # The safetensors library makes every file private, although weights are meant to be shared.
    return stat.S_IMODE(path.stat().st_mode) == _PRIVATE and path.suffix != ".safetensors"


def copy_file(source: Path, destination: Path) -> None:
    """The copy of a private file is private too."""
    if is_private(source):
        make_private(destination)
    shutil.copyfile(source, destination)


def link_or_copy(source: Path, destination: Path) -> None:
    """Give an immutable file or folder a second name, without using more disk where that is possible."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        destination.mkdir(exist_ok=True)
        for child in source.iterdir():
            link_or_copy(child, destination / child.name)
        return
    try:
        os.link(source, destination)
    except OSError:
        copy_file(source, destination)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def remembered_sha256(path: Path) -> str:
    """Reads a file again only once it has changed, because planning asks many times about large files."""
    status = path.stat()
    return _sha256_of_version(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _sha256_of_version(path: Path, *version: int) -> str:
    return sha256(path)


def write_lines(path: Path, lines: Iterable[str], compress: bool = False) -> int:
    """Writes UTF-8 with LF line ends, and returns the number of lines.

    With `compress`, a name that ends in .gz, .bz2, .xz or .zst gets that compression.
    """
    count, is_live = 0, is_stream(path)
    with (
        nullcontext(path) if is_live else written_aside(path) as file,
        file.open("ab") as raw,
        _compressing(raw, path.suffix.lower()) if compress else nullcontext(raw) as binary,
        # Whoever reads a pipe gets each line as it is written.
        io.TextIOWrapper(binary, encoding="utf-8", newline="\n", line_buffering=is_live) as stream,
    ):
        if not is_live and path.is_file():
            # The lines of a private file must not be readable while they are written, either.
            shutil.copymode(path, file)
        for line in lines:
            stream.write(line + "\n")
            count += 1
    return count


def _compressing(stream: BinaryIO, suffix: str) -> BinaryIO:
    from xopen import xopen

    format = suffix[1:] if suffix in COMPRESSION_SUFFIXES else None
    return xopen(stream, "wb", compresslevel=6, threads=0, format=format)


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a name for an open file: it must be written to, not replaced."""
    names_an_open_file = re.fullmatch(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+", str(path))
    return bool(names_an_open_file) or (path.exists() and not path.is_file() and not path.is_dir())


def with_home(name: str) -> Path:
    """As in a shell, `~name` stays as it is where there is no such user."""
    try:
        return Path(name).expanduser()
    except RuntimeError:
        return Path(name)


def data_home() -> Path:
    """Where downloaded engines and models are kept."""
    return with_home(os.environ.get("JHU_ROBUST_HOME") or user_data_dir("jhu-robust")).absolute()


def data_folder(given: Path | None) -> Path | None:
    """Where the user keeps corpora: as given, or else JHU_ROBUST_DATA."""
    if given and not given.is_dir():
        raise RecipeError(f"The data folder {given} does not exist.")
    folder = given or os.environ.get("JHU_ROBUST_DATA")
    return Path(folder).absolute() if folder else None


def stored_lines(path: Path) -> Iterator[str]:
    """The exact inverse of `write_lines`. Users' files go through `jhu_robust.corpus` instead."""
    with path.open(encoding="utf-8", newline="\n") as stream:
        for line in stream:
            yield line.removesuffix("\n")


def write_json(path: Path, content: object) -> None:
    write_lines(path, [json.dumps(content, indent=1, ensure_ascii=False)])


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Read one of our JSON formats, refusing one that a later release wrote."""
    content = read_json(path)
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} was not written by jhu-robust: it has no format number.")
    if version > newest:
        raise InputError(
            f"{path} has format {version}; this release reads up to {newest}. Upgrade jhu-robust."
        )
    return dict(content)
