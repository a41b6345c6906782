"""The commas that casual English leaves out. Without them, a model runs two clauses into one."""

from typing import NamedTuple

import regex

from jhu_robust.text.evidence.context import END, START, fit
from jhu_robust.text.evidence.words import key_of
from jhu_robust.text.stages.casual import LAUGHTER, CasualStage

_PRONOUN = (
    r"(?:(?-i:I)|you|he|she|we|they|it(?=['’]| is| was)|th(?:ere|at)(?=['’]s)|there(?= is| are| was))\b"
)
_CLAUSE = (
    rf"(?:{_PRONOUN}|(?:it|this|that|the|my|there|what|why|how|who|where|if|when|is|does|do|can|please)\b)"
)
_INTERJECTION = (
    rf"{LAUGHTER}|oh|ah|u+[hm]+|ugh|wow|hey|hi|hello|yeah|yea|yep|yup|yes|nah|nope|ok|okay|alright|"
    r"oh my god|oh well|oh no|oh yeah"
)
_ASIDE = r"to be honest|to be fair|in my(?: humble)? opinion|by the way|for your information|for example"
_OPENER = (
    rf"{_INTERJECTION}|{_ASIDE}|well|also|anyways?|basically|honestly|actually|obviously|seriously|personally|"
    r"apparently|unfortunately|luckily|hopefully|otherwise|dude|bro|sorry|of course|first of all"
)
_ALSO_A_PART_OF_A_CLAUSE = "no|like|plus|however|besides|damn|man|thanks"
"""As in `like this post`, `man is mortal` and `however you do it`."""


class _Place(NamedTuple):
    """A comma is missing before a space if these patterns say so."""

    before: str
    after: str
    never_before: str = "(?!)"


_WORD = r"[\w'’]{1,30}"
_THREE_WORDS = f"{_WORD} {_WORD} {_WORD}"
_PLACES = [
    # Yeah, I know.
    _Place(rf"^(?:(?:and|but|so|{_INTERJECTION}),? )?(?:{_OPENER})", _CLAUSE),
    _Place(rf"^(?:{_ALSO_A_PART_OF_A_CLAUSE})", rf"(?!you\b){_PRONOUN}"),
    # It was fun, to be honest.
    _Place(
        f"{_WORD} {_WORD}",
        rf"(?:{LAUGHTER}|{_ASIDE})[.!?)]*$",
        rf"{LAUGHTER}|is|was|said|like|a|and|but|have|has|want|need|going|you|me|try|tried|not",
    ),
    # We tried to call, but nobody came.
    _Place(_THREE_WORDS, rf"but {_WORD} \w", "nothing|anything|everything|all|help"),
    # The shop was shut, so I left.
    _Place(_THREE_WORDS, rf"so (?:now |please |{_PRONOUN})", "and|think|hope|guess|if|or|said"),
    # The shop was shut, and I left.
    _Place(
        _THREE_WORDS,
        rf"and (?:then |now |{_PRONOUN})",
        rf"(?:my|his|her) {_WORD}|you|he|she|now|(?-i:\p{{Lu}}){_WORD}",
    ),
    # I left early, because it rained.
    _Place(_THREE_WORDS, "because (?!of)", rf"is|was|just|only|not|and|but|{_WORD}(?:['’]s|ly)"),
    # They gave me tea, which was kind.
    _Place(
        _THREE_WORDS, r"which (?:is|was|i)\b|even (?:though|if) ", "in|of|to|at|on|for|by|with|know|and|but"
    ),
]
_MISSING = regex.compile(
    "(?= )(?:{})".format(
        "|".join(rf"(?= (?:{after}))(?<={before})(?<!\b(?:{never}))" for before, after, never in _PLACES)
    ),
    regex.IGNORECASE,
)
_BEFORE_A_SUBJECT = regex.compile(
    rf"(?= {_PRONOUN})(?<=({_WORD}) ({_WORD}))(?= ({_WORD}) ({_WORD}))", regex.IGNORECASE
)
_LEAST_ODDS, _LEAST_ODDS_AFTER_A_CONDITION = 2.0, -0.5
_BEFORE_A_RELATIVE_CLAUSE = regex.compile(
    rf"(?<=\b(?:the|an?|any|every|my|your|his|her|our|their)(?: {_WORD}){{1,2}})", regex.IGNORECASE
)
"""As in `the old book I read`."""
_CONDITION = regex.compile(
    rf"(?<=^(?:(?:and|but|so),? )?(?:if|when|whenever|once|although|since|every time)(?: {_WORD}){{3,12}})",
    regex.IGNORECASE,
)
"""A sentence that starts with `if` must have a second clause, so less evidence will do."""


class Commas(CasualStage):
    name = "punctuation"

    def mended(self, sentence: str) -> str:
        return _BEFORE_A_SUBJECT.sub(lambda place: "," * _is_a_break(place), _MISSING.sub(",", sentence))


def _is_a_break(place: regex.Match[str]) -> bool:
    """Whether the two words on either side fit much better if a sentence ends between them."""
    words = list(map(key_of, place.groups()))
    odds = fit([*words[:2], END], "en") + fit([START, *words[2:]], "en") - fit(words, "en")
    if _CONDITION.match(place.string, place.end()):
        return odds > _LEAST_ODDS_AFTER_A_CONDITION
    return odds > _LEAST_ODDS and not _BEFORE_A_RELATIVE_CLAUSE.match(place.string, place.end())
