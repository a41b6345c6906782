"""Words in capitals within an ordinary sentence: emphasis (`it's SO cold`), or a keyword (`reply YES`).

A model translates a word in capitals badly, or copies it. That is right for a keyword, which stays as it is.
Emphasis is translated in lower case, and the words that translate it get the capitals.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import regex

from jhu_robust.languages import Pair, uses_spaces
from jhu_robust.text.evidence.context import END, START, UNKNOWN, fit, has_context
from jhu_robust.text.evidence.slips import STRETCH
from jhu_robust.text.evidence.words import EVERYDAY, GRAMMATICAL, LISTED, key_of
from jhu_robust.text.stages.casual import is_laughter
from jhu_robust.text.stages.rewording import is_code
from jhu_robust.text.stages.stage import Change, Onward, Piece, Ranked, Stage
from jhu_robust.text.stages.usual_case import LONGEST_ACRONYM, UsualCase, in_case

_IN_CAPITALS = r"\p{Lu}+(?:['’]\p{Lu}+)?"
_RUN = regex.compile(rf"(?<![\w&/-]|\w\.){_IN_CAPITALS}(?: {_IN_CAPITALS})*(?![\w&/-]|\.\w)")
_TWO_CAPITALS = regex.compile(r"\p{Lu}{2}")
_ROMAN_NUMBER = regex.compile("[IVXLC]+")
_TOKEN = regex.compile(r"[\w'’]+|\S")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_ALSO_ACRONYMS = ("AM", "ID", "IT", "OK", "US", "WHO")
_ASKS_FOR_A_KEYWORD = (
    "type|text|reply|reply with|send|press|click|tap|select|enter|word|keyword|command|button|"
    "tape[rz]?|envoye[rz]|répond(?:s|re|ez)|mot|touche|bouton|sende|antworte|wort|stichwort|taste"
)
_BEFORE_A_KEYWORD = regex.compile(rf"""\b(?i:{_ASKS_FOR_A_KEYWORD}):? ["“«„]?$""", regex.REVERSE)
_BEFORE_A_NAME = regex.compile(
    r"(?:\p{L},? \p{Lu}\p{Ll}+|\b(?:M|Mme|Mr|Dr)\.?|\b(?:beim|vom|(?<!\b[Ii] )am|au)) $", regex.REVERSE
)
"""As in `avec Jean PETIT` and `vom MIT`."""
_BEFORE_AN_ALTERNATIVE = regex.compile(r" (?:or|ou|oder) \p{Lu}{2}")
_AFTER_AN_ALTERNATIVE = regex.compile(r"\p{Lu}{2} (?:or|ou|oder) $", regex.REVERSE)
"""As in `ON or OFF`."""
_NEIGHBOURS, _LONGEST_SENTENCE = 60, 2000
"""Characters. A longer sentence is left as it is, because comparing its translations would be slow."""
_LEAST_FIT, _LEAST_FIT_FROM_THE_LEFT = 1.0, -0.8
_SHORTEST_CLAUSE = 3
_MOST_RUNS = 4
"""More of them in a sentence are keywords or acronyms."""
_LIKE_ENOUGH = 0.6
# The evidence that a word translates the run. Being just like the run's own translation counts 1.
_MISSING_HERE, _MISSING_ALTOGETHER, _A_SHORT_WORD, _LEAST_EVIDENCE = 0.7, 0.3, -0.3, 0.75


class Emphasis(Stage):
    name = "case"

    def __init__(self, pair: Pair, usual: UsualCase, is_kept: bool) -> None:
        super().__init__(pair)
        self._usual, self._is_kept = usual, is_kept and uses_spaces(pair.target)

    def change(self, piece: Piece) -> Change | None:
        text = piece.text
        for run in reversed(self._runs(piece)):
            text = text[: run.start()] + self._calm(run[0]) + text[run.end() :]
        return None if text == piece.text else Change([piece.reworded(text)])

    def translate(self, pieces: Sequence[Piece], size: int, onward: Onward) -> list[Ranked]:
        """No translator tells which word became which. So each emphasised part is also translated alone, and
        its sentence without it.
        """
        changes = list(self.changes(pieces))
        runs = {n: self._runs(pieces[n]) for n, change in enumerate(changes) if change and self._is_kept}
        probes = [probe for n, own in runs.items() for run in own for probe in self._probes(pieces[n], run)]
        hints: dict[int, list[str]] = {}

        def with_probes(calm: Sequence[Piece], size: int) -> list[Ranked]:
            answers = onward([*calm, *probes], size)
            texts = (ranked[0].text for ranked in answers[len(calm) :])
            hints.update((n, list(islice(texts, 2 * len(own)))) for n, own in runs.items())
            return answers[: len(calm)]

        def back(n: int, translation: str) -> str:
            for run, alone, without in zip(runs[n], hints[n][::2], hints[n][1::2], strict=True):
                start, end = _counterpart(run, translation, alone, without)
                loud = in_case(translation[start:end], "upper", self.target_language)
                translation = translation[:start] + loud + translation[end:]
            return translation

        changes = [
            change._replace(back=partial(back, n)) if change and n in runs else change
            for n, change in enumerate(changes)
        ]
        return self.there_and_back(pieces, changes, size, with_probes)

    def _probes(self, piece: Piece, run: regex.Match[str]) -> list[Piece]:
        """Each has a line of its own, so that the later stages take neither for a sentence of the piece's."""
        without = " ".join(f"{piece.text[: run.start()]} {piece.text[run.end() :]}".split())
        texts = self._calm(run[0]), without
        return self.changed([piece.part(text)._replace(line=piece.line._replace()) for text in texts])

    def _runs(self, piece: Piece) -> list[regex.Match[str]]:
        if piece.case or len(piece.text) > _LONGEST_SENTENCE:
            return []
        if not _TWO_CAPITALS.search(piece.text) or is_code([piece]):
            return []
        runs = [run for run in _RUN.finditer(piece.text) if len(run[0]) > 1 and run[0] != piece.text]
        stressed = list(filter(self._is_emphasis, runs))
        return stressed if len(stressed) <= _MOST_RUNS else []

    def _is_emphasis(self, run: regex.Match[str]) -> bool:
        """`AIDS` and `POST` are words too, so it takes a common word that fits between its neighbours."""
        words, is_at_least = run[0].split(" "), self._usual.is_at_least
        long = [word for word in words if len(word) > LONGEST_ACRONYM]
        if any(map(self._is_drawn_out, long)):
            return True
        everyday = [word for word in words if is_at_least(word, EVERYDAY) and word not in _ALSO_ACRONYMS]
        if sum(word != "A" for word in words) >= _SHORTEST_CLAUSE:
            return 2 * sum(len(word) > 1 for word in everyday) > len(words)
        if _BEFORE_AN_ALTERNATIVE.match(run.string, run.end()):
            return False
        signs = _BEFORE_A_KEYWORD, _BEFORE_A_NAME, _AFTER_AN_ALTERNATIVE
        if is_laughter(run[0]) or any(sign.match(run.string, 0, run.start()) for sign in signs):
            return False
        if not has_context(self.language):
            # Two words are more often a title, such as `LE MONDE`.
            is_one_word = len(words) == 1 and len(run[0]) > 2
            return is_one_word and everyday == words and (is_at_least(run[0], GRAMMATICAL) or bool(long))
        are_common = all(word in everyday or (word in long and is_at_least(word, LISTED)) for word in words)
        is_like_an_acronym = len(run[0]) <= 3 and not is_at_least(run[0], GRAMMATICAL)
        return are_common and self._fit(run) >= _LEAST_FIT * (1 + is_like_an_acronym)

    def _is_drawn_out(self, word: str) -> bool:
        if not STRETCH.search(word) or _ROMAN_NUMBER.fullmatch(word):
            return False
        return any(self._usual.is_at_least(STRETCH.sub(short, word), LISTED) for short in (r"\1", r"\1\1"))

    def _fit(self, run: regex.Match[str]) -> float:
        def words(text: str, at_a_stop: str) -> list[str]:
            tokens = _TOKEN.findall(key_of(text))
            return [each if each[0].isalpha() else at_a_stop if each in ".!?" else UNKNOWN for each in tokens]

        before = [START, *words(run.string[max(0, run.start() - _NEIGHBOURS) : run.start()], START)][-2:]
        after = [*words(run.string[run.end() : run.end() + _NEIGHBOURS], END), END][:2]
        together = fit([*before, *words(run[0], UNKNOWN), *after], self.language)
        whole = together - fit(before, self.language) - fit(after, self.language)
        from_the_left = fit([*before, *words(run[0], UNKNOWN)], self.language) - fit(before, self.language)
        # In `the treaty START with Russia`, all the fit is with the words that follow.
        return whole if from_the_left > _LEAST_FIT_FROM_THE_LEFT else from_the_left

    def _calm(self, run: str) -> str:
        return self._usual.restored(in_case(run, "lower", self.language), was_shouted=not STRETCH.search(run))


def _counterpart(run: regex.Match[str], translation: str, alone: str, without: str) -> tuple[int, int]:
    """Gives the start and end of the words that translate `run`.

    Such a word is like one in the translation of the run `alone`, it is missing from the translation of the
    sentence `without` the run, and it stands in about the same place.
    """
    from rapidfuzz.distance import Indel, LCSseq  # slow to import

    words = list(_WORD.finditer(translation))
    keys = [word[0].casefold() for word in words]
    own, others = (_WORD.findall(text.casefold()) for text in (alone, without))
    missing = {edit.src_pos for edit in LCSseq.editops(keys, others) if edit.tag == "delete"}
    place = (run.start() + run.end()) / 2 / len(run.string)
    half_width = len(run[0]) / 2 / len(run.string)

    def evidence(n: int) -> float:
        likeness = max((Indel.normalized_similarity(keys[n], each) for each in own), default=0.0)
        distance = max(
            0.0, abs((words[n].start() + words[n].end()) / 2 / len(translation) - place) - half_width
        )
        is_new = (n in missing) * _MISSING_HERE + (keys[n] not in others) * _MISSING_ALTOGETHER
        return likeness * (likeness >= _LIKE_ENOUGH) + is_new - distance + _A_SHORT_WORD * (len(keys[n]) < 3)

    # The stretch with the most evidence, which has about as many words as the run.
    gains = [evidence(n) - _LEAST_EVIDENCE for n in range(len(words))]
    count = len(run[0].split())
    longest = count if count < _SHORTEST_CLAUSE else 2 * count
    best, span, total, first = float("-inf"), (0, 0), 0.0, 0
    for last, gain in enumerate(gains):
        total += gain
        while first < last and (last - first >= longest or total - gain <= 0 or gains[first] <= 0):
            total, first = total - gains[first], first + 1
        if total > best:
            best, span = total, (words[first].start(), words[last].end())
    return span
