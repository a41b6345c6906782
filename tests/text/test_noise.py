import random
import unicodedata
from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.errors import InputError
from jhu_robust.text.noise import NoiseSettings, add_noise, read_word_list
from jhu_robust.text.noise.settings import SYNTHETIC

EMOJI = ["👩‍👩‍👧", "👍🏽", "🇩🇪", "1️⃣", "ℹ️", "❤️"]
WORDS = [
    "Straße",
    "e\u0301cole",
    "привет",
    "हिन्दी",
    "こんにちは",
    "東京都庁",
    "안녕하세요",
    "مرحبا",
    "2019",
    "I",
    "ー",
    "ª",
]
lines = st.lists(st.sampled_from([*EMOJI, *WORDS, " ", "\t", ",", "-", "«", "\xa0", "\r"]), max_size=12).map(
    "".join
)


def noised(texts, kind, prob, seed=1, words=None):
    return list(add_noise(texts, NoiseSettings(kind=kind, prob=prob, seed=seed), words))


def without_words(line):
    for emoji in EMOJI:
        line = line.replace(emoji, f"<{'!' * EMOJI.index(emoji)}>")
    return regex.sub(r"[\p{L}\p{N}\p{M}]", "", line)


@given(lines, st.sampled_from(SYNTHETIC), st.sampled_from([0.1, 0.5, 1]))
def test_only_words_change_and_no_mark_loses_its_letter(line, kind, prob):
    (result,) = noised([line], kind, prob)
    assert without_words(result) == without_words(line)
    assert not regex.search(r"(?<![\p{L}\p{N}\p{M}])(?![\ufe0f\u20e3])\p{M}", result)
    assert noised([line], kind, 0) == [line]


def test_each_kind_at_certainty():
    line = "Wörter, über 12 👍🏽!"
    assert noised([line], "delete", 1) == [",   👍🏽!"]
    assert noised([line], "switch", 1) == ["Wröetr, üebr 12 👍🏽!"]
    assert regex.fullmatch(r"W[A-Z]ö[a-z]r.t.e.r., ü.b.e.r. 1\d2\d 👍🏽!", noised([line], "insert", 1)[0])
    (replaced,) = noised([line], "replace", 1)
    assert regex.fullmatch(r"[A-Z][a-z]{5}, [a-z]{4} \d\d 👍🏽!", replaced)
    assert all(new != old for new, old in zip(replaced, line, strict=True) if old.isalnum())


@pytest.mark.parametrize(
    ("word", "script"),
    [
        ("привет", "Cyrillic"),
        ("ひらがな", "Hiragana"),
        ("東京", "Han"),
        ("안녕", "Hangul"),
        ("λόγος", "Greek"),
        ("कमल", "Devanagari"),
    ],
)
def test_a_wrong_character_is_of_the_same_script(word, script):
    for result in noised([word] * 20, "replace", 1):
        assert regex.fullmatch(rf"\p{{{script}}}{{{len(word)}}}", result)


def test_decomposed_accents_meet_the_same_noise():
    texts = ["Él leyó también über café"] * 50
    decomposed = noised([unicodedata.normalize("NFD", text) for text in texts], "all", 0.3)
    assert [unicodedata.normalize("NFC", text) for text in decomposed] == noised(texts, "all", 0.3)


@pytest.mark.parametrize("prob", [0.01, 0.1, 0.4])
@pytest.mark.parametrize("kind", SYNTHETIC)
def test_the_realised_rate_is_the_one_asked_for(kind, prob):
    # Letters that noise never draws, so every edit can be read off the result.
    word, count = "àéîõüçñå", 6000
    results = noised([word] * count, kind, prob)
    old = [[word.index(c) for c in result if c in word] for result in results]
    new = sum(character not in word for result in results for character in result)
    gone = sum(len(word) - len(places) for places in old)
    switches = sum(a > b for places in old for a, b in pairwise(places))

    def expected(*kinds, places=8):
        events = count * places * (prob / 4 * len(kinds) if kind == "all" else prob * (kind in kinds))
        return pytest.approx(events, abs=4 * events**0.5)

    assert (new, gone) == (expected("insert", "replace"), expected("delete", "replace"))
    assert switches == expected("switch", places=len(word) - 3)
    assert kind != "switch" or all(result[0] + result[-1] == "àå" for result in results)


def test_noise_depends_on_the_seed_and_the_line_number_alone():
    texts = ["Ein ziemlich langer Satz mit vielen Buchstaben"] * 6
    state, first = random.getstate(), noised(texts, "all", 0.2)
    assert random.getstate() == state
    assert len(set(first)) == 6
    assert first != noised(texts, "all", 0.2, seed=2)
    assert first[4:] == list(add_noise(texts[4:], NoiseSettings(prob=0.2), start=4))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_natural_noise(tmp_path, encoding):
    text = "Familie Famielie\nfu\u0308r\tfur für\n\nE-Mail Email\nallein\nFamilie Fammilie\n"
    (tmp_path / "list").write_text(text, encoding=encoding, newline="\r\n")
    words = read_word_list(tmp_path / "list")
    assert words == {"Familie": ["Famielie", "Fammilie"], "für": ["fur"], "E-Mail": ["Email"]}
    assert noised(["(für) dafür,  E-Mail für-dich"], "natural", 1, words=words) == [
        "(fur) dafür,  Email fur-dich"
    ]
    results = noised(["Familie allein"] * 4000, "natural", 0.3, words=words)
    assert results.count("Famielie allein") == pytest.approx(600, abs=90)
    assert results.count("Familie allein") == pytest.approx(2800, abs=120)


def test_a_list_without_misspellings_is_refused(tmp_path):
    (tmp_path / "list").write_text("Familie\n")
    with pytest.raises(InputError, match="lists no misspelling"):
        read_word_list(tmp_path / "list")


def test_the_command_is_a_filter(cli):
    text = "Ein langer Satz\u2028über Wörter 👍🏽\n\nnoch einer\n"
    printed = cli("noise", "--kind", "all", "--prob", "0.5", "--seed", "3", stdin=text).stdout
    assert printed.split("\n") == [*noised(text.split("\n")[:-1], "all", 0.5, seed=3), ""]
    assert "write 0.05" in cli("noise", "--kind", "all", "--prob", "5", fails=True).stderr
    assert "needs a word list" in cli("noise", "--kind", "natural", "--prob", "1", fails=True).stderr


@pytest.mark.parametrize(
    "saved",
    [
        "café,cafe,caffé\r\nmerci,mersi,\r\n,,\r\n",
        '"café";"cafe";"caffé"\n"merci";"mersi"\n',
        "café, cafe, caffé\nmerci, mersi\n",
        "Common French errors\t\n\nWord\tMisspellings\ncafé\tcafe caffé\nmerci\tmersi\n",
    ],
    ids=["commas", "quoted", "typed", "title and header"],
)
def test_a_word_list_as_people_save_it(tmp_path, saved):
    (tmp_path / "words.csv").write_bytes(saved.encode("utf-8-sig"))
    assert read_word_list(tmp_path / "words.csv") == {"café": ["cafe", "caffé"], "merci": ["mersi"]}


@given(
    st.dictionaries(
        st.text("abcé'-", min_size=1), st.lists(st.text("xyzß", min_size=1), min_size=1), min_size=1
    ),
    st.sampled_from(" \t,;"),
)
def test_word_lists_round_trip(tmp_path_factory, words, separator):
    file = tmp_path_factory.getbasetemp() / "words"
    file.write_text("".join(f"{separator.join([word, *wrong])}\n" for word, wrong in words.items()))
    assert read_word_list(file) == words


@given(st.lists(st.sampled_from([*WORDS, *EMOJI]), max_size=8), st.sets(st.sampled_from(WORDS), min_size=1))
def test_natural_noise_gives_each_listed_word_its_own_misspelling(tokens, listed):
    wrong = {word: f"typo{WORDS.index(word)}" for word in listed}
    words = {unicodedata.normalize("NFC", word): [typo] for word, typo in wrong.items()}
    line = ", ".join(tokens)
    assert noised([line], "natural", 1, words=words) == [", ".join(wrong.get(each, each) for each in tokens)]
    assert noised([line], "natural", 0, words=words) == [line]
