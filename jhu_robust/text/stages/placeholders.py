"""What a model gets in place of a hidden span, and how each span comes back exactly once."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import count, islice, pairwise

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.markers import MARK, MARKS, PLACEHOLDER
from jhu_robust.text.stages.spans import BEFORE_NO_SPACE, SPACED_WORD
from jhu_robust.text.stages.stage import Change, Piece, Stage, TrainingPair

_RUN_OF_MARKS = regex.compile(rf"[{MARKS}](?:\s*+[{MARKS}])*+")
_PLACEHOLDER = regex.compile(PLACEHOLDER)
_REPEATED = regex.compile(rf"{PLACEHOLDER}(?:\s*{PLACEHOLDER})+")
_SPACED_PLACEHOLDER = regex.compile(rf" ?{PLACEHOLDER}")
_WORD_END = regex.compile(rf"^|(?<=\S)(?=\s)|(?<={BEFORE_NO_SPACE})(?!\p{{M}})|$")
_MARKDOWN_LINK = f"]({PLACEHOLDER})"
_LOOSE_MARKDOWN_LINK = regex.compile(rf"\] ?\( ?{PLACEHOLDER} ?\)")
_OPENING_TAG = regex.compile(r"<\w[^<>]*(?<!/)>$|\[\w+(?:=[^\]]*)?\]$", regex.REVERSE)
_CLOSING_TAG = regex.compile(r"</\w|\[/\w")
_CURRENCY = regex.compile(r"\p{Sc}")
_FIRST_WORD, _LAST_WORD = (regex.compile(r"[\p{Latin}\d]+", flags) for flags in (0, regex.REVERSE))

_SHAPES = ("{#}", "X#", "[#]", "QZ#", "<#>", "(#)", "70#")
"""In order of preference. `#` is the number."""
_PROBES = {
    "en": (
        "I sent the letter to _ yesterday.",
        "You can find the whole list at _ if you need it.",
        "That was a very _ good film, but it was too long.",
        "_ said that _ would not come to the meeting.",
        "Nobody _ wants to pay for it _ any more.",
        "Why did you ask _ about the new house?",
    ),
    "fr": (
        "J'ai envoyé la lettre à _ hier.",
        "Tu trouveras toute la liste sur _ si tu en as besoin.",
        "C'était un très _ bon film, mais il était trop long.",
        "_ a dit que _ ne viendrait pas à la réunion.",
        "Personne _ ne veut plus payer _ pour cela.",
        "Pourquoi as-tu parlé à _ de la nouvelle maison ?",
    ),
    "de": (
        "Ich habe den Brief gestern an _ geschickt.",
        "Die ganze Liste findest du unter _ , wenn du sie brauchst.",
        "Das war ein sehr _ guter Film, aber er war zu lang.",
        "_ hat gesagt, dass _ nicht zur Sitzung kommt.",
        "Niemand _ will dafür _ noch bezahlen.",
        "Warum hast du _ nach dem neuen Haus gefragt?",
    ),
    "ja": (
        "昨日_に手紙を送りました。",
        "必要なら_で一覧を見られます。",
        "とても_良い映画でしたが、長すぎました。",
        "_は_が会議に来ないと言いました。",
        "もう誰も_それにお金を_払いたくありません。",
        "なぜ_に新しい家のことを聞いたのですか。",
    ),
}
_CACHED_PATTERNS = 100
_ENOUGH, _TOO_FEW = 0.85, 0.5
"""Shares of the probes' stand-ins. Where too few are copied, spans are put back by their position."""


class Placeholders(Stage):
    """For a model that was trained to copy placeholders. Spans with only white space between them share one.

    All placeholders are alike, so the model has one token to learn, and spans keep the source's order.
    """

    name = "spans"

    def change(self, piece: Piece) -> Change | None:
        text, runs = with_placeholders(piece)
        return Change([Piece(text, piece.line)], lambda answer: _restored(answer, text, runs, piece))

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        def side(piece: Piece) -> Piece:
            return Piece(with_placeholders(piece)[0], piece.line) if piece.spans else piece

        return [(side(source), side(target)) for source, target in pairs]


class StandIns(Stage):
    """For any other model: each span becomes a short numbered word, of a shape that the model copies."""

    name = "spans"

    def __init__(
        self, pair: Pair, probe: Callable[[list[str]], Iterable[str]], is_readable: Callable[[str], bool]
    ) -> None:
        super().__init__(pair)
        self._probe, self._is_readable = probe, is_readable

    def change(self, piece: Piece) -> Change | None:
        if not any(map(str.isalnum, piece.text)):
            return Change([], lambda: piece.text)
        if not piece.spans:
            return Change([piece], lambda answer: _without_marks(answer).replace(PLACEHOLDER, ""))
        text, runs = with_placeholders(piece)
        given, stand_ins = _numbered(text, self._shape)

        def back(answer: str) -> str:
            answer, places = _without_stand_ins(answer.replace(PLACEHOLDER, ""), stand_ins)
            in_order = [run for _, run in sorted(zip(places, runs, strict=True))] if places else runs
            return _restored(answer, text, in_order, piece)

        return Change([Piece(given, piece.line, piece.spans)], back)

    def lost(self, given: str, answer: str) -> int:
        if self._shape is None:
            return 0
        pattern = _pattern(self._shape.replace("#", "1"))
        return len(set(pattern.findall(given)) - set(pattern.findall(answer)))

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        """Both sides get the same stand-ins. Where their spans differ, both lose them."""

        def numbered(source: Piece, target: Piece) -> TrainingPair:
            (given, ours), (wanted, theirs) = map(with_placeholders, (source, target))
            are_alike = list(map(source.shown, ours)) == list(map(target.shown, theirs))
            shape = self._shape if ours and are_alike else None
            given, wanted = _numbered(given, shape)[0], _numbered(wanted, shape)[0]
            return Piece(given, source.line), Piece(wanted, target.line)

        return [numbered(*pair) for pair in pairs]

    @cached_property
    def _shape(self) -> str | None:
        """The probes are fixed, so a line's translation never depends on the lines around it."""
        probes = [each.replace("_", PLACEHOLDER) for each in _PROBES.get(self.language, _PROBES["en"])]
        shares: dict[str, float] = {}
        for shape in (each for each in _SHAPES if self._is_readable(each.replace("#", "1"))):
            texts, stand_ins = zip(*(_numbered(probe, shape) for probe in probes), strict=True)
            copied = [
                _pattern(each).findall(translation).count(_number_in(each)) == 1
                for own, translation in zip(stand_ins, self._probe(list(texts)), strict=True)
                for each in own
            ]
            shares[shape] = sum(copied) / len(copied)
            if shares[shape] >= _ENOUGH:
                break
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= _TOO_FEW else None


def insert_at(text: str, span: str, share: float, earliest: int = 0) -> str:
    """Between two words, as near as can be to that share of the text's length."""
    ends = (match.start() for match in _WORD_END.finditer(text))
    places = (end for end in ends if earliest <= end)
    place = min(places, key=lambda each: abs(each - share * len(text)), default=earliest)
    before, after = text[:place].rstrip(), text[place:].lstrip()
    space = " " * (not regex.match(BEFORE_NO_SPACE, before[-1:] or after))
    return space.join(filter(None, [before, span, after]))


def with_placeholders(piece: Piece) -> tuple[str, list[str]]:
    """Gives the text with a placeholder for each run of marks, and those runs."""
    if not piece.spans:
        return piece.text, []
    return _RUN_OF_MARKS.sub(PLACEHOLDER, piece.text), _RUN_OF_MARKS.findall(piece.text)


def _without_marks(answer: str) -> str:
    return answer if answer.isascii() else MARK.sub("", answer)


def _filled(texts: Sequence[str], between: Sequence[str]) -> str:
    return "".join(text + own for text, own in zip(texts, [*between, ""], strict=True))


def _restored(translation: str, source: str, runs: Sequence[str], piece: Piece) -> str:
    """A placeholder too many is removed. A span whose placeholder is missing goes where the source had it."""
    translation = _without_marks(translation)
    if not runs and PLACEHOLDER not in translation:
        return translation.strip()
    if translation.count(PLACEHOLDER) > len(runs):
        translation = _REPEATED.sub(PLACEHOLDER, translation)
    wanted, written = _places(source), _places(translation)
    if len(written) > len(wanted):
        translation = _with_only(translation, _nearest(wanted, written))
    elif len(written) < len(wanted):
        translation = _with_the_lost(translation, wanted, _nearest(written, wanted))
    if _MARKDOWN_LINK in source:
        translation = _LOOSE_MARKDOWN_LINK.sub(_MARKDOWN_LINK, translation)
    texts, in_source = translation.strip().split(PLACEHOLDER), source.split(PLACEHOLDER)
    # A tokenizer puts spaces around a placeholder, but `[b]word[/b]` had none inside.
    for index, span in enumerate(map(piece.shown, runs)):
        # Moses takes whatever follows a currency sign for its amount.
        if _CURRENCY.match(texts[index][-1:]) and in_source[index].endswith(" "):
            texts[index] += " "
        if _OPENING_TAG.search(span) and in_source[index + 1][:1].strip():
            texts[index + 1] = texts[index + 1].lstrip()
        if _CLOSING_TAG.match(span) and in_source[index][-1:].strip():
            texts[index] = texts[index].rstrip()
        # Nor had `{n}th` or `a[i]`, which are joined again if their letters have been copied.
        if (word := _FIRST_WORD.match(in_source[index + 1])) and texts[index + 1].startswith(f" {word[0]}"):
            texts[index + 1] = texts[index + 1][1:]
        if (word := _LAST_WORD.match(in_source[index])) and texts[index].endswith(f"{word[0]} "):
            texts[index] = texts[index][:-1]
    return _filled(texts, runs)


def _with_only(translation: str, kept: set[int]) -> str:
    """Removes each placeholder whose number is not in `kept`."""
    numbers = count()

    def kept_or_not(found: regex.Match[str]) -> str:
        return found[0] if next(numbers) in kept else " " * bool(SPACED_WORD.match(translation, found.end()))

    return _SPACED_PLACEHOLDER.sub(kept_or_not, translation)


def _with_the_lost(translation: str, shares: list[float], written: set[int]) -> str:
    """Inserts a placeholder at each share of the length that has none, between the ones that are there."""
    ends = [found.start() for found in _WORD_END.finditer(translation)]
    bounds = [*(found.start() for found in regex.finditer(PLACEHOLDER, translation)), len(translation)]
    cuts, earliest, passed, added = [], 0, 0, 0
    for number, share in enumerate(shares):
        if number in written:
            earliest, passed = bounds[passed] + 1, passed + 1
            continue
        free = range(bisect_left(ends, earliest), bisect_right(ends, bounds[passed]))
        # The placeholders so far, with their spaces, have made the text longer and moved its words.
        wanted = share * (len(translation) + added) - added
        cuts.append(cut := ends[_nearest_of(ends, wanted, free)] if free else min(earliest, bounds[passed]))
        is_spaced = not regex.match(BEFORE_NO_SPACE, translation, pos=max(0, cut - 1))
        # Without a space, a placeholder ends no word. At the start, its space comes after it.
        earliest, added = cut + (not is_spaced), added + 1 + is_spaced
        if cut <= 0 and is_spaced:
            earliest = ends[0] = -1
    first, *others = (
        translation[max(0, start) : max(0, end)].strip()
        for start, end in pairwise([0, *cuts, len(translation)])
    )
    parts = [first] * bool(first)
    for text in others:
        space = " " * (not regex.match(BEFORE_NO_SPACE, parts[-1][-1] if parts else text))
        parts += filter(None, [space * bool(parts), PLACEHOLDER, space * bool(text), text])
    return "".join(parts)


def _places(text: str) -> list[float]:
    return [match.start() / len(text) for match in _PLACEHOLDER.finditer(text)]


def _nearest(few: list[float], many: list[float]) -> set[int]:
    """For each of the few in turn, the nearest of the many that leaves enough for the rest."""
    chosen = [-1]
    for number, place in enumerate(few):
        free = range(chosen[-1] + 1, len(many) - len(few) + number + 1)
        chosen.append(_nearest_of(many, place, free))
    return set(chosen[1:])


def _nearest_of(places: Sequence[float], wanted: float, free: range) -> int:
    after = bisect_left(places, wanted, free.start, free.stop)
    return min((n for n in (after - 1, after) if n in free), key=lambda n: abs(places[n] - wanted))


def _numbered(sentence: str, shape: str | None) -> tuple[str, list[str]]:
    """Gives the sentence as the model gets it, and the stand-in of each of its placeholders."""
    if PLACEHOLDER not in sentence:
        return sentence, []
    if shape is None:
        return " ".join(sentence.replace(PLACEHOLDER, " ").split()), []
    words = (shape.replace("#", str(number)) for number in count(1))
    used = {match["number"] for match in _pattern(shape.replace("#", "1")).finditer(sentence)}
    unused = (word for word in words if _number_in(word) not in used)
    stand_ins = list(islice(unused, sentence.count(PLACEHOLDER)))
    # A stand-in must not run into a word, a number or another of its kind.
    spaced = regex.sub(rf"(?<=[\p{{Latin}}\d]){PLACEHOLDER}", f" {PLACEHOLDER}", sentence)
    spaced = regex.sub(rf"{PLACEHOLDER}(?=[\p{{Latin}}\d{PLACEHOLDER}])", f"{PLACEHOLDER} ", spaced)
    return _filled(spaced.split(PLACEHOLDER), stand_ins), stand_ins


def _without_stand_ins(translation: str, stand_ins: Sequence[str]) -> tuple[str, list[int]]:
    """Gives the translation with placeholders, and the place of each stand-in if each came exactly once."""
    starts: dict[str, list[int]] = {_number_in(each): [] for each in stand_ins}

    def hidden_again(match: regex.Match[str]) -> str:
        if match["number"] not in starts:
            return match[0]
        starts[match["number"]].append(match.start())
        return PLACEHOLDER

    if stand_ins:
        translation = _pattern(stand_ins[0]).sub(hidden_again, translation)
    are_whole = all(len(own) == 1 for own in starts.values())
    return translation, [own[0] for own in starts.values()] if are_whole else []


def _number_in(stand_in: str) -> str:
    return "".join(filter(str.isdigit, stand_in))


@lru_cache(_CACHED_PATTERNS)
def _pattern(stand_in: str) -> regex.Pattern[str]:
    """Finds all stand-ins of this one's shape. A model may change their case, or put spaces into them."""
    # `\G` is the end of the last match, as in `X1X2`.
    before = r"(?:\G|(?<![\p{Latin}\d]))" if stand_in[0].isalnum() else ""
    parts = (
        r"(?P<number>\d++)" if part.isdigit() else regex.escape(part)
        for part in regex.findall(r"\d+|.", stand_in)
    )
    return regex.compile(before + " ?".join(parts), regex.IGNORECASE)
