"""Further tries for a piece whose translation has lost a part, is empty, loops or is no translation."""

from collections.abc import Callable, Sequence

import regex

from jhu_robust.languages import UNSPACED, Pair
from jhu_robust.text.stages import omissions
from jhu_robust.text.stages.sentences import cut, halves, join_pieces, sentences
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Onward, Piece, Ranked, Stage

_CANDIDATES = 4
_REPEATED = regex.compile(r"(.{1,200}?)\1{2,}+", regex.S)
_LONGEST_RATIO, _SPARE_CHARACTERS = 5, 40
# Words, and in scripts without spaces, characters.
_UNIT = regex.compile(rf"[{UNSPACED}\p{{Tibetan}}]|[^\W\d_{UNSPACED}\p{{Tibetan}}]+")
# Whatever it is made of: a syllable within one word, punctuation, digits or a long phrase.
_REPETITION = regex.compile(r"(.{1,80}?)\1{2,}+")
_SHORTEST_REPETITION = 20
_LONGEST_LOOP, _LONGEST_PERIOD, _BLOCK = 10, 80, 7
_FEWEST_UNITS_TO_JUDGE = 4
_COPIED_SHARE = 0.8
_LEAST_GAIN = 1.15
"""Clauses are translated worse apart than together, which is worth it only if words come back."""

FaultOf = Callable[[str, str], object]
"""Takes a translation and its source, and gives its fault, if it has one."""


class Retry(Stage):
    name = "retry"
    shapes_training = False

    def __init__(self, pair: Pair, rejects_copies: bool, fault_of: FaultOf | None = None) -> None:
        """A copy may be a name or a title, so only hardening looks for another translation of it.

        Only a chat model has a `fault_of`.
        """
        super().__init__(pair)
        self._rejects_copies, self._fault_of = rejects_copies, fault_of
        self._further = _asked_again if fault_of else _wider

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        def without_faults(pieces: Sequence[Piece], size: int) -> list[Ranked]:
            return self._mended(pieces, onward(pieces, size), size, onward)

        translated = onward(pieces, size)
        cuts = list(map(self._by_sentence, pieces, translated))
        lost, whole = (
            [n for n, change in enumerate(cuts) if bool(change) == is_cut] for is_cut in (True, False)
        )
        mended = self._mended([pieces[n] for n in whole], [translated[n] for n in whole], size, onward)
        again = self.there_and_back([pieces[n] for n in lost], [cuts[n] for n in lost], size, without_faults)
        for n, ranked in zip(whole + lost, mended + again, strict=True):
            translated[n] = ranked
        return self._completed(pieces, translated, whole, size, without_faults)

    def _completed(
        self, pieces: Sequence[Piece], translated: list[Ranked], numbers: list[int], size: int, onward: Onward
    ) -> list[Ranked]:
        """A piece that seems to have lost a clause or a quoted word is tried in a simpler form."""
        tries = {n: found for n in numbers if (found := self._simpler(pieces[n], translated[n][0].text))}
        changes = [change for change, _ in tries.values()]
        again = self.there_and_back([pieces[n] for n in tries], changes, size, onward)
        for (n, (_, gain)), ranked in zip(tries.items(), again, strict=True):
            if omissions.letters(ranked[0].text) >= gain * omissions.letters(translated[n][0].text):
                translated[n] = ranked
            self.note_answer(pieces[n], [pieces[n].in_brackets(ranked[0].text)], translated[n])
        return translated

    def _simpler(self, piece: Piece, translation: str) -> tuple[Change, float] | None:
        """Gives the further try, and how many times as long as the first its translation must be."""
        if change := hidden(piece, omissions.quotations(piece.text, translation)):
            return _with_quotations_apart(piece, change.pieces[0]), 1
        parts = omissions.clauses(piece.text, translation, self.language, self.target_language)
        return (self._in_parts(piece, parts), _LEAST_GAIN) if parts else None

    def _by_sentence(self, piece: Piece, ranked: Ranked) -> Change | None:
        """A model that has learned from single sentences tends to stop after the first."""
        parts = _sentences_if_one_is_lost(piece.text, ranked[0].text, self)
        return cut(piece, parts, self.target_language) if parts else None

    def _mended(
        self, pieces: Sequence[Piece], translated: list[Ranked], size: int, onward: Onward
    ) -> list[Ranked]:
        """The further candidates of a wider search are tried first, and then the two halves."""
        faulty = [n for n, piece in enumerate(pieces) if self._is_faulty(piece.text, translated[n][0].text)]
        broken = []
        for n, ranked in zip(faulty, self._further(pieces, translated, faulty, size, onward), strict=True):
            piece, first = pieces[n], translated[n][0].text
            if sound := [each for each in ranked if not self._is_faulty(piece.text, each.text)]:
                translated[n] = sound[:size]
                self.note_answer(piece, [piece.in_brackets(first)], sound)
            elif self.uses_spaces and " " not in piece.text:
                # Half a word means nothing.
                translated[n] = [translated[n][0]._replace(text=_usable(piece.text, first))]
                self.note_answer(piece, [piece.in_brackets(first)], translated[n])
            elif is_broken(piece.text, first):
                broken.append(n)
        halved = [pieces[n] for n in broken]
        changes = [self._in_parts(piece, halves(piece.text)) for piece in halved]
        again = self.there_and_back(halved, changes, 1, onward)
        for n, (best,) in zip(broken, again, strict=True):
            translated[n] = [best._replace(score=translated[n][0].score)]
        return translated

    def _in_parts(self, piece: Piece, parts: list[str]) -> Change:
        return Change(
            list(map(piece.part, parts)),
            lambda *answers: join_pieces(list(map(_usable, parts, answers)), self.target_language),
        )

    def _is_faulty(self, source: str, translation: str) -> bool:
        if is_broken(source, translation) or (self._fault_of and self._fault_of(translation, source)):
            return True
        return self._rejects_copies and is_copy(units_of(translation), units_of(source))


class Recount(Stage):
    """Where the model has lost the stand-in of a span, a wider search may have a candidate that kept it."""

    name = "retry"
    shapes_training = False

    def __init__(self, pair: Pair, lost: Callable[[str, str], int], is_a_chat_model: bool = False) -> None:
        """`lost` counts the stand-ins of a text that its translation lacks."""
        super().__init__(pair)
        self._lost, self._further = lost, _asked_again if is_a_chat_model else _wider

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        translated = onward(pieces, size)
        faulty = [n for n, piece in enumerate(pieces) if self._is_faulty(piece, translated[n][0].text)]
        for n, ranked in zip(faulty, self._further(pieces, translated, faulty, size, onward), strict=True):
            given, first = pieces[n].text, translated[n][0].text
            if whole := [
                each for each in ranked if not (self._lost(given, each.text) or is_broken(given, each.text))
            ]:
                translated[n] = whole[:size]
                self.note_answer(pieces[n], [first], whole)
        return translated

    def _is_faulty(self, piece: Piece, translation: str) -> bool:
        """A stand-in that is lost with its sentence comes back when `Retry` takes the sentences apart."""
        is_lost = piece.spans and self._lost(piece.text, translation)
        return bool(is_lost) and not _sentences_if_one_is_lost(piece.text, translation, self)


def _sentences_if_one_is_lost(source: str, translation: str, stage: Stage) -> list[str]:
    if translation == source:  # the two languages' rules may count its sentences differently
        return []
    parts = list(sentences(source, stage.language))
    if len(parts) < 2 or (due := _with_words(parts)) < 2:
        return []
    return parts if _with_words(list(sentences(translation, stage.target_language))) < due else []


def _with_quotations_apart(piece: Piece, sentence: Piece) -> Change:
    """`sentence` has the words of each quotation as a span, which is translated on its own."""
    quoted = {mark: span.text for mark, span in sentence.spans.items() if mark not in piece.spans}

    def back(whole: str, *translations: str) -> str:
        words = {
            ord(mark): new if old.endswith(".") else new.removesuffix(".")
            for (mark, old), new in zip(quoted.items(), translations, strict=True)
        }
        return whole.translate(words)

    return Change([sentence, *map(piece.part, quoted.values())], back)


def _wider(
    pieces: Sequence[Piece], translated: list[Ranked], numbers: list[int], size: int, onward: Onward
) -> list[Ranked]:
    """Gives several candidates for the pieces with these numbers."""
    if size >= _CANDIDATES:
        return [translated[n] for n in numbers]
    return onward([pieces[n] for n in numbers], _CANDIDATES)


def _asked_again(
    pieces: Sequence[Piece], translated: list[Ranked], numbers: list[int], size: int, onward: Onward
) -> list[Ranked]:
    """A beam would give a chat model's refusal four times over, so it is asked in other words."""
    if size >= _CANDIDATES:
        return [translated[n] for n in numbers]
    again = [pieces[n]._replace(line=pieces[n].line._replace(is_asked_again=True)) for n in numbers]
    return onward(again, size)


def units_of(text: str) -> list[str]:
    return _UNIT.findall(text.casefold())


def loops(text: str, units: list[str]) -> bool:
    """One unit four times in a row, a phrase three times, or any long run of the same characters."""
    if _has_a_long_repetition("".join(text.split())):
        return True
    # Every loop repeats three units in a row, and most texts do not.
    if len(set(zip(units, units[1:], units[2:], strict=False))) >= len(units) - 2:
        return False
    for length in range(1, _LONGEST_LOOP + 1):
        run = 0
        for earlier, later in zip(units, units[length:], strict=False):
            run = run + 1 if earlier == later else 0
            if run >= max(3, 2 * length):
                return True
    return False


def is_copy(units: list[str], source: list[str]) -> bool:
    known = set(source)
    copied = sum(unit in known for unit in units)
    return len(units) >= _FEWEST_UNITS_TO_JUDGE and copied >= _COPIED_SHARE * len(units)


def _has_a_long_repetition(text: str) -> bool:
    """Within any such run, a block of seven characters comes again. Looking for that is far quicker."""
    starts = range(0, len(text) - _BLOCK, _BLOCK)
    if all(text.find(text[at : at + _BLOCK], at + 1, at + _BLOCK + _LONGEST_PERIOD) < 0 for at in starts):
        return False
    return any(len(run[0]) >= _SHORTEST_REPETITION for run in _REPETITION.finditer(text))


def _with_words(parts: Sequence[str]) -> int:
    return sum(any(map(str.isalpha, each)) for each in parts)


def is_broken(source: str, translation: str) -> bool:
    if not any(map(str.isalnum, translation)):
        return any(map(str.isalnum, source))
    if not loops(translation, units_of(translation)):
        return False
    is_far_longer = len(translation) > _LONGEST_RATIO * len(source) + _SPARE_CHARACTERS
    return is_far_longer or not loops(source, units_of(source))


def _usable(source: str, translation: str) -> str:
    """A loop is cut down to one round. Where nothing is left, the source says more than a blank would.

    A model tends to end a half with a full stop, though the sentence goes on.
    """
    if is_broken(source, translation):
        translation = _REPEATED.sub(r"\1", translation).strip()
    if source[-1] in ",;:" and translation.endswith("."):
        translation = translation.removesuffix(".") + source[-1]
    return source if is_broken(source, translation) else translation
