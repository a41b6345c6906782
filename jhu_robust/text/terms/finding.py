"""Finds terms in a source, and tells whether a translation has them."""

import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.languages import UNSPACED, standard_language
from jhu_robust.text.evidence.words import GRAMMATICAL, frequencies, frequency
from jhu_robust.text.markers import MARK
from jhu_robust.text.markup.reading import blocks_of, find_signs
from jhu_robust.text.spans import find_spans, without_spans
from jhu_robust.text.terms import forms, unspaced
from jhu_robust.workflow import package_versions

VERSION = 1
"""Raise this number when a change finds other terms, or accepts other translations of them."""

_KATAKANA = r"\p{Katakana}ーｰﾞﾟ\u3099\u309a"
_JOINERS = "-‐‑・･"
# A token is a word, a run of katakana, one character of another script without spaces, or a sign.
# A hyphen between two words is no token, so `top-level` and `top level` are the same.
_TOKEN = regex.compile(
    rf"""(?V1) [[\w\u00ad]--[{UNSPACED}{_KATAKANA}]]++ | [{_KATAKANA}]++
       | (?! (?<=\w)[{_JOINERS}]\w ) \S \p{{M}}*+""",
    regex.VERBOSE,
)
_HAS_NO_ENDINGS = regex.compile(rf"[\W\d{UNSPACED}]")
# `C++`, `Node.js` and `can't` have no `C`, `Node` or `can`, and `ASP.NET` has no `.NET`.
_GOES_ON = regex.compile(r"(?<=[A-Za-z0-9])(?:\+\+|\#(?!\w)|\.[a-z]{1,4}\b|(?<=n)['’]t\b)")
_WENT_BEFORE = regex.compile(r"(?<=[A-Za-z0-9])\.\w|(?<=[A-Za-z0-9]\.)[a-z]{1,4}\b")
_LONGEST_ACRONYM, _LONGEST_ACRONYM_IN_TEXT = 5, 3
_SHORTEST_STEM, _MOST_WORDS_WITH_ONE_STEM = 3, 200


class FoundTerm(NamedTuple):
    start: int
    end: int
    source: str
    """The term as its list has it."""
    targets: tuple[str, ...]
    """Its translations, the preferred one first."""


class TermFinder:
    """Finds the terms of a list in texts. The size of the list hardly changes the time for a line."""

    def __init__(self, terms: Iterable[tuple[str, str]], language: str) -> None:
        """`language` is the `standard_language` code of the texts."""
        self.language = language
        self._terms: dict[str, list[tuple[str, str]]] = {}
        for term in terms:
            for key in self._keys_of(term[0]):
                self._terms.setdefault(key, []).append(term)
        self._keys = sorted(self._terms)
        self._readings = lru_cache(50_000)(self._readings_of)

    def find(self, text: str) -> list[FoundTerm]:
        """Gives the terms in the order of the text. Of those that overlap, only the longest is given."""
        return _longest_first(self._all_in(text))

    def _keys_of(self, term: str) -> list[str]:
        """A key has a space after each token. `e-mail` is also listed as `email`."""
        if MARK.search(term) or not (tokens := list(map(_folded, _TOKEN.findall(term)))):
            return []
        is_joined = len(tokens) == 2 and any(joiner in term for joiner in _JOINERS)
        return [" ".join(tokens) + " ", *["".join(tokens) + " "] * is_joined]

    def _all_in(self, text: str) -> Iterator[FoundTerm]:
        tokens = list(_TOKEN.finditer(text)) if self._keys else []
        for first, token in enumerate(tokens):
            start = token.start()
            for key, end in self._keys_from(text, tokens, first):
                if _WENT_BEFORE.match(text, start) or _GOES_ON.match(text, end):
                    continue
                if unspaced.cuts_a_word(text, start, end, self.language):
                    continue
                if terms := self._in_this_case(self._terms[key], text[start:end], text):
                    yield FoundTerm(start, end, terms[0][0], tuple(dict.fromkeys(t for _, t in terms)))

    def _keys_from(self, text: str, tokens: list[regex.Match[str]], first: int) -> Iterator[tuple[str, int]]:
        """Gives each key that starts at a token, with its end in the text. An exact match comes first."""
        starts = [""]
        for place in range(first, len(tokens)):
            token = tokens[place]
            keys = [f"{start}{reading} " for start in starts for reading in self._readings(token[0])]
            if place == first + 1 and text[token.start() - 1] in _JOINERS:  # `e-mail` may be `email`
                keys += [f"{each} " for each in self._readings(tokens[first][0] + token[0])]
            elif not starts:
                return
            starts = list(filter(self._starts_a_key, dict.fromkeys(keys)))
            yield from ((key, token.end()) for key in starts if key in self._terms)
            if starts and self.language == "ja":
                for ending, end in unspaced.dictionary_endings(text, token.end()):
                    keys = [f"{start}{' '.join(ending)} " for start in starts]
                    yield from ((key, end) for key in keys if key in self._terms)

    def _starts_a_key(self, start: str) -> bool:
        place = bisect_left(self._keys, start)
        return place < len(self._keys) and self._keys[place].startswith(start)

    def _readings_of(self, token: str) -> list[str]:
        """Gives the words of terms that a token of the text may be, itself first."""
        own = _folded(token)
        if _HAS_NO_ENDINGS.match(token):
            return [own]
        word = _composed(token)
        bases = sorted(forms.base_forms(word, self.language) - {own})
        return [own, *bases, *(each for base in (own, *bases) for each in self._agreeing(word, base))]

    def _agreeing(self, word: str, base: str) -> Iterator[str]:
        """A term's adjective is not in its base form: `mémoires vives` is found for `mémoire vive`."""
        stem = base[: max(_SHORTEST_STEM, len(base) - 2)]
        place = bisect_left(self._words_of_phrases, stem)
        near = self._words_of_phrases[place : place + _MOST_WORDS_WITH_ONE_STEM]
        for other in takewhile(lambda other: other.startswith(stem), near):
            if len(other) <= len(base) + 3 and forms.are_forms_of_one_word(word, other, self.language):
                yield other

    @cached_property
    def _words_of_phrases(self) -> list[str]:
        if self.language == "en":  # nothing agrees, and `operates systems` is no `operating system`
            return []
        return sorted({word for key in self._keys if key.count(" ") > 1 for word in key.split()})

    def _in_this_case(self, terms: list[tuple[str, str]], written: str, text: str) -> list[tuple[str, str]]:
        """Of `Turkey` and `turkey`, only the one that is written is meant."""
        written = _composed(written)
        as_written = [term for term in terms if written[:2] == term[0][:2]]
        fitting = [term for term in as_written or terms if self._fits_in_case(*term, written, text)]
        return [term for term in fitting if term[0] == fitting[0][0]]

    def _fits_in_case(self, source: str, target: str, written: str, text: str) -> bool:
        """Case counts only where a single word would be another word without it."""
        if text.isupper() and text.strip() != written and _is_acronym(source, _LONGEST_ACRONYM):
            return frequency(source, frequencies(self.language)) < GRAMMATICAL  # `IT IS LATE` has no `IT`
        if written.startswith(source) or not source.isalpha() or text.isupper():
            return True
        if _is_acronym(source, _LONGEST_ACRONYM):  # `IT` is not `it`, but `API` is `api`
            is_doubtful = True
        elif _is_acronym(written, _LONGEST_ACRONYM_IN_TEXT):  # `who` is not `WHO`
            is_doubtful = not _is_among_capitals(written, text)
        else:  # the name `Apple` is not `apple`, and the noun `Weg` is not `weg`
            is_marked = source == target or (self.language == "de" and not text.islower())
            is_doubtful = is_marked and source[0].isupper() and written[0].islower()
        return not (is_doubtful and forms.is_listed(written.lower(), self.language))


class _TargetFinder(TermFinder):
    """Looks for one term in a translation, where it may be in any form, or a part of a compound."""

    def __init__(self, target: str, language: str) -> None:
        self._words = list(map(_composed, _TOKEN.findall(target)))
        super().__init__([(target, target)], language)

    def _readings_of(self, token: str) -> list[str]:
        return [_folded(word) for word in self._words if self._has(_composed(token), word)]

    def _has(self, token: str, word: str) -> bool:
        # A glossary may well be there to settle whether `サーバー` has its long vowel.
        if _folded(token) == _folded(word) and token.endswith("ー") == word.endswith("ー"):
            return True
        if _HAS_NO_ENDINGS.match(word) or _HAS_NO_ENDINGS.match(token):
            return unspaced.is_loanword_with(token, word)
        return forms.are_forms_of_one_word(token, word, self.language) or forms.is_compound_with(
            token, word, self.language
        )

    def _fits_in_case(self, source: str, target: str, written: str, text: str) -> bool:
        return not _is_acronym(source, _LONGEST_ACRONYM) or _composed(source) in written


_target_finder = lru_cache(4096)(_TargetFinder)


def terms_outside_spans(text: str, finders: Sequence[TermFinder]) -> list[FoundTerm]:
    """Finds the terms of several lists, but none in a link or in code. In a tie, the earlier list wins."""
    found = [term for finder in finders for term in finder.find(text)]
    return found and outside_spans(found, text, finders[0].language)


def outside_spans(terms: Sequence[FoundTerm], text: str, language: str) -> list[FoundTerm]:
    """Leaves out the terms in a span, in markup or in code, and those that overlap a longer one."""
    if not terms:
        return []
    reserved = [span[:2] for span in find_spans(text)]
    start, lines = 0, text.split("\n")
    code = blocks_of(lines).code if lines[1:] else ()
    for number, line in enumerate(lines):
        signs = [(0, len(line))] if number in code else [sign[:2] for sign in find_signs(line, language)]
        reserved += [(start + first, start + last) for first, last in signs]
        start += len(line) + 1
    return _longest_first(terms, {place for first, last in reserved for place in range(first, last)})


def missing_terms(terms: Sequence[FoundTerm], translation: str, language: str) -> list[FoundTerm]:
    """Gives the terms that the translation has less often than `terms` does. One in a link does not count."""
    prose = without_spans(translation) if terms else ""
    said = {
        targets: sum(
            times_said(translation if find_spans(each) else prose, each, language) for each in targets
        )
        for targets in {term.targets for term in terms}
    }
    asked = Counter(term.source for term in terms)
    return [term for term in terms if said[term.targets] < asked[term.source]]


def times_said(translation: str, target: str, language: str) -> int:
    """Counts a term in a translation, also where it is inflected or in a compound."""
    found = _target_finder(target, language).find(translation)
    return len(found) + forms.has_separated_verb(translation, target, language)


def matching_versions() -> dict[str, str]:
    """Gives the versions of all that decides where a term is found."""
    return {"term-matching": str(VERSION), **package_versions("simplemma", "wordfreq")}


record_finder = lru_cache(100)(TermFinder)
"""The lines of a document all carry the terms of its record, which may be many."""


def with_terms(lines: Iterable[str], terms: Iterable[tuple[str, str]], language: str) -> list[str]:
    """Makes each line carry the terms that it has, of its record's and of a list that holds for all."""
    finder = TermFinder(terms, language := standard_language(language))
    result = []
    for line in lines:
        found = terms_outside_spans(line, [record_finder(terms_of(line), language), finder])
        pairs = ((term.source, target) for term in found for target in term.targets)
        result.append(carrying(line, tuple(dict.fromkeys(pairs))))
    return result


def distinct_terms(line: str, language: str) -> list[FoundTerm]:
    """Finds the terms that a line carries in its text, each once."""
    found = terms_outside_spans(line, [record_finder(terms_of(line), language)])
    return list({term.source: term for term in found}.values())


def _longest_first(terms: Iterable[FoundTerm], reserved: Iterable[int] = ()) -> list[FoundTerm]:
    kept, taken = [], set(reserved)
    for term in sorted(terms, key=lambda term: term.start - term.end):
        if taken.isdisjoint(places := range(term.start, term.end)):
            taken.update(places)
            kept.append(term)
    return sorted(kept)


def _composed(token: str) -> str:
    """Makes half-width kana, full-width letters and decomposed accents the usual ones."""
    return token if token.isascii() else unicodedata.normalize("NFKC", token).replace("\u00ad", "")


def _folded(token: str) -> str:
    """`サーバー` is also written `サーバ`."""
    if token.isascii():
        return token.lower()
    token = _composed(token).casefold().replace("’", "'").replace("ё", "е").replace(" ", "")
    return token.removesuffix("ー") if len(token) > 3 else token


def _is_acronym(word: str, longest: int) -> bool:
    return 1 < len(word) <= longest and word.isalpha() and word.isupper()


def _is_among_capitals(word: str, text: str) -> bool:
    """Whether a longer word beside it is in capitals too, as in a shout."""
    return bool(regex.search(rf"\p{{Lu}}{{4}}\s+{word}\b|\b{word}\s+\p{{Lu}}{{4}}", text))
