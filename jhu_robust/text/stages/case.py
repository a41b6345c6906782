"""Gives text that was typed in one case its ordinary case, and puts its translation into the typed one."""

from collections.abc import Callable, Sequence
from functools import partial

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.casing import CASED_WORD
from jhu_robust.text.evidence.context import fit
from jhu_robust.text.evidence.words import EVERYDAY, PROSE_WORD, frequencies, key_of
from jhu_robust.text.markers import MARKS
from jhu_robust.text.settings import LineCase
from jhu_robust.text.stages.casual import EVIDENT, CasualStage
from jhu_robust.text.stages.rewording import is_code
from jhu_robust.text.stages.stage import Change, Piece, Stage, TrainingPair, by_line
from jhu_robust.text.stages.usual_case import LONGEST_ACRONYM, UsualCase, in_case

_ENGLISH_I = regex.compile(
    r"(?<![\w.'’-])i(?![\w)-]|\. ?\w\.|\.\w| (?:in|is|be|from|[=<>+]) )(?!(?<=\p{Lu}\p{Ll}+ i) \p{Lu})"
    r"(?= ([\w'’]+)|)"
)
"""Not as in `i. e.`, `(i)`, `for i in` or `Serra i Pons`. The group is the next word."""
_LEAST_FIT_OF_I = -1.5
_STRAY_CAPITAL = regex.compile(
    r"(?<=\b\p{Ll}+,? )(?:And|But|From|Is|It|Not|Of|She|That|The|This|To|Which|With)(?= \p{Ll})"
)
_FIRST_LETTER = regex.compile(r"^[^\w'’]{0,8}(?<!-)\p{Ll}(?=\p{Ll}*\b(?!\.\w| -+\w))")
"""Not of `main.c`, nor of a command with its option, as in `ls -l`."""
_AFTER_A_STOP = regex.compile(r"(?<=(?:\w\w\.|[!?]) )\p{Ll}(?!\.)")
_OPENING_SIGNS = '"“„«([ \xa0\u202f'
_OUTSIDE_QUOTATIONS = regex.compile(r'["“„«][^"“”„«»]{1,200}["“”»](*SKIP)(*FAIL)|[^"“„«]+')
_CHANGE_OF_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_SHARE_OF_CAPITALS = 0.8
_SENTENCE_START = regex.compile(rf"(?:^|(?<=[.!?] ))[^\p{{L}}\p{{N}}{MARKS}]{{0,8}}+\p{{L}}")
_LABEL = regex.compile(r"(?!.*\bi\b)(?:[\w'’-]+ ){0,3}[\w'’-]+")
"""A few words without punctuation may be an item of a list, whose lower case is meant."""
_UNCASED_SCRIPT = regex.compile(r"\p{Lo}{2}|\p{Han}")
_MOST_ACRONYMS = 3


class Case(Stage):
    """Lower-cases a sentence that is shouted. The translation gets the typed case, if that is in `keep_case`.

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
            self._change(piece, case, in_case(piece.text, "lower", self.language) if case else piece.text)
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
            return None
        back = partial(in_case, case=case, language=self.target_language) if case in self._keep_case else str
        return Change([piece.reworded(text)._replace(case=case)], back)


class Capitals(CasualStage):
    """Gives capitals to what `Case` has lowered. It comes after the stages that mend or cut that text."""

    name = "case"
    least_odds = EVIDENT

    def __init__(self, pair: Pair, recaser: "Recaser | None" = None) -> None:
        super().__init__(pair)
        self._recaser, self.shapes_training = recaser, recaser is not None

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        if self._recaser:
            texts = [
                text
                for line in by_line(pieces)
                for text in _recased(line, self._recaser, self.is_casual(line))
            ]
        else:
            texts = [_capitalised_start(piece.text) if piece.case else piece.text for piece in pieces]
        both = zip(pieces, texts, strict=True)
        return [None if text == piece.text else Change([piece.reworded(text)]) for piece, text in both]


def is_a_label(line: Sequence[Piece]) -> bool:
    """Whether it is a few words in lower case, none of which had to be mended."""
    piece, *others = line
    is_as_typed = piece.case == "lower" and piece.text.lower() == (piece.typed or piece.text).lower()
    return bool(is_as_typed and not others and _LABEL.fullmatch(piece.line.text.strip()))


def _recased(line: Sequence[Piece], recaser: "Recaser", is_casual: bool) -> list[str]:
    """A label or a line of code keeps the case that it was typed in, unless it needed other repairs too."""
    if is_a_label(line) or is_code(line):
        typed = [piece.typed or piece.text for piece in line]
        are_the_same_words = [each.lower() for each in typed] == [piece.text.lower() for piece in line]
        if are_the_same_words and line_case(" ".join(typed)) != "upper":
            return typed
    return [recaser.recased(piece, is_casual) for piece in line]


class Recaser:
    """Finds the one case that a sentence was typed in, and gives the sentence its ordinary case."""

    def __init__(self, language: str, usual: UsualCase) -> None:
        self._language, self._usual = language, usual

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
                if any(len(w) > LONGEST_ACRONYM or self._usual.is_at_least(w, EVERYDAY) for w in words)
                else None
            )
        return case

    def recased(self, piece: Piece, is_casual: bool) -> str:
        sentence, case = piece.text, piece.case

        def capital(letter: regex.Match[str]) -> str:
            return in_case(letter[0], "upper", self._language)

        def pronoun(i: regex.Match[str]) -> str:
            """Beside capitals, `i` is a variable if the next word hardly ever follows `I`."""
            fitness = fit(["i", key_of(i[1])], "en") if i[1] else 0.0
            return "I" if case or fitness > (_LEAST_FIT_OF_I if is_casual else 0) else "i"

        if is_casual and not case:
            # This writer has a shift key, so a quotation may be in another language, or meant as it is.
            sentence = _OUTSIDE_QUOTATIONS.sub(lambda part: self._usual.restored(part[0]), sentence)
        if case:
            sentence = self._usual.restored(sentence, was_shouted=case == "upper")
            sentence = _AFTER_A_STOP.sub(capital, sentence)
        if self._language == "en":
            sentence = _ENGLISH_I.sub(pronoun, sentence)
            if is_casual and not case:
                sentence = _STRAY_CAPITAL.sub(lambda word: word[0].lower(), sentence)
        # An address at the start is the subject, whereas a handle only says who is spoken to.
        first = piece.spans.get(sentence.lstrip(_OPENING_SIGNS)[:1])
        has_begun = first and first.is_word and not first.text.startswith("@")
        return sentence if has_begun else _FIRST_LETTER.sub(capital, sentence)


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
