"""What a stage is, and how text goes through a list of them and comes back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypedDict

from jhu_robust.errors import EngineError
from jhu_robust.languages import Pair, standard_language, uses_spaces
from jhu_robust.text.markers import MARK
from jhu_robust.text.settings import LineCase
from jhu_robust.text.terms.finding import FoundTerm, TermFinder, terms_outside_spans


class Translation(NamedTuple):
    """One translation of a line, with a score for which lower is better."""

    text: str
    score: float
    """The negative log-probability per token under the default length penalty. Lower is better.

    In a combination it is the risk, or the negative log-probability per character.
    """


class Explanation(TypedDict):
    """What happened to one line. In a stage's texts, a hidden span stands between ⟦ and ⟧."""

    source: str
    before: list[dict[str, object]]
    """Each change on the way to the model: its `stage`, the text it started `from`, and the pieces `to`."""
    model: list[dict[str, object]]
    """Each piece that a `system` was `given`, with all the `tokens` that it read, and its `answer`."""
    after: list[dict[str, object]]
    """Each change on the way back: its `stage`, the translations it started `from`, and the text in `to`."""
    translation: str


class Line(NamedTuple):
    """A line of the input, as it was typed."""

    text: str
    document: Sequence[str] = ()
    """All the lines of the text that it belongs to."""
    place: int = 0
    """Its index in `document`."""
    explanation: Explanation | None = None
    terms: tuple[TermFinder, ...] = ()
    """The lists of terms that hold for it, of which an earlier one outranks a later."""
    look_up: Callable[[str], list[FoundTerm]] | None = None
    """Finds the rare words of a text in the system's dictionary."""
    instruction: str = ""
    """What its record asks of the translator."""
    earlier: tuple[tuple[str, str], ...] = ()
    """For a chat model, the lines before it with their translations."""
    is_asked_again: bool = False
    """Whether a chat model has failed on it, so that its request should be more insistent."""

    def terms_in(self, text: str) -> list[FoundTerm]:
        """Gives the terms in this line's text or in a part of it, but none inside a link or another span."""
        return terms_outside_spans(text, self.terms)

    def rare_words_in(self, text: str) -> list[FoundTerm]:
        return self.look_up(text) if self.look_up else []


class Span(NamedTuple):
    text: str
    is_word: bool
    """An address or a name can be part of the sentence. The others only decorate it."""


class Piece(NamedTuple):
    """A line, or a part of one, on its way to the translator."""

    text: str
    """Each hidden span, such as a link, is one private-use character in it. A stage must keep those."""
    line: Line
    """The line that it comes from, which knows its document."""
    spans: Mapping[str, Span] = {}
    """The hidden spans, by the characters that mark them."""
    case: LineCase | None = None
    """The one case that it was typed in, once a stage has evened that out."""
    typed: str | None = None
    """Its text before any word was rewritten, once one has been."""
    has_spans_after: bool = False
    """Whether spans at its end have been set aside."""

    def with_text(self, text: str) -> "Piece":
        """Gives the same piece with another text."""
        return Piece(text, *self[1:])

    def part(self, text: str) -> "Piece":
        """Gives a piece that is cut from this one, and has only the spans that its text marks."""
        spans = {mark: self.spans[mark] for mark in MARK.findall(text)} if self.spans else self.spans
        return Piece(text, self.line, spans, *self[3:])

    def reworded(self, text: str) -> "Piece":
        typed = self.text if self.typed is None else self.typed
        return Piece(text, self.line, self.spans, self.case, typed, self.has_spans_after)

    def shown(self, text: str, layout: str = "{}") -> str:
        """Gives `text` with this piece's spans in place of their marks."""
        spans = self.spans
        return MARK.sub(lambda at: layout.format(spans[at[0]].text) if at[0] in spans else at[0], text)

    def in_brackets(self, text: str) -> str:
        return self.shown(text, "⟦{}⟧")


class Change(NamedTuple):
    """What a stage makes of a piece, and the way back."""

    pieces: Sequence[Piece]
    """What is translated in its place: one piece, several, or none."""
    back: Callable[..., str] = str
    """Takes one translation for each of `pieces`, and gives the original's. The default passes one on."""


Ranked = list[Translation]
Onward = Callable[[Sequence[Piece], int], list[Ranked]]
"""Gives up to so many translations of each piece, through the later stages and the translator."""
TrainingPair = tuple[Piece, Piece]


class Stage:
    """One repair around a translator. Write `change`, or `changes` to see many pieces at once."""

    name = ""
    shapes_training = True
    """Whether training text goes through it too."""
    shapes_targets = False

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.language, self.target_language = map(standard_language, pair)
        self.uses_spaces = uses_spaces(pair.source)

    def change(self, piece: Piece) -> Change | None:
        """Gives what becomes of a piece, or None to leave it as it is."""
        return None

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        """Gives the change of each piece in a batch. The pieces of a line stand together, in order."""
        return list(map(self.change, pieces))

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        """Gives source and target as a model should learn them. By default, the source is changed wherever it
        stays one piece, and the target is left alone.
        """
        sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
        return list(
            zip(self.changed(sources), self.changed(targets) if self.shapes_targets else targets, strict=True)
        )

    def changed(self, pieces: Sequence[Piece]) -> list[Piece]:
        return [
            change.pieces[0] if change and len(change.pieces) == 1 else piece
            for piece, change in zip(pieces, self.changes(pieces), strict=True)
        ]

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        return self.there_and_back(pieces, self.changes(pieces), size, onward)

    def there_and_back(
        self, pieces: Sequence[Piece], changes: Sequence[Change | None], size: int, onward: Onward
    ) -> list[Ranked]:
        if len(changes) != len(pieces):
            raise EngineError(
                f"The stage '{self.name}' gave {len(changes)} changes for {len(pieces)} pieces."
            )
        if not any(changes):
            return onward(pieces, size)
        for piece, change in zip(pieces, changes, strict=True):
            if change and piece.line.explanation:
                made = [each.in_brackets(each.text) for each in change.pieces]
                if made != [was := piece.in_brackets(piece.text)]:
                    piece.line.explanation["before"].append({"stage": self.name, "from": was, "to": made})
        answers = iter(onward(_in_their_place(pieces, changes), size))
        return [
            self._back(piece, change, list(islice(answers, len(change.pieces)))) if change else next(answers)
            for piece, change in zip(pieces, changes, strict=True)
        ]

    def _back(self, piece: Piece, change: Change, by_piece: list[Ranked]) -> Ranked:
        if change.back is str and len(by_piece) > 1:
            raise EngineError(
                f"The stage '{self.name}' made several pieces of one, so its Change needs `back`."
            )
        ranked = joined_by_rank(by_piece, change.back)
        for text, _ in ranked:
            if not isinstance(text, str) or "\n" in text:
                raise EngineError(
                    f"The stage '{self.name}' gave {text!r} where one line of text was expected."
                )
        if piece.line.explanation:
            best = zip(change.pieces, by_piece, strict=True)
            self.note_answer(piece, [each.in_brackets(own[0].text) for each, own in best], ranked)
        return ranked

    def note_answer(self, piece: Piece, were: list[str], ranked: Ranked) -> None:
        if piece.line.explanation and were != [made := piece.in_brackets(ranked[0].text)]:
            piece.line.explanation["after"].append({"stage": self.name, "from": were, "to": made})


def through(stages: Sequence[Stage], translator: Onward) -> Onward:
    for stage in reversed(stages):
        translator = partial(stage.translate, onward=translator)
    return translator


def prepared(stages: Sequence[Stage], pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Gives what the translator would get at the first try."""
    for stage in stages:
        pieces = _in_their_place(pieces, stage.changes(pieces))
    return pieces


def training_text(stages: Sequence[Stage], pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Gives a batch of pairs as the model should learn them. A span that is still hidden is shown again."""
    if not (stages := [stage for stage in stages if stage.shapes_training]):
        return list(pairs)
    pieces: Sequence[TrainingPair] = [(piece_of(source), piece_of(target)) for source, target in pairs]
    for stage in stages:
        pieces = stage.training_pairs(pieces)
    return [(_whole(source), _whole(target)) for source, target in pieces]


def piece_of(line: str) -> Piece:
    return Piece(line, Line(line, (line,)))


def by_line(pieces: Sequence[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and lines[-1][0].line is piece.line:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return lines


def joined_by_rank(by_piece: Sequence[Ranked], join: Callable[..., str]) -> Ranked:
    """Joins the best translations, then the second best, and so on. A piece with fewer repeats its last."""
    if len(by_piece) == 1:
        return by_piece[0] if join is str else [Translation(join(text), score) for text, score in by_piece[0]]
    joined = []
    for rank in range(max(map(len, by_piece), default=1)):
        parts = [ranked[min(rank, len(ranked) - 1)] for ranked in by_piece]
        # What no model has translated, such as a blank line, has no score.
        scores = [score for _, score in parts if score] or [0.0]
        joined.append(Translation(join(*(text for text, _ in parts)), sum(scores) / len(scores)))
    return joined


def _in_their_place(pieces: Sequence[Piece], changes: Sequence[Change | None]) -> list[Piece]:
    both = zip(pieces, changes, strict=True)
    return [each for piece, change in both for each in (change.pieces if change else (piece,))]


def _whole(piece: Piece) -> str:
    return piece.shown(piece.text) if piece.spans else piece.text
