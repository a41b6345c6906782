"""Steps that score a corpus shard by shard, and then select from it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

from jhu_robust.corpus.stored import SIDES, store_pairs, stored_pairs
from jhu_robust.files import write_lines
from jhu_robust.filtering.dual_cross_entropy import score_pairs
from jhu_robust.filtering.settings import PassSettings, SelectionSettings
from jhu_robust.system import System
from jhu_robust.system.training import ENGINE_NEEDS
from jhu_robust.workflow import Context, Decision, Input, Step, Summary, package_versions

SHARD_PAIRS = 100_000
SCORES_TEXT = "scores.tsv"

_SCORES = "scores.bin"


def scores_of(
    name: str, corpus: Input, forward: Input, reverse: Input, passes: PassSettings, shard_pairs: int
) -> Input:
    """Each shard is a step, so shards run side by side, and a stopped run loses only those under way."""

    def gather(summary: Summary) -> Step:
        starts = summary["starts"]
        shards = tuple(
            ScoreShard(
                f"score {name}, shard {number} of {len(starts)}",
                *(corpus, tuple(start), shard_pairs, forward, reverse, passes),
            )
            for number, start in enumerate(starts, 1)
        )
        return GatherScores(f"gather the scores of {name}", corpus, shards)

    shards = FindShards(f"find the shards of {name}", corpus, shard_pairs)
    return Decision(shards, gather, f"score {name} in shards of {shard_pairs:,} pairs")


@dataclass(frozen=True, eq=False)
class FindShards(Step):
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


@dataclass(frozen=True, eq=False)
class ScoreShard(Step):
    kind = "dual-cross-entropy"
    needs = ENGINE_NEEDS

    corpus: Input
    start: tuple[int, ...]
    """In bytes, for each side."""
    size: int
    forward: Input
    reverse: Input
    passes: PassSettings

    def tools(self) -> Mapping[str, str]:
        return package_versions("ctranslate2", *["py3langid"] * self.passes.language_id)

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.score_table import write_scores  # numpy is too slow to import for planning

        def lines(side: str, start: int) -> list[str]:
            with (self.corpus.path / side).open("rb") as stream:
                stream.seek(start)
                return [line.removesuffix(b"\n").decode() for line in islice(stream, self.size)]

        pairs = list(zip(*map(lines, SIDES, self.start), strict=True))
        forward, reverse = (System(each.path, threads=context.cores) for each in (self.forward, self.reverse))
        scores = score_pairs(pairs, forward, reverse, self.passes, context)
        write_scores(context.output / _SCORES, pairs, scores)
        if any(self.start):
            context.warnings.clear()  # the first shard has given them
        return {}


@dataclass(frozen=True, eq=False)
class GatherScores(Step):
    kind = "scores"

    corpus: Input
    shards: tuple[Input, ...]

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.levels import describe_levels
        from jhu_robust.filtering.score_table import mark_duplicates

        with (context.output / _SCORES).open("wb") as whole:
            for shard in self.shards:
                with (shard.path / _SCORES).open("rb") as part:
                    shutil.copyfileobj(part, whole)
        mark_duplicates(context.output / _SCORES)
        return describe_levels(context.output / _SCORES, stored_pairs(self.corpus.path))


@dataclass(frozen=True, eq=False)
class ListScores(Step):
    kind = "scores-text"

    scores: Input

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.score_table import as_lines

        return {"lines": write_lines(context.output / SCORES_TEXT, as_lines(self.scores.path / _SCORES))}


@dataclass(frozen=True, eq=False)
class SelectPairs(Step):
    """Its output is a corpus."""

    kind = "select"
    disposable = True

    corpus: Input
    scores: Input
    settings: SelectionSettings

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.selection import select

        distinct, passed, cut, chosen = select(self.scores.path / _SCORES, self.settings)
        kept = store_pairs(context.output, compress(stored_pairs(self.corpus.path), chosen))
        if self.settings.keep and passed < round(self.settings.keep * distinct):
            context.warn(f"only {passed / distinct:.0%} of the pairs could be scored, and all of those pass.")
        elif not self.settings.keep and passed < distinct / 100:
            context.warn(f"only {passed:,} of {distinct:,} pairs score above {cut:g}. See the report.")
        control = self.settings.control
        return {"pairs": kept, "distinct": distinct, "passed": passed, "cut": cut, "control": control}
