"""A dictionary as a system stores it: where to look words up, and how the training text translates them."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair, standard_language
from jhu_robust.settings import PairText, StoredSettings
from jhu_robust.text.dictionary.settings import DictionaryName, dictionary_versions
from jhu_robust.text.dictionary.words import TableWords, Word, Words
from jhu_robust.text.evidence.words import listed_words
from jhu_robust.text.terms.finding import FoundTerm, outside_spans

_DESCRIPTION, _USAGE = "dictionary.json", "usage.jsonl"
TABLE = "table.jsonl"

_WORDS_BEHIND_A_FREQUENCY = 10**7
"""A model whose training text is unknown is taken to know words as well as one that has read this many."""
_WEIGHT_OF_THE_LIST = 2
"""The dictionary's order counts as much as this many occurrences in the training text."""
_WEAK_ODDS = 0.01
"""A word's senses share out less than that weight if their odds are below this in all."""
_LEAST_SHARE = 0.1
"""A word is left to the model unless some sense has been right at least this often."""
_CLOSE = 0.5
"""A table's sense is offered beside the best one if it is at least this likely, relative to that."""


class Usage(NamedTuple):
    """What the training text shows of one word."""

    occurrences: int
    translations: Mapping[str, int]
    """How often the target had each."""


class DictionaryDescription(StoredSettings):
    pair: PairText
    name: DictionaryName | None
    has_all_training_text: bool
    """If it is false, the model has read other text too, so a word's general frequency counts as well."""

    def write(self, folder: Path) -> None:
        self.write_file(folder / _DESCRIPTION)


class Dictionary:
    def __init__(self, folder: Path) -> None:
        self._folder, self._description = folder, DictionaryDescription.read_file(folder / _DESCRIPTION)
        self.pair = Pair(*map(standard_language, Pair.parse(self._description.pair)))

    def versions(self) -> dict[str, str]:
        return dictionary_versions(self._description.name, self.pair)

    @cached_property
    def words(self) -> Words:
        if (self._folder / TABLE).exists():
            return TableWords(self.pair.source, read_stored_terms(self._folder / TABLE))
        if not self._description.name:
            return Words(self.pair.source)
        self.versions()  # says how to install the packages that these two import
        if self.pair.source == "ja":
            from jhu_robust.text.dictionary.from_japanese import JapaneseWords

            return JapaneseWords()
        from jhu_robust.text.dictionary.into_japanese import EnglishWords

        return EnglishWords()

    def usage(self, word: Word) -> Usage:
        return self._usage.get(word.key) or Usage(0, {})

    def rare_words(self, text: str, rare_below: int) -> list[FoundTerm]:
        """Gives the listed words that the model has hardly seen, each with its likeliest senses."""
        rare = [word for word in self.words.of(text) if word.senses and self._times_seen(word) < rare_below]
        found = [FoundTerm(word.start, word.end, word.key, self._likeliest_senses(word)) for word in rare]
        return outside_spans([each for each in found if each.targets], text, self.pair.source)

    def _likeliest_senses(self, word: Word) -> tuple[str, ...]:
        """The dictionary's odds are the prior, and the training text is the evidence."""
        (occurrences, seen), total = self.usage(word), max(sum(word.senses.values()), _WEAK_ODDS)
        odds = {
            each: _WEIGHT_OF_THE_LIST * own / total + seen.get(each, 0) for each, own in word.senses.items()
        }
        if self.words.is_open:
            odds = {**seen, **odds}
            # The sentence has weighed these senses already, and the model's score chose no better among them.
            best = max(odds, key=odds.__getitem__)
            return (best,) if odds[best] >= _LEAST_SHARE * (occurrences + 1) else ()
        ranked = sorted(odds, key=lambda each: -odds[each])
        return tuple(each for each in ranked if odds[each] >= _CLOSE * odds[ranked[0]])

    def _times_seen(self, word: Word) -> float:
        if self._description.has_all_training_text:
            return self.usage(word).occurrences
        listed = listed_words(self.pair.source)
        rarest = min(
            (listed.get(each, 0.0) for each in word.key.casefold().replace("-", " ").split()), default=0.0
        )
        return self.usage(word).occurrences + _WORDS_BEHIND_A_FREQUENCY * rarest

    @cached_property
    def _usage(self) -> dict[str, Usage]:
        # One call for all lines takes half the time.
        rows = json.loads(f"[{','.join(stored_lines(self._folder / _USAGE))}]")
        return {key: Usage(occurrences, translations) for key, occurrences, translations in rows}


def write_usage(folder: Path, usage: Mapping[str, Usage]) -> None:
    write_lines(folder / _USAGE, (json.dumps([key, *own], ensure_ascii=False) for key, own in usage.items()))


def store_terms(path: Path, terms: Iterable[tuple[str, str]]) -> int:
    return write_lines(path, (json.dumps(term, ensure_ascii=False) for term in terms))


def read_stored_terms(path: Path) -> list[tuple[str, str]]:
    return [(source, target) for source, target in map(json.loads, stored_lines(path))]
