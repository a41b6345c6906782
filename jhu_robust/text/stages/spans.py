"""Keeps links, names, emoji and the like from the model, and puts each back exactly once."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import count, islice, takewhile

import regex

from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.markers import FIRST_MARK, LAST_MARK, MARK, MARKS, PLACEHOLDER
from jhu_robust.text.spans import MARKER, OUR_OWN_CHARACTER, Found, find_spans
from jhu_robust.text.stages.sentences import WRITE_ORDINALS_WITH_A_STOP
from jhu_robust.text.stages.stage import Change, Piece, Span, Stage, TrainingPair

_RUN_OF_MARKS = regex.compile(rf"[{MARKS}](?:\s*+[{MARKS}])*+")
_REPEATED = regex.compile(rf"{PLACEHOLDER}(?:\s*{PLACEHOLDER})+")
_SPACED_PLACEHOLDER = regex.compile(rf" ?{PLACEHOLDER}")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。]"
_SPACED_WORD = regex.compile(rf"(?!{_UNSPACED})[\p{{L}}\p{{N}}]")
_WORD_END = regex.compile(rf"^|(?<=\S)(?=\s)|(?<={_UNSPACED})(?!\p{{M}})|$")
_SENTENCE_END = regex.compile(r"[.!?…。！？][\s\"”»)]*$", regex.REVERSE)
_NEEDS_SPACE = regex.compile(rf"(?:{_SPACED_WORD.pattern}|[.,!?])(?:{_SPACED_WORD.pattern}|@)")
_NEW_SENTENCE = regex.compile(r"\s*$|\s+[\p{Lu}\p{Lo}]")
_MARKDOWN_LINK = f"]({PLACEHOLDER})"
_LOOSE_MARKDOWN_LINK = regex.compile(rf"\] ?\( ?{PLACEHOLDER} ?\)")
_OPENING_TAG = regex.compile(r"<\w[^<>]*(?<!/)>$|\[\w+(?:=[^\]]*)?\]$", regex.REVERSE)
_CLOSING_TAG = regex.compile(r"</\w|\[/\w")
_CURRENCY = regex.compile(r"\p{Sc}")
_NUMBERING = regex.compile(r"\(?\d[\d.]{0,12}(?:(?<=(?P<stop>\.))|\))\s++(?P<small_letter>\p{Ll})?")
_FIRST_WORD, _LAST_WORD = (regex.compile(r"[\p{Latin}\d]+", flags) for flags in (0, regex.REVERSE))
_ENDS_ANY_SPAN = regex.compile(r"[.,!?](?:\s|$)")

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


class Spans(Stage):
    """Searches the line for spans. Later stages see only their marks, so they cannot damage them."""

    name = "spans"
    shapes_targets = True

    def __init__(self, pair: Pair, is_on: bool = True, for_placeholders: bool = False) -> None:
        """If it is off, it hides only text that looks like a mark, so that other stages can hide things."""
        super().__init__(pair)
        self._is_on, self._for_placeholders = is_on, for_placeholders

    def change(self, piece: Piece) -> Change | None:
        text = piece.text
        if not self._is_on:
            return hidden(piece, [Found(*each.span(), True) for each in OUR_OWN_CHARACTER.finditer(text)])
        found = [
            each
            for each in find_spans(text)
            if text[each.start] not in piece.spans
            and (self._for_placeholders or not is_part_of_the_sentence(text, each.start, self.language))
        ]
        return hidden(piece, found, are_spans=True)


class Shown(Stage):
    """Shows the spans again, for a model that gets them as they are."""

    name = "spans"

    def change(self, piece: Piece) -> Change | None:
        return Change([Piece(piece.shown(piece.text), piece.line)]) if piece.spans else None


class Edges(Stage):
    """Sets aside the spans before and after a sentence, which the model need not see."""

    name = "spans"

    def __init__(self, pair: Pair, for_placeholders: bool) -> None:
        super().__init__(pair)
        self._for_placeholders, self.shapes_training = for_placeholders, not for_placeholders

    def change(self, piece: Piece) -> Change | None:
        before, middle, after = self.peeled(piece)
        if middle == piece.text:
            return None
        inner = [piece.part(middle)._replace(has_spans_after=bool(after))] if middle else []
        return Change(inner, lambda translation="": f"{before}{translation.strip()}{after}".strip())

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        return [(one.part(self.peeled(one)[1]), other.part(self.peeled(other)[1])) for one, other in pairs]

    def peeled(self, piece: Piece) -> tuple[str, str, str]:
        """Gives the spans before the sentence, the sentence, and the spans after it."""
        text = piece.text.strip()
        # A marker is known by its place at the start, which a later sentence of the line has only now.
        marker = MARKER.match(text)
        if marker and not self._for_placeholders and is_part_of_the_sentence(text, 0, self.language):
            marker = None
        start, end = marker.end() if marker else 0, len(text)
        if piece.spans:
            start = _sentence_start(text, start, piece)
            trailing = _marks_in_a_row(text, range(end - 1, start - 1, -1), piece)
            if trailing and not _SENTENCE_END.match(text, 0, trailing[-1]):
                trailing = list(takewhile(lambda at: not piece.spans[text[at]].is_word, trailing))
            end = trailing[-1] if trailing else end
        middle = text[start:end].strip()
        start = text.index(middle, start)
        return text[:start], middle, text[start + len(middle) :]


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

        return Change([Piece(given, piece.line)], back)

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


def hidden(piece: Piece, found: Sequence[Found], are_spans: bool = False) -> Change | None:
    """Puts a mark in place of each part that was found. With `are_spans`, the grammar of spans found them."""
    if not found:
        return None
    unused = (mark for mark in map(chr, range(FIRST_MARK, LAST_MARK + 1)) if mark not in piece.spans)
    spans: dict[str, Span] = {}
    parts, done = [], 0
    for start, end, is_word in _touching_joined(found):
        if (mark := next(unused, None)) is None:
            raise InputError(
                f"The line that starts with {piece.line.text[:40]!r} has over {LAST_MARK - FIRST_MARK:,} "
                "links, emoji and other spans. Split it into several lines."
            )
        spans[mark] = Span(piece.text[start:end], is_word)
        parts += [piece.text[done:start], mark]
        done = end
    text = "".join([*parts, piece.text[done:]])
    inner = piece._replace(text=text, spans={**piece.spans, **spans})
    return Change([inner], partial(revealed, spans, text if are_spans else None))


def revealed(spans: dict[str, Span], source: str | None, translation: str) -> str:
    """Puts spans in place of their marks, with a space wherever one would run into its neighbour.

    With the marked `source`, a span also gets a space where its new neighbour would make it another span.
    """

    def would_run_on(before: str, span: str, after: str, marked: str) -> bool:
        if source is not None and marked in source:
            return False
        if before and _NEEDS_SPACE.match(before + span[0]):
            return True
        if source is None or _ENDS_ANY_SPAN.match(after):
            return False
        alone = {(start + len(before), end + len(before)) for start, end, _ in find_spans(span)}
        return not alone <= {(start, end) for start, end, _ in find_spans(before + span + after)}

    parts, done = [], 0
    for at in (mark.start() for mark in MARK.finditer(translation) if mark[0] in spans):
        span, before = spans[translation[at]].text, translation[at - 1 : at]
        before = spans[before].text[-1] if before in spans else before
        after = MARK.split(translation[at + 1 : at + 9])[0]
        left = before.strip() and would_run_on(before, span, "", translation[at - 1 : at + 1])
        right = after[:1].strip() and would_run_on("", span, after, translation[at : at + 3])
        parts += [translation[done:at], " " * bool(left), span, " " * bool(right and span[-1].strip())]
        done = at + 1
    return "".join([*parts, translation[done:]])


def insert_at(text: str, span: str, share: float, earliest: int = 0, latest: int | None = None) -> str:
    """Between two words, as near as can be to that share of the text's length."""
    ends = (match.start() for match in _WORD_END.finditer(text))
    places = (end for end in ends if earliest <= end and (latest is None or end <= latest))
    place = min(places, key=lambda each: abs(each - share * len(text)), default=earliest)
    before, after = text[:place].rstrip(), text[place:].lstrip()
    space = " " * (not regex.match(_UNSPACED, before[-1:] or after))
    return space.join(filter(None, [before, span, after]))


def _touching_joined(found: Sequence[Found]) -> list[Found]:
    joined = [found[0]]
    for each in found[1:]:
        if (joined[-1].end, joined[-1].is_word) == (each.start, each.is_word):
            joined[-1] = joined[-1]._replace(end=each.end)
        else:
            joined.append(each)
    return joined


def is_part_of_the_sentence(text: str, start: int, language: str) -> bool:
    """Whether a number that looks like the marker of a list is none, as in `3. Oktober` or `(1) and (2)`.

    A model that was trained with placeholders has met these as spans, and so it still gets them as spans.
    """
    number = _NUMBERING.match(text, start)
    is_ordinal = number and number["stop"] and language in WRITE_ORDINALS_WITH_A_STOP
    return bool(is_ordinal or (number and number["small_letter"]))


def _sentence_start(text: str, start: int, piece: Piece) -> int:
    """A name before it is left in, unless a new sentence plainly begins: it may be the subject."""
    if not (leading := _marks_in_a_row(text, range(start, len(text)), piece)):
        return start
    start = leading[-1] + 1
    if _NEW_SENTENCE.match(text, start) and not text[start:].isupper():
        return start
    return next((at for at in leading if piece.spans[text[at]].is_word), start)


def _marks_in_a_row(text: str, places: range, piece: Piece) -> list[int]:
    written = (at for at in places if not text[at].isspace())
    return list(takewhile(lambda at: text[at] in piece.spans, written))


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
        kept, found = _nearest(wanted, written), list(_SPACED_PLACEHOLDER.finditer(translation))
        for surplus in (found[index] for index in reversed(range(len(found))) if index not in kept):
            before, after = translation[: surplus.start()], translation[surplus.end() :]
            translation = before + " " * bool(_SPACED_WORD.match(after)) + after
    else:
        for index in sorted(set(range(len(wanted))) - _nearest(written, wanted)):
            bounds = [-1, *(match.start() for match in regex.finditer(PLACEHOLDER, translation)), None]
            earliest, latest = (bounds[index] or 0) + 1, bounds[index + 1]
            translation = insert_at(translation, PLACEHOLDER, wanted[index], earliest, latest)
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


def _places(text: str) -> list[float]:
    return [match.start() / len(text) for match in regex.finditer(PLACEHOLDER, text)]


def _nearest(few: list[float], many: list[float]) -> set[int]:
    """For each of the few in turn, the nearest of the many that leaves enough for the rest."""
    chosen = [-1]
    for number, place in enumerate(few):
        free = range(chosen[-1] + 1, len(many) - len(few) + number + 1)
        chosen.append(min((abs(many[index] - place), index) for index in free)[1])
    return set(chosen[1:])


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
