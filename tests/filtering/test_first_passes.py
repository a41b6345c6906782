from collections import Counter

import pytest

from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.settings import PollutionSettings
from jhu_robust.corpus.steps import pollute
from jhu_robust.filtering import PassSettings
from jhu_robust.filtering.scoring import FirstPasses
from jhu_robust.languages import Pair

FRENCH, ENGLISH = "Le chat dort dans la cuisine depuis ce matin.", "The cat has been asleep in the kitchen."
GERMAN = "Die Katze schläft seit heute Morgen in der Küche."


@pytest.mark.parametrize(
    ("pair", "source", "target", "rejection"),
    [
        ("fr-en", FRENCH, ENGLISH, None),
        ("fr-en", FRENCH.upper(), ENGLISH.upper(), None),
        ("fr-en", "Tom est à Boston.", "Tom is in Boston.", None),
        ("fr-en", "Oui : 1, 2, 3, 4, 5", "Yes: 1, 2, 3, 4, 5", None),
        ("fr-en", " ", ENGLISH, "empty"),
        ("fr-en", ENGLISH.upper() + " !", ENGLISH, "copy"),
        ("fr-en", "12:30", "12:30", "copy"),
        ("fr-en", "Le café est fermé ce matin.".encode().decode("cp1252"), ENGLISH, "mojibake"),
        ("ja-en", "日本語".encode().decode("latin-1"), ENGLISH, "mojibake"),
        ("pt-en", "Ele disse: «ATÉ AMANHÃ» e não voltou para casa.", ENGLISH, None),
        ("fr-en", "Il a dit «\xa0ÂGÉ\xa0» puis «\xa0été\xa0», à côté.", ENGLISH, None),
        ("fr-en", GERMAN, ENGLISH, "wrong-language"),
        ("fr-en", FRENCH, GERMAN, "wrong-language"),
        ("fr-en", ENGLISH, FRENCH, "wrong-language"),
        ("fra-en_GB", GERMAN, ENGLISH, "wrong-language"),
        ("ja-en", "猫は今朝から台所で寝ています。", ENGLISH, None),
        ("ja-en", "東京都立中央図書館", "Tokyo Metropolitan Central Library", None),
        (
            "ja-en",
            "这只猫从今天早上开始就一直在厨房里睡觉，我们谁也不想把它叫醒，因为它看起来很累。",
            ENGLISH,
            "wrong-language",
        ),
        ("ja-en", "猫は今朝から台所で寝ています。", "猫は今朝から台所で寝ている。", "copy"),
    ],
)
def test_rejections(pair, source, target, rejection):
    assert FirstPasses(Pair.parse(pair), PassSettings()).rejection(source, target) == rejection


def test_each_pass_can_be_switched_off_and_an_unknown_language_is_not_tested():
    off = FirstPasses(Pair("fr", "en"), PassSettings(language_id=False, copy_detection=False))
    assert off.rejection(GERMAN, GERMAN) is None
    unknown = FirstPasses(Pair("qqq", "en"), PassSettings())
    assert (unknown.unknown_languages, unknown.rejection(GERMAN, ENGLISH)) == (["qqq"], None)
    assert unknown.rejection(GERMAN, FRENCH) == "wrong-language"


def test_pollution_is_seeded_and_spoils_its_share():
    pairs = [(f"oui {number}", f"yes {number // 2}") for number in range(3000)]
    polluted = list(pollute(pairs, PollutionSettings(share=0.3), [("ja", "yes")]))
    assert polluted == list(pollute(pairs, PollutionSettings(share=0.3), [("ja", "yes")]))
    assert [(fault is None) for fault, _ in polluted] == [
        new == old for (_, new), old in zip(polluted, pairs, strict=True)
    ]
    faults = Counter(fault for fault, _ in polluted if fault)
    assert len(faults) == 3
    assert all(250 < count < 350 for count in faults.values())


def test_real_short_sentences_pass_and_their_faults_do_not(data):
    pair = Pair("fr", "en")
    pairs = read_pairs([data / f"tatoeba/short/fr-en/valid.{code}" for code in pair], pair)
    passes = FirstPasses(pair, PassSettings())
    seen = Counter((fault, passes.rejection(*each)) for fault, each in pollute(pairs, PollutionSettings()))
    assert seen[None, None] > 200
    assert (
        seen[None, "copy"]
        + seen[None, "wrong-language"]
        + seen["copied", None]
        + seen["wrong-language", None]
        <= 3
    )


def test_headings_in_kanji_and_romanised_names_are_not_other_languages(data):
    pair = Pair("ja", "en")
    pairs = list(read_pairs([data / f"kftt/kyoto-dev.{code}" for code in pair], pair))
    passes = FirstPasses(pair, PassSettings())
    assert sum(passes.rejection(*each) is not None for each in pairs) < 0.06 * len(pairs)
