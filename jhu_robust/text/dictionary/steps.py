"""The steps that read a table of terms, and that learn how a training text translates its words."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.files import link_or_copy
from jhu_robust.languages import Pair
from jhu_robust.text.dictionary.dictionary import (
    TABLE,
    Dictionary,
    DictionaryDescription,
    Usage,
    store_terms,
    write_usage,
)
from jhu_robust.text.dictionary.settings import DictionaryName, dictionary_versions
from jhu_robust.text.dictionary.words import Translated, Words
from jhu_robust.text.parallel import map_chunks
from jhu_robust.text.terms.finding import matching_versions
from jhu_robust.text.terms.table import read_terms
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Needs, Step, Summary

# Together these bound the memory that the alignment takes.
_MOST_ALIGNED_PAIRS, _MOST_CELLS = 400_000, 20_000_000
_LEAST_SHARE = 0.05
"""A word's rarer translations are mostly chance, and are not kept."""


class ReadTerms(Step):
    """Its output has the table as the file `TABLE`."""

    kind = "terms"
    needs = BESIDE_DRIVER

    pair: Pair
    file: Input
    file_name: str
    """It says how the file is read, and may say which side comes first."""
    is_reverse: bool

    def run(self, context: Context) -> Summary:
        terms = read_terms(self.file.path, self.pair)
        sides = ((target, source) if self.is_reverse else (source, target) for source, target in terms)
        return {"terms": store_terms(context.output / TABLE, sides)}


class LearnDictionary(Step):
    """Its output is a `Dictionary`. With neither a name nor a table, it has only the corpora's own words."""

    kind = "dictionary"
    needs = Needs(cores=64)

    pair: Pair
    corpora: tuple[Input, ...]
    dictionary: DictionaryName | None
    table: Input | None
    has_all_training_text: bool

    def tools(self) -> Mapping[str, str]:
        return dictionary_versions(self.dictionary, self.pair) | (matching_versions() if self.table else {})

    def run(self, context: Context) -> Summary:
        DictionaryDescription(
            pair=str(self.pair), name=self.dictionary, has_all_training_text=self.has_all_training_text
        ).write(context.output)
        if self.table:
            link_or_copy(self.table.path, context.output / TABLE)
        pairs = chain.from_iterable(stored_pairs(corpus.path) for corpus in self.corpora)
        size = sum(corpus.summary["pairs"] for corpus in self.corpora)
        usage = _usage(Dictionary(context.output), pairs, size, context)
        write_usage(context.output, usage)
        return {"words": len(usage)}


def _usage(
    dictionary: Dictionary, pairs: Iterable[tuple[str, str]], size: int, context: Context
) -> dict[str, Usage]:
    """A word is credited with each listed sense that its target has, or else with the word aligned to it."""
    from jhu_robust.text.dictionary.alignment import links  # numpy is slow to import

    language = dictionary.pair.target

    def analysed(pair: str) -> str:
        source, _, target = pair.partition("\n")
        translated, words, targets = (
            Translated(target, language),
            dictionary.words.of(source),
            Words(language).of(target),
        )
        return json.dumps([
            [word.key for word in words],
            [list(filter(translated.place_of, word.senses)) for word in words],
            [word.key for word in targets],
            [translated.written(word.start, word.end) for word in targets],
        ])  # fmt: skip

    occurrences, sample = Counter[str](), []
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    stride = math.ceil(size / _MOST_ALIGNED_PAIRS)
    lines = map_chunks(lambda _, chunk: list(map(analysed, chunk)), map("\n".join, pairs), context.cores)
    for number, (keys, found, targets, written) in enumerate(map(json.loads, lines)):
        occurrences.update(keys)
        for key, senses in zip(keys, found, strict=True):
            seen[key].update(senses)
        if number % stride == 0:
            sample.append((keys, targets, list(map(bool, found)), written))
        context.report(number, size)
    thinning = math.ceil(sum(len(each[0]) * len(each[1]) for each in sample) / _MOST_CELLS) or 1
    sample = sample[::thinning]
    for number, row, column in links([each[:2] for each in sample]):
        keys, _, is_found, written = sample[number]
        if not is_found[row]:
            seen[keys[row]][written[column]] += stride * thinning
    return {
        key: Usage(
            count, {each: min(n, count) for each, n in seen[key].most_common() if n >= _LEAST_SHARE * count}
        )
        for key, count in occurrences.most_common()
    }
