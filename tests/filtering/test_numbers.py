from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.filtering import PassSettings
from jhu_robust.filtering.numbers import numbers_differ
from jhu_robust.filtering.score_table import DUPLICATE, VERDICTS
from jhu_robust.filtering.scorer import Rejection
from jhu_robust.filtering.scoring import FirstPasses
from jhu_robust.languages import Pair


@pytest.mark.parametrize(
    ("language", "english", "other"),
    [
        ("fr", "Add 5 g of salt.", "Ajoutez 50 g de sel."),
        ("fr", "Add 5 mg of salt.", "Ajoutez 5 000 mg de sel."),
        ("fr", "Room 34 is free.", "La salle 43 est libre."),
        ("fr", "It fell by 1.5 points.", "Il a baissé de 15 points."),
        ("fr", "It fell by 0.5 points.", "Il a baissé de 5 points."),
        ("de", "It fell by 1.5 points.", "Es fiel um 5,1 Punkte."),
        ("de", "It was built in 1912.", "Es wurde 2012 gebaut."),
        ("fr", "It takes 3 hours.", "Cela prend 15 heures."),
        ("fr", "We open at 3 p.m.", "Nous ouvrons à 16 heures."),
        ("fr", "On May 4, 2020, 7 came.", "Le 5 mai 2020, 7 sont venus."),
        ("ja", "It has 3 million users.", "利用者は30万人です。"),
        ("fr", "It cost 7 million.", "Cela a coûté 7 milliards."),
        ("fr", "The tennis club has 4 courts.", "Le club a 10 courts."),
        ("cs", "It has 12 rooms.", "Má 21 pokojů."),
    ],
)
def test_other_numbers_are_found(language, english, other):
    assert numbers_differ(english, other, Pair("en", language))
    assert numbers_differ(other, english, Pair(language, "en"))


@pytest.mark.parametrize(
    ("language", "english", "other"),
    [
        ("fr", "We open at 3 p.m.", "Nous ouvrons à 15 heures."),
        ("de", "We open at 7:30 pm.", "Wir öffnen um 19.30 Uhr."),
        ("fr", "We open at 4.15 p.m. or 08:00.", "Nous ouvrons à 16h15 ou 8 h."),
        ("fr", "It costs $2,000.5.", "Cela coûte 2\u202f000,5 $."),
        ("de", "It costs 1,250,000.50.", "Es kostet 1.250.000,5."),
        ("fr", "About 30, 000 came, or 0.5%.", "Environ 30 000 sont venus, soit 0, 5 %."),
        ("fr", "Two of the 9 came.", "2 des neuf sont venus."),
        ("de", "It was due on 12/31/2019.", "Es war am 31.12.2019 fällig."),
        ("de", "It was due on March 5, 2014.", "Es war am 05.03.2014 fällig."),
        ("ja", "A dozen came on March 5, 2014, for 2 days.", "２０１４年３月５日に二日間来た。"),
        ("fr", "It was in the 1980s.", "C'était dans les années 80."),
        ("fr", "It cost 1.5 billion.", "Cela a coûté 1 500 millions."),
        ("ja", "It has 3 million users.", "利用者は300万人です。"),
        ("ja", "It cost 25,003,000 yen.", "2千500万3000円でした。"),
        ("zh", "It has 1.4 billion people.", "有14亿人。"),
        ("ru", "It has 2,000,000 users.", "У него 2 млн пользователей."),
        ("ar", "It has 25 rooms.", "فيه ٢٥ غرفة."),
        ("hi", "It has 150,000 users.", "इसके 1,50,000 उपयोगकर्ता हैं।"),
        ("fr", "It cost 7 billion.", "Cela a coûté 7 milliards."),
        ("de", "It is significant (p < .01).", "Es ist signifikant (p < 0,01)."),
        ("fr", "We work until 6.", "Nous travaillons jusqu'à 18 h."),
        ("fr", "Walk 2 to 3 miles.", "Marchez de 4 à 5 km."),
        ("fr", "Dial 0456781234.", "Composez le 04 56 78 12 34."),
        ("fr", "Wait 2.5 hours.", "Attendez 2 h 30."),
        ("fr", "It is 5 miles away.", "C'est à 8 km."),
    ],
)
def test_the_same_numbers_may_be_written_otherwise(language, english, other):
    assert not numbers_differ(english, other, Pair("en", language))
    assert not numbers_differ(other, english, Pair(language, "en"))


@given(st.text("019٣５ ,.:万千億&#;", max_size=60))
def test_any_text_agrees_with_itself(text):
    assert not numbers_differ(text, text, Pair("ja", "en"))


def test_it_is_a_first_pass_that_can_be_switched_off():
    sides, pair = ("The box weighs 4 kilos.", "La boîte pèse 40 kilos."), Pair("en", "fr")
    assert FirstPasses(pair, PassSettings()).rejection(*sides) == "different-numbers"
    assert FirstPasses(pair, PassSettings(same_numbers=False)).rejection(*sides) is None


def test_every_rejection_can_be_stored_and_cached_scores_keep_their_meaning():
    assert set(get_args(Rejection)) < set(VERDICTS) and DUPLICATE == 6
