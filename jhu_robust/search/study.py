"""What a run folder keeps of its search, beside the cache: its history, and the journal that mirrors it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jhu_robust import format_1
from jhu_robust.files import sha256, write_json
from jhu_robust.records import read_record
from jhu_robust.search.history import Facts, History
from jhu_robust.search.space import Dimensions
from jhu_robust.search.trial import Trial
from jhu_robust.workflow.fingerprint import digest

if TYPE_CHECKING:
    from optuna.trial import FrozenTrial

    from jhu_robust.search.journal import Journal

JOURNAL_FILE = "study.journal"
HISTORY_FILE = "search.json"

_FORMAT = 2
_MADE_AGAIN = "its trials gave other results when they were made again"


@dataclass
class _Stored:
    histories: list[History]
    recorded: tuple[str, int | None] | None = None
    format: int = _FORMAT

    def __post_init__(self) -> None:
        for history in self.histories if self.format == format_1.FORMAT else ():
            facts = history.facts
            history.facts = Facts(*map(format_1.completed_facts, (facts.training, facts.scoring)))
        self.format = _FORMAT


@dataclass(frozen=True)
class Addition:
    """A trial that a user has put on the study from Python."""

    settings: dict[str, Any]
    is_enqueued: bool

    @property
    def label(self) -> str:
        return f"The trial with {self.settings}, which was added to the study from Python,"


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
        found = list(filter(None, map(self._unanswered, journal.trials(self.histories[-1].name))))
        # A user may still have an earlier study open, since the first has the run's own name.
        others = (trial for name in journal.names for trial in journal.trials(name) if not trial.params)
        for addition in filter(None, (self._unanswered(trial, self.histories) for trial in others)):
            if addition.is_enqueued and addition not in found:
                found.append(addition)
        return found

    def record(
        self, trials: Sequence[Trial], dimensions: Dimensions, announce: Callable[[str], None]
    ) -> None:
        """Saves the history. `trials` are its latest ones, with the curves of those that are training."""
        history = self.histories[-1]
        notes = {"began because": history.cause, "refused": history.refusals}
        content = digest([history.name, list(map(asdict, trials)), repr(dimensions), notes, history.requests])
        recorded_content, recorded_size = self._stored.recorded or (None, None)
        if recorded_content == content and self._size() and (self._journal or recorded_size == self._size()):
            self._save()
            return
        from jhu_robust.search.journal import IMPORTANCES
        from jhu_robust.search.sampling import covering, importances

        journal = self._journal = self._journal or self._open(announce)
        # The other trials will be made again too, and their results belong in that same new study.
        if history.name and not self._has_moved and journal.contradicts(history.name, trials):
            announce(f"The search goes on in a new study, because {_MADE_AGAIN}.")
            history.name, history.cause, self._has_moved = "", _MADE_AGAIN, True
        if not history.name:
            history.name = journal.free_name(self._run.name, [each.name for each in self.histories])
            if history.cause:
                announce(f"The new study is called '{history.name}'.")
            self.record(trials, dimensions, announce)
            return
        self._save()
        self._own_trials = max(self._own_trials, len(trials))
        seconds = [record.seconds for record in history.latest]
        space = covering(dimensions, trials)
        journal.record(history.name, trials, space, seconds, lambda trial: bool(self._unanswered(trial)))
        journal.annotate(history.name, notes | {IMPORTANCES: importances(dimensions, trials)})
        self._own_trials = len(trials)
        # Lets a run with nothing to do skip the import of Optuna.
        self._stored.recorded = None
        has_additions = bool(self.additions())
        self._stored.recorded = content, None if has_additions else self._size()
        self._save()

    def _unanswered(self, trial: "FrozenTrial", by: Sequence[History] = ()) -> Addition | None:
        from jhu_robust.search.journal import requested_settings

        histories, requested = by or self.histories[-1:], requested_settings(trial)
        if requested is None and trial.number < self._own_trials:
            return None
        addition = Addition(trial.params if requested is None else requested, requested is not None)
        is_refused = any(
            refusal.startswith(addition.label) for each in histories for refusal in each.refusals
        )
        return None if is_refused or any(requested in each.requests for each in histories) else addition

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
        if not self._path.exists():
            return None
        from jhu_robust.search.journal import SIGNS_OF_DAMAGE, Journal

        with suppress(*SIGNS_OF_DAMAGE):
            return self._journal or Journal(self._path)
        return None

    def _open(self, announce: Callable[[str], None]) -> "Journal":
        from jhu_robust.search.journal import SIGNS_OF_DAMAGE, Journal, drop_torn_line

        drop_torn_line(self._path)
        try:
            return Journal(self._path)
        except SIGNS_OF_DAMAGE:
            kept = self._path.rename(self._path.with_suffix(f".damaged-{sha256(self._path)[:8]}"))
            announce(f"warning: {self._path} was damaged. It is written anew; the old one is {kept}.")
            return Journal(self._path)
