"""From a noisy line to the sentences that a model is given, and from their translations back to a line."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from jhu_robust.languages import Pair, standard_language
from jhu_robust.text.casing import LineCase, line_case, sentence_case
from jhu_robust.text.hardening.characters import Alphabet, GapFiller
from jhu_robust.text.hardening.chat import written_out
from jhu_robust.text.hardening.punctuation import missing_stop, respaced, with_stop, without_stop
from jhu_robust.text.hardening.recasing import Recaser, WordCosts, case_of
from jhu_robust.text.hardening.settings import HardenSettings
from jhu_robust.text.hardening.spelling import Speller
from jhu_robust.text.hardening.stand_ins import numbered, with_spans
from jhu_robust.text.hardening.words import PROSE_WORD, frequencies
from jhu_robust.text.invisible import without_invisible
from jhu_robust.text.markers import GAP, PLACEHOLDER
from jhu_robust.text.placeholders import Hidden, hide, kept_apart, peel
from jhu_robust.text.sentences import sentences
from jhu_robust.text.splitting import join_pieces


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

    def cut(self, line: str) -> list[Sentence]:
        whole = self._hidden(without_invisible(line).replace("\n", " ").strip())
        if self._settings.punctuation:
            whole = whole._replace(text=respaced(whole.text))
        texts = sentences(whole.text, self._pair.source) if self._settings.sentences else [whole.text]
        left = iter(whole.spans)
        peeled = [self._peeled(Hidden(each, list(islice(left, each.count(PLACEHOLDER))))) for each in texts]
        middles = [self._hidden(middle) for _, middle, _ in peeled]
        cases = [self._case(middle.text, whole.text) for middle in middles]
        mended = self._mended([middle.text for middle in middles], cases)
        is_casual = mended != [middle.text for middle in middles]
        return [
            self._sentence(Hidden(text, middle.spans), before, after, case, is_casual)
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
        case = self._case(given.text, given.text)
        (text,) = self._mended([given.text], [case])
        shape = self._stand_in_shape() if given.spans and given.spans == wanted.spans else None
        if case == "upper" and line_case(wanted.text) == "upper":
            wanted = wanted._replace(text=sentence_case(wanted.text))
        text = self.alphabet.plain(text) if self._settings.characters else text
        return numbered(text, shape).text, numbered(wanted.text, shape).text

    def _hidden(self, text: str) -> Hidden:
        if self._settings.spans:
            return hide(text)
        return Hidden(text, [PLACEHOLDER] * text.count(PLACEHOLDER))

    def _peeled(self, sentence: Hidden) -> tuple[str, str, str]:
        return peel(sentence.shown()) if self._settings.spans else ("", sentence.shown(), "")

    def _case(self, sentence: str, line: str) -> LineCase | None:
        """One word in capitals, such as `OK`, does not make a sentence shout unless its whole line does."""
        case = case_of(sentence) if self._settings.case else None
        is_one_word = len(PROSE_WORD.findall(sentence)) < 2
        return None if case == "upper" and is_one_word and line_case(line) != "upper" else case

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
        if sentence.case in self._settings.keep_case:
            translation = translation.upper() if sentence.case == "upper" else translation.lower()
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
