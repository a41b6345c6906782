"""Where a term ends and how it inflects in Japanese and Chinese, told without a segmenter."""

from collections.abc import Iterator
from functools import cache

import regex

from jhu_robust.text.evidence.words import listed_words

_HIRAGANA = regex.compile(r"\p{Hiragana}+")
_HAN = regex.compile(r"\p{Han}+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")
_PARTICLES = "はがをにのともでへやかだねよ"
_LONGEST_DOUBTFUL_HIRAGANA, _LONGEST_DOUBTFUL_HAN, _SHORTEST_LOANWORD = 3, 2, 3

_AFTER_NEGATIVE_STEM = "な(?:い|かった|くて|ければ|く)|ず"
_POLITE = "ま(?:す|した|して|せんでした|せん|しょう)|た(?:い|かった|くない)|ながら|なさい"
_AFTER_TE = f"(?:い?(?:る|た|{_POLITE}|{_AFTER_NEGATIVE_STEM}))?"
_AFTER_VOWEL_STEM = f"{_POLITE}|{_AFTER_NEGATIVE_STEM}|た[らり]?|て{_AFTER_TE}|れば|よう|る"


def _consonant_verb(row: str, before_te: str, past: str = "た", te: str = "て") -> str:
    """`row` has the verb's last syllable with the vowels a, i, e and o."""
    a, i, e, o = list(row)
    return (
        f"{a}(?:{_AFTER_NEGATIVE_STEM}|[れせ](?:{_AFTER_VOWEL_STEM}))|{i}(?:{_POLITE})"
        f"|{e}(?:ば|{_AFTER_VOWEL_STEM})|{o}う|{before_te}(?:{past}[らり]?|{te}{_AFTER_TE})"
    )


# The ending of a dictionary form, and what stands in its place in the other forms.
_CONJUGATIONS = [
    ("う", _consonant_verb("わいえお", "っ")),
    ("く", _consonant_verb("かきけこ", "(?:い|(?<=行)っ)")),
    ("ぐ", _consonant_verb("がぎげご", "い", "だ", "で")),
    ("す", _consonant_verb("さしせそ", "し")),
    ("つ", _consonant_verb("たちてと", "っ")),
    ("ぬ", _consonant_verb("なにねの", "ん", "だ", "で")),
    ("ぶ", _consonant_verb("ばびべぼ", "ん", "だ", "で")),
    ("む", _consonant_verb("まみめも", "ん", "だ", "で")),
    ("る", _consonant_verb("らりれろ", "っ")),
    ("る", f"(?:られ|させ)?(?:{_AFTER_VOWEL_STEM})"),
    ("する", f"(?:し|され|させ|でき)(?:{_AFTER_VOWEL_STEM})|すれば|せず"),
    ("い", f"かった|ければ|く(?:て|{_AFTER_NEGATIVE_STEM})?|そう"),
]


@cache
def _conjugations() -> list[tuple[str, regex.Pattern[str]]]:
    return [(ending, regex.compile(forms)) for ending, forms in _CONJUGATIONS]


def dictionary_endings(text: str, stem_end: int) -> Iterator[tuple[str, int]]:
    """After the stem of `書きました` it gives `く`, with the place where the inflected word ends."""
    if _HIRAGANA.match(text, stem_end, stem_end + 1):
        for ending, forms in _conjugations():
            if found := forms.match(text, stem_end):
                yield ending, found.end()


def cuts_a_word(text: str, start: int, end: int, language: str) -> bool:
    """Whether a short term is there only by chance, as `京都` is in `東京都`, or `いか` in `ないから`."""
    term, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if len(term) <= _LONGEST_DOUBTFUL_HIRAGANA and _HIRAGANA.fullmatch(term):
        return any(_HIRAGANA.match(each) and each not in _PARTICLES for each in (before, after))
    if len(term) > _LONGEST_DOUBTFUL_HAN or not _HAN.fullmatch(term):
        return False
    if not (
        across := list(filter(_HAN.fullmatch, [before and before + term[0], after and term[-1] + after]))
    ):
        return False
    listed = listed_words("ja" if language == "ja" else "zh", "small")
    own = listed.get(term, 0.0) if len(term) > 1 else 0.0
    return any(listed.get(word, 0.0) > own for word in across)


def is_loanword_with(word: str, term: str) -> bool:
    """`テストケース` has `テスト`. `コンテスト` lacks it, because the rest is too short to be a word."""
    if len(term) < _SHORTEST_LOANWORD or term not in word or not _KATAKANA.fullmatch(word):
        return False
    before, _, after = word.partition(term)
    return not (after.startswith("ー") or any(0 < len(rest) < _SHORTEST_LOANWORD for rest in (before, after)))
