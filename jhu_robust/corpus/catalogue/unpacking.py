"""Takes named members out of an archive. No path that the archive holds is ever written to."""

import errno
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from jhu_robust.corpus.lines import decompressed
from jhu_robust.errors import InputError
from jhu_robust.files import written_aside
from jhu_robust.wording import first_few

_TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
# zipfile raises RuntimeError for a password or an unknown method, and UnicodeError for a broken name.
_SIGNS_OF_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    UnicodeError,
)
_BLOCK_BYTES = 1 << 20
_MOST_NAMED = 5


def unpack(
    archive: Path, name: str, members: Sequence[str], folder: Path, on_member: Callable[[str], None]
) -> None:
    """`name` is the archive's own file name, which tells its kind. A plain file is its only member."""
    missing, seen = set(members), []
    with _damage_named(archive):
        for member, stream in _regular_files(archive, name, members[0] if members else name):
            seen.append(member)
            if member in missing:
                on_member(member)
                with written_aside(folder / member) as aside, aside.open("wb") as copy:
                    shutil.copyfileobj(stream, copy, _BLOCK_BYTES)
                missing.remove(member)
            if not missing:
                return
    raise InputError(
        f"{archive} has no file {' or '.join(sorted(missing))}. "
        f"It holds {first_few(seen, _MOST_NAMED) or 'no files'}."
    )


def check_whole(archive: Path, name: str) -> None:
    """For a file whose checksum is not known yet: an error page or half a file must not become the norm."""
    with _damage_named(archive), archive.open("rb") as file:
        # tarfile stops at the last member, before the checksum of the compression.
        deque(decompressed(file), maxlen=0)
        for member, stream in _regular_files(archive, name, name):
            start = stream.read(_BLOCK_BYTES).lstrip().lower()
            if member == name and (not start or start.startswith((b"<!doctype html", b"<html"))):
                raise EOFError("it is empty, or a web page")
            while stream.read(_BLOCK_BYTES):
                pass


@contextmanager
def _damage_named(archive: Path) -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        # Decompressors give no number, and a wrong offset gives EINVAL. Any other is the disk's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = str(error).partition(":\n")[0]
        raise InputError(f"{archive} is damaged or is not the expected archive: {cause}.") from error


def _regular_files(archive: Path, name: str, if_plain: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Links are not followed outside the archive; one to a member stands for that member."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            for listed in (each for each in zipped.infolist() if not each.is_dir()):
                with zipped.open(listed) as unzipped:
                    yield PurePosixPath(listed.filename).as_posix(), unzipped
    elif name.endswith(_TAR_SUFFIXES):
        with tarfile.open(archive) as tar:
            for member in tar:
                stream = None
                with suppress(KeyError, RecursionError):
                    stream = tar.extractfile(member)
                if stream:
                    yield PurePosixPath(member.name).as_posix(), stream
    else:
        with archive.open("rb") as plain:
            yield if_plain, plain
