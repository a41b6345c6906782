"""The words of Japanese text, as Sudachi finds them, with their English senses from JMdict and JMnedict.

A word's place in its sentence gives its class and its reading, and those choose among the entries.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import jaconv
import regex
import sudachipy

from jhu_robust.text.dictionary import jmdict
from jhu_robust.text.dictionary.jmdict import WordClass
from jhu_robust.text.dictionary.kana import english_for, romanized, without_long_vowels
from jhu_robust.text.dictionary.words import CACHED_WORDS, Word, Words
from jhu_robust.text.evidence.words import frequencies, frequency

# Sudachi refuses a text of over 49,149 bytes, or one that its normalising makes far longer.
_STRETCH = regex.compile(r"[^\p{Co}\p{Cs}]{1,1400}")
_CLASSES: dict[str, WordClass] = {
    "名詞": "noun",
    "動詞": "verb",
    "形容詞": "adjective",
    "形状詞": "adjective",
    "副詞": "adverb",
    "感動詞": "other",
}
_IN_COMPOUNDS = ("名詞", "接頭辞", "接尾辞", "形状詞")
_LONGEST_COMPOUND = 4
# Two hiragana or one katakana are more often a scrap of a colloquial form than a word.
_LOOKS_LIKE_A_WORD = regex.compile(r"\p{Han}|\p{Katakana}[\p{Katakana}\p{Hiragana}ー]|\p{Hiragana}{3}")
_KATAKANA = regex.compile(r"\p{Katakana}[\p{Katakana}ー・]*")
_LATIN = regex.compile(r"[A-Za-z][\w .&'-]*", regex.ASCII)
# What follows the name of a place is a part of that name in English too.
_OF_A_PLACE = {
    "市": "City",
    "県": "Prefecture",
    "区": "Ward",
    "駅": "Station",
    "大学": "University",
    "空港": "Airport",
}
_WELL_KNOWN = ("person", "company", "organization", "product", "work", "service", "character", "station")
_SHORTEST_PART = 2

_NEXT_SENSE, _NEXT_GLOSS, _NEXT_WORD = 0.4, 0.5, 0.6
_UNLIKELY, _VERY_UNLIKELY = 0.2, 0.02
"""Factors of a translation's odds."""


class _Morpheme(NamedTuple):
    lemma: str
    normal: str
    """Sudachi's usual spelling of the lemma, which unites ヘーキ with 平気."""
    reading: str
    """In hiragana. An inflected word has none, since its reading is not that of its lemma."""
    word_class: WordClass
    is_name: bool


class JapaneseWords(Words):
    def __init__(self) -> None:
        super().__init__("ja")
        self._tokenizer = sudachipy.Dictionary().tokenizer()

    def of(self, text: str) -> list[Word]:
        return [
            Word(stretch.start() + start, stretch.start() + end, key, senses)
            for stretch in _STRETCH.finditer(text)
            for start, end, key, senses in _words(list(self._tokenizer.tokenize(stretch[0])))
        ]


def _words(morphemes: Sequence[sudachipy.Morpheme]) -> Iterator[Word]:
    tags = [each.part_of_speech() for each in morphemes]
    done = 0
    for first, morpheme in enumerate(morphemes):
        if first < done:
            continue
        for done in range(first + _longest_phrase(tags[first : first + _LONGEST_COMPOUND]), first + 1, -1):
            *others, last = morphemes[first:done]
            form = _narrow("".join(each.surface() for each in others) + last.dictionary_form())
            senses = _senses_of_phrase(form, _CLASSES.get(tags[done - 1][0], "noun"))
            if senses := senses or _of_a_name_in_two_parts(morphemes[first:done]):
                yield Word(morpheme.begin(), last.end(), form, senses)
                break
        else:
            done = first + 1
            if tags[first][0] in _CLASSES and tags[first][1] != "数詞":
                yield from _single(morpheme, tags[first])


def _of_a_name_in_two_parts(morphemes: Sequence[sudachipy.Morpheme]) -> Mapping[str, float]:
    """Joins a family name with a given name, and a place with a word such as 大学."""
    if len(morphemes) != 2 or (tag := morphemes[0].part_of_speech())[1] != "固有名詞":
        return {}
    first, second = (romanized(each.reading_form()).capitalize() for each in morphemes)
    if not (first and second) or _KATAKANA.match(morphemes[0].surface()):
        return {}
    if tag[3] == "姓" and morphemes[1].part_of_speech()[3] == "名":
        return {f"{second} {first}": 1.0, f"{first} {second}": _NEXT_SENSE}
    kind = _OF_A_PLACE.get(morphemes[1].surface())
    return {f"{first} {kind}": 1.0} if kind else {}


def _longest_phrase(tags: Sequence[tuple[str, ...]]) -> int:
    """Counts the morphemes that could be one entry: a compound, or an idiom such as 手に入れる."""
    if [each[0] for each in tags[:2]] == ["名詞", "助詞"]:
        return 3 if tags[2:] and tags[2][0] in ("動詞", "形容詞") and tags[2][1] == "一般" else 1
    ends = (n for n, each in enumerate(tags) if each[0] not in _IN_COMPOUNDS or each[1] == "数詞")
    return next(ends, len(tags))


def _single(morpheme: sudachipy.Morpheme, tag: tuple[str, ...]) -> Iterator[Word]:
    lemma = _narrow(morpheme.dictionary_form())
    if not _LOOKS_LIKE_A_WORD.search(lemma):
        return
    reading = jaconv.kata2hira(_narrow(morpheme.reading_form())) if tag[4] == "*" else ""
    found = _Morpheme(lemma, morpheme.normalized_form(), reading, _CLASSES[tag[0]], tag[1] == "固有名詞")
    senses, is_listed = _senses(found)
    parts = list(morpheme.split(sudachipy.SplitMode.A)) if found.is_name or not is_listed else []
    if in_parts := _of_a_name_in_two_parts(parts):
        yield Word(morpheme.begin(), morpheme.end(), lemma, _best_of(_scaled(senses, _NEXT_SENSE), in_parts))
    elif not is_listed and len(parts) > 1:
        yield from _words(parts)
    else:
        yield Word(morpheme.begin(), morpheme.end(), lemma, senses)


@lru_cache(CACHED_WORDS)
def _senses_of_phrase(form: str, word_class: WordClass) -> Mapping[str, float]:
    if not _LOOKS_LIKE_A_WORD.search(form):
        return {}
    is_foreign = _KATAKANA.fullmatch(form)
    names = [each for each in jmdict.names_spelt(form) if is_foreign or each.kind in _WELL_KNOWN]
    return _best_of(_of_entries(form, "", word_class), _of_names(form, names))


@lru_cache(CACHED_WORDS)
def _senses(word: _Morpheme) -> tuple[Mapping[str, float], bool]:
    """Gives a word's senses, and whether any is from the dictionaries and not just its reading."""
    lemma, normal, reading, word_class, is_name = word
    is_foreign = bool(_KATAKANA.fullmatch(lemma))
    common = (
        _of_entries(lemma, reading, word_class)
        or _of_entries(normal, "", word_class)
        or _of_entries(jaconv.kata2hira(lemma), "", word_class)
    )
    # JMnedict has every reading that a name in kanji has ever had, and Sudachi knows the usual one.
    names = [
        each
        for each in jmdict.names_spelt(lemma) or jmdict.names_spelt(normal)
        if (is_name or not common) and (is_foreign or each.kind in _WELL_KNOWN)
    ]
    listed = _best_of(
        _scaled(common, _UNLIKELY if is_name else 1),
        _of_names(lemma, names),
        {normal: 2.0} if _LATIN.fullmatch(normal) else {},
    )
    if not listed and is_foreign:
        english = english_for(lemma)
        listed = {english.capitalize(): _UNLIKELY} if english else _of_two_loanwords(lemma)
    if not (spelt := romanized(reading)):
        return listed, bool(listed)
    if is_name and not is_foreign:
        return _best_of(listed, {spelt.capitalize(): 0.5}), bool(listed)
    # An ordinary word is romanised only where the training text does that, as with `kanpaku`.
    as_read = {spelt.capitalize(): _VERY_UNLIKELY / 10} if is_foreign else {spelt: _VERY_UNLIKELY**3}
    return _best_of(listed, as_read), bool(listed)


def _of_entries(form: str, reading: str, word_class: WordClass) -> Mapping[str, float]:
    found = []
    for entry in jmdict.entries_spelt(form):
        odds = 1 if (entry.kanji | entry.kana)[form] else _UNLIKELY
        if form in entry.kanji and reading and reading not in map(jaconv.kata2hira, entry.kana):
            odds *= _UNLIKELY
        for number, sense in enumerate(entry.senses):
            is_misspelt = entry.kanji and form not in entry.kanji and not sense.is_in_kana
            doubts = bool(is_misspelt) + (not sense.is_in_use) + (word_class not in sense.classes)
            own = odds * _NEXT_SENSE**number * _UNLIKELY**doubts
            found.append({each: own * _NEXT_GLOSS**n * _ease(each) for n, each in enumerate(sense.glosses)})
    return _best_of(*found)


def _of_names(form: str, names: Sequence[jmdict.Name]) -> Mapping[str, float]:
    """English mostly writes a Japanese name without its long vowels, and with the family name last."""
    found = []
    for gloss, kind in names:
        if kind == "person" and not _KATAKANA.fullmatch(form):
            words = without_long_vowels(gloss).split()
            found.append({" ".join(words): _NEXT_GLOSS} | {" ".join([*words[1:], words[0]]): 1.0})
        else:
            found.append({gloss: _ease(gloss) * (1 if kind in _WELL_KNOWN else _NEXT_GLOSS)})
    return _best_of(*found)


def _of_two_loanwords(form: str) -> Mapping[str, float]:
    """Reads a word such as ゲームパッド as two, of which the shorter is as long as can be."""
    places = range(_SHORTEST_PART + 1, len(form) - _SHORTEST_PART)
    for place in sorted(places, key=lambda each: abs(2 * each - len(form))):
        halves = [_of_entries(part, "", "noun") for part in (form[:place], form[place:])]
        if all(halves):
            return {" ".join(max(each, key=each.__getitem__) for each in halves): _UNLIKELY}
    return {}


def _ease(gloss: str) -> float:
    """A translator is likelier to choose a short gloss, and one of familiar words."""
    words = gloss.replace("-", " ").split(" ")
    rarest = min(frequency(word, frequencies("en")) for word in words)
    return float(_NEXT_WORD ** (len(words) - 1) * min(1.0, (1e4 * rarest + 1e-5) ** 0.2))


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _scaled(senses: Mapping[str, float], factor: float) -> Mapping[str, float]:
    return {sense: factor * odds for sense, odds in senses.items()}


def _best_of(*offers: Mapping[str, float]) -> Mapping[str, float]:
    best: dict[str, float] = {}
    for offer in offers:
        best |= {sense: odds for sense, odds in offer.items() if odds > best.get(sense, 0)}
    return best
