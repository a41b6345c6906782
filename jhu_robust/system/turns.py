"""Takes the paragraphs of each document in turn, so that a chat model sees how it translated those before."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from jhu_robust.languages import Pair
from jhu_robust.text.prompts.answers import fault_of
from jhu_robust.text.stages.stage import Line, Piece, Ranked

_History = dict[int, tuple[str, str]]
"""A document's paragraphs with their translations, by their place."""


class Turns:
    """One call of a system has one of these, since a document can reach into the next batch."""

    def __init__(self, most: int, pair: Pair) -> None:
        self._most, self._pair = most, pair
        self._of_last_batch: dict[tuple[str, ...], _History] = {}

    def translated(
        self, pieces: Sequence[Piece], translate: Callable[[list[Piece], int], list[Ranked]]
    ) -> list[Ranked]:
        """All documents advance together. `translate` is also told how many pieces are done."""
        # Two records may have the same text and other instructions, so a document is known by its identity.
        documents = {id(piece.line.document): piece.line.document for piece in pieces}
        begun = {id(piece.line.document) for piece in pieces if not piece.line.place}
        histories = {
            key: {} if key in begun else dict(self._of_last_batch.get(tuple(document), {}))
            for key, document in documents.items()
        }
        answers: dict[int, Ranked] = {}
        for numbers in _turns([piece.line for piece in pieces]):
            given = [self._after(pieces[n], histories[id(pieces[n].line.document)]) for n in numbers]
            for number, piece, ranked in zip(numbers, given, translate(given, len(answers)), strict=True):
                answers[number] = ranked
                if self._is_context(piece.line, ranked[0].text):
                    histories[id(piece.line.document)][piece.line.place] = piece.line.text, ranked[0].text
        self._of_last_batch = {tuple(documents[key]): history for key, history in histories.items()}
        return [answers[number] for number in range(len(pieces))]

    def _after(self, piece: Piece, history: _History) -> Piece:
        earlier = [pair for place, pair in history.items() if place < piece.line.place][-self._most :]
        return piece._replace(line=piece.line._replace(earlier=tuple(earlier)))

    def _is_context(self, line: Line, translation: str) -> bool:
        """A marked phrase has the place of its paragraph, but is none. A failure would be imitated."""
        if line.place + 1 >= len(line.document) or line.document[line.place].strip() != line.text.strip():
            return False
        return any(map(str.isalpha, line.text)) and not fault_of(translation, line.text, self._pair)


def _turns(lines: Sequence[Line]) -> list[list[int]]:
    """Gives the numbers of the lines that come first in their documents, then those that come second."""
    by_document: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, line in enumerate(lines):
        by_document[id(line.document)][line.place].append(number)
    turns: dict[int, list[int]] = defaultdict(list)
    for by_place in by_document.values():
        for turn, place in enumerate(sorted(by_place)):
            turns[turn] += by_place[place]
    return list(turns.values())
