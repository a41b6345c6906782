import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import CleaningSettings
from jhu_robust.corpus.cleaning import Cleaner
from jhu_robust.languages import Pair

FR_EN = Pair("fr", "en")
HELD_OUT = [("Un café.", "A coffee."), ("", "Nothing"), ("C'est l'heure.", "It's time."), ("🎉🎉", "🎉🎉")]
ALL_OFF = {
    "drop_empty": False,
    "max_length": None,
    "max_ratio": None,
    "drop_duplicates": False,
    "drop_overlap": False,
}


@pytest.mark.parametrize(
    ("rule", "setting", "pair"),
    [
        ("empty", "drop_empty", (" \u3000", "hello")),
        ("too_long", "max_length", ("mot " * 251, "word " * 251)),
        ("too_long", "max_length", ("x" * 9000, "y" * 9000)),
        ("ratio", "max_ratio", ("oui", "word " * 20)),
        ("duplicate", "drop_duplicates", ("oui", "yes")),
        ("overlap", "drop_overlap", ("UN  CAFE\u0301 .", "One espresso.")),
        ("overlap", "drop_overlap", ("Un express.", "ａ coffee.")),
        ("overlap", "drop_overlap", ("Un café", "One espresso")),
        ("overlap", "drop_overlap", ("« C’est l´heure ! »", "The time has come")),
        ("overlap", "drop_overlap", ("Il est temps.", "Itʼs time…")),
        ("overlap", "drop_overlap", ("🎉 🎉", "Hooray")),
    ],
    ids=range(11),
)
def test_each_rule_counts_what_it_drops_and_can_be_switched_off(rule, setting, pair):
    pairs = [("oui", "yes"), pair]
    cleaner = Cleaner(CleaningSettings(), FR_EN, HELD_OUT)
    assert list(cleaner.filter(pairs)) == pairs[:1]
    assert {key: n for key, n in cleaner.counts.items() if n} == {"read": 2, "kept": 1, rule: 1}
    lenient = Cleaner(CleaningSettings(**{setting: ALL_OFF[setting]}), FR_EN, HELD_OUT)
    assert list(lenient.filter(pairs)) == pairs


@pytest.mark.parametrize(
    ("language", "source", "target", "kept"),
    [
        ("fr", "Je vous remercie beaucoup", "Thanks", True),
        ("fr", "A coffee.", "Un café.", True),
        (
            "ja",
            "昨日は友達と一緒に駅の近くで映画を見ました。",
            "Yesterday I saw a film with a friend near the station.",
            True,
        ),
        ("ja", "ありがとうございます。", "Thanks.", True),
        ("ja", "昨日は友達と一緒に駅の近くで映画を見ました。", "Yes.", False),
        ("ja", "猫" * 600, "cat " * 200, False),
    ],
    ids=range(6),
)
def test_lengths_suit_the_language(language, source, target, kept):
    cleaner = Cleaner(CleaningSettings(), Pair(language, "en"), HELD_OUT)
    assert bool(list(cleaner.filter([(source, target)]))) == kept


def test_a_line_without_words_overlaps_only_with_the_same_signs():
    pairs = [("👍", "👍"), ("...", "?"), ("Un cafe.", "Some coffee.")]
    assert list(Cleaner(CleaningSettings(), FR_EN, HELD_OUT).filter(pairs)) == pairs


@given(st.lists(st.tuples(st.text("ab \t", max_size=20), st.text("ab 猫", max_size=20))))
def test_every_pair_is_counted_once_and_none_is_changed(pairs):
    cleaner = Cleaner(CleaningSettings(max_length=4), Pair("en", "ja"), [("a", "b")])
    kept = list(cleaner.filter(pairs))
    assert set(kept) <= set(pairs)
    assert cleaner.counts["kept"] == len(set(kept))
    assert cleaner.counts["read"] == len(pairs) == sum(cleaner.counts.values()) - len(pairs)
    assert list(Cleaner(CleaningSettings(**ALL_OFF), FR_EN, pairs).filter(pairs)) == pairs
