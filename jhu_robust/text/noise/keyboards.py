"""Which keys lie beside which."""

from functools import cache

from jhu_robust.languages import primary_language

# The three rows of letters. Each starts about half a key to the right of the one above.
_QWERTY = "qwertyuiop asdfghjkl zxcvbnm"
_AZERTY = "azertyuiop qsdfghjklmù wxcvbn"
_QWERTZ = "qwertzuiopü asdfghjklöä yxcvbnm"
_CYRILLIC = "йцукенгшщзхъ фывапролджэ ячсмитьбю"
_GREEK = ".ςερτυθιοπ ασδφγηξκλ ζχψωβνμ"
_LATIN_BY_LANGUAGE = {"fr": _AZERTY} | dict.fromkeys(("de", "cs", "sk", "hu", "hr", "sl"), _QWERTZ)
_BESIDE = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours(letter: str, language: str) -> str:
    """In the letter's own case. There are none for a letter that is on no keyboard known here."""
    for layout in (_LATIN_BY_LANGUAGE.get(primary_language(language), _QWERTY), _CYRILLIC, _GREEK):
        keys = {(row, at): key for row, text in enumerate(layout.split()) for at, key in enumerate(text)}
        for (row, at), key in keys.items():
            if key == letter.lower():
                found = "".join(keys.get((row + down, at + right), "") for down, right in _BESIDE)
                return "".join(filter(str.isalpha, found.upper() if letter.isupper() else found))
    return ""
