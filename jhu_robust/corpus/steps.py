"""Steps that bring a corpus into the cache, and clean it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from jhu_robust.corpus.cleaning import Cleaner, CleaningSettings
from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.reading import read_pairs
from jhu_robust.corpus.sampling import sample
from jhu_robust.corpus.settings import CorpusSettings, GeneratedSettings, SampleSettings
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.workflow import Context, File, Input, Step, Summary


def corpus_step(name: str, settings: CorpusSettings, pair: Pair) -> Step:
    if settings.generate:
        return GenerateCorpus(f"generate {name}", pair, settings.generate)
    files, names = tuple(map(File, settings.paths)), tuple(path.name for path in settings.paths)
    return ReadCorpus(f"read {name}", pair, files, names, settings.format, settings.columns, settings.sample)


@dataclass(frozen=True, eq=False)
class ReadCorpus(Step):
    kind = "read"

    pair: Pair
    files: tuple[Input, ...]
    file_names: tuple[str, ...]
    """In the key, because a name can declare a format or a direction."""
    format: CorpusFormat | None = None
    columns: tuple[int, int] | None = None
    sample: SampleSettings | None = None

    def run(self, context: Context) -> Summary:
        paths = [file.path for file in self.files]

        def read() -> Iterator[tuple[str, str]]:
            return _reported(read_pairs(paths, self.pair, format=self.format, columns=self.columns), context)

        count = store_pairs(context.output, sample(read, self.sample) if self.sample else read())
        if not count:
            skipped = f" after the {self.sample.skip} that `sample` skips" if self.sample else ""
            raise InputError(f"{paths[0]} has no sentence pairs{skipped}.")
        return {"pairs": count}


@dataclass(frozen=True, eq=False)
class GenerateCorpus(Step):
    kind = "generate"

    pair: Pair
    settings: GeneratedSettings

    def run(self, context: Context) -> Summary:
        wanted = self.settings
        pairs = generate(self.pair, wanted.domain, wanted.split, wanted.size, wanted.seed)
        return {"pairs": store_pairs(context.output, _reported(pairs, context, wanted.size))}


@dataclass(frozen=True, eq=False)
class CleanCorpus(Step):
    kind = "clean"

    pair: Pair
    corpus: Input
    held_out: tuple[Input, ...]
    settings: CleaningSettings

    def run(self, context: Context) -> Summary:
        held_out = chain.from_iterable(stored_pairs(corpus.path) for corpus in self.held_out)
        cleaner = Cleaner(self.settings, self.pair, held_out)
        pairs = _reported(stored_pairs(self.corpus.path), context, self.corpus.summary["pairs"])
        kept = store_pairs(context.output, cleaner.filter(pairs))
        dropped = {rule: count for rule, count in cleaner.counts.items() if rule not in ("read", "kept")}
        causes = ", ".join(f"{count} {rule}" for rule, count in dropped.items() if count)
        if not kept:
            raise InputError(f"Cleaning left no pair of this corpus ({causes}). See the recipe's `cleaning`.")
        if kept < cleaner.counts["read"] / 2:
            context.warn(f"cleaning dropped most of the corpus ({causes}).")
        return {"pairs": kept, "dropped": dropped}


def _reported(
    pairs: Iterable[tuple[str, str]], context: Context, total: int | None = None
) -> Iterator[tuple[str, str]]:
    for count, pair in enumerate(pairs, 1):
        context.report(count, total, "pairs")
        yield pair
