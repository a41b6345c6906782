"""Replaces one side of a corpus by a system's translations of the other.

A teacher writes the targets for a student (Kim and Rush, 2016). In back-translation, a reverse system writes
the sources (Sennrich et al. 2016).
"""

from collections.abc import Iterable
from itertools import chain

from jhu_robust.corpus.shards import FindShards, shard_lines
from jhu_robust.corpus.stored import SIDES, SOURCE, TARGET
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.text.tokenizers import tokenizer_imports
from jhu_robust.workflow import ENGINE_NEEDS, Context, Decision, Input, Step, Summary

SHARD_LINES = 50_000

_TRANSLATIONS = "translations"


def translated_corpus(
    name: str, corpus: Input, side: str, system: Input, versions: dict[str, str], shard_size: int
) -> Input:
    """Gives the corpus with the system's translations of one `side` as its other side.

    Each shard is a step, so shards run side by side, and a stopped run loses only those under way.
    """
    work = f"translate {name}" if side == SOURCE else f"back-translate {name}"

    def gather(summary: Summary) -> Step:
        starts = [offsets[SIDES.index(side)] for offsets in summary["starts"]]
        shards = tuple(
            TranslateShard(
                f"{work}, shard {number} of {len(starts)}", system, corpus / side, start, shard_size, versions
            )
            for number, start in enumerate(starts, 1)
        )
        return GatherTranslations(f"gather {name}", corpus / side, side, shards)

    return Decision(FindShards(f"find the shards of {name}", corpus, shard_size), gather, work)


class TranslateShard(Step):
    kind = "translate-shard"
    needs = ENGINE_NEEDS

    system: Input
    text: Input
    start: int
    """The offset of the shard, in bytes."""
    size: int
    versions: dict[str, str]
    """The versions of the system's decoder and text tools."""

    def slow_imports(self) -> Iterable[str]:
        return tokenizer_imports(self.versions)

    def run(self, context: Context) -> None:
        lines = shard_lines(self.text.path, self.start, self.size)
        with System(self.system.path, threads=context.cores, allow_commands=True) as system:
            write_lines(context.output / _TRANSLATIONS, system.translate(lines, listener=context))


class GatherTranslations(Step):
    kind = "translated"
    disposable = True

    text: Input
    side: str
    """The side of the corpus that `text` is."""
    shards: tuple[Input, ...]

    def run(self, context: Context) -> Summary:
        link_or_copy(self.text.path, context.output / self.side)
        lines = chain.from_iterable(stored_lines(shard.path / _TRANSLATIONS) for shard in self.shards)
        return {"pairs": write_lines(context.output / (TARGET if self.side == SOURCE else SOURCE), lines)}
