"""Whether the two sides of a pair state different numbers, however each language writes them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import regex

from jhu_robust.languages import Pair, standard_language

_DIGIT = regex.compile(r"\d")
_MYRIADS = {
    "百": 2,
    "千": 3,
    "천": 3,
    "万": 4,
    "萬": 4,
    "만": 4,
    "億": 8,
    "亿": 8,
    "억": 8,
    "兆": 12,
    "조": 12,
}
"""Each sign's power of ten."""
_MYRIAD = f"[{''.join(_MYRIADS)}]"
_THOUSANDS = r"(?:,[ ]|[ ,.'’\xa0\u2009\u202f，٬])"
_POINT = r"[.,·．٫]"
_NUMBER = regex.compile(
    rf"""
      &\#\d+;  # an entity, and no number
    | (?P<myriads>
        (?: (?P<count> \d[\d,.]{{0,8}} ) [ ]? (?P<signs> {_MYRIAD}{{1,2}} ) [ ]? ){{1,4}}
        (?P<ones> \d{{1,4}} )? )
    | (?<![\w.]) \. (?P<bare_fraction> \d{{1,20}}+ )  # as in `p < .05`
    | (?P<whole> \d{{1,3}} (?: (?:,\d\d)* {_THOUSANDS} \d{{3}} (?!\d) ){{1,6}}+ | \d{{1,20}}+ )
      (?: (?<! \d{_POINT}\d{{1,2}} ) {_POINT} (?P<fraction> \d{{1,20}}+ ) (?! {_POINT}\d )
        | ,[ ] (?P<fraction> \d{{1,2}} ) (?! \d | {_POINT}\d ) )?  # `0, 5` from a tokenizer, or a list
    """,
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"\d+")

_KNOWN_LANGUAGES = ("de", "en", "fr", "ja", "zh")
"""The next two patterns have these languages' words. Any other language gets the benefit of the doubt."""
_THOUSANDS_IN_WORDS = regex.compile(
    r"(?<!\p{L})(?:[mb]illi[oa]|trillio|mille|millier|thousand|tausend|tonn?e?s?\b|kilo)"
    r"|\b(?:mi[lo]|mr?ds?|mn|bn)\b|\d ?(?:[kmb]|k[mgw])\b|キロ|トン|公里",
    regex.IGNORECASE,
)
_LATE_IN_THE_DAY = regex.compile(
    r"(?<!\p{L})p\.? ?m\b|o['’]clock|afternoon|evening|night|midi|soir|mittag|abend|"
    r"\d:\d\d|午後|下午|晚上|夜",
    regex.IGNORECASE,
)
# A translation converts these: miles into kilometres, the year of an era, or a month's number into its name.
_IS_CONVERTED = regex.compile(
    r"(?: ?(?:[-–]|to|and|or) ?\d[\d.,]{0,8})?"  # the other end of a range
    r"[ -]?(?:square[ -]|sq\.? )?(?:miles?|mi|mph|f[eo]{2}t|ft|inch(?:es)?|yards?|acres?|pounds?|lbs?|"
    r"ounces?|oz|gallons?|(?:°|degrees) ?F(?:ahrenheit)?|lakhs?|crores?)\b"
    r"|(?<=[.,]\d{1,2}) ?(?:hours?|heures?|stunden?)\b| ?[月割坪]|(?<!\d{3}) ?年",
    regex.IGNORECASE,
)
_SMALL_NUMBERS = {
    "en": r"one|first two|second|both three|third four five|fifth six seven eight nine|ninth ten(?:th)?\b "
    "eleven twel[vf]",
    "fr": "une?|premi deux|second trois quatr cinq six sept huit neu[fv] dix onz douz",
    "de": "ein|erst zwei|beide drei|dritt vier fünf sechs sieb acht neun zehn elf zwölf",
    "ja": "一 二|両 三 四 五 六 七 八 九 十 十一 十二",
}
_SMALL_NUMBERS["zh"] = _SMALL_NUMBERS["ja"].replace("両", "两|兩")
_SCALED = regex.compile(r"(\d[\d.,]{0,8}) (million|milliard|billion)", regex.IGNORECASE)
_TIME_OF_DAY = regex.compile(r"\d ?(?:h|uhr)\b|\d ?[時点]", regex.IGNORECASE)
_DIGITS_IN_GROUPS = regex.compile(r"\d(?:[ -]?\d){6,20}")
_YEAR = regex.compile(r"[12]\d{3}")


class _Number(NamedTuple):
    written: set[Decimal]
    meant: set[Decimal]
    """What else it may stand for, such as 15 for the 3 of `3 p.m.`"""
    parts: Sequence["_Number"] = ()
    """It may as well be these, as `9.30` may be 9 and 30."""
    is_converted: bool = False

    def is_among(self, written: set[Decimal], meant: set[Decimal]) -> bool:
        if self.written & written or self.written & meant or self.meant & written:
            return True
        return bool(self.parts) and all(part.is_among(written, meant) for part in self.parts)


def numbers_differ(source: str, target: str, pair: Pair) -> bool:
    """Whether each side has a number that the other lacks.

    A number on one side alone is no proof, since the other may have it in words, as `a dozen` or `March`.
    """
    if not (_DIGIT.search(source) and _DIGIT.search(target)):
        return False
    sides = list(zip((source, target), map(standard_language, pair), strict=True))
    scales, other_scales = (_scales(*side) for side in sides)
    if any(scales[digits].isdisjoint(other_scales[digits]) for digits in scales.keys() & other_scales.keys()):
        return True
    # A telephone number is grouped in many ways.
    shared = set.intersection(
        *({_joined(each) for each in _DIGITS_IN_GROUPS.findall(text)} for text, _ in sides)
    )
    sides = [
        (_DIGITS_IN_GROUPS.sub(lambda found: "" if _joined(found[0]) in shared else found[0], text), language)
        for text, language in sides
    ]
    has_times = any(_TIME_OF_DAY.search(text) for text, _ in sides)
    numbers = [list(_numbers(*side, has_times)) for side in sides]
    for own, others, other_side in zip(numbers, reversed(numbers), reversed(sides), strict=True):
        written = {value for number in others for value in number.written}
        meant = {value for number in others for value in number.meant}
        lacking = [number for number in own if not (number.is_converted or number.is_among(written, meant))]
        written |= _in_words(*other_side) if lacking else set()
        if all(number.is_among(written, meant) for number in lacking):
            return False
    return True


def _scales(text: str, language: str) -> dict[str, set[int]]:
    """For the digits of each `5 million`, its power of ten. Only an English billion is a milliard."""
    powers = {"million": 6, "milliard": 9, "billion": 9 if language == "en" else 12}
    found: dict[str, set[int]] = {}
    for digits, word in _SCALED.findall(text):
        found.setdefault(digits.replace(",", "."), set()).add(powers[word.lower()])
    return found


def _joined(digits: str) -> str:
    return "".join(_DIGITS.findall(digits))


def _numbers(text: str, language: str, has_times: bool) -> Iterator[_Number]:
    is_unknown = language not in _KNOWN_LANGUAGES
    powers = (3, 6, 9, 12) if is_unknown or _THOUSANDS_IN_WORDS.search(text) else ()
    is_late = is_unknown or has_times or _LATE_IN_THE_DAY.search(text)

    def number(digits: str, *values: Decimal) -> _Number:
        meant = {value.scaleb(power) for value in values for power in powers}
        meant |= {value + 12 for value in values if is_late and value < 13}
        # As in `the 1990s` and `les années 90`.
        meant |= {value % 100 for value in values if _YEAR.fullmatch(digits)}
        return _Number(set(values), meant)

    for found in _NUMBER.finditer(text):
        # Zeros come and go with the format, as in `8:00` and `8 h`.
        if any(values := _values(found)):
            runs = [] if found["myriads"] else _DIGITS.findall(found[0])
            parts = [number(run, value) for run in runs if (value := Decimal(run))]
            whole = number(found[0], *values)
            if ", " in found[0]:
                whole.written.update(*(part.written for part in parts))
            is_converted = bool(_IS_CONVERTED.match(text, found.end()))
            yield whole._replace(parts=parts if len(parts) > 1 else (), is_converted=is_converted)


def _values(found: regex.Match[str]) -> list[Decimal]:
    if found["myriads"]:
        return [_sum_of_myriads(found)]
    if digits := found["bare_fraction"]:
        return [Decimal(f"0.{digits}"), Decimal(digits)]
    if not found["whole"]:
        return []
    groups = _DIGITS.findall(found["whole"])
    value = Decimal(f"{''.join(groups)}.{found['fraction'] or 0}")
    # `1,250` is a thousand and more in English, and one and a quarter in French.
    may_be_a_fraction = (
        len(groups) == 2 and not found["fraction"] and found["whole"][-4] in ".," and int(groups[1])
    )
    return [value, value.scaleb(-3)] if may_be_a_fraction else [value]


def _sum_of_myriads(found: regex.Match[str]) -> Decimal:
    """A sign multiplies all the smaller ones before it: `2千500万` is 2,500 times 10,000."""
    terms: list[Decimal] = []
    for count, signs in zip(found.captures("count"), found.captures("signs"), strict=True):
        whole, _, fraction = count.replace(",", "").partition(".")
        term = Decimal(f"{whole}.{fraction.replace('.', '') or 0}")
        for power in map(_MYRIADS.__getitem__, signs):
            while terms and terms[-1] < 10**power:
                term += terms.pop()
            term = term.scaleb(power)
        terms.append(term)
    return sum(terms, Decimal(found["ones"] or 0))


def _in_words(text: str, language: str) -> set[Decimal]:
    """Gives the numbers up to twelve that the text spells out."""
    start = "" if language in ("ja", "zh") else r"\b"
    words = enumerate(_SMALL_NUMBERS.get(language, "").split(), 1)
    return {Decimal(value) for value, word in words if regex.search(f"(?i){start}(?:{word})", text)}
