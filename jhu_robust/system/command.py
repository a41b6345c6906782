"""Any program that writes a line for each line that it reads."""

import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from jhu_robust.engines import Listener
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import sha256, write_lines
from jhu_robust.settings import Count, Settings
from jhu_robust.system.translator import Translation, Translator
from jhu_robust.wording import count_of
from jhu_robust.workflow.fingerprint import digest

# Many programs take these for the end of a line too.
_LINE_BREAK = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_SHELL_WORDS = ("|", "||", "&&", ";", "<", ">", ">>", "2>")
_LOG_LINES_SHOWN = 6
_LONGEST_WAIT = 10**6


def _split(command: Any) -> Any:
    if not isinstance(command, str):
        return command
    if shell_words := [word for word in shlex.split(command, posix=False) if word in _SHELL_WORDS]:
        raise ValueError(
            f"the command is not run by a shell, so `{shell_words[0]}` would not work. "
            "Write it as sh -c '...'"
        )
    return shlex.split(command)


def _content(path: Path, directory: Path) -> str | None:
    """A folder that holds the command's own, such as `.`, holds the run's work too, and is passed over."""
    # An argument, such as a script for `sh -c`, may be too long for a name.
    with suppress(OSError, ValueError):
        if path.is_file():
            return _checksum(path, (stat := path.stat()).st_size, stat.st_mtime_ns)
        if path.is_dir() and not directory.is_relative_to(path.resolve()):
            files = (
                file for file in sorted(path.rglob("*")) if file.is_file() and "__pycache__" not in file.parts
            )
            return digest([(str(file.relative_to(path)), _content(file, directory)) for file in files])
    return None


@cache
def _checksum(file: Path, size: int, modified: int) -> str:
    """Planning asks many times, and a model's files are large."""
    return sha256(file)


@contextmanager
def _group() -> Iterator[int]:
    """A process group that is killed when the block ends, and also if this process is killed first."""
    with subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0
    ) as leader:
        yield leader.pid


class Command(Translator):
    """Most programs buffer their output, so it is started anew for each batch, on an input that ends."""

    class Options(Settings):
        arguments: Annotated[tuple[str, ...], BeforeValidator(_split), Field(min_length=1)]
        """The program and its arguments. No shell runs it."""
        directory: str = "."
        """The folder in which it runs. In a recipe, this is relative to the recipe's file."""
        batch: Count = 1000
        """How much one start of the program is given. Unit: lines."""
        seconds: float = Field(3600, gt=0, le=_LONGEST_WAIT)
        """How long a batch may take before it counts as hung. Unit: seconds."""

        @model_validator(mode="before")
        @classmethod
        def _from_arguments(cls, content: Any) -> Any:
            return {"arguments": content} if isinstance(content, str | list) else content

    runs_commands = True

    @classmethod
    def pinned(cls, options: Any) -> Any:
        return options.model_copy(update={"directory": str(Path(options.directory).absolute())})

    @classmethod
    def tools(cls, options: Any) -> dict[str, str]:
        """The content of the program, and of each file or folder that it is given, also as `--model=FILE`."""
        arguments, directory = options.arguments, Path(options.directory).resolve()
        names = dict.fromkeys(name for each in arguments for name in (each, each.partition("=")[2]))
        program = "" if "/" in arguments[0] else shutil.which(arguments[0]) or ""
        found = (
            (path, _content(path, directory)) for path in (directory / name for name in (program, *names))
        )
        named = [(path.name, content) for path, content in found if content]
        return {f"file {number}, {name}": content for number, (name, content) in enumerate(named, 1)}

    @property
    def in_words(self) -> str:
        return f"the command `{shlex.join(self.options.arguments)}`"

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        if not self.setup.runtime.allow_commands:
            raise InputError(f"This system runs {self.in_words}. If you trust it, give --allow-commands.")

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        self.ensure_installed(print)
        left, done = iter(pieces), 0
        while batch := list(islice(left, self.options.batch)):
            yield from ([Translation(line, 0.0)] for line in self._answers(batch))
            done += len(batch)
            if listener:
                listener.report(done, None, "sentences", "")

    def _answers(self, batch: list[str]) -> list[str]:
        # With files for its streams, a process that it leaves behind cannot keep us waiting.
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch:
            source, output, log = (Path(scratch, name) for name in ("source", "output", "log"))
            write_lines(source, (_LINE_BREAK.sub(" ", piece) for piece in batch))
            fault = self._run(source, output, log)
            try:
                lines = output.read_bytes().decode("utf-8-sig").split("\n")
            except UnicodeDecodeError as error:
                lines, fault = [], fault or f"wrote text that is not UTF-8 ({error.reason})"
            lines = lines[:-1] if lines[-1:] == [""] else lines
            if not fault and len(lines) != len(batch):
                fault = f"wrote {count_of(len(lines), 'line')} for {len(batch)}; it must write one for each"
            if fault:
                said = log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
                raise EngineError(
                    "\n".join([f"The command `{shlex.join(self.options.arguments)}` {fault}.", *said])
                )
        return [line.strip() for line in lines]

    def _run(self, source: Path, output: Path, log: Path) -> str | None:
        """What went wrong, if anything."""
        options = self.options
        with (
            source.open("rb") as stdin,
            output.open("wb") as stdout,
            log.open("wb") as stderr,
            _group() as group,
        ):
            try:
                status = subprocess.run(
                    options.arguments,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=options.directory,
                    timeout=options.seconds,
                    process_group=group,
                ).returncode
            except subprocess.TimeoutExpired:
                return f"had not ended after {options.seconds:g} seconds; if it needs longer, raise `seconds`"
            except OSError as error:
                return f"cannot be started: {error.strerror}: {error.filename}"
        if status < 0:
            return f"was killed by signal {-status}"
        return f"ended with status {status}" if status else None
