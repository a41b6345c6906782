"""What a run folder keeps of its search, beside the cache: its history, and the journal that mirrors it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust import format_1
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, write_json
from jhu_robust.records import read_record
from jhu_robust.search.history import Addition, Facts, History
from jhu_robust.search.space import Dimensions
from jhu_robust.search.trial import Trial
from jhu_robust.workflow.fingerprint import digest

if TYPE_CHECKING:
    from jhu_robust.search.journal import Journal

JOURNAL_FILE = "study.journal"
HISTORY_FILE = "search.json"

_FORMAT = 2
_MADE_AGAIN = "its trials gave other results when they were made again"


@dataclass
class _Stored:
    histories: list[History]
    recorded: tuple[str, int | None] | None = None
    """A digest of what the journal holds, and its size. A run with nothing to do thus needs no Optuna."""
    format: int = _FORMAT

    def __post_init__(self) -> None:
        for history in self.histories if self.format == format_1.FORMAT else ():
            facts = history.facts
            history.facts = Facts(*map(format_1.completed_facts, (facts.training, facts.scoring)))
        self.format = _FORMAT


class Studies:
    def __init__(self, run: Path) -> None:
        self._run, self._path = run, run / JOURNAL_FILE
        self._journal: Journal | None = None
        self._stored, self._saved = _Stored([]), self._history_on_disk()
        self._written: object = None
        self._own_trials, self._has_moved = 0, False
        if self._saved:
            self._stored = read_record(run / HISTORY_FILE, _FORMAT, _Stored)
            self._own_trials = len(self.histories[-1].latest) if self.histories else 0

    @property
    def histories(self) -> list[History]:
        """The last is the present study."""
        return self._stored.histories

    @property
    def is_outdated(self) -> bool:
        """Whether another run has written the history since, or a user has added a trial."""
        return self._saved != self._history_on_disk() or bool(self.additions())

    def adopt(self, history: History) -> None:
        """Takes over a study that is in the journal already, if there is one with these trials."""
        self.histories.append(history)
        self._own_trials = len(history.latest)
        if not (journal := self._readable_journal()):
            return
        for name in journal.names:
            stored = [trial.params for trial in journal.trials(name)[: len(history.trials)]]
            if stored == [t.settings for t in history.trials] and not journal.contradicts(
                name, history.trials
            ):
                history.name = name

    def additions(self) -> list[Addition]:
        """Those that the present study has neither taken up nor refused."""
        is_unchanged = self._stored.recorded and self._stored.recorded[1] == self._size()
        if not self.histories or is_unchanged or not (journal := self._readable_journal()):
            return []
        present = self.histories[-1]
        found = [
            each
            for each in journal.additions(present.name, self._own_trials)
            if not present.has_answered(each)
        ]
        # A user may still have an earlier study open, since the first has the run's own name.
        for addition in (each for name in journal.names for each in journal.additions(name, 0)):
            is_answered = any(history.has_answered(addition) for history in self.histories)
            if addition.is_enqueued and not is_answered and addition not in found:
                found.append(addition)
        return found

    def record(
        self, trials: Sequence[Trial], dimensions: Dimensions, announce: Callable[[str], None]
    ) -> None:
        """Saves the history. `trials` are its latest ones, with the curves of those that are training."""
        history = self.histories[-1]

        def content() -> str:
            return digest(
                [history.name, list(map(asdict, trials)), repr(dimensions), history.notes, history.requests]
            )

        recorded, size = self._stored.recorded or (None, None)
        if not (recorded == content() and self._size() and (self._journal or size == self._size())):
            journal = self._journal = self._journal or self._open(announce)
            self._name_study(journal, trials, announce)
            self._save()
            journal.record(history, trials, dimensions, self._own_trials)
            self._own_trials, self._stored.recorded = len(trials), None
            self._stored.recorded = content(), None if self.additions() else self._size()
        self._save()

    def _name_study(
        self, journal: "Journal", trials: Sequence[Trial], announce: Callable[[str], None]
    ) -> None:
        history, stem = self.histories[-1], self._run.name
        # The other trials will be made again too, and their results belong in that same new study.
        if history.name and not self._has_moved and journal.contradicts(history.name, trials):
            announce(f"The search goes on in a new study, because {_MADE_AGAIN}.")
            history.name, history.cause, self._has_moved = "", _MADE_AGAIN, True
        if not history.name:
            taken = [*journal.names, *(each.name for each in self.histories)]
            numbered = (stem if number == 1 else f"{stem} ({number})" for number in count(1))
            history.name = next(name for name in numbered if name not in taken)
            if history.cause:
                announce(f"The new study is called '{history.name}'.")

    def _save(self) -> None:
        content = asdict(self._stored)
        if content != self._written:
            write_json(self._run / HISTORY_FILE, content)
            self._written, self._saved = content, self._history_on_disk()

    def _history_on_disk(self) -> str | None:
        return sha256(path) if (path := self._run / HISTORY_FILE).is_file() else None

    def _size(self) -> int | None:
        return self._path.stat().st_size if self._path.exists() else None

    def _readable_journal(self) -> "Journal | None":
        with suppress(InputError):
            return (self._journal or _journal(self._path)) if self._path.exists() else None
        return None

    def _open(self, announce: Callable[[str], None]) -> "Journal":
        # The torn line that a killed writer has left would merge with the next record.
        with self._path.open("a+b") as stream:
            stream.seek(0)
            stream.truncate(stream.read().rfind(b"\n") + 1)
        if journal := self._readable_journal():
            return journal
        kept = self._path.rename(self._path.with_suffix(f".damaged-{sha256(self._path)[:8]}"))
        announce(f"warning: {self._path} was damaged. It is written anew; the old one is {kept}.")
        return _journal(self._path)


def _journal(path: Path) -> "Journal":
    from jhu_robust.search.journal import Journal  # Optuna is slow to import

    return Journal(path)
