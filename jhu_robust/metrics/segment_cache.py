"""What a model has said of each segment, kept in the user's data folder so that none is scored twice."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from filelock import FileLock

from jhu_robust.engines.jobs import Judged, Judgement
from jhu_robust.errors import InputError
from jhu_robust.files import data_home
from jhu_robust.workflow.fingerprint import digest


class SegmentCache:
    """`scorer` is all that shapes a score beside the texts. The file holds only their checksums."""

    def __init__(self, scorer: object) -> None:
        self._file = data_home() / "segment-scores" / f"{digest(scorer)[:24]}.sqlite"

    def known(self, segments: Iterable[Judged]) -> dict[Judged, Judgement]:
        with self._opened() as database:
            query = "SELECT score, was_cut FROM scores WHERE segment = ?"
            rows = ((each, database.execute(query, [_key(each)]).fetchone()) for each in segments)
            return {each: Judgement(row[0], bool(row[1])) for each, row in rows if row}

    def add(self, judgements: Mapping[Judged, Judgement]) -> None:
        with self._opened() as database:
            rows = ((_key(segment), *judgement) for segment, judgement in judgements.items())
            database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            # SQLite's own locks are unreliable on the shared disks of a cluster.
            with FileLock(f"{self._file}.lock"), closing(sqlite3.connect(self._file)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS scores (segment BLOB PRIMARY KEY, score, was_cut)"
                )
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"The stored scores in {self._file} cannot be used: {error}. It is safe to delete that file."
            ) from error


def _key(segment: Judged) -> bytes:
    return hashlib.blake2b(json.dumps(segment).encode(), digest_size=16).digest()
