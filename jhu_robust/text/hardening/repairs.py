"""From a noisy line to the sentences that a model is given, and from their translations back to a line."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import regex

from jhu_robust.languages import Pair, standard_language
from jhu_robust.text.casing import LineCase, line_case, sentence_case
from jhu_robust.text.hardening.characters import Alphabet, GapFiller
from jhu_robust.text.hardening.chat import written_out
from jhu_robust.text.hardening.punctuation import missing_stop, respaced, with_stop, without_stop
from jhu_robust.text.hardening.recasing import Recaser, WordCosts
from jhu_robust.text.hardening.settings import HardenSettings
from jhu_robust.text.hardening.spelling import Speller
from jhu_robust.text.hardening.stand_ins import numbered, with_spans
from jhu_robust.text.hardening.words import frequencies, in_case
from jhu_robust.text.invisible import without_invisible
from jhu_robust.text.markers import GAP, PLACEHOLDER
from jhu_robust.text.placeholders import Hidden, hide, kept_apart, peel
from jhu_robust.text.sentences import sentences
from jhu_robust.text.splitting import join_pieces

_CODE = regex.compile(r"\w\((?!s\))\w|\w [-+]?= \w")
_LABEL = regex.compile(r"(?:[\w'’-]+ ){0,3}[\w'’-]+")
"""A few words without punctuation may be an item of a list, whose lower case is meant."""
_ABBREVIATION = regex.compile(r"(?:\b\p{Lu}\p{Ll}{1,4}|\w\.\w+| )\.$", regex.REVERSE)
_MOST_ACRONYMS = 3
_LONGEST_WORD = 1000
"""A longer run of letters is data, over which a model would labour for minutes. It is copied as a span."""


def _is_no_word(letters: str) -> bool:
    return len(letters) > _LONGEST_WORD


class Sentence(NamedTuple):
    text: str
    """What the model is given. It is empty if there is nothing to translate."""
    hidden: Hidden
    stand_ins: list[str]
    before: str
    after: str
    """The spans at its two ends, which the model need not see."""
    case: LineCase | None
    added_stop: str = ""
    keeps_stop: bool = False
    """Otherwise the stop was added for the model alone, and is taken off the translation."""


class Repairs:
    """`stand_in_shape` is called only once a sentence has a span."""

    def __init__(
        self,
        settings: HardenSettings,
        pair: Pair,
        word_costs: WordCosts,
        stand_in_shape: Callable[[], str | None],
    ) -> None:
        self._settings, self._pair, self._stand_in_shape = settings, pair, stand_in_shape
        self._word_costs, self.alphabet = word_costs, Alphabet(word_costs)

    def load(self) -> None:
        """Reads the word lists now, rather than at the first line."""
        if self._settings.spelling:
            self._speller.corrected("a wrod")

    def cut(self, line: str) -> list[Sentence]:
        whole = self._hidden(without_invisible(line).replace("\n", " ").strip())
        text, is_code = unicodedata.normalize("NFC", whole.text), bool(_CODE.search(whole.text))
        if self._settings.punctuation and not is_code:
            text = respaced(text, frequencies(self._pair.source))
        left = iter(whole.spans)
        parts = (Hidden(each, list(islice(left, each.count(PLACEHOLDER)))) for each in self._sentences(text))
        peeled = list(map(self._peeled, parts))
        middles = [self._hidden(middle) for _, middle, _ in peeled]
        given, is_shouted = [middle.text for middle in middles], line_case(text) == "upper"
        cases = [self._case(each, is_shouted) for each in given]
        mended = self._mended(given, cases)
        if [each.lower() for each in mended] == [each.lower() for each in given] and not is_shouted:
            is_a_label = _LABEL.fullmatch(text) and cases == ["lower"]
            mended = given if is_a_label or is_code else mended
        return [
            self._sentence(Hidden(text, middle.spans), before, after, case, is_casual=mended != given)
            for text, middle, (before, _, after), case in zip(mended, middles, peeled, cases, strict=True)
        ]

    def join(self, line: Sequence[Sentence], translations: Sequence[str]) -> str:
        """`translations` are those of the sentences that have a text."""
        left = iter(translations)
        restored = [self._restored(each, next(left)) if each.text else each.hidden.shown() for each in line]
        whole = (
            kept_apart(["", each.before, text, each.after, ""]).strip()
            for each, text in zip(line, restored, strict=True)
        )
        return join_pieces(list(whole), self._pair.target)

    def training_pair(self, source: str, target: str) -> tuple[str, str]:
        """The pair as the model should learn it: its source mended, and the same stand-ins on both sides."""
        given, wanted = (self._hidden(self._peeled(self._hidden(side))[1]) for side in (source, target))
        case = self._case(given.text, is_in_a_shout=False)
        (text,) = self._mended([given.text], [case])
        shape = self._stand_in_shape() if given.spans and given.spans == wanted.spans else None
        if case == "upper" and line_case(wanted.text) == "upper":
            wanted = wanted._replace(text=sentence_case(wanted.text))
        text = self.alphabet.plain(text) if self._settings.characters else text
        return numbered(text, shape).text, numbered(wanted.text, shape).text

    def _hidden(self, text: str) -> Hidden:
        if self._settings.spans:
            return hide(text, _is_no_word if len(text) > _LONGEST_WORD else None)
        return Hidden(text, [PLACEHOLDER] * text.count(PLACEHOLDER))

    def _peeled(self, sentence: Hidden) -> tuple[str, str, str]:
        return peel(sentence.shown()) if self._settings.spans else ("", sentence.shown(), "")

    def _sentences(self, text: str) -> list[str]:
        """Where a line starts with a capital, a full stop before a small letter ends an abbreviation."""
        found: list[str] = []
        for each in sentences(text, self._pair.source) if self._settings.sentences else [text]:
            if found and text[0].isupper() and each[0].islower() and _ABBREVIATION.search(found[-1]):
                found[-1] += f" {each}"
            else:
                found.append(each)
        return found

    def _case(self, sentence: str, is_in_a_shout: bool) -> LineCase | None:
        """One word in capitals, such as `STOP`, does not make a sentence shout unless its whole line does."""
        if not self._settings.case:
            return None
        case = self._recaser.case_of(sentence)
        if is_in_a_shout and len(sentence.split()) > _MOST_ACRONYMS:
            return case or line_case(sentence)
        return None if case == "upper" and " " not in sentence and not is_in_a_shout else case

    def _mended(self, texts: list[str], cases: list[LineCase | None]) -> list[str]:
        """The sentences are mended together, because each shows how careful the writer of the others is."""
        language = self._pair.source
        line = "\n".join(map(self._recaser.lowered, texts, cases) if self._settings.case else texts)
        if self._settings.chat:
            line = written_out(line, language)
        if self._settings.spelling:
            line = self._speller.corrected(line)
        if any("’" in text for text in texts) and not any("'" in text for text in texts):
            line = line.replace("'", "’")
        mended = line.split("\n") if texts else []
        return list(map(self._recaser.recased, mended, cases)) if self._settings.case else mended

    def _sentence(
        self, hidden: Hidden, before: str, after: str, case: LineCase | None, is_casual: bool
    ) -> Sentence:
        """A line that needed other repairs keeps the stop that it is given. A heading does not."""
        if self._settings.characters:
            hidden = self.alphabet.readable(hidden, frequencies(self._pair.source))
        if not any(map(str.isalnum, hidden.text)):
            return Sentence("", hidden, [], before, after, None)
        text, stand_ins = numbered(hidden.text, self._stand_in_shape() if hidden.spans else None)
        stop = missing_stop(hidden.text, self._pair.source) if self._settings.punctuation else ""
        keeps_it = is_casual and not after and case not in self._settings.keep_case
        return Sentence(text + stop, hidden, stand_ins, before, after, case, stop, keeps_it)

    def _restored(self, sentence: Sentence, translation: str) -> str:
        translation = self._gap_filler.filled(translation) if GAP in translation else translation
        if stop := sentence.added_stop:
            translation = with_stop(translation, stop) if sentence.keeps_stop else without_stop(translation)
        if sentence.case and sentence.case in self._settings.keep_case:
            translation = in_case(translation, sentence.case, standard_language(self._pair.target))
        return with_spans(translation, sentence.hidden, sentence.stand_ins)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(frequencies(self._pair.source))

    @cached_property
    def _recaser(self) -> Recaser:
        language = self._pair.source
        return Recaser(standard_language(language), frequencies(language), self._word_costs)

    @cached_property
    def _gap_filler(self) -> GapFiller:
        return GapFiller(self.alphabet, frequencies(self._pair.target))
