"""Keeps the answers of servers and commands on disk until their job has ended, so that none is paid twice.

They are deleted after that, because the model behind an address or a command can change unseen.
"""

import fcntl
import json
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from jhu_robust.files import data_home, with_home
from jhu_robust.notices import LOGGER, Reported
from jhu_robust.workflow.fingerprint import digest

FOLDER_VARIABLE = "JHU_ROBUST_ANSWERS"

_SECONDS_KEPT = 14 * 24 * 3600


class KeptAnswers:
    """Each job appends to a file of its own, and locks it. A file without a lock is an interrupted job's."""

    def __init__(self) -> None:
        self._lock, self._process = threading.Lock(), os.getpid()
        self._reset()

    def _reset(self) -> None:
        self._own: TextIO | None = None
        self._is_unwritable = False
        self._unused: dict[Path, set[str]] | None = None
        self._earlier: dict[str, Any] = {}

    def find(self, request: object) -> Any:
        """Gives the answer that is kept for a request, or None. Only the request's checksum is stored."""
        key = digest(request)
        with self._lock:
            if self._unused is None:
                self._unused = self._read_interrupted_jobs()
            if key not in self._earlier:
                return None
            answer = self._earlier[key]
            for keys in self._unused.values():
                keys.discard(key)
        LOGGER.info(
            Reported(
                f"Answers of an interrupted job are used again. If the model has changed, delete {_folder()}."
            )
        )
        return answer

    def keep(self, request: object, answer: Any) -> None:
        key = digest(request)
        with self._lock:
            if self._is_unwritable:
                return
            try:
                self._own = self._own or _new_file()
                print(json.dumps([key, answer]), file=self._own, flush=True)
            except OSError as error:
                self._is_unwritable = True
                LOGGER.warning(f"Answers cannot be kept in {_folder()} ({error.strerror}).")

    def end_job(self, is_interrupted: bool = False) -> None:
        """A job that is whole deletes its answers, and the earlier files that it has used up."""
        if os.getpid() != self._process:
            return
        with self._lock:
            done = [file for file, keys in (self._unused or {}).items() if not keys]
            for file in [] if is_interrupted else done + ([Path(self._own.name)] if self._own else []):
                with suppress(OSError):
                    file.unlink()
            with suppress(OSError):
                if self._own:
                    self._own.close()
            self._reset()

    def _read_interrupted_jobs(self) -> dict[Path, set[str]]:
        keys = {}
        for file in _folder().glob("*.jsonl"):
            with suppress(OSError), file.open("rb") as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
                if time.time() - file.stat().st_mtime > _SECONDS_KEPT:
                    file.unlink()
                elif answers := dict(filter(None, map(_entry, stream))):
                    self._earlier |= answers
                    keys[file] = set(answers)
        return keys


def _folder() -> Path:
    return with_home(os.environ.get(FOLDER_VARIABLE) or str(data_home() / "answers"))


def _new_file() -> Any:
    """Only its owner can read it."""
    _folder().mkdir(parents=True, exist_ok=True)
    file = tempfile.NamedTemporaryFile("w", dir=_folder(), suffix=".jsonl", delete=False)  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def _entry(line: bytes) -> tuple[str, Any] | None:
    """A kill can leave the last line unfinished."""
    try:
        key, answer = json.loads(line)
    except (ValueError, TypeError):
        return None
    return key, answer
