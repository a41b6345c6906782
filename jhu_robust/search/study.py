"""What a run folder keeps of its search, beside the cache."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PositiveInt

from jhu_robust.files import sha256, write_json
from jhu_robust.records import read_record
from jhu_robust.search.settings import Choices
from jhu_robust.search.trial import Trial
from jhu_robust.workflow.fingerprint import digest

if TYPE_CHECKING:
    from jhu_robust.search.journal import Journal

JOURNAL_FILE = "study.journal"

_FILE = "study.json"
_FORMAT = 1


@dataclass
class _Stored:
    chains: dict[str, list[Annotated[list[PositiveInt], Field(min_length=1)]]]
    recorded: list[object] | None


class Study:
    """`identity` holds what decides the trials and their race, but not their number."""

    def __init__(self, run: Path, identity: object, trials: int, choices: Choices) -> None:
        self._run, self._choices = run, choices
        self._journal: Journal | None = None
        self._stored = _Stored({}, None)
        if (run / _FILE).is_file():
            self._stored = read_record(run / _FILE, _FORMAT, _Stored)
        chains = self._stored.chains.setdefault(digest(identity), [])
        before = max(
            (chain for chain in chains if chain[-1] <= trials), key=lambda chain: chain[-1], default=[]
        )
        self.sizes = before if trials in before else [*before, trials]
        """The sizes by which the search grew. Added trials join a race that is over, so no result is lost."""
        if self.sizes not in chains:
            chains.append(self.sizes)

    def start(self) -> None:
        self._save()

    def record(self, trials: Sequence[Trial], announce: Callable[[str], None]) -> None:
        content = digest(list(map(asdict, trials)))
        if not trials or self._stored.recorded == self._stamp(content):
            return
        self._journal = self._journal or self._open(announce)
        self._journal.record(trials)
        self._stored.recorded = self._stamp(content)
        self._save()

    def _save(self) -> None:
        write_json(self._run / _FILE, {"format": _FORMAT, **asdict(self._stored)})

    def _stamp(self, content: str) -> list[object]:
        """Lets a run with nothing to do skip the import of Optuna."""
        path = self._run / JOURNAL_FILE
        return [content, path.stat().st_size if path.exists() else None]

    def _open(self, announce: Callable[[str], None]) -> "Journal":
        from jhu_robust.search.journal import SIGNS_OF_DAMAGE, Journal

        path = self._run / JOURNAL_FILE
        try:
            return Journal(path, self._run.name, self._choices)
        except SIGNS_OF_DAMAGE:
            kept = path.rename(path.with_suffix(f".damaged-{sha256(path)[:8]}"))
            announce(
                f"warning: {path} was damaged. It is written anew from the cache; the old one is {kept}."
            )
            return Journal(path, self._run.name, self._choices)
