"""Careless punctuation. A model that has seen only whole sentences tends to run on where one has no stop."""

from collections.abc import Sequence
from functools import partial

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.words import frequencies, frequency
from jhu_robust.text.markers import MARK, MARKS
from jhu_robust.text.settings import LineCase
from jhu_robust.text.stages.case import is_a_label
from jhu_robust.text.stages.casual import EVIDENT, CasualStage
from jhu_robust.text.stages.rewording import is_code
from jhu_robust.text.stages.stage import Change, Piece, Stage, by_line

_SPACE_BEFORE = regex.compile(r"(?<=[\p{L})]) +(?=\.(?:$|\s\p{Lu})|\)(?:\s|$)|,[\s\p{L}])|(?<=\() +(?=\p{L})")
_AFTER_A_COMMA = regex.compile(r"(?<=(?:^|\s)[\p{L}'’]{2,30}( ?),)(?:\p{L}{2}|I\b)\p{L}*+(?!,\w)")
"""The word right after a comma, but not in a list such as `a,b,c`. The group is a space before the comma."""
_AFTER_A_STOP = regex.compile(r"(?<=(?:^|\s)\p{Ll}{2,30}[.!?])\p{Lu}\p{Ll}++(?![.(]\w)")
_STARTS_SENTENCES = 5e-4
"""Only so frequent a word shows that `done.They` or `late,but` is nothing from a program."""
_OPEN_END = regex.compile(rf"[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}\d{MARKS}]\s?[)\"”»]?$", regex.REVERSE)
_OWN_STOP = regex.compile(r"(?:\b(?:etc|usw)|\b\p{L}\.-?\p{L})\.$", regex.REVERSE)
_LAST_STOP = regex.compile(rf"(?<![.!?])\s?[.?。？](?=[\s{MARKS}]*$)", regex.REVERSE)
_FEWEST_WORDS = 3
_AUXILIARIES = "am|is|are|was|were|do|does|did|can|could|should|would|will|has|have"
_LEAD_IN = (
    r"(?:\w+: )?(?:(?:and|but|so|or|also|like|oh|hey|ok|okay|wait|well|et|mais|alors|und|aber),? ){0,2}"
)
_QUESTIONS = {
    "en": rf"(?:why|how|what|who|where|when|which)(?: the \w+| many \w+| much)? (?:{_AUXILIARIES}|come|about)"
    rf"|(?:{_AUXILIARIES}|may|(?:is|are|was|does|did|would)n['’]t) "
    r"(?:i|you|he|she|we|they|there|anyone|anybody|someone)"
    r"|(?:is|does) (?:it|this|that)|(?:how|what|who|where)['’]s|how dare|why (?:do|does|did|is|ca|wo)n['’]t",
    "fr": r"pourquoi|comment|combien|est-ce|qu['’]est-ce|c['’]est quoi|\w+(?:-t)?-(?:tu|ils?|elles?|on)",
    "de": r"warum|wieso|weshalb|woher|wohin|wann|\w+st du|(?:habt|seid|könnt|wollt) ihr",
}
_TELLS_ABOUT_ONESELF = regex.compile(r"\b(?:I(?:['’]\w+)?|[Jj]e|[Ii]ch) \p{Ll}+ \w+ \w|\b[Jj]['’]ai \w+ \w")
_QUOTED = regex.compile(r"""(?<![^\s(\[])"(?=\w)([^"]{1,300})(?<=\S)"(?!\w)""")


class Spacing(Stage):
    """Mends the spaces around punctuation, except in code."""

    name = "punctuation"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        def apart(word: regex.Match[str]) -> str:
            is_prose = (
                any(word.groups()) or frequency(word[0], frequencies(self.language)) >= _STARTS_SENTENCES
            )
            return " " * is_prose + word[0]

        text = _AFTER_A_STOP.sub(apart, _SPACE_BEFORE.sub("", _AFTER_A_COMMA.sub(apart, piece.text)))
        return None if text == piece.text or is_code([piece]) else Change([piece.with_text(text)])


class Quotes(CasualStage):
    """Shows the model which quotation mark opens and which closes. It often loses or copies straight ones."""

    name = "punctuation"

    def mended(self, sentence: str) -> str:
        return _QUOTED.sub(r"“\1”", sentence)


class Stop(CasualStage):
    """Gives a sentence its missing stop. The translation keeps it only if the line is casual or personal."""

    name = "punctuation"
    least_odds = EVIDENT

    def __init__(self, pair: Pair, keep_case: Sequence[LineCase]) -> None:
        super().__init__(pair)
        asks = _QUESTIONS.get(self.language)
        self._keep_case, self._question = (
            keep_case,
            asks and regex.compile(rf"{_LEAD_IN}(?:{asks})\b", regex.IGNORECASE),
        )

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return [
            self._with_stop(piece, casual)
            for line in by_line(pieces)
            for casual in [self._is_prose(line) and not is_a_label(line)]
            for piece in line
        ]

    def _is_prose(self, line: Sequence[Piece]) -> bool:
        """Someone who tells about themselves writes no heading, however careful they are."""
        tells = any(_TELLS_ABOUT_ONESELF.search(piece.text) for piece in line) and not is_code(line)
        return tells or self.is_casual(line)

    def _with_stop(self, piece: Piece, casual: bool) -> Change | None:
        """A word or two is more likely a label than a sentence."""
        if not (self.uses_spaces and _OPEN_END.match(piece.text)) or len(piece.text.split()) < _FEWEST_WORDS:
            return None
        stop = "?" if self._question and self._question.match(piece.text) else "."
        ends_in_a_span = piece.has_spans_after or piece.text[-1] in piece.spans
        keeps_it = casual and not ends_in_a_span and piece.case not in self._keep_case
        return Change(
            [piece.with_text(piece.text + stop)], partial(_ending_in, stop) if keeps_it else _without_stop
        )


def _ending_in(stop: str, translation: str) -> str:
    """A stop would become part of a link or a hashtag that the translation has moved to its end."""
    bare = _without_stop(translation)
    if MARK.match(bare[-1:]):
        return bare
    return (
        translation + stop
        if _OPEN_END.match(translation) and not _LAST_STOP.search(translation)
        else translation
    )


def _without_stop(translation: str) -> str:
    """A span whose stand-in was lost may have been put after the stop."""
    return translation if _OWN_STOP.match(translation) else _LAST_STOP.sub("", translation, count=1)
