"""Puts a source's inline markup around the words of its translation, whatever system made that."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import log
from typing import NamedTuple

import regex

from jhu_robust.corpus.documents.likeness import Phrase
from jhu_robust.corpus.documents.matching import copied_words
from jhu_robust.corpus.documents.stand_ins import STAND_IN
from jhu_robust.languages import UNSPACED

WORD = regex.compile(rf"(?=[{UNSPACED}])\X|(?:(?![{UNSPACED}])\w)+(?:[-'’.,:](?![{UNSPACED}])\w+)*|(?=\S)\X")
# An element may hold a part of `l'eau` or `Apex-Klasse`, but not of `3.5`.
_WORD_OR_STAND_IN = regex.compile(
    rf"{STAND_IN.pattern}|(?=[{UNSPACED}])\X|(?:(?![{UNSPACED}])\w|(?<=\d)[.,:](?=\d))+|(?=\S)\X"
)
_WORD_START, _WORD_END = regex.compile(r"\w{0,100}"), regex.compile(r"(?r)\w{0,100}")
_WANTS_A_SPACE_BEFORE = regex.compile(rf"(?![{UNSPACED}.,;:!?)\]、。])\S")
_WANTS_A_SPACE_AFTER = regex.compile(rf"(?![{UNSPACED}(、。])\S")
_MOST_STARTS_TRIED, _WORDS_TRIED_FOR_A_POINT = 80, 6
_FARTHEST_MOVE_OF_A_WORD = 2000
# A run of words loses this much of its likeness, which is at most 1, for each kind of fault.
_COST_OF_DISTANCE, _COST_OF_LENGTH, _COST_OF_PUNCTUATION, _COST_OF_A_CUT = 0.4, 0.2, 0.2, 0.1
_LIKENESS_BY_CHANCE = 0.35
"""Below this, the words have nothing to do with the phrase, and only their place counts."""
_LIKENESS_OF_LOST_WORDS = 0.1
"""Below this, a translation that is short too has most likely dropped a label, which is then put in."""
_WITHIN_A_SENTENCE = regex.compile(r"(?r)[\w,] ")
_HALF_OF_FAR = 25
"""A run that is so many characters from its expected place pays half of the cost of distance."""
_INSIDE_A_WORD, _THE_WHOLE_TEXT = 2, 3
"""These fit better than any run of words."""
_WITHIN_A_COMPOUND = regex.compile(r"(?<=\w[-'’.])\w|(?<=\w)[-'’.]\w")


class Mark(NamedTuple):
    """An element, with the part of the source's text that it holds. An image or a break holds none."""

    start: int
    end: int
    opening: str
    closing: str = ""
    inner: tuple["Mark", ...] = ()
    gaps: tuple[bool, bool] = (False, False)
    """For a mark that holds no text: whether the source has a space before it, and one after it."""
    is_space: bool = False
    """Whether the text has a space in front of it that the source lacks."""


class _Placed(NamedTuple):
    start: int
    end: int
    mark: Mark


def with_marks(
    translation: str,
    source: str,
    marks: Sequence[Mark],
    phrases: Mapping[str, str],
    lost: Sequence[str],
    written: Callable[[str], str],
) -> str:
    """Every mark appears once, and none overlaps another, so the result is as well-formed as the source.

    `lost` are the stand-ins that the translation lacks. `written` gives a text as the document must have it.
    """

    def render(text: str, start: int, end: int, marks: Sequence[Mark]) -> str:
        if not marks:
            return written(text)
        placed = _Placing(text, source, start, end).of(marks, phrases)
        return _joined(text, placed, element, written)

    def element(mark: Mark, text: str) -> str:
        if not text and (phrase := source[mark.start : mark.end].strip()):
            # The translation has no words left for it. Its stand-ins are elsewhere in the line already.
            text = STAND_IN.sub("", phrases.get(phrase, "")).strip() or STAND_IN.sub("", phrase)
        return mark.opening + render(text, mark.start, mark.end, mark.inner) + mark.closing

    if missing := set(lost):
        found = (each for each in STAND_IN.finditer(source) if each[0] in missing)
        points = [Mark(each.start(), each.start(), each[0], gaps=(True, True)) for each in found]
        placed = _Placing(translation, source, 0, len(source)).of(points, {})
        translation = _joined(translation, placed, lambda mark, _: mark.opening, str)
    return render(translation, 0, len(source), marks)


def _joined(
    text: str, placed: Iterable[_Placed], element: Callable[[Mark, str], str], written: Callable[[str], str]
) -> str:
    parts, done = list[str](), 0
    for start, end, mark in placed:
        before, own = text[done:start], element(mark, text[start:end])
        done = max(done, end)
        if mark.is_space and (start == end or before.isspace()):
            before, done = before.rstrip(" "), done + (start == end and text[done : done + 1] == " ")
        parts += filter(None, [written(before)])
        left, right = (True, True) if start == end and mark.start < mark.end else mark.gaps
        if left and parts and _WANTS_A_SPACE_AFTER.match(parts[-1][-1]):
            own = f" {own}"
        parts.append(own + " " * bool(right and _WANTS_A_SPACE_BEFORE.match(text, done)))
    return "".join([*parts, written(text[done:])])


class _Placing:
    """The translation of a part of the source, and the parts of it that marks have taken."""

    def __init__(self, text: str, source: str, start: int, end: int) -> None:
        self._text, self._source, self._start, self._end = text, source, start, end
        self._words = [match.span() for match in _WORD_OR_STAND_IN.finditer(text)]
        self._theirs = [match.span() for match in _WORD_OR_STAND_IN.finditer(source, start, end)] or [(0, 0)]
        self._taken: list[_Placed] = []
        theirs, ours = (
            [whole[first:last].casefold() for first, last in words]
            for whole, words in ((source, self._theirs), (text, self._words))
        )
        shared = (zip(self._theirs[a], self._words[b], strict=True) for a, b in copied_words(theirs, ours))
        self._anchors = [(start, 0), *(edge for edges in shared for edge in edges), (end, len(text))]
        """The edges of the names, numbers and punctuation that both have, in the source and in the text."""

    def of(self, marks: Sequence[Mark], phrases: Mapping[str, str]) -> list[_Placed]:
        """The surest match chooses first. Points come last, so that none stands in the middle of a phrase."""
        elements = [mark for mark in marks if self._source[mark.start : mark.end].strip()]
        points = [mark for mark in marks if not self._source[mark.start : mark.end].strip()]
        offers = [
            (-fitness, number, run, likeness)
            for number, mark in enumerate(elements)
            for fitness, likeness, run in self._offers(mark, phrases)
        ]
        waiting = dict(enumerate(elements))
        for _, number, run, likeness in sorted(offers):
            if number not in waiting or self._overlapping(*run):
                continue
            mark = waiting.pop(number)
            is_lost = likeness < _LIKENESS_OF_LOST_WORDS and len(self._words) <= len(self._theirs)
            if is_lost and self._is_a_label(mark, phrases):
                points.append(mark)
            else:
                self._take(_Placed(*run, mark))
        for mark in [*waiting.values(), *points]:
            self._take(_Placed(place := self._gap(mark), place, mark))
        return self._taken

    def _is_a_label(self, mark: Mark, phrases: Mapping[str, str]) -> bool:
        """A name with a capital within its sentence, such as a button's, can be translated on its own."""
        marked = self._source[mark.start : mark.end].strip()
        is_within = bool(_WITHIN_A_SENTENCE.match(self._source, 0, mark.start))
        return is_within and marked[:2].istitle() and marked[1:2].islower() and bool(phrases.get(marked))

    def _take(self, placed: _Placed) -> None:
        insort(self._taken, placed, key=lambda each: (each.start, each.end, each.mark.start))

    def _expected(self, place: int) -> float:
        """Where a place of the source would be, if the translation kept the order of the words."""
        if place <= self._theirs[0][0]:
            return 0
        if place >= self._theirs[-1][1]:
            return len(self._text)
        after = bisect_right(self._anchors, place, key=lambda anchor: anchor[0])
        (a, b), (next_a, next_b) = self._anchors[after - 1 : after + 1]
        return b + (next_b - b) * (place - a) / (next_a - a)

    def _offers(
        self, mark: Mark, phrases: Mapping[str, str]
    ) -> Iterator[tuple[float, float, tuple[int, int]]]:
        """Gives runs of words near the mark's place, each with how well it fits, and its likeness alone."""
        text, words = self._text, self._words
        wanted_start, wanted_end = self._expected(mark.start), self._expected(mark.end)
        if text and (wanted_start, wanted_end) == (0, len(text)):
            yield _THE_WHOLE_TEXT, 1.0, (0, len(text))
        yield from ((_INSIDE_A_WORD, 1.0, run) for run in self._inside_a_word(mark, round(wanted_start)))
        marked = self._source[mark.start : mark.end].strip()
        forms = [
            _WORD_OR_STAND_IN.findall(form) for form in (marked, phrases.get(marked, "").rstrip(".!?。"))
        ]
        phrase, most = Phrase(forms), 3 + max(map(len, forms)) * 3 // 2
        length = len(forms[0]) * len(words) / len(self._theirs)
        for first in self._near(wanted_start, _MOST_STARTS_TRIED):
            start, run = words[first][0], words[first : first + most]
            cost_of_start = self._cost_of_edge(start, text[start], marked[0])
            for count, likeness in enumerate(phrase.likenesses(text[a:b] for a, b in run), 1):
                end = run[count - 1][1]
                distance = (abs(start - wanted_start) + abs(end - wanted_end)) / 2
                cost = cost_of_start + self._cost_of_edge(end, text[end - 1], marked[-1])
                cost += _COST_OF_DISTANCE * distance / (distance + _HALF_OF_FAR)
                cost += _COST_OF_LENGTH * abs(log((count + 1) / (length + 1)))
                yield max(likeness, _LIKENESS_BY_CHANCE) - cost, likeness, (start, end)

    def _cost_of_edge(self, place: int, ours: str, theirs: str) -> float:
        """An element starts and ends with a letter if the source's does, and seldom within a compound."""
        cuts = bool(_WITHIN_A_COMPOUND.match(self._text, place))
        return _COST_OF_PUNCTUATION * (ours.isalnum() != theirs.isalnum()) + _COST_OF_A_CUT * cuts

    def _inside_a_word(self, mark: Mark, wanted: int) -> Iterator[tuple[int, int]]:
        """A mark on part of a word, as in H<sub>2</sub>O, stays there if the translation has that word."""
        marked = self._source[mark.start : mark.end]
        head = _WORD_END.match(self._source, self._start, mark.start)
        tail = _WORD_START.match(self._source, mark.end, self._end)
        assert head and tail
        if marked.strip() == marked and (head[0] or tail[0]):
            word = head[0] + marked + tail[0]
            # The ending of `1<sup>st</sup>` is translated, as in `1er` and `1.`
            is_an_ordinal = head[0].isdecimal() and marked.isalpha() and not tail[0]
            pattern = head[0] + r"(?:\p{L}{1,4}|\.)" if is_an_ordinal else regex.escape(word)
            first, last = (
                max(0, wanted - _FARTHEST_MOVE_OF_A_WORD),
                wanted + len(word) + _FARTHEST_MOVE_OF_A_WORD,
            )
            for found in regex.finditer(rf"(?<!\w){pattern}(?!\w)", self._text, pos=first, endpos=last):
                yield found.start() + len(head[0]), found.end() - len(tail[0])

    def _gap(self, mark: Mark) -> int:
        """The nearest edge of a word that lies within no element. A footnote's mark stays at a word's end."""
        wanted, text = self._expected(mark.start), self._text
        if wanted in (0, len(text)):
            return int(wanted)
        leans_right = mark.gaps == (True, False) and not mark.is_space
        edges: list[int] = []
        for edge in (self._words[n][not leans_right] for n in self._near(wanted, _WORDS_TRIED_FOR_A_POINT)):
            around = self._overlapping(edge, edge)
            edges += around[:2] if around else [edge]

        def cost(edge: int) -> tuple[bool, bool, float]:
            cuts = bool(_WITHIN_A_COMPOUND.match(text, edge))
            return mark.is_space and text[edge : edge + 1] != " ", cuts, abs(edge - wanted)

        return min(edges, key=cost, default=len(text))

    def _near(self, place: float, count: int) -> range:
        """Gives the numbers of so many words around a place."""
        middle = bisect_left(self._words, place, key=lambda word: word[0])
        return range(max(0, middle - count // 2), min(len(self._words), middle + count // 2))

    def _overlapping(self, start: int, end: int) -> _Placed | None:
        """Marks never overlap each other, so only the last one that starts before `end` can."""
        count = bisect_left(self._taken, end, key=lambda each: each.start)
        return self._taken[count - 1] if count and self._taken[count - 1].end > start else None
