"""What a model is given in place of a span: a short numbered word that it is measured to copy."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import NamedTuple

import regex

from jhu_robust.languages import standard_language
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.placeholders import Hidden, restore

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
_ENOUGH, _TOO_FEW = 0.85, 0.5
"""Shares of the probes' stand-ins. Where too few are copied, spans are put back by their position."""


class Numbered(NamedTuple):
    """A sentence as the model gets it, and the stand-in of each of its spans."""

    text: str
    stand_ins: list[str]


def numbered(sentence: str, shape: str | None) -> Numbered:
    if PLACEHOLDER not in sentence:
        return Numbered(sentence, [])
    if shape is None:
        return Numbered(" ".join(sentence.replace(PLACEHOLDER, " ").split()), [])
    words = (shape.replace("#", str(number)) for number in count(1))
    used = {match["number"] for match in _pattern(shape.replace("#", "1")).finditer(sentence)}
    unused = (word for word in words if _number_in(word) not in used)
    stand_ins = list(islice(unused, sentence.count(PLACEHOLDER)))
    # A stand-in must not run into a word, a number or another of its kind.
    spaced = regex.sub(rf"(?<=[\p{{Latin}}\d]){PLACEHOLDER}", f" {PLACEHOLDER}", sentence)
    spaced = regex.sub(rf"{PLACEHOLDER}(?=[\p{{Latin}}\d{PLACEHOLDER}])", f"{PLACEHOLDER} ", spaced)
    return Numbered(Hidden(spaced, stand_ins).shown(), stand_ins)


def with_spans(translation: str, source: Hidden, stand_ins: Sequence[str]) -> str:
    """Each span comes back exactly once: at its stand-in, or else about where the source had it."""
    translation = translation.replace(PLACEHOLDER, "")
    if not source.spans:
        return translation
    starts: dict[str, list[int]] = {_number_in(each): [] for each in stand_ins}

    def hidden_again(match: regex.Match[str]) -> str:
        if match["number"] not in starts:
            return match[0]
        starts[match["number"]].append(match.start())
        return PLACEHOLDER

    if stand_ins:
        translation = _pattern(stand_ins[0]).sub(hidden_again, translation)
    places = list(starts.values())
    if places and all(len(own) == 1 for own in places):
        source = source._replace(spans=[span for _, span in sorted(zip(places, source.spans, strict=True))])
    return restore(translation, source)


def best_copied_shape(
    language: str, translate: Callable[[list[str]], Iterable[str]], is_readable: Callable[[str], bool]
) -> str | None:
    """The probes are fixed, so a line's translation never depends on the lines around it."""
    probes = [
        each.replace("_", PLACEHOLDER) for each in _PROBES.get(standard_language(language), _PROBES["en"])
    ]
    shares: dict[str, float] = {}
    for shape in (each for each in _SHAPES if is_readable(each.replace("#", "1"))):
        given = [numbered(probe, shape) for probe in probes]
        copied = [
            _pattern(each).findall(translation).count(_number_in(each)) == 1
            for probe, translation in zip(given, translate([probe.text for probe in given]), strict=True)
            for each in probe.stand_ins
        ]
        shares[shape] = sum(copied) / len(copied)
        if shares[shape] >= _ENOUGH:
            break
    return max((shape for shape in shares if shares[shape] >= _TOO_FEW), key=shares.__getitem__, default=None)


def _number_in(stand_in: str) -> str:
    return "".join(filter(str.isdigit, stand_in))


def _pattern(stand_in: str) -> regex.Pattern[str]:
    """Finds all stand-ins of this one's shape. A model may change their case, or put spaces into them."""
    # `\G` is the end of the last match, as in `X1X2`.
    before = r"(?:\G|(?<![\p{Latin}\d]))" if stand_in[0].isalnum() else ""
    parts = (
        r"(?P<number>\d++)" if part.isdigit() else regex.escape(part)
        for part in regex.findall(r"\d+|.", stand_in)
    )
    return regex.compile(before + " ?".join(parts), regex.IGNORECASE)
