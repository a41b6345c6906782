"""Sequence-level distillation (Kim and Rush, 2016): a teacher's translations, as a corpus for a student."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from jhu_robust.corpus.shards import FindShards, shard_lines
from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.text.tokenizers import tokenizer_imports
from jhu_robust.workflow import ENGINE_NEEDS, Context, Decision, Input, Step, Summary

SHARD_LINES = 50_000


def translated_by(
    name: str, teacher: Input, versions: dict[str, str], corpus: Input, shard_size: int
) -> Input:
    """The corpus with the teacher's translations as its target side. `name` says which, and by whom.

    Each shard is a step, so shards run side by side, and a stopped run loses only those under way.
    """

    def gather(summary: Summary) -> Step:
        starts = [source for source, _ in summary["starts"]]
        shards = tuple(
            TranslateShard(
                f"translate {name}, shard {number} of {len(starts)}",
                teacher,
                corpus / SOURCE,
                start,
                shard_size,
                versions,
            )
            for number, start in enumerate(starts, 1)
        )
        return GatherTranslations(f"gather {name}", corpus / SOURCE, shards)

    return Decision(FindShards(f"find the shards of {name}", corpus, shard_size), gather, f"translate {name}")


@dataclass(frozen=True, eq=False)
class TranslateShard(Step):
    kind = "distil"
    needs = ENGINE_NEEDS

    teacher: Input
    sources: Input
    start: int
    """The offset of the shard, in bytes."""
    size: int
    versions: dict[str, str]
    """The versions of the teacher's decoder and text tools."""

    def slow_imports(self) -> Iterable[str]:
        return tokenizer_imports(self.versions)

    def run(self, context: Context) -> Summary:
        sources = shard_lines(self.sources.path, self.start, self.size)
        with System(self.teacher.path, threads=context.cores, allow_commands=True) as teacher:
            write_lines(context.output / TARGET, teacher.translate(sources, listener=context))
        return {}


@dataclass(frozen=True, eq=False)
class GatherTranslations(Step):
    kind = "distilled"
    disposable = True

    sources: Input
    shards: tuple[Input, ...]

    def run(self, context: Context) -> Summary:
        link_or_copy(self.sources.path, context.output / SOURCE)
        lines = chain.from_iterable(stored_lines(shard.path / TARGET) for shard in self.shards)
        return {"pairs": write_lines(context.output / TARGET, lines)}


@dataclass(frozen=True, eq=False)
class BackTranslate(Step):
    kind = "back-translate"
    needs = ENGINE_NEEDS

    reverse_system: Input
    target: Input
    versions: dict[str, str]
    """The versions of the decoder and the text tools."""

    def run(self, context: Context) -> Summary:
        link_or_copy(self.target.path, context.output / TARGET)
        with System(self.reverse_system.path, threads=context.cores, allow_commands=True) as system:
            sources = system.translate(stored_lines(self.target.path), listener=context)
            return {"pairs": write_lines(context.output / SOURCE, sources)}
