import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.text.evidence.words import without_accents
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.noise.realistic import neighbours, realistic_noise
from jhu_robust.text.noise.settings import RealisticNoise

NONE = dict.fromkeys(RealisticNoise.model_fields, 0) | {"share": 1}
SOURCE, TARGET = "L'été à Paris", "Summer in Paris"


def noised(source=SOURCE, language="fr", words=None, times=1, **rates):
    settings, draw = RealisticNoise(**NONE | rates), random.Random(1)
    return [realistic_noise(source, TARGET, language, settings, words or {}, draw) for _ in range(times)]


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ({}, (SOURCE, TARGET)),
        ({"accents": 1}, ("L'ete a Paris", TARGET)),
        ({"lower_case": 1}, ("l'été à paris", TARGET)),
        ({"upper_case": 1}, ("L'ÉTÉ À PARIS", "SUMMER IN PARIS")),
        ({"natural": 1, "words": {"Paris": ["Pari"]}}, ("L'été à Pari", TARGET)),
    ],
)
def test_each_habit_alone(rates, expected):
    assert noised(**rates) == [expected]


def test_an_apostrophe_is_dropped_or_becomes_a_space():
    assert {source for source, _ in noised(apostrophes=1, times=20)} == {"Lété à Paris", "L été à Paris"}


def test_letters_are_repeated():
    assert {"ouiiii", "oooui"} <= {source for source, _ in noised("oui", repeats=1, times=200)}


def test_only_the_share_is_touched():
    assert noised(share=0.25, accents=1, times=2000).count((SOURCE, TARGET)) == pytest.approx(1500, abs=70)


@pytest.mark.parametrize(
    ("letter", "language", "beside"),
    [("a", "fr", "zq"), ("a", "en", "sqwz"), ("Z", "de", "TU67GH"), ("ф", "ru", "ыйця"), ("猫", "ja", "")],
)
def test_keyboards(letter, language, beside):
    assert set(neighbours(letter, language)) == set(filter(str.isalpha, beside))


def test_most_wrong_letters_are_the_keys_beside():
    typed = Counter("".join(source for source, _ in noised("a" * 50, typos=0.2, times=100)).replace("a", ""))
    assert 0.65 < (typed["z"] + typed["q"]) / typed.total() < 0.85


def test_japanese_gets_kana_variants_and_no_typos():
    line = "猫がすごい 123 😂"
    assert noised(line, "ja", typos=0.5, repeats=1, accents=1, upper_case=1) == [(line, TARGET)]
    assert {"猫ガスゴイ 123 😂", "猫がすごぃ 123 😂", "猫がすごいー 123 😂"} <= {
        source for source, _ in noised(line, "ja", kana=1, times=50)
    }


def test_marks_that_make_another_letter_are_no_accents():
    assert without_accents("Ça, ά, й, が, हिंदी") == "Ca, α, й, が, हिंदी"


SIGNS = [PLACEHOLDER, "12", ",", "?", "\t", "😂", "猫"]
RATES = st.fixed_dictionaries(dict.fromkeys(NONE, st.sampled_from([0, 0.3, 1])) | {"share": st.just(1)})


@given(
    st.lists(st.sampled_from(SIGNS) | st.text("aZéß'ñЖйςΆǅİªすア ", max_size=6), max_size=8).map("".join),
    st.sampled_from(["fr", "de", "ru", "ja"]),
    RATES,
)
def test_any_mix_is_seeded_and_spares_the_target_placeholders_and_signs(line, language, rates):
    def signs(text):
        return [character for character in text if character in "".join(SIGNS)]

    results = noised(line, language, {"a": ["aa"]}, times=3, **rates)
    assert results == noised(line, language, {"a": ["aa"]}, times=3, **rates)
    for source, target in results:
        assert signs(source) == signs(line)
        assert target == TARGET or (source, target) == (source.upper(), TARGET.upper())
