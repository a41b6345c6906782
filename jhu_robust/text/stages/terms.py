"""Makes a translator say the terms that are asked for, and the dictionary's sense of a rare word."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.stages.omissions import letters
from jhu_robust.text.stages.retry import is_broken, units_of
from jhu_robust.text.stages.stage import Change, Onward, Piece, Ranked, Stage
from jhu_robust.text.stages.term_means import Means, Plan, with_terms_given
from jhu_robust.text.terms.finding import FoundTerm, missing_terms

_CANDIDATES, _MOST_DOUBTS = 4, 3
_CLEARLY_BETTER = 0.95
"""A factor of the loss."""
_MORE_COPIED = 0.3
"""A share of the translation's words."""
_SHORTEST = 0.5
"""A try with less than this share of the letters has lost a part of its sentence."""


@dataclass(eq=False)
class _Task:
    """One piece on its way through the tries."""

    piece: Piece
    terms: list[FoundTerm]
    plan: Plan
    best: Ranked


class Terms(Stage):
    name = "terms"
    shapes_training = False

    def __init__(
        self, pair: Pair, means: Sequence[Means], fits: Callable[[Piece], bool], filled: Callable[[str], str]
    ) -> None:
        """`fits` tells whether a piece is short enough for the model. `filled` restores the letters that the
        model cannot write, as an earlier stage will.
        """
        super().__init__(pair)
        self._means, self._fits, self._filled = means, fits, filled

    def change(self, piece: Piece) -> Change | None:
        return with_terms_given(piece, self._first_plan(piece), self.pair)

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        first = super().translate(pieces, size, onward)
        if not any(piece.line.terms or piece.line.look_up for piece in pieces):
            return first
        tasks = [
            _Task(piece, piece.line.terms_in(piece.text), self._first_plan(piece), ranked)
            for piece, ranked in zip(pieces, first, strict=True)
        ]
        self._choose_senses(tasks, size, onward)
        self._enforce_terms(tasks, size, onward)
        return list(map(_with_words_to_keep, tasks))

    def _first_plan(self, piece: Piece) -> Plan:
        """A model cannot know a word that it has hardly seen, so even the first try has its sense."""
        if not (rare := piece.line.rare_words_in(piece.text)):
            return {}
        taken = {place for term in piece.line.terms_in(piece.text) for place in range(term.start, term.end)}
        return {word: self._means[0] for word in rare if taken.isdisjoint(range(word.start, word.end))}

    def _choose_senses(self, tasks: Sequence[_Task], size: int, onward: Onward) -> None:
        """Tries the second sense of each doubtful word in turn, and keeps it if the model scores that better.

        A model cannot judge a word that is hidden from it.
        """
        judged = [task for task in tasks if task.best[0].score and self._means[0] is not Means.HIDDEN]
        doubtful = {task: [word for word in task.plan if word.targets[1:]] for task in judged}
        for turn in range(_MOST_DOUBTS):
            plans = {
                task: _with_next_sense(task.plan, own[turn]) for task, own in doubtful.items() if own[turn:]
            }
            for task, ranked in self._tried(plans, size, onward).items():
                if ranked[0].score < task.best[0].score * _CLEARLY_BETTER:
                    task.plan = plans[task]
                    self._take(task, ranked)

    def _enforce_terms(self, tasks: Sequence[_Task], size: int, onward: Onward) -> None:
        """A wider search comes first. The last means comes twice, as forcing one term can lose another."""
        missing = {task: self._missing(task, task.best[0].text) for task in tasks if task.terms}
        for means in (None, *self._means, Means.HIDDEN):
            # A translator that gives no scores, such as a command, has no runners-up either.
            plans = {
                task: task.plan for task, own in missing.items() if own and (means or task.best[0].score)
            }
            if means:
                for task, plan in plans.items():
                    has_failed = all(plan.get(term) is means for term in missing[task])
                    plan.update(dict.fromkeys(task.terms if has_failed else missing[task], means))
            for task, ranked in self._tried(plans, max(size, _CANDIDATES), onward).items():
                source, before = task.piece.text, task.best[0].text
                sound = (each for each in ranked if not _is_spoilt(source, before, each.text, means))
                lacking = {each: self._missing(task, each.text) for each in sound}
                if len(fewest := min(lacking.values(), key=len, default=missing[task])) < len(missing[task]):
                    missing[task] = fewest
                    self._take(task, [each for each, own in lacking.items() if own == fewest][:size])

    def _tried(self, plans: Mapping[_Task, Plan], size: int, onward: Onward) -> dict[_Task, Ranked]:
        """Translates each piece by its plan, except any that its terms make too long."""
        given = {task: with_terms_given(task.piece, plan, self.pair) for task, plan in plans.items()}
        changes = {task: own for task, own in given.items() if not own or self._fits(own.pieces[0])}
        pieces = [task.piece for task in changes]
        again = self.there_and_back(pieces, list(changes.values()), size, onward) if pieces else []
        return dict(zip(changes, again, strict=True))

    def _take(self, task: _Task, ranked: Ranked) -> None:
        self.note_answer(task.piece, [task.piece.in_brackets(task.best[0].text)], ranked)
        task.best = ranked

    def _missing(self, task: _Task, translation: str) -> list[FoundTerm]:
        return missing_terms(task.terms, task.piece.shown(self._filled(translation)), self.target_language)


def _with_next_sense(plan: Plan, word: FoundTerm) -> Plan:
    others = {each: means for each, means in plan.items() if each != word}
    return others | {word._replace(targets=word.targets[1:]): plan[word]}


def _is_spoilt(source: str, before: str, after: str, means: Means | None) -> bool:
    """Whether a further try loops, has lost a part, or is left untranslated, which no term is worth.

    A model that meets words of the target language may take the whole sentence for translated.
    """

    def copied(translation: str) -> float:
        units = units_of(translation)
        return sum(map(known.__contains__, units)) / max(len(units), 1)

    known = set(units_of(source))
    if means is Means.WRITTEN and copied(after) > copied(before) + _MORE_COPIED:
        return True
    if is_broken(source, before):
        return False
    return is_broken(source, after) or letters(after) < _SHORTEST * min(letters(before), letters(source))


def _with_words_to_keep(task: _Task) -> Ranked:
    """A word such as `kubectl` or `iPhone` gets back the case that it was listed and typed in."""
    ranked = task.best
    for word in (term.source for term in task.terms if term.source in term.targets):
        pattern = regex.compile(rf"(?<!\p{{Latin}}){regex.escape(word)}(?!\p{{Latin}})", regex.IGNORECASE)
        if set(pattern.findall(task.piece.line.text)) == {word}:
            ranked = [each._replace(text=word.join(pattern.split(each.text))) for each in ranked]
    return ranked
