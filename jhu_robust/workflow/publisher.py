"""Copies results out of the cache to where users look for them."""

import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from jhu_robust.errors import InputError
from jhu_robust.files import copy_file, is_private, make_private, sha256, write_json, written_aside
from jhu_robust.records import read_record
from jhu_robust.workflow.store import FileRecord
from jhu_robust.workflow.survey import Content

_FORMAT = 1
_REPLACED = "replaced"


@dataclass(frozen=True)
class _Ledger:
    files: dict[str, FileRecord]


class Publisher:
    """Copies, never links: editing a result must not damage the cache."""

    def __init__(self, run: Path) -> None:
        self._run = run
        self._ledger = run / ".published.json"
        self._records: dict[str, FileRecord] = {}
        self._wanted: set[str] = set()
        self.warnings: list[str] = []
        with suppress(FileNotFoundError, InputError):
            self._records = read_record(self._ledger, _FORMAT, _Ledger).files

    def is_current(self, destination: Path, content: Content) -> bool:
        return not self._outdated(destination, content)

    def publish(self, destination: Path, content: Content) -> None:
        outdated = self._outdated(destination, content)
        # Every file is copied before any is renamed, so a full disk leaves the old result whole.
        with ExitStack() as renames:
            for name in outdated:
                self._keep_before_replacing(destination / name, content.checksums[name])
                aside = renames.enter_context(written_aside(self._run / destination / name))
                copy_file(content.path / name, aside)
                if is_private(aside) and (self._run / destination / name).is_file():
                    # The new file takes the mode of the one that it replaces.
                    make_private(self._run / destination / name)
        for name in outdated:
            record = FileRecord.of(self._run / destination / name, content.checksums[name])
            self._records[(destination / name).as_posix()] = record
        earlier = {name for name in self._records if Path(name).is_relative_to(destination)}
        self._withdraw(earlier - {(destination / name).as_posix() for name in content.checksums})
        self._save()

    def withdraw_the_rest(self) -> None:
        """Remove what an earlier plan put in the run folder."""
        if stale := {n for n in self._records if n not in self._wanted and not Path(n).is_absolute()}:
            self._withdraw(stale)
            self.warnings.append(
                f"{len(stale)} files of an earlier plan, such as {min(stale)}, were removed from "
                f"{self._run}. They are cached: running that plan again brings them back."
            )
            self._save()

    def _withdraw(self, names: set[str]) -> None:
        """Files that a user made or edited stay."""
        for name in names:
            path = self._run / name
            if self._records.pop(name).matches(path):
                path.unlink()
                with suppress(OSError):
                    os.removedirs(path.parent)

    def _keep_before_replacing(self, name: Path, new_checksum: str) -> None:
        """A file outside the run's folder, such as a submission, may have been sent, and is always kept."""
        path, record = self._run / name, self._records.get(name.as_posix())
        is_ours = bool(record and record.matches(path))
        if not path.is_file() or (is_ours and not name.is_absolute()) or sha256(path) == new_checksum:
            return
        kept = self._run / _REPLACED / sha256(path)[:12] / path.name
        kept.parent.mkdir(parents=True, exist_ok=True)
        copy_file(path, kept)
        if not is_ours:
            self.warnings.append(
                f"{path} had been changed outside this run, and was replaced. "
                f"The changed file is kept as {kept}."
            )

    def _outdated(self, destination: Path, content: Content) -> list[str]:
        outdated = []
        for name, checksum in content.checksums.items():
            label = (destination / name).as_posix()
            self._wanted.add(label)
            record = self._records.get(label)
            if not (record and record.sha256 == checksum and record.matches(self._run / label)):
                outdated.append(name)
        return outdated

    def _save(self) -> None:
        write_json(self._ledger, {"format": _FORMAT, "files": self._records})
