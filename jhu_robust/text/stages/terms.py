"""Makes a translator say the terms that are asked for, and the dictionary's sense of a rare word."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

from jhu_robust.languages import Pair
from jhu_robust.text.markers import TERM_END, TERM_MIDDLE, TERM_START
from jhu_robust.text.spans import Found
from jhu_robust.text.stages.retry import units_of
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Onward, Piece, Ranked, Stage
from jhu_robust.text.terms.finding import FoundTerm, missing_terms
from jhu_robust.text.terms.inline import with_inline_terms

LookUp = Callable[[str], list[FoundTerm]]

_CANDIDATES, _MOST_DOUBTS = 4, 3
_CLEARLY_BETTER = 0.95
"""A factor of the loss."""
_MORE_COPIED = 0.3
"""A share of the translation's words."""
_MARKERS = dict.fromkeys(map(ord, TERM_START + TERM_MIDDLE + TERM_END))


class Means(Enum):
    """How a term is given to a translator, from the gentlest to the surest."""

    BESIDE = auto()
    """After its source words, for a model that was trained to follow that."""
    WRITTEN = auto()
    """In place of its source words. A large model copies it, and can still inflect it."""
    HIDDEN = auto()
    """As a span, which always comes back, but which the model cannot see."""


_Plan = dict[FoundTerm, Means]


class Terms(Stage):
    name = "terms"
    shapes_training = False

    def __init__(
        self,
        pair: Pair,
        means: Sequence[Means],
        rare_words: LookUp | None,
        carrier: Stage | None,
        filled: Callable[[str], str],
    ) -> None:
        """`carrier` takes a hidden term through a bare model, which has no later stage for spans. `filled`
        restores the letters that the model cannot write, as an earlier stage will.
        """
        super().__init__(pair)
        self._means, self._rare_words, self._carrier, self._filled = means, rare_words, carrier, filled

    def change(self, piece: Piece) -> Change | None:
        return self._given(piece, self._looked_up(piece, piece.line.terms_in(piece.text)))

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        terms = [piece.line.terms_in(piece.text) for piece in pieces]
        plans = list(map(self._looked_up, pieces, terms))
        best = self._tried(pieces, plans, size, onward)
        self._choose_senses(pieces, plans, best, size, onward)
        missing = [self._missing(terms[n], piece, best[n][0].text) for n, piece in enumerate(pieces)]
        # A wider search comes first. The last means comes twice, because forcing one term can lose another.
        for means in (None, *self._means, Means.HIDDEN):
            if not (numbers := [n for n, own in enumerate(missing) if own]):
                break
            if means:
                for n in numbers:
                    has_failed = all(plans[n].get(term) is means for term in missing[n])
                    plans[n].update(dict.fromkeys(terms[n] if has_failed else missing[n], means))
            asked = [pieces[n] for n in numbers], [plans[n] for n in numbers]
            for n, ranked in zip(numbers, self._tried(*asked, max(size, _CANDIDATES), onward), strict=True):
                piece, was = pieces[n], best[n][0].text
                if means is Means.WRITTEN:
                    ranked = [
                        each for each in ranked if not _is_left_untranslated(piece.text, was, each.text)
                    ]
                lacking = [self._missing(terms[n], piece, each.text) for each in ranked]
                if len(fewest := min(lacking, key=len, default=missing[n])) < len(missing[n]):
                    best[n] = [each for each, own in zip(ranked, lacking, strict=True) if own == fewest][
                        :size
                    ]
                    missing[n] = fewest
                    self.note_answer(piece, [piece.in_brackets(was)], best[n])
        return best

    def _choose_senses(
        self, pieces: Sequence[Piece], plans: list[_Plan], best: list[Ranked], size: int, onward: Onward
    ) -> None:
        """Tries the second sense of each doubtful word in turn, and keeps it if the model scores that better.

        A model cannot judge a word that is hidden from it.
        """
        doubtful = [
            [word for word in plan if word.targets[1:] and plan[word] is not Means.HIDDEN] for plan in plans
        ]
        for turn in range(min(_MOST_DOUBTS, max(map(len, doubtful), default=0))):
            others = {
                n: _with_next_sense(plans[n], own[turn]) for n, own in enumerate(doubtful) if own[turn:]
            }
            again = self._tried([pieces[n] for n in others], list(others.values()), size, onward)
            for (n, plan), ranked in zip(others.items(), again, strict=True):
                if ranked[0].score < best[n][0].score * _CLEARLY_BETTER:
                    self.note_answer(pieces[n], [pieces[n].in_brackets(best[n][0].text)], ranked)
                    plans[n], best[n] = plan, ranked

    def _missing(self, terms: Sequence[FoundTerm], piece: Piece, translation: str) -> list[FoundTerm]:
        return (
            missing_terms(terms, piece.shown(self._filled(translation)), self.target_language)
            if terms
            else []
        )

    def _looked_up(self, piece: Piece, terms: Sequence[FoundTerm]) -> _Plan:
        """A model cannot know a word that it has hardly seen, so even the first try has its sense."""
        rare = self._rare_words(piece.text) if self._rare_words else ()
        free = (
            word for word in rare if all(word.end <= each.start or each.end <= word.start for each in terms)
        )
        return dict.fromkeys(free, self._means[0])

    def _tried(
        self, pieces: Sequence[Piece], plans: Sequence[_Plan], size: int, onward: Onward
    ) -> list[Ranked]:
        if self._carrier and any(Means.HIDDEN in plan.values() for plan in plans):
            onward = partial(self._carrier.translate, onward=onward)
        return self.there_and_back(pieces, list(map(self._given, pieces, plans)), size, onward)

    def _given(self, piece: Piece, plan: _Plan) -> Change | None:
        """Gives the piece with each term of the plan in it, by its means."""
        if not plan:
            return None
        text, spans, done = "", [], 0
        for term in sorted(plan):
            text, words = text + piece.text[done : term.start], piece.text[term.start : term.end]
            if plan[term] is Means.BESIDE:
                text = with_inline_terms(
                    text + words, [(len(text), len(text + words), term.targets[0])], self.pair
                )
            else:
                target = (
                    _capitalised(term)
                    if plan[term] is Means.WRITTEN and _opens(piece, term)
                    else term.targets[0]
                )
                spans += [Found(len(text), len(text + target), True)] * (plan[term] is Means.HIDDEN)
                text += target
            done = term.end
        given = piece.with_text(text + piece.text[done:])
        change = hidden(given, spans) or Change([given])

        def back(answer: str) -> str:
            answer = change.back(answer.translate(_MARKERS))
            first = (term for term in plan if answer.startswith(term.targets[0]) and piece.text[:1].isupper())
            return next((_capitalised(term) + answer[len(term.targets[0]) :] for term in first), answer)

        return Change(change.pieces, back)


def _with_next_sense(plan: _Plan, word: FoundTerm) -> _Plan:
    return {
        each._replace(targets=each.targets[1:]) if each == word else each: means
        for each, means in plan.items()
    }


def _is_left_untranslated(source: str, before: str, after: str) -> bool:
    """A model that meets words of the target language may take the whole sentence for translated."""

    def copied(translation: str) -> float:
        units = units_of(translation)
        return sum(map(known.__contains__, units)) / max(len(units), 1)

    known = set(units_of(source))
    return copied(after) > copied(before) + _MORE_COPIED


def _opens(piece: Piece, term: FoundTerm) -> bool:
    return not term.start and piece.text[0].isupper()


def _capitalised(term: FoundTerm) -> str:
    """Gives the target as it starts a sentence. A name such as `iPhone` or `kubectl` stays as it is."""
    target = term.targets[0]
    return target[0].upper() + target[1:] if target.split()[0].islower() and target != term.source else target
