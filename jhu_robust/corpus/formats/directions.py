"""Chooses the records of one language pair from a file whose records state their own languages."""

import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.declared_languages import Varieties, may_be, same_language, variety_of
from jhu_robust.corpus.formats.layout import Layout
from jhu_robust.languages import Pair, standard_language
from jhu_robust.temporary import naming_a_full_folder
from jhu_robust.wording import first_few

_PAIRS_SHOWN = 8
_BYTES_IN_MEMORY = 1 << 20


class Entry(NamedTuple):
    """A row of a table, or a record."""

    line: int
    values: Sequence[Any]
    layout: Layout
    extra: Any = None
    """Whatever else its reader needs."""

    @property
    def languages(self) -> tuple[str, str]:
        """As its own fields state them, or else as its titles do. Either may be empty."""
        source, target, both, _ = map(self._value, self.layout.language_fields)
        in_pair = _split_pair("-".join(map(str, both)) if isinstance(both, list) else str(both))
        stated = str(source).strip() or in_pair[0], str(target).strip() or in_pair[1]
        return stated if any(stated) else self.layout.languages

    @property
    def either_language(self) -> str:
        """What a field such as `lang` states, which may be the language of either side."""
        stated = self._value(self.layout.language_fields.either)
        return stated.strip() if isinstance(stated, str) else ""

    def _value(self, field: int | None) -> Any:
        return "" if field is None or field >= len(self.values) else self.values[field] or ""


def in_direction(file: CorpusFile, entries: Iterable[Entry], pair: Pair) -> Iterator[tuple[Entry, bool]]:
    """The entries of `pair`; failing that, those of its reverse, turned round. The flag tells which."""
    others: Counter[tuple[str, str]] = Counter()
    first_other, found = None, 0
    varieties = [Varieties(file, language) for language in pair]

    def admit(languages: Iterable[str], line: int) -> None:
        for side, language in zip(varieties, languages, strict=True):
            side.admit(language, line)

    # Whether the reversed records are needed is known only at the end, and a pipe cannot be read twice.
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool, naming_a_full_folder():
        for entry in entries:
            source, target = languages = _with_either(entry, pair)
            if may_be(source, pair.source) and may_be(target, pair.target):
                found += 1
                admit(languages, entry.line)
                yield entry, False
                continue
            others[languages] += 1
            first_other = first_other or entry.line
            if not found and same_language(source, pair.target) and same_language(target, pair.source):
                pickle.dump(entry, spool)
        end = 0 if found else spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            entry = pickle.load(spool)
            if not entry.layout.has_both_sides:
                raise file.error(
                    entry.line, f"the record is {pair.reversed()}, not {pair}. Correct the pair."
                )
            found += 1
            others[_with_either(entry, pair)] -= 1
            admit(reversed(_with_either(entry, pair)), entry.line)
            yield entry._replace(layout=entry.layout.turned()), True
    left_out = [f"{source or '?'}-{target or '?'}" for source, target in +others]
    listing = first_few(left_out, _PAIRS_SHOWN)
    if left_out and not found:
        raise file.error(first_other, f"its records are {listing}; none is {pair}. Correct the pair.")
    if end:
        file.note(f"its records are {pair.reversed()}, so their source and target were swapped.")
    if left_out:
        file.note(f"records in other language pairs ({listing}) were left out: {others.total():,} in all.")


def _with_either(entry: Entry, pair: Pair) -> tuple[str, str]:
    """A lone language is taken for the side that has it, and for the source if neither has."""
    (source, target), either = entry.languages, entry.either_language
    if not either or entry.layout.language_fields.give_a_direction:
        return source, target
    if standard_language(either) == standard_language(pair.target) or same_language(either, pair.target):
        return source, either
    both = _split_pair(either)
    is_a_pair = all(both) and all(any(same_language(each, own) for own in pair) for each in both)
    return both if is_a_pair and not same_language(either, pair.source) else (either, target)


@lru_cache(1024)
def _split_pair(text: str) -> tuple[str, str]:
    """Reads `fr-en`, `en-pt_BR`, `fra_Latn>eng_Latn`, `fr2en`, `fren` and the like."""
    text = text.strip()
    for separator in (
        r"\s*(?:->|=>|[→>/|:,2])\s*|[\s_-]to[\s_-]",
        r"\s*-\s*",
        "_",
        r"(?<=^[a-z]{2})(?=[a-z]{2}$)",
    ):
        halves = [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer(separator, text)]
        # In `pt-BR-en` the second language starts at the first part in lower case.
        for source, target in sorted(halves, key=lambda both: not both[1][:2].islower()):
            if variety_of(source) and variety_of(target):
                return source, target
    return "", ""
