"""Steps that bring a corpus into the cache, and clean it."""

import random
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain, cycle
from pathlib import Path
from typing import Literal

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.cleaning import Cleaner, CleaningSettings, composed_pairs
from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.escapes import is_escaped, is_moses_output, unescaped_line
from jhu_robust.corpus.language_check import EvenSample, check_sides, warn_about_language
from jhu_robust.corpus.language_id import SLOW_IMPORTS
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

Fault = Literal["misaligned", "copied", "wrong-language"]

_FAULTS: tuple[Fault, ...] = ("misaligned", "copied", "wrong-language")
# As in a crawl, a wrong target comes from nearby, and so is often on the same subject.
_NEIGHBOURS = 200


def corpus_step(name: str, settings: CorpusSettings, pair: Pair, data: Path | None = None) -> Step:
    """`data` is where a corpus of the catalogue is looked for first."""
    if settings.generate:
        return GenerateCorpus(f"generate {name}", pair, settings.generate)
    files: list[Input] = list(map(File, settings.paths))
    names, lines, sets = [path.name for path in settings.paths], [settings.lines], 1
    format, columns, column = settings.format, settings.columns, settings.column
    is_monolingual = bool(settings.monolingual)
    if settings.catalogue:
        entry = load_catalogue().entry(settings.catalogue)
        is_monolingual, column = bool(entry.language), entry.column
        listing = load_catalogue().listing(settings.catalogue, None if is_monolingual else pair)
        # A monolingual corpus is one set, of all its files.
        parts, found = [listing.members] if is_monolingual else listing.parts, member_files(listing, data)
        members = list(chain.from_iterable(parts))
        files, names = [found[member] for member in members], [Path(member).name for member in members]
        format, columns = format or listing.format, listing.columns
        lines, sets = [listing.lines, *lines], len(parts)
    step = partial(ReadMonolingual, column=column) if is_monolingual else ReadCorpus
    chosen = settings.sample, tuple(filter(None, lines)), sets
    checks = settings.check_languages, settings.detokenize
    return step(f"read {name}", pair, tuple(files), tuple(names), format, columns, *chosen, *checks)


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
        check_sides(name, pairs, self.pair, may_stop=True)

    def _pairs(self, paths: list[Path]) -> Iterable[tuple[str, str]]:
        per_set = len(paths) // self.sets
        return chain.from_iterable(
            read_pairs(paths[start : start + per_set], self.pair, format=self.format, columns=self.columns)
            for start in range(0, len(paths), per_set)
        )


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


class GenerateCorpus(Step):
    kind = "generate"
    disposable = True

    pair: Pair
    settings: GeneratedSettings

    def run(self, context: Context) -> Summary:
        wanted = self.settings
        pairs = generate(self.pair, wanted.domain, wanted.split, wanted.size, wanted.seed, wanted.max_words)
        return {"pairs": store_pairs(context.output, _reported(pairs, context, wanted.size))}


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


class ReverseCorpus(Step):
    kind = "reverse"
    disposable = True

    corpus: Input

    def run(self, context: Context) -> Summary:
        for side, other in zip(SIDES, reversed(SIDES), strict=True):
            link_or_copy(self.corpus.path / side, context.output / other)
        return {"pairs": self.corpus.summary["pairs"]}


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


def refuse_moses_output(sample: Sequence[tuple[str, str]], name: str) -> None:
    for side, lines in zip(("source", "target"), zip(*sample, strict=True), strict=True):
        if is_moses_output(lines):
            raise InputError(
                f"{name}: its {side} was cut into tokens and escaped by Moses, as in `it &apos;s well @-@ "
                "known .`, and a system would learn to write so. Give the raw text, or set "
                "`detokenize: true` for this corpus in the recipe."
            )


def pollute(
    pairs: Iterable[tuple[str, str]], settings: PollutionSettings, foreign: Iterable[tuple[str, str]] = ()
) -> Iterator[tuple[Fault | None, tuple[str, str]]]:
    """Puts the faults of crawled text into a clean corpus, after Khayrallah and Koehn 2018.

    It gives each pair, spoiled or not, with its fault. The three faults are equally likely.
    """
    draw, strangers = random.Random(settings.seed), cycle(foreign)
    targets: deque[str] = deque(maxlen=_NEIGHBOURS)
    for source, target in pairs:
        fault = draw.choice(_FAULTS) if draw.random() < settings.share else None
        others = [other for other in targets if other != target] if fault == "misaligned" else []
        if others:
            yield fault, (source, draw.choice(others))
        elif fault == "copied":
            yield fault, (draw.choice((source, target)),) * 2
        elif fault == "wrong-language":
            yield fault, next(strangers, (target, source))
        else:
            yield None, (source, target)
        targets.append(target)
