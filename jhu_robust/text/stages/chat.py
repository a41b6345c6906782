"""Writes out the abbreviations of chat, where the line is casual and the full words fit their neighbours."""

import math
import re
from collections.abc import Container, Iterator, Sequence

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.chat_lists import Abbreviation, chat_list
from jhu_robust.text.evidence.context import UNKNOWN, Doubt, Option, fit, model_words, resolved
from jhu_robust.text.evidence.foreign import is_foreign
from jhu_robust.text.evidence.words import frequencies, frequency, is_in_dictionary, key_of, starts_a_sentence
from jhu_robust.text.markers import MARKS
from jhu_robust.text.spans import LETTER
from jhu_robust.text.stages.register import Register, Registers
from jhu_robust.text.stages.rewording import reworded
from jhu_robust.text.stages.stage import Change, Piece, Stage

# Only a word that stands alone: not the `u` of `u-turn`, `U.S.`, `(u)` or `u = 2`.
_WORD = regex.compile(
    rf"(?<![^\s\"“«*,;!?…(]|=\s)(?:[wb]/[oc]?|['’]?(?>{LETTER}+(?:['’]{LETTER}+)*))(?![-_/=+'’]|\.\w|{LETTER})"
    r"(?!(?<=(?<!\w)\w)\)| [=<>]|\. \d)"
)
_LETTERS = re.compile(r"\w+")
_NAME = regex.compile(r" \p{Lu}\p{Ll}")
_NEXT_WORD = regex.compile(rf" [\"“«(*]?([\w{MARKS}]+)")
_LAST_WORD = regex.compile(r"(\w+) $", regex.REVERSE)
_JOINED = r"(?:,| and| or| et| ou| und| oder) "
_LETTER_AFTER = regex.compile(rf"{_JOINED}(?![ai])\p{{L}}(?![\w'’])", regex.IGNORECASE)
_LETTER_BEFORE = regex.compile(rf"(?<![\w'’])(?![ai])\p{{L}}{_JOINED}$", regex.IGNORECASE | regex.REVERSE)
_NEEDS_A_WORD = " _"
_FRENCH_SUBJECT = re.compile(r"(?:je|tu) |[jc]'")
_GERMAN_ARTICLE = re.compile(r"\b(?:ein|eine[mnr]?|de[mn])$")
_GRAMMATICAL = 2e-3
"""So frequent a word is neither a noun nor an adjective."""
_ELIDED = regex.compile(r"(?<=\b(?:qu|j|n|m|t|s|d))e$")
_VOWEL = regex.compile(r" (?=[aeiouéèêàây])", regex.IGNORECASE)

# These are logarithms of the odds that the full words are meant, in a line that is surely casual.
_PLAIN, _AMBIGUOUS, _LATER_MEANING = 5.0, 1.0, -1.0


class Chat(Stage):
    name = "chat"

    def __init__(self, pair: Pair, settled: Container[str] = ()) -> None:
        """The words in `settled` are left as they are."""
        super().__init__(pair)
        self._list, self._registers = chat_list(self.language), Registers(self.language)
        self._abbreviations = {
            key: each for key, each in self._list.abbreviations.items() if key not in settled
        }
        self._starts = {_LETTERS.findall(key)[0] for key in self._abbreviations}

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return reworded(pieces, self._written_out)

    def _written_out(self, text: str, line: Sequence[Piece]) -> str:
        # Most lines have no abbreviation, and their letters show that far sooner than `_WORD` does.
        if self._starts.isdisjoint(_LETTERS.findall(text.lower())):
            return text
        register, is_shouted = self._registers.of(line[0].line), any(each.case == "upper" for each in line)
        doubts = [
            Doubt(word.start(), end, options)
            for word in _WORD.finditer(text)
            if (listed := self._abbreviations.get(key_of(word[0]))) and not self._is_meant(word, listed)
            for end, options in [self._options(word, listed, register, is_shouted)]
        ]
        return resolved(text, doubts, self.language)

    def _is_meant(self, word: regex.Match[str], listed: Abbreviation) -> bool:
        """Whether it is a name as in `Ty Cobb`, a unit as in `5 k`, a letter as in `y or n`, or foreign."""
        text, (start, end) = word.string, word.span()
        if not word[0].islower() and (
            word[0] != word[0].capitalize() or not starts_a_sentence(word) or _NAME.match(text, end)
        ):
            return True
        last, _ = _neighbours(word)
        if (last.isdigit() or last in self._list.numbers) and (
            listed.is_ambiguous or len(word[0]) < 3 or is_in_dictionary(word[0], self.language)
        ):
            return True
        if len(word[0]) == 1 and (
            last in self._list.lettered
            or _LETTER_AFTER.match(text, end)
            or _LETTER_BEFORE.match(text, 0, start)
        ):
            return True
        return is_foreign(word, self.language)

    def _options(
        self, word: regex.Match[str], listed: Abbreviation, register: Register, is_shouted: bool
    ) -> tuple[int, list[Option]]:
        """Gives where the doubt ends, and the options. French takes in the space, for `parce qu'il`."""
        key = key_of(word[0])
        # A capital may be that of a name or an acronym.
        is_ambiguous = listed.is_ambiguous or is_shouted or (word[0][0].isupper() and len(key) < 3)
        casual = math.log(register.chance(apart_from=key))
        # The more a word could be something else, the more it needs a casual line.
        need = 2 if is_ambiguous or len(key) < 3 else 1.5 if word[0][0].isupper() else 1
        odds = (_AMBIGUOUS if is_ambiguous else _PLAIN) + need * casual
        elides = self.language == "fr" and bool(_VOWEL.match(word.string, word.end()))
        as_it_is = (key,) if listed.is_ambiguous and len(key) > 2 else (UNKNOWN,)
        options = [Option(word[0] + " " * elides, 0.0, as_it_is)]
        for rank, meaning in enumerate(self._possible(word, listed)):
            words = model_words(meaning)
            text = meaning[0].upper() + meaning[1:] if word[0][0].isupper() else meaning
            if elides:
                text = _ELIDED.sub("'", text) if _ELIDED.search(text) else f"{text} "
            options.append(
                Option(text, odds + _LATER_MEANING * bool(rank) - fit(words, self.language), words)
            )
        return word.end() + elides, options

    def _possible(self, word: regex.Match[str], listed: Abbreviation) -> Iterator[str]:
        """Gives the meanings that can stand between the word's neighbours."""
        last, following = _neighbours(word)
        for meaning in listed.meanings:
            words, needs_a_word, ending = meaning.partition(_NEEDS_A_WORD)
            first, *rest = words.lower().split()
            faults = (
                needs_a_word and not (following and following.lower().endswith(ending)),
                rest and (first == last or rest[-1] == following.lower()),  # il y'a
                last in self._list.within_a_clause and _FRENCH_SUBJECT.match(words),  # le chai
                needs_a_word and _GERMAN_ARTICLE.search(words) and not _may_start_a_noun(following, last),
            )
            if not any(faults):
                yield words


def _may_start_a_noun(word: str, last: str) -> bool:
    """The `ne` of `ne danke` and `ne das geht nicht` means no. `last` is the word before the article."""
    return word[0].isupper() if not last and word else frequency(word, frequencies("de")) < _GRAMMATICAL


def _neighbours(word: regex.Match[str]) -> tuple[str, str]:
    """Gives the word before, in lower case, and the word after. There is none across a punctuation mark."""
    last, following = (
        _LAST_WORD.match(word.string, 0, word.start()),
        _NEXT_WORD.match(word.string, word.end()),
    )
    return last[1].lower() if last else "", following[1] if following else ""
