"""Further tries for a piece whose translation has lost a sentence, is empty, loops or is no translation."""

from collections.abc import Sequence

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.stages.sentences import cut, halves, join_pieces, sentences
from jhu_robust.text.stages.stage import Change, Onward, Piece, Ranked, Stage

_CANDIDATES = 4
_REPEATED = regex.compile(r"(.{1,200}?)\1{2,}+", regex.S)
_LONGEST_RATIO, _SPARE_CHARACTERS = 5, 40
# Words, and in scripts without spaces, characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNIT = regex.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
# Whatever it is made of: a syllable within one word, punctuation, digits or a long phrase.
_REPETITION = regex.compile(r"(.{1,80}?)\1{2,}+")
_SHORTEST_REPETITION = 20
_LONGEST_LOOP, _LONGEST_PERIOD, _BLOCK = 10, 80, 7
_FEWEST_UNITS_TO_JUDGE = 4
_COPIED_SHARE = 0.8


class Retry(Stage):
    name = "retry"
    shapes_training = False

    def __init__(self, pair: Pair, rejects_copies: bool) -> None:
        """A copy may be a name or a title, so only hardening looks for another translation of it."""
        super().__init__(pair)
        self._rejects_copies = rejects_copies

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
        return translated

    def _by_sentence(self, piece: Piece, ranked: Ranked) -> Change | None:
        """A model that has learned from single sentences tends to stop after the first."""
        parts = list(sentences(piece.text, self.language))
        if len(parts) > 1 and _with_words(list(sentences(ranked[0].text, self.target_language))) < (
            due := _with_words(parts)
        ):
            return cut(piece, parts, self.target_language) if due > 1 else None
        return None

    def _mended(
        self, pieces: Sequence[Piece], translated: list[Ranked], size: int, onward: Onward
    ) -> list[Ranked]:
        """The further candidates of a wider search are tried first, and then the two halves."""
        faulty = [n for n, piece in enumerate(pieces) if self._is_faulty(piece.text, translated[n][0].text)]
        if size < _CANDIDATES:
            wider = onward([pieces[n] for n in faulty], _CANDIDATES)
        else:
            wider = [translated[n] for n in faulty]
        broken = []
        for n, ranked in zip(faulty, wider, strict=True):
            piece, first = pieces[n], translated[n][0].text
            if sound := [each for each in ranked if not self._is_faulty(piece.text, each.text)]:
                translated[n] = sound[:size]
                self.note_answer(piece, [piece.in_brackets(first)], sound)
            elif self.uses_spaces and " " not in piece.text:
                # Half a word means nothing.
                translated[n] = [translated[n][0]._replace(text=_usable(piece.text, first))]
                self.note_answer(piece, [piece.in_brackets(first)], translated[n])
            elif _is_broken(piece.text, first):
                broken.append(n)
        halved = [pieces[n] for n in broken]
        again = self.there_and_back(halved, list(map(self._in_halves, halved)), 1, onward)
        for n, (best,) in zip(broken, again, strict=True):
            translated[n] = [best._replace(score=translated[n][0].score)]
        return translated

    def _in_halves(self, piece: Piece) -> Change:
        parts = halves(piece.text)
        return Change(
            list(map(piece.part, parts)),
            lambda *answers: join_pieces(list(map(_usable, parts, answers)), self.target_language),
        )

    def _is_faulty(self, source: str, translation: str) -> bool:
        if _is_broken(source, translation):
            return True
        return self._rejects_copies and is_copy(units_of(translation), units_of(source))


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


def _is_broken(source: str, translation: str) -> bool:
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
    if _is_broken(source, translation):
        translation = _REPEATED.sub(r"\1", translation).strip()
    if source[-1] in ",;:" and translation.endswith("."):
        translation = translation.removesuffix(".") + source[-1]
    return source if _is_broken(source, translation) else translation
