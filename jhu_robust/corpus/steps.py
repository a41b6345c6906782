"""Steps that bring a corpus into the cache, and clean it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from pathlib import Path

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.cleaning import Cleaner, CleaningSettings, composed_pairs
from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.escapes import is_escaped, is_moses_output, unescaped_line
from jhu_robust.corpus.language_check import EvenSample, corpus_findings, warn_about_language
from jhu_robust.corpus.language_id import SLOW_IMPORTS
from jhu_robust.corpus.pollution import pollute
from jhu_robust.corpus.reading import read_pairs, read_segments
from jhu_robust.corpus.sampling import chosen_lines, sample
from jhu_robust.corpus.settings import (
    CorpusSettings,
    GeneratedSettings,
    LineSettings,
    PollutionSettings,
    SampleSettings,
)
from jhu_robust.corpus.stored import SIDES, store_pairs, stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER
from jhu_robust.workflow import Context, File, Input, Step, Summary


def corpus_step(name: str, settings: CorpusSettings, pair: Pair, data: Path | None = None) -> Step:
    """`data` is where a corpus of the catalogue is looked for first."""
    if settings.generate:
        return GenerateCorpus(f"generate {name}", pair, settings.generate)
    if settings.monolingual or (settings.catalogue and load_catalogue().entry(settings.catalogue).language):
        return _monolingual_step(name, settings, pair, data)
    if settings.catalogue:
        listing = load_catalogue().listing(settings.catalogue, pair)
        members, found = [member for part in listing.parts for member in part], member_files(listing, data)
        files, names = tuple(found[member] for member in members), tuple(Path(m).name for m in members)
        format, columns = settings.format or listing.format, listing.columns
        lines, sets = (listing.lines, settings.lines), len(listing.parts)
    else:
        files, names = tuple(map(File, settings.paths)), tuple(path.name for path in settings.paths)
        format, columns, lines, sets = settings.format, settings.columns, (None, settings.lines), 1
    chosen = tuple(filter(None, lines))
    checks = settings.check_languages, settings.detokenize
    return ReadCorpus(
        f"read {name}", pair, files, names, format, columns, settings.sample, chosen, sets, *checks
    )


def _monolingual_step(name: str, settings: CorpusSettings, pair: Pair, data: Path | None) -> Step:
    files: dict[str, Input] = {path.name: File(path) for path in settings.paths}
    format, lines, column = settings.format, [settings.lines], settings.column
    if settings.catalogue:
        catalogue = load_catalogue()
        listing, column = catalogue.listing(settings.catalogue), catalogue.entry(settings.catalogue).column
        files, format, lines = member_files(listing, data), format or listing.format, [listing.lines, *lines]
    found, names = tuple(files.values()), tuple(Path(file).name for file in files)
    chosen = tuple(filter(None, lines))
    return ReadMonolingual(
        f"read {name}",
        pair,
        found,
        names,
        format,
        None,
        settings.sample,
        chosen,
        1,
        settings.check_languages,
        settings.detokenize,
        column=column,
    )


@dataclass(frozen=True, eq=False)
class ReadCorpus(Step):
    kind = "read"
    version = 4
    disposable = True
    precedes_training = True

    pair: Pair
    files: tuple[Input, ...]
    file_names: tuple[str, ...]
    """In the key, because a name can declare a format or a direction."""
    format: CorpusFormat | None = None
    columns: tuple[int, int] | None = None
    sample: SampleSettings | None = None
    lines: tuple[LineSettings, ...] = ()
    """Each chooses from what the one before has left."""
    sets: int = 1
    """How many corpora the files make, which are read one after another."""
    check_languages: bool = True
    is_tokenized: bool = False

    def slow_imports(self) -> Iterable[str]:
        return SLOW_IMPORTS if self.check_languages else ()

    def run(self, context: Context) -> Summary:
        count, seen = self._store(context)
        if self.check_languages:
            self._check_languages(seen, self._described)
        if not self.is_tokenized:
            refuse_moses_output(seen, self._described)
            if any(map(is_escaped, zip(*seen, strict=True))):
                LOGGER.info("%s: escapes such as &apos; are read as their characters.", self._described)
                for file in (context.output / side for side in SIDES):
                    write_lines(file, map(unescaped_line, stored_lines(file)))
        return {"pairs": count}

    @property
    def _described(self) -> str:
        return " and ".join(dict.fromkeys(self.file_names[:2]))

    def _store(self, context: Context) -> tuple[int, list[tuple[str, str]]]:
        """Stores the chosen pairs as the files have them, and gives their number and a sample."""
        paths = [file.path for file in self.files]

        def read() -> Iterator[tuple[str, str]]:
            return _reported(reduce(chosen_lines, self.lines, self._pairs(paths)), context)

        seen = EvenSample[tuple[str, str]]()
        count = store_pairs(
            context.output, map(seen.add, sample(read, self.sample) if self.sample else read())
        )
        if not count:
            skipped = f" after the {self.sample.skip} that are held out (sample.skip)" if self.sample else ""
            raise InputError(
                f"{paths[0]} has no sentence pairs{skipped}{' in `lines`' if self.lines else ''}."
            )
        for side, file in zip(("source", "target"), SIDES, strict=True):
            if not any(map(str.strip, stored_lines(context.output / file))):
                raise InputError(f"{self._described}: every line of its {side} is blank. Check the file.")
        return count, seen.items

    def _check_languages(self, pairs: list[tuple[str, str]], name: str) -> None:
        require_right_sides(pairs, self.pair, name)

    def _pairs(self, paths: list[Path]) -> Iterable[tuple[str, str]]:
        per_set = len(paths) // self.sets
        return chain.from_iterable(
            read_pairs(paths[start : start + per_set], self.pair, format=self.format, columns=self.columns)
            for start in range(0, len(paths), per_set)
        )


@dataclass(frozen=True, eq=False)
class ReadMonolingual(ReadCorpus):
    kind = "read-monolingual"

    column: int | None = None

    def _check_languages(self, pairs: list[tuple[str, str]], name: str) -> None:
        warn_about_language(name, (text for text, _ in pairs), self.pair, "target")

    def _pairs(self, paths: list[Path]) -> Iterable[tuple[str, str]]:
        # Any other column will do for the source, which is not read.
        columns = (1 + (self.column == 1), self.column) if self.column else None
        for path in paths:
            texts = read_segments(path, self.pair, "target", format=self.format, columns=columns)
            yield from ((text, text) for text in texts if text.strip())


@dataclass(frozen=True, eq=False)
class GenerateCorpus(Step):
    kind = "generate"
    disposable = True

    pair: Pair
    settings: GeneratedSettings

    def run(self, context: Context) -> Summary:
        wanted = self.settings
        pairs = generate(self.pair, wanted.domain, wanted.split, wanted.size, wanted.seed, wanted.max_words)
        return {"pairs": store_pairs(context.output, _reported(pairs, context, wanted.size))}


@dataclass(frozen=True, eq=False)
class PolluteCorpus(Step):
    kind = "pollute"
    disposable = True

    corpus: Input
    settings: PollutionSettings
    foreign: Input | None

    def run(self, context: Context) -> Summary:
        foreign = stored_pairs(self.foreign.path) if self.foreign else ()
        polluted = pollute(stored_pairs(self.corpus.path), self.settings, foreign)
        return {"pairs": store_pairs(context.output, (pair for _, pair in polluted))}


@dataclass(frozen=True, eq=False)
class ReverseCorpus(Step):
    kind = "reverse"
    disposable = True

    corpus: Input

    def run(self, context: Context) -> Summary:
        for side, other in zip(SIDES, reversed(SIDES), strict=True):
            link_or_copy(self.corpus.path / side, context.output / other)
        return {"pairs": self.corpus.summary["pairs"]}


@dataclass(frozen=True, eq=False)
class CleanCorpus(Step):
    kind = "clean"
    version = 3
    disposable = True

    pair: Pair
    corpus: Input
    held_out: tuple[Input, ...]
    settings: CleaningSettings

    def run(self, context: Context) -> Summary:
        held_out = chain.from_iterable(stored_pairs(corpus.path) for corpus in self.held_out)
        cleaner = Cleaner(self.settings, self.pair, held_out)
        pairs = _reported(composed_pairs(self.corpus.path), context, self.corpus.summary["pairs"])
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


def require_right_sides(sample: Sequence[tuple[str, str]], pair: Pair, name: str) -> None:
    """Raises InputError for sides that are clearly swapped or no text, and warns where that is doubtful."""
    for message, is_certain in corpus_findings(sample, pair):
        if is_certain:
            raise InputError(
                f"{name}: {message}. Correct `source` and `target`, or give `columns`. "
                "If the corpus is right as it is, set `check_languages: false` for it, or give `filter` "
                "--no-check-languages."
            )
        LOGGER.warning("%s: %s.", name, message)


def refuse_moses_output(sample: Sequence[tuple[str, str]], name: str) -> None:
    for side, lines in zip(("source", "target"), zip(*sample, strict=True), strict=True):
        if is_moses_output(lines):
            raise InputError(
                f"{name}: its {side} was cut into tokens and escaped by Moses, as in `it &apos;s well @-@ "
                "known .`, and a system would learn to write so. Give the raw text, or set "
                "`detokenize: true` for this corpus in the recipe."
            )
