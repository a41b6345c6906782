"""Gives text that was typed in one case its ordinary case, and puts its translation into the typed one."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.casing import CASED_WORD
from jhu_robust.text.markers import MARKS
from jhu_robust.text.settings import LineCase
from jhu_robust.text.stages.stage import Change, Piece, Stage, TrainingPair, by_line
from jhu_robust.text.stages.words import PROSE_WORD, frequencies, frequency, is_code

WordCosts = Callable[[Sequence[str]], Sequence[float | None]]
"""`Translator.word_costs`."""

_CACHED_WORDS, _LONGEST_WORD = 100_000, 40
_ENGLISH_I = regex.compile(r"(?<![\w.'’-])i(?![\w)-]|\.\w| (?:in|is|be|from|[=<>+]) )")
_IN_CAPITALS = r"\p{Lu}+(?:['’]\p{Lu}+)?"
_RUN_IN_CAPITALS = regex.compile(rf"\b{_IN_CAPITALS}(?: {_IN_CAPITALS})*\b")
_STRETCHED = regex.compile(r"(?![IVXLC]+$).*(\p{L})\1\1")
_FIRST_LETTER = regex.compile(r"^[^\w'’]{0,8}\p{Ll}(?=\p{Ll}*\b(?!\.\w))")
_AFTER_A_STOP = regex.compile(r"(?<=[.!?] )\p{Ll}")
_CHANGE_OF_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_SHARE_OF_CAPITALS = 0.8
_LISTED, _EVERYDAY, _GRAMMATICAL = 1e-5, 1e-4, 1e-3
"""Frequencies. An everyday word is unlikely to be an acronym, and a grammatical one to be a name."""
_SHORTEST_SHOUTED, _LONGEST_ACRONYM = 4, 5
_MARGIN = 1.5
"""Capitals must make a word this much cheaper, since any word has one at the start of a sentence."""
_SENTENCE_START = regex.compile(rf"(?:^|(?<=[.!?] ))[^\p{{L}}\p{{N}}{MARKS}]{{0,8}}+\p{{L}}")
_LABEL = regex.compile(r"(?:[\w'’-]+ ){0,3}[\w'’-]+")
"""A few words without punctuation may be an item of a list, whose lower case is meant."""
_UNCASED_SCRIPT = regex.compile(r"\p{Lo}{2}|\p{Han}")
_MOST_ACRONYMS = 3
_WITH_A_DOTLESS_I = ("tr", "az")


class Case(Stage):
    """Lower-cases what is only shouted. The translation gets the typed case, if that is in `keep_case`.

    Without a `recaser`, it puts a whole line into sentence case, which is all that inline casing needs.
    `with_sharp_s` then gives a shouted line its ß.
    """

    name = "case"

    def __init__(
        self,
        pair: Pair,
        keep_case: Sequence[LineCase],
        recaser: "Recaser | None" = None,
        with_sharp_s: Callable[[str], str] = str,
    ) -> None:
        super().__init__(pair)
        self._keep_case, self._recaser, self._with_sharp_s = keep_case, recaser, with_sharp_s
        # A model with inline casing learns every case from its text as it is.
        self.shapes_training = recaser is not None

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        if not (recaser := self._recaser):
            return list(map(self._in_sentence_case, pieces))
        return [
            self._change(piece, case, recaser.lowered(piece.text, case))
            for line in by_line(pieces)
            for piece, case in zip(line, recaser.cases_of([each.text for each in line]), strict=True)
        ]

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        return [
            (source, target.with_text(sentence_case(target.text)))
            if source.case == "upper" == line_case(target.text)
            else (source, target)
            for source, target in super().training_pairs(pairs)
        ]

    def _in_sentence_case(self, piece: Piece) -> Change | None:
        if not (case := line_case(piece.text)):
            return None
        text = self._with_sharp_s(piece.text.lower()) if case == "upper" else piece.text
        return self._change(piece, case, sentence_case(text))

    def _change(self, piece: Piece, case: LineCase | None, text: str) -> Change | None:
        if not case:
            return None if text == piece.text else Change([piece.reworded(text)])
        back = partial(_in_case, case=case, language=self.target_language) if case in self._keep_case else str
        return Change([piece.reworded(text)._replace(case=case)], back)


class Capitals(Stage):
    """Gives capitals to what `Case` has lowered. It comes after the stages that mend or cut that text."""

    name = "case"

    def __init__(self, pair: Pair, recaser: "Recaser | None" = None) -> None:
        super().__init__(pair)
        self._recaser, self.shapes_training = recaser, recaser is not None

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        if self._recaser:
            texts = [text for line in by_line(pieces) for text in _recased(line, self._recaser)]
        else:
            texts = [_capitalised_start(piece.text) if piece.case else piece.text for piece in pieces]
        both = zip(pieces, texts, strict=True)
        return [None if text == piece.text else Change([piece.reworded(text)]) for piece, text in both]


def _recased(line: Sequence[Piece], recaser: "Recaser") -> list[str]:
    """A label or a line of code keeps the case that it was typed in, unless it needed other repairs too."""
    is_a_label = [piece.case for piece in line] == ["lower"] and _LABEL.fullmatch(line[0].line.text.strip())
    if is_a_label or is_code(line):
        typed = [piece.typed or piece.text for piece in line]
        are_the_same_words = [each.lower() for each in typed] == [piece.text.lower() for piece in line]
        if are_the_same_words and line_case(" ".join(typed)) != "upper":
            return typed
    return [recaser.recased(piece.text, piece.case) for piece in line]


class Recaser:
    """A model's vocabulary has each word's usual form at the least cost, which shows names and nouns."""

    def __init__(self, language: str, word_costs: WordCosts) -> None:
        self._language, self._word_costs = language, word_costs
        self._usual_form = lru_cache(_CACHED_WORDS)(self._find_usual_form)

    def cases_of(self, sentences: Sequence[str]) -> list[LineCase | None]:
        """One word in capitals, such as `STOP`, does not make a sentence shout unless its whole line does."""
        is_shouted = line_case(" ".join(sentences)) == "upper"

        def case_of(sentence: str) -> LineCase | None:
            case = self._case_alone(sentence)
            if is_shouted and len(sentence.split()) > _MOST_ACRONYMS:
                return case or line_case(sentence)
            return None if case == "upper" and " " not in sentence and not is_shouted else case

        return list(map(case_of, sentences))

    def _case_alone(self, sentence: str) -> LineCase | None:
        """One slip of the shift key does not end a shout, and a list of acronyms is none."""
        if not sentence.isascii() and _UNCASED_SCRIPT.search(sentence):
            return None
        capitals, small = sum(map(str.isupper, sentence)), sum(map(str.islower, sentence))
        # Mockery alternates the two, and says no more than lower case does.
        if " " in sentence and len(_CHANGE_OF_CASE.findall(sentence)) > max(2, (capitals + small) / 5):
            return "lower"
        is_shouted = " " in sentence and capitals >= _SHARE_OF_CAPITALS * (capitals + small)
        case = line_case(sentence.upper() if is_shouted else sentence)
        if case == "upper" and frequencies(self._language):
            words = (word for word in PROSE_WORD.findall(sentence) if len(word) > 2)
            return (
                case
                if any(len(w) > _LONGEST_ACRONYM or self._is_at_least(w, _EVERYDAY) for w in words)
                else None
            )
        return case

    def lowered(self, sentence: str, case: LineCase | None) -> str:
        """Without the capitals that only shout. `case` is the one that the whole sentence is in."""
        if case:
            return _in_case(sentence, "lower", self._language)
        return _RUN_IN_CAPITALS.sub(self._without_emphasis, sentence)

    def recased(self, sentence: str, case: LineCase | None) -> str:
        def capital(letter: regex.Match[str]) -> str:
            return _in_case(letter[0], "upper", self._language)

        if case:
            sentence = PROSE_WORD.sub(lambda word: self._usual_form(word[0]), sentence)
            sentence = _AFTER_A_STOP.sub(capital, sentence)
        if self._language == "en":
            sentence = _ENGLISH_I.sub("I", sentence)
        return _FIRST_LETTER.sub(capital, sentence)

    def _without_emphasis(self, run: regex.Match[str]) -> str:
        """`AIDS` and `WHO` are words too, so only the commonest are taken for emphasis."""
        words = run[0].split(" ")
        is_stretched = frequencies(self._language) and any(
            len(w) > _LONGEST_ACRONYM and _STRETCHED.match(w) for w in words
        )
        everyday = [word for word in words if self._is_at_least(word, _EVERYDAY)]
        is_shouted = 2 * len(everyday) > len(words) and len(" ".join(everyday)) >= _SHORTEST_SHOUTED
        if not (is_shouted or is_stretched):
            return run[0]
        return " ".join(
            self._usual_form(_in_case(word, "lower", self._language))
            if self._is_at_least(word, _LISTED) or len(word) > _LONGEST_ACRONYM
            else word
            for word in words
        )

    def _is_at_least(self, word: str, share: float) -> bool:
        return frequency(_in_case(word, "lower", self._language), frequencies(self._language)) >= share

    def _find_usual_form(self, word: str) -> str:
        if not 2 < len(word) <= _LONGEST_WORD or not word.islower():
            return word
        head, *rest = regex.split("(['’])", word, maxsplit=1)
        if rest:
            apostrophe, tail = rest
            if len(head) <= 2:
                return head + apostrophe + self._usual_form(tail)
            return self._usual_form(head) + apostrophe + tail
        if self._is_at_least(word, _GRAMMATICAL):
            return word
        upper = _in_case(word, "upper", self._language)
        forms = [word, _in_case(word[0], "upper", self._language) + word[1:], upper]
        lower, *others = self._word_costs(forms)
        cheaper = [
            (cost, form)
            for cost, form in zip(others, forms[1:], strict=True)
            if cost is not None and lower is not None and cost + _MARGIN < lower
        ]
        return min(cheaper)[1] if cheaper else word


def line_case(line: str) -> LineCase | None:
    """Gives the case of a line that is all in one. A few Latin letters among Japanese do not make it so."""
    if line != line.lower() and line != line.upper():
        return None
    cased = sum(map(len, CASED_WORD.findall(line)))
    if cased < 2 or 2 * cased <= sum(map(str.isalpha, line)):
        return None
    return "upper" if line == line.upper() else "lower"


def sentence_case(line: str) -> str:
    return _capitalised_start(line.lower())


def _capitalised_start(text: str) -> str:
    """Gives each sentence a capital."""
    return _SENTENCE_START.sub(lambda match: match[0].upper(), text)


def _in_case(text: str, case: LineCase, language: str) -> str:
    if language in _WITH_A_DOTLESS_I:
        text = text.replace("i", "İ") if case == "upper" else text.replace("İ", "i").replace("I", "ı")
    return text.upper() if case == "upper" else text.lower()
