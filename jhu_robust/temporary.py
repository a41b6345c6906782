"""Temporary files for a user's text. They have no name, so none stays behind, even after `kill -9`."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jhu_robust.errors import EngineError

_BLOCK_BYTES = 65_536


@contextmanager
def temporary_file() -> Iterator[Path]:
    """Gives the path of an empty file, which this process and its children can open until the block ends.

    Only Linux has a path to a file without a name. Elsewhere the file has one.
    """
    is_nameless = sys.platform == "linux"
    with (tempfile.TemporaryFile if is_nameless else tempfile.NamedTemporaryFile)() as file:
        path = Path(f"/proc/{os.getpid()}/fd/{file.fileno()}" if is_nameless else file.name)
        with naming_a_full_folder():
            yield path


@contextmanager
def naming_a_full_folder() -> Iterator[None]:
    """If the block fails while the temporary folder is full, the error says so, and names the folder."""
    try:
        yield
    except (OSError, EngineError):
        require_room()
        raise


def require_room() -> None:
    """Raises OSError if the temporary folder is full. A program that has filled it may not have said so."""
    try:
        with tempfile.TemporaryFile() as file:
            file.write(bytes(_BLOCK_BYTES))
    except OSError as error:
        remedy = "Make room in this temporary folder, or set TMPDIR to another one."
        raise OSError(error.errno, f"{error.strerror}. {remedy}", tempfile.gettempdir()) from error
