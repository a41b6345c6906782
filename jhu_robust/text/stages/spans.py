"""Hides links, names, emoji and the like behind marks, and sets aside those around a sentence."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

import regex

from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.markers import FIRST_MARK, LAST_MARK, MARK
from jhu_robust.text.spans import MARKER, OUR_OWN_CHARACTER, Found, find_spans
from jhu_robust.text.stages.sentences import WRITE_ORDINALS_WITH_A_STOP
from jhu_robust.text.stages.stage import Change, Piece, Span, Stage, TrainingPair

BEFORE_NO_SPACE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。]"
"""No space follows these. Placeholders are planted in training text by this list, so it cannot grow."""
SPACED_WORD = regex.compile(rf"(?!{BEFORE_NO_SPACE})[\p{{L}}\p{{N}}]")
_SENTENCE_END = regex.compile(r"[.!?…。！？][\s\"”»)]*$", regex.REVERSE)
_NEEDS_SPACE = regex.compile(rf"(?:{SPACED_WORD.pattern}|[.,!?])(?:{SPACED_WORD.pattern}|@)")
_NEW_SENTENCE = regex.compile(r"\s*$|\s+[\p{Lu}\p{Lo}]")
_NUMBERING = regex.compile(r"\(?\d[\d.]{0,12}(?:(?<=(?P<stop>\.))|\))\s++(?P<small_letter>\p{Ll})?")
_ENDS_ANY_SPAN = regex.compile(r"[.,!?](?:\s|$)")


class Spans(Stage):
    """Searches the line for spans. Later stages see only their marks, so they cannot damage them."""

    name = "spans"
    shapes_targets = True

    def __init__(self, pair: Pair, is_on: bool = True, for_placeholders: bool = False) -> None:
        """If it is off, it hides only text that looks like a mark, so that other stages can hide things."""
        super().__init__(pair)
        self._is_on, self._for_placeholders = is_on, for_placeholders

    def change(self, piece: Piece) -> Change | None:
        text = piece.text
        if not self._is_on:
            return hidden(piece, [Found(*each.span(), True) for each in OUR_OWN_CHARACTER.finditer(text)])
        found = [
            each
            for each in find_spans(text)
            if text[each.start] not in piece.spans
            and (self._for_placeholders or not is_part_of_the_sentence(text, each.start, self.language))
        ]
        return hidden(piece, found, are_spans=True)


class Shown(Stage):
    """Shows the spans again, for a model that gets them as they are."""

    name = "spans"

    def change(self, piece: Piece) -> Change | None:
        return Change([Piece(piece.shown(piece.text), piece.line)]) if piece.spans else None


class Edges(Stage):
    """Sets aside the spans before and after a sentence, which the model need not see."""

    name = "spans"

    def __init__(self, pair: Pair, for_placeholders: bool) -> None:
        super().__init__(pair)
        self._for_placeholders, self.shapes_training = for_placeholders, not for_placeholders

    def change(self, piece: Piece) -> Change | None:
        before, middle, after = self.peeled(piece)
        if middle == piece.text:
            return None
        inner = [piece.part(middle)._replace(has_spans_after=bool(after))] if middle else []
        return Change(inner, lambda translation="": f"{before}{translation.strip()}{after}".strip())

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        return [(one.part(self.peeled(one)[1]), other.part(self.peeled(other)[1])) for one, other in pairs]

    def peeled(self, piece: Piece) -> tuple[str, str, str]:
        """Gives the spans before the sentence, the sentence, and the spans after it."""
        text = piece.text.strip()
        # A marker is known by its place at the start, which a later sentence of the line has only now.
        marker = MARKER.match(text)
        if marker and not self._for_placeholders and is_part_of_the_sentence(text, 0, self.language):
            marker = None
        start, end = marker.end() if marker else 0, len(text)
        if piece.spans:
            start = _sentence_start(text, start, piece)
            trailing = _marks_in_a_row(text, range(end - 1, start - 1, -1), piece)
            if trailing and not _SENTENCE_END.match(text, 0, trailing[-1]):
                trailing = list(takewhile(lambda at: not piece.spans[text[at]].is_word, trailing))
            end = trailing[-1] if trailing else end
        middle = text[start:end].strip()
        start = text.index(middle, start)
        return text[:start], middle, text[start + len(middle) :]


def hidden(piece: Piece, found: Sequence[Found], are_spans: bool = False) -> Change | None:
    """Puts a mark in place of each part that was found. With `are_spans`, the grammar of spans found them."""
    if not found:
        return None
    unused = (mark for mark in map(chr, range(FIRST_MARK, LAST_MARK + 1)) if mark not in piece.spans)
    spans: dict[str, Span] = {}
    parts, done = [], 0
    for start, end, is_word in _touching_joined(found):
        if (mark := next(unused, None)) is None:
            raise InputError(
                f"The line that starts with {piece.line.text[:40]!r} has over {LAST_MARK - FIRST_MARK:,} "
                "links, emoji and other spans. Split it into several lines."
            )
        spans[mark] = Span(piece.text[start:end], is_word)
        parts += [piece.text[done:start], mark]
        done = end
    text = "".join([*parts, piece.text[done:]])
    inner = piece._replace(text=text, spans={**piece.spans, **spans})
    return Change([inner], partial(revealed, spans, text if are_spans else None))


def revealed(spans: dict[str, Span], source: str | None, translation: str) -> str:
    """Puts spans in place of their marks, with a space wherever one would run into its neighbour.

    With the marked `source`, a span also gets a space where its new neighbour would make it another span.
    """

    def would_run_on(before: str, span: str, after: str, marked: str) -> bool:
        if source is not None and marked in source:
            return False
        if before and _NEEDS_SPACE.match(before + span[0]):
            return True
        if source is None or _ENDS_ANY_SPAN.match(after):
            return False
        alone = {(start + len(before), end + len(before)) for start, end, _ in find_spans(span)}
        return not alone <= {(start, end) for start, end, _ in find_spans(before + span + after)}

    parts, done = [], 0
    for at in (mark.start() for mark in MARK.finditer(translation) if mark[0] in spans):
        span, before = spans[translation[at]].text, translation[at - 1 : at]
        before = spans[before].text[-1] if before in spans else before
        after = MARK.split(translation[at + 1 : at + 9])[0]
        left = before.strip() and would_run_on(before, span, "", translation[at - 1 : at + 1])
        right = after[:1].strip() and would_run_on("", span, after, translation[at : at + 3])
        parts += [translation[done:at], " " * bool(left), span, " " * bool(right and span[-1].strip())]
        done = at + 1
    return "".join([*parts, translation[done:]])


def _touching_joined(found: Sequence[Found]) -> list[Found]:
    joined = [found[0]]
    for each in found[1:]:
        if (joined[-1].end, joined[-1].is_word) == (each.start, each.is_word):
            joined[-1] = joined[-1]._replace(end=each.end)
        else:
            joined.append(each)
    return joined


def is_part_of_the_sentence(text: str, start: int, language: str) -> bool:
    """Whether a number that looks like the marker of a list is none, as in `3. Oktober` or `(1) and (2)`.

    A model that was trained with placeholders has met these as spans, and so it still gets them as spans.
    """
    number = _NUMBERING.match(text, start)
    is_ordinal = number and number["stop"] and language in WRITE_ORDINALS_WITH_A_STOP
    return bool(is_ordinal or (number and number["small_letter"]))


def _sentence_start(text: str, start: int, piece: Piece) -> int:
    """A name before it is left in, unless a new sentence plainly begins: it may be the subject."""
    if not (leading := _marks_in_a_row(text, range(start, len(text)), piece)):
        return start
    start = leading[-1] + 1
    if _NEW_SENTENCE.match(text, start) and not text[start:].isupper():
        return start
    return next((at for at in leading if piece.spans[text[at]].is_word), start)


def _marks_in_a_row(text: str, places: range, piece: Piece) -> list[int]:
    written = (at for at in places if not text[at].isspace())
    return list(takewhile(lambda at: text[at] in piece.spans, written))
