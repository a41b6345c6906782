"""A stop, `!` or `?` within a sentence does not cut it."""

import pytest

from jhu_robust.text.stages.sentences import sentences


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Pack something warm, e. g. a scarf, or a hat."),
        ("en", "Two cities, i. e. Leeds and York, took part."),
        ("de", "Er kommt, d. h. er will u. a. Brot holen."),
        ("de", "Die Tablette wird tägl. Patienten gegeben."),
        ("de", "Der Fluss (poln. Odra) ist lang."),
        ("fr", "Le tirage aura lieu le 12. mars à Lyon."),
        ("en", "She won on Jeopardy! in the spring."),
        ("en", "Oklahoma! is a musical."),
        ("en", "They played the Wham! Christmas song."),
        ("en", "He likes Panic! At The Disco a lot."),
        ("de", "Er wurde mit Hurra! begrüßt."),
        ("en", '"Is it far?" Tom asked.'),
        ("en", "“Get down!” Mr. van Dyke shouted at them."),
        ("en", '"What now?" - asks the mayor.'),
        ("fr", "Est-ce bien vrai ? demande le maire."),
        ("fr", "« Jamais ! » , a dit le maire."),
        ("en", "The plan is sound (...) And it is cheap."),
        ("fr", 'Il a dit : " Je pars. "'),
        ("ja", "小説『また明日。』が売れた。"),
        ("ja", "行くの？って言われた。"),
        ("ja", "「まさか!」には驚いた。"),
        ("ja", "駅（今はない。）の前で会った。"),
    ],
)
def test_one_sentence_stays_whole(language, line):
    assert list(sentences(line, language)) == [line]


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("en", ["We love Rome!", "It is warm."]),
        ("en", ["We love Rome!", "i want to stay"]),
        ("en", ["Thank you, Ann!", "Great work."]),
        ("en", ["what a day!", "never again"]),
        ("en", ["Is it far?", "we can walk"]),
        ("en", ['"Is it far?"', 'Tom said: "No."']),
        ("en", ['"It is far."', "Tom said nothing more."]),
        ("en", ["He left (at last).", "Nobody minded."]),
        ("de", ["Das ist eine große Zahl.", "Niemand kennt sie."]),
        ("ja", ["「行く。」", "でも雨だ。", "とても寒い。", "はい。"]),
    ],
)
def test_the_next_sentence_is_still_found(language, parts):
    assert list(sentences(("" if language == "ja" else " ").join(parts), language)) == parts
