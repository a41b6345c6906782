"""The ways in which a term can be put into the text that a translator gets."""

from enum import Enum, auto

from jhu_robust.languages import Pair
from jhu_robust.text.spans import OUR_OWN_CHARACTER, Found
from jhu_robust.text.stages.placeholders import StandIns
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Piece
from jhu_robust.text.terms.finding import FoundTerm
from jhu_robust.text.terms.inline import with_inline_terms


class Means(Enum):
    """From the gentlest to the surest."""

    BESIDE = auto()
    """After its source words, for a model that was trained to follow that."""
    WRITTEN = auto()
    """In place of its source words. A large model copies it, and can still inflect it."""
    HIDDEN = auto()
    """As a span, which always comes back, but which the model cannot see."""


Plan = dict[FoundTerm, Means]


class TermStandIns(StandIns):
    """Takes hidden terms through a bare model, and leaves all other text as it is."""

    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        return super().change(piece) if piece.spans else None


def with_terms_given(piece: Piece, plan: Plan, pair: Pair) -> Change | None:
    """Gives the piece with the first target of each term in it, by the means that the plan has for it."""
    # Before a bare model, no stage has hidden the user's text that looks like a mark.
    if not plan or (not piece.spans and OUR_OWN_CHARACTER.search(piece.text)):
        return None
    is_capitalised = piece.text[0].isupper()
    text, spans, done = "", [], 0
    for term, means in sorted(plan.items(), key=lambda item: item[0].start):
        text += piece.text[done : term.start]
        words, target, start, done = piece.text[term.start : term.end], term.targets[0], len(text), term.end
        if means is Means.BESIDE:
            text = with_inline_terms(text + words, [(start, start + len(words), target)], pair)
        elif means is Means.WRITTEN:
            text += _capitalised(term) if is_capitalised and not start else target
        else:
            text += target
            spans.append(Found(start, len(text), True))
    given = piece.with_text(text + piece.text[done:])
    change = hidden(given, spans) or Change([given])

    def back(answer: str) -> str:
        answer = change.back(answer)
        first = next((term for term in plan if is_capitalised and answer.startswith(term.targets[0])), None)
        return _capitalised(first) + answer[len(first.targets[0]) :] if first else answer

    return Change(change.pieces, back)


def _capitalised(term: FoundTerm) -> str:
    """Gives the target as it starts a sentence. A name such as `iPhone` or `kubectl` stays as it is."""
    target = term.targets[0]
    is_a_name = target == term.source or not target.split()[0].islower()
    return target if is_a_name else target[0].upper() + target[1:]
