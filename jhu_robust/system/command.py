"""Any program that writes a line for each line that it reads."""

import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.engines import Listener
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import with_home
from jhu_robust.settings import Count, Names, Settings
from jhu_robust.system.arguments import are_left_out, masked, program_of, shown_words
from jhu_robust.system.command_files import checksum_of_files
from jhu_robust.system.description import DESCRIPTION_FILE
from jhu_robust.system.translator import Translation, Translator
from jhu_robust.temporary import require_room, temporary_file
from jhu_robust.wording import count_of

# Many programs take these for the end of a line too.
_LINE_BREAK = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_SHELL_WORDS = ("|", "||", "&&", ";", "<", ">", ">>", "2>")
_LOG_LINES_SHOWN = 6
_LONGEST_WAIT = 10**6


def _split(command: Any) -> Any:
    """A fault is named here, because pydantic's own message would quote the arguments."""
    if not isinstance(command, str):
        if not (isinstance(command, list | tuple) and all(isinstance(word, str) for word in command)):
            raise ValueError("each argument must be text. Put quotes around one that has a colon or brackets")
        if any("\0" in word for word in command):
            raise ValueError("an argument has a null character")
        if are_left_out(command):
            raise ValueError(
                "the command's arguments were left out when this file was written, because they may be "
                "secret. Copy them from the recipe that it was made from"
            )
        return command
    if shell_words := [word for word in shlex.split(command, posix=False) if word in _SHELL_WORDS]:
        raise ValueError(
            f"the command is not run by a shell, so `{shell_words[0]}` would not work. "
            "Write it as sh -c '...'"
        )
    return shlex.split(command)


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
        depends_on: Names = ()
        """Files or folders in `directory` that it reads, but that no argument and none of its scripts names.
        A run translates again when one changes.
        """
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
        """The label differs for each command, so that those of a combination's members stay apart."""
        directory = Path(options.directory)
        for name in options.depends_on:
            if not (directory / with_home(name)).exists():
                raise InputError(f"`depends_on` names {directory / with_home(name)}, which does not exist.")
        checksum = checksum_of_files(options.arguments, directory, options.depends_on)
        return {f"the files of {' '.join(shown_words(options.arguments))}": checksum}

    @property
    def in_words(self) -> str:
        program = program_of(self.options.arguments)
        return f"the command `{program}`" if program else "a command"

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        if not self.setup.runtime.allow_commands:
            raise InputError(
                f"This system runs {self.in_words}, with the arguments in "
                f"{self.setup.folder / DESCRIPTION_FILE}. If you trust it, give --allow-commands."
            )

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        self.ensure_installed(print)
        done, kept = 0, self.setup.runtime.answers
        for batch in in_chunks(pieces, self.options.batch):
            # Only a whole batch shows that no line is missing or shifted.
            if not (lines := kept.find(request := [self._identity, batch])):
                kept.keep(request, lines := self._answers(batch))
            yield from ([Translation(line, 0.0)] for line in lines)
            done += len(batch)
            if listener:
                listener.report(done, None, "sentences", "")

    @cached_property
    def _identity(self) -> list[object]:
        return [
            self.options.arguments,
            str(Path(self.options.directory).absolute()),
            self.tools(self.options),
        ]

    def _answers(self, batch: list[str]) -> list[str]:
        # With files for its streams, a process that it leaves behind cannot keep us waiting.
        with temporary_file() as source, temporary_file() as output, temporary_file() as log:
            source.write_text("".join(_LINE_BREAK.sub(" ", piece) + "\n" for piece in batch), "utf-8")
            fault = self._run(source, output, log)
            # A program that cannot write the end of its last line may still report success.
            require_room()
            try:
                lines = output.read_bytes().decode("utf-8-sig").split("\n")
            except UnicodeDecodeError as error:
                lines, fault = [], fault or f"wrote text that is not UTF-8 ({error.reason})"
            lines = lines[:-1] if lines[-1:] == [""] else lines
            if not fault and len(lines) != len(batch):
                fault = f"wrote {count_of(len(lines), 'line')} for {len(batch)}; it must write one for each"
            if fault:
                said = log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
                subject = self.in_words[0].upper() + self.in_words[1:]
                shown = (masked(line, self.options.arguments) for line in said)
                raise EngineError("\n".join([f"{subject} {fault}.", *shown]))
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
                is_about_folder = error.filename == options.directory
                place = f" in {options.directory}" if is_about_folder else ""
                return f"cannot be started{place}: {error.strerror}"
        if status < 0:
            return f"was killed by signal {-status}"
        return f"ended with status {status}" if status else None
