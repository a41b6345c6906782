"""Tells whether a word is a form of another, or a compound with it, in languages that have spaces."""

import re
from functools import lru_cache
from itertools import product

from rapidfuzz.fuzz import ratio

from jhu_robust.text.evidence.words import GRAMMATICAL, LISTED, dictionary, frequencies, frequency

# For the words that the dictionary lacks: the endings of inflected forms, then those of the base forms.
_ENDINGS = {
    "en": ("s es ies ed ied ing", "e y"),
    "de": ("s es e en n er em ern t te ten et", "en n"),
    "nl": ("s en e t de te", "en"),
    "fr": ("s x e es é ée és ées ez ons ent", "er"),
    "es": ("s es a as", "o"),
    "pt": ("s es a as ões", "o ão"),
    "it": ("i e", "o a e"),
    "ru": (
        "а я у ю е ы и ом ем ой ей ов ев ам ям ах ях ами ями ая ое ые ого ому ым ых ую ыми",
        "а я ь й о ый",
    ),
    "uk": ("а я у ю і и ом ем ою ею ів ам ах ами ові ого ому им их", "а я ь й о ий"),
    "cs": ("a u e ě y i ů em ou ům ech ách ami ové ého ém ých", "a e o ý"),
    "pl": ("a u e y i ie ę ą em ów om ach ami owi ego ych", "a o y"),
    "sv": ("s n t en et er ar or na erna arna orna", "a e"),
    "ko": (
        "은 는 이 가 을 를 의 에 에서 에는 에게 로 으로 와 과 도 만 들 들이 들은 들을 부터 까지 입니다 이다",
        "",
    ),
}
_SHORTEST_STEM = {"ko": 1}
_PLURALS_WITH_THEIR_OWN_MEANING = {"de": ("daten",), "en": ("goods", "means", "media")}
_LIKENESS_OF_A_REGULAR_FORM = 60

_COMPOUNDING = ("de", "nl", "sv", "da", "no", "nb", "nn", "is", "fi", "et", "hu", "lb")
_LINKS = ("", "s", "es", "n", "en", "e")
_SHORTEST_PART, _LONGEST_COMPOUND = 3, 60
_SEPARABLE = {
    "de": "ab an auf aus bei bereit dar durch ein fest fort frei her heraus herunter hin hinzu hoch mit nach "
    "statt teil um vor weg weiter wieder zu zurück zusammen",
    "nl": "aan af bij door in mee na om op over samen terug toe uit vast voor weg",
}
# These look like words, but `Vorteil` is no kind of `Teil`, and `Wirtschaft` no kind of `Wirt`.
_AFFIXES = frozenset(
    str.split(
        "auf aus bei dar durch ein ent fort gegen her hin hinter miss mit nach über unter ver vor weg "
        "wider zer aan bij door ont over uit voor bar haft heit keit lich los sam schaft schaften tum ung "
        "ungen chen lein innen der den dem des die das ten ter gen sen"
    )
)
_ENDS_A_CLAUSE = re.compile(r"\s*(?:$|[^\w\s]|(?:und|oder|bzw|sowie|en|of)\b)")


def is_listed(word: str, language: str) -> bool:
    """Whether the dictionary has the word in just this case."""
    return word in dictionary(language)


@lru_cache(200_000)
def base_forms(word: str, language: str) -> frozenset[str]:
    """Gives the word and what it may be a form of, all case-folded: `cities` gives `city` too."""
    if word.endswith("s") and word[:-1].isupper() and word[2:]:  # `APIs`
        return frozenset([word.casefold(), word[:-1].casefold()])
    lemma, guesses = _lemma(word, language), _without_endings(word.lower(), language)
    if lemma is not None:
        # The dictionary names one lemma. `leaves` has two, but `news` is not a form of `new`.
        is_plural = language == "en" and lemma != word.casefold() and word.endswith("s")
        # `früherer` is listed under `früh`, and is a form of `früher` too.
        between = {guess for guess in guesses if guess.startswith(lemma) and word.lower().startswith(guess)}
        guesses = {lemma, *between, *[word[:-1]] * is_plural}
    return frozenset(each.casefold() for each in (word, *guesses))


def _lemma(word: str, language: str) -> str | None:
    if word.lower() in _PLURALS_WITH_THEIR_OWN_MEANING.get(language, ()):
        return word.casefold()
    words = dictionary(language)
    # Only in German does a capital make another word: `Stelle` is a noun, and `stelle` a verb.
    spellings = (word, word.lower()) if language == "de" else (word.lower(), word)
    found = next(filter(None, map(words.get, dict.fromkeys([*spellings, word.capitalize()]))), None)
    return found and found.casefold()


def _without_endings(word: str, language: str) -> set[str]:
    inflected, basic = (each.split() for each in _ENDINGS.get(language, ("", "")))
    shortest = _SHORTEST_STEM.get(language, 2)
    stems = [word.removesuffix(each) for each in inflected if word[shortest:].endswith(each)]
    guesses = {stem + ending for stem, ending in product(stems, ["", *basic])}
    for particle in _SEPARABLE.get(language, "").split():
        if word.startswith((f"{particle}ge", f"{particle}zu")):  # `umgeplant`, `umzuplanen`
            rest = word.removeprefix(particle)
            guesses.add(particle + (_lemma(rest.removeprefix("zu"), language) or rest))
    return guesses


@lru_cache(100_000)
def _own_bases(term: str, language: str) -> frozenset[str]:
    """A term may be inflected itself. But `see` is too unlike the noun `saw` to stand for it."""
    key = term.casefold()
    bases = base_forms(term, language) | base_forms(term.lower(), language)
    return frozenset(base for base in bases if ratio(key, base) > _LIKENESS_OF_A_REGULAR_FORM)


def are_forms_of_one_word(word: str, term: str, language: str) -> bool:
    """Either may be the inflected one."""
    if word.casefold() == term.casefold():
        return True
    bases = base_forms(word, language)
    # At the start of a sentence, a German verb looks like a noun.
    if word[0].isupper() and term[0].islower():
        bases |= base_forms(word.lower(), language)
    if word[0].islower() and term[0].isupper() and language == "de":
        return not bases.isdisjoint(base_forms(term, language))
    return not bases.isdisjoint(_own_bases(term, language))


@lru_cache(100_000)
def is_compound_with(word: str, term: str, language: str) -> bool:
    """`Speicherressourcen` has `Speicher`. `Start` lacks `Art`, because the rest of it is no word."""
    if language not in _COMPOUNDING or len(term) < _SHORTEST_PART or len(word) > _LONGEST_COMPOUND:
        return False
    lower, key = word.lower(), term.lower()
    as_first_part = {key + link for link in _LINKS} | {key.removesuffix("e")}
    for start in (n for n, letter in enumerate(lower) if letter == key[0] or (n == 0 and key[0] in "aou")):
        for end in range(
            start + max(_SHORTEST_PART, len(key) - 3), min(len(lower), start + len(key) + 4) + 1
        ):
            before, part, after = lower[:start], lower[start:end], lower[end:]
            if 0 < len(before) < _SHORTEST_PART or 0 < len(after) < _SHORTEST_PART or not (before or after):
                continue
            # The last part gives a compound its class: `folgende` has no noun `Ende`.
            if language == "de" and not after and word[0].islower() and term[0].isupper():
                continue
            if part in _AFFIXES:
                continue
            part = part.capitalize() if term[0].isupper() else part
            if (
                ((after and part.lower() in as_first_part) or are_forms_of_one_word(part, term, language))
                and (not before or _is_made_of_words(before, language, is_last=False))
                and (not after or _is_made_of_words(after, language, is_last=True))
            ):
                return True
    return False


@lru_cache(100_000)
def _is_made_of_words(text: str, language: str, is_last: bool) -> bool:
    if text in _AFFIXES:
        return False
    stems = [text] if is_last else [text.removesuffix(link) for link in _LINKS]
    # `Suchfeld` starts with the stem of `suchen`, and `Schulbuch` with that of `Schule`.
    if not is_last and len(text) > _SHORTEST_PART:
        whole = (text + ending for ending in ("e", "en", "n"))
        stems += [word for word in whole if _lemma(word, language) == word.casefold()]
    return any(_is_a_word(stem, language) for stem in dict.fromkeys(stems)) or any(
        _is_made_of_words(text[:cut], language, False) and _is_made_of_words(text[cut:], language, is_last)
        for cut in range(_SHORTEST_PART + 1, len(text) - _SHORTEST_PART + 1)
    )


def _is_a_word(text: str, language: str) -> bool:
    """Nearly any three letters are in the dictionary, so those must be a common word, and no acronym."""
    if len(text) < _SHORTEST_PART or text in _AFFIXES or _lemma(text, language) is None:
        return False
    return len(text) > _SHORTEST_PART or (
        LISTED <= frequency(text, frequencies(language)) < GRAMMATICAL
        and not is_listed(text.upper(), language)
    )


def has_separated_verb(text: str, verb: str, language: str) -> bool:
    """`Sie zeigt die Daten an.` has `anzeigen`."""
    if language not in _SEPARABLE or not verb.isalpha():
        return False
    for base, particle in product(base_forms(verb, language), _SEPARABLE[language].split()):
        if not base.startswith(particle) or (verb[0].isupper() and is_listed(verb, language)):
            continue
        for found in re.finditer(rf"(?<=\s){particle}\b", text):
            sentence = re.split(r"[.!?;]\s", text[: found.start()])[-1]
            if _ENDS_A_CLAUSE.match(text, found.end()) and any(
                base.removeprefix(particle) in base_forms(word.lower(), language)
                for word in re.findall(r"\w+", sentence)
            ):
                return True
    return False
