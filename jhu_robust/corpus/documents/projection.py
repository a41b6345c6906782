"""Puts a source's inline tags around the words of its translation, whatever system made that."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(
    rf"(?=[{_UNSPACED}])\X|(?:(?![{_UNSPACED}])\w)+(?:[-'’.,:](?![{_UNSPACED}])\w+)*|(?=\S)\X"
)
_WORD_START, _WORD_END = regex.compile(r"\w{0,100}"), regex.compile(r"(?r)\w{0,100}")
_NEEDS_A_SPACE = regex.compile(rf"(?![{_UNSPACED}.,;:!?)\]、。])\S")
# Below this likeness the words have nothing to do with the phrase, and only their place counts.
_LEAST_LIKENESS = 0.45
_WEIGHT_OF_PLACE = 0.25
_MOST_STARTS_TRIED = 80
_LONGEST_PHRASE_COMPARED = 200
_FARTHEST_MOVE_OF_A_WORD = 2000


class Mark(NamedTuple):
    """An element, with the part of the source's text that it holds. Code and images hold none."""

    start: int
    end: int
    opening: str
    closing: str
    inner: tuple["Mark", ...]
    is_spaced: bool = False


class _Placed(NamedTuple):
    start: int
    end: int
    mark: Mark


def with_marks(
    translation: str,
    source: str,
    marks: Sequence[Mark],
    phrases: Mapping[str, str],
    escape: Callable[[str], str],
) -> str:
    """Every mark appears once, and none overlaps another, so the result is as well-formed as the source."""

    def render(text: str, start: int, end: int, marks: Sequence[Mark]) -> str:
        if not marks:
            return escape(text)
        placing, whole = _Placing(text), source[start:end]
        first_letter, last_letter = end - len(whole.lstrip()), start + len(whole.rstrip())
        # Phrases choose first, so that an image or some code does not come to stand in the middle of one.
        for mark in sorted(marks, key=lambda mark: mark.start == mark.end):
            shares = [(place - start) / max(1, end - start) for place in (mark.start, mark.end)]
            shares = [
                0.0 if mark.start <= first_letter else shares[0],
                1.0 if mark.end >= last_letter else shares[1],
            ]
            marked = source[mark.start : mark.end]
            forms = {marked.strip(), phrases.get(marked.strip(), "")} - {""}
            head, tail = _WORD_END.match(source, start, mark.start), _WORD_START.match(source, mark.end, end)
            assert head and tail
            inside = placing.inside_a_word(head[0], marked, tail[0], shares[0])
            placing.take(_Placed(*(inside or placing.best_place(shares, forms)), mark))
        parts, done = [], 0
        for first, last, mark in placing.taken:
            parts += [escape(text[done:first])] if first > done else []
            element = mark.opening + render(text[first:last], mark.start, mark.end, mark.inner) + mark.closing
            before = parts[-1] if parts else ""
            parts.append(_spaced(element, before, text[last : last + 1]) if mark.is_spaced else element)
            done = last
        return "".join([*parts, escape(text[done:])])

    return render(translation, 0, len(source), marks)


class _Placing:
    """A translation, and the parts of it that marks have taken. Each mark is sought only near its place."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._words = [match.span() for match in WORD.finditer(text)]
        self._edges = [0, *(edge for word in self._words for edge in word), len(text)]
        self.taken: list[_Placed] = []
        """In the order of the text."""

    def take(self, placed: _Placed) -> None:
        insort(self.taken, placed, key=lambda each: (each.start, each.end, each.mark.start))

    def inside_a_word(self, head: str, marked: str, tail: str, share: float) -> tuple[int, int] | None:
        """A mark on part of a word, as in H<sub>2</sub>O, stays there if the translation has that word."""
        if not (marked.strip() == marked != "" and (head or tail)):
            return None
        word, wanted = head + marked + tail, round(share * len(self._text))
        first, last = max(0, wanted - _FARTHEST_MOVE_OF_A_WORD), wanted + len(word) + _FARTHEST_MOVE_OF_A_WORD
        for found in regex.finditer(
            rf"(?<!\w){regex.escape(word)}(?!\w)", self._text, pos=first, endpos=last
        ):
            start, end = found.start() + len(head), found.end() - len(tail)
            if not self._overlapping(start, end):
                return start, end
        return None

    def best_place(self, shares: list[float], forms: set[str]) -> tuple[int, int]:
        """The run of free words that is most like one of `forms`, and nearest to the source's place."""
        text, words = self._text, self._words
        wanted_start, wanted_end = (share * len(text) for share in shares)
        if shares == [0.0, 1.0] and forms and not self._overlapping(0, len(text)):
            return 0, len(text)
        middle = bisect_left(words, wanted_start, key=lambda word: word[0])
        near = range(max(0, middle - _MOST_STARTS_TRIED), min(len(words), middle + _MOST_STARTS_TRIED))
        starts = sorted(near, key=lambda n: abs(words[n][0] - wanted_start))[:_MOST_STARTS_TRIED]
        lengths = {len(WORD.findall(form)) + more for form in forms for more in (-1, 0, 1)} - {0}
        runs = {
            (words[n][0], words[min(n + length, len(words)) - 1][1]) for n in starts for length in lengths
        }

        def fitness(run: tuple[int, int]) -> float:
            offset = (abs(run[0] - wanted_start) + abs(run[1] - wanted_end)) / (2 * len(text))
            likeness = max(_likeness(text[run[0] : run[1]], form) for form in forms)
            has_words = bool(regex.search(r"\w", text[run[0] : run[1]]))
            return (likeness if likeness >= _LEAST_LIKENESS else 0) - _WEIGHT_OF_PLACE * offset + has_words

        if free := [run for run in sorted(runs) if not self._overlapping(*run)]:
            return max(free, key=fitness)
        place = self._nearest_gap(len(text) if not forms and shares[1] == 1.0 else wanted_start)
        return place, place

    def _nearest_gap(self, wanted: float) -> int:
        """The nearest start or end of a word that lies within no mark."""
        edges = self._edges
        left, right = edges[bisect_right(edges, wanted) - 1], edges[bisect_left(edges, wanted)]
        while around := self._overlapping(left, left):
            left = edges[bisect_right(edges, around.start) - 1]
        while around := self._overlapping(right, right):
            right = edges[bisect_left(edges, around.end)]
        return min(left, right, key=lambda edge: abs(edge - wanted))

    def _overlapping(self, start: int, end: int) -> _Placed | None:
        """Marks never overlap each other, so only the last one that starts before `end` can."""
        count = bisect_left(self.taken, end, key=lambda each: each.start)
        return self.taken[count - 1] if count and self.taken[count - 1].end > start else None


def _likeness(one: str, other: str) -> float:
    one, other = (text[:_LONGEST_PHRASE_COMPARED].casefold().rstrip(".!?。") for text in (one, other))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _spaced(element: str, before: str, after: str) -> str:
    left = (
        " "
        if before and not before[-1].isspace() and not regex.match(f"[{_UNSPACED}(、。]", before[-1])
        else ""
    )
    return left + element + (" " if _NEEDS_A_SPACE.match(after) else "")
