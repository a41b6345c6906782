"""Output that a model writes when it has lost its way: a loop, or its source once more."""

import regex

# Words, and in scripts without spaces, characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNIT = regex.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
# Whatever it is made of: a syllable within one word, punctuation, digits or a long phrase.
_REPETITION = regex.compile(r"(.{1,80}?)\1{2,}+")
_SHORTEST_REPETITION = 20
_LONGEST_LOOP = 10
_FEWEST_UNITS_TO_JUDGE = 4
_COPIED_SHARE = 0.8


def units_of(text: str) -> list[str]:
    return _UNIT.findall(text.casefold())


def loops(text: str, units: list[str]) -> bool:
    """One unit four times in a row, a phrase three times, or any long run of the same characters."""
    if any(len(run[0]) >= _SHORTEST_REPETITION for run in _REPETITION.finditer("".join(text.split()))):
        return True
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
