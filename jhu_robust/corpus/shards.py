"""Cuts a stored corpus into shards, without copying its text."""

from itertools import islice
from pathlib import Path

from jhu_robust.corpus.stored import SIDES
from jhu_robust.workflow import Context, Input, Step, Summary


class FindShards(Step):
    """Its summary has the offset of each shard in each side's file, in bytes."""

    kind = "shards"

    corpus: Input
    size: int

    def run(self, context: Context) -> Summary:
        def starts(file: Path) -> list[int]:
            with file.open("rb") as stream:
                found = []
                while stream.peek(1):
                    found.append(stream.tell())
                    for _ in islice(stream, self.size):
                        pass
                return found

        return {"starts": list(zip(*(starts(self.corpus.path / side) for side in SIDES), strict=True))}


def shard_lines(file: Path, start: int, size: int) -> list[str]:
    with file.open("rb") as stream:
        stream.seek(start)
        return [line.removesuffix(b"\n").decode() for line in islice(stream, size)]
