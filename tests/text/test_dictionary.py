"""Looking rare words up, in JMdict and in a user's table, and teaching a model to follow terms."""

import random
from itertools import product
from types import SimpleNamespace

import pytest

from jhu_robust.corpus.stored import store_pairs
from jhu_robust.languages import Pair
from jhu_robust.text.dictionary.alignment import links
from jhu_robust.text.dictionary.dictionary import Dictionary, store_terms
from jhu_robust.text.dictionary.steps import LearnDictionary
from jhu_robust.text.dictionary.teaching import teachable_words, with_terms_taught
from jhu_robust.text.terms.inline import INLINE_TERM, without_inline_terms

ANIMALS = {"dog": "Hund", "horse": "Pferd", "rabbit": "Hase", "goat": "Ziege"}
ACTIONS = {"sleeps": "schläft", "jumps": "springt", "waits": "wartet"}
PAIRS = [(f"The {a} {b}.", f"Es {ACTIONS[b]} der {ANIMALS[a]}.") for a, b in product(ANIMALS, ACTIONS)]


@pytest.fixture
def learned(tmp_path):
    def learn(pair, pairs=(), name=None, table=None, is_whole=True):
        for folder in ("corpus", "dictionary"):
            (tmp_path / folder).mkdir()
        corpus = SimpleNamespace(
            path=tmp_path / "corpus", summary={"pairs": store_pairs(tmp_path / "corpus", pairs)}
        )
        if table:
            store_terms(tmp_path / "table", table)
        step = SimpleNamespace(
            pair=Pair.parse(pair),
            corpora=[corpus],
            dictionary=name,
            table=table and SimpleNamespace(path=tmp_path / "table"),
            has_all_training_text=is_whole,
        )
        LearnDictionary.run(
            step, SimpleNamespace(output=tmp_path / "dictionary", cores=1, report=lambda *_: None)
        )
        return Dictionary(tmp_path / "dictionary")

    return learn


def looked_up(dictionary, text, rare_below=3):
    return {text[each.start : each.end]: each.targets[0] for each in dictionary.rare_words(text, rare_below)}


@pytest.mark.parametrize(
    ("text", "word", "sense"),
    [
        ("新しい冷蔵庫を買った。", "冷蔵庫", "refrigerator"),
        ("ｽﾏﾎを落とした。", "ｽﾏﾎ", "smartphone"),
        ("ツイッターで見た。", "ツイッター", "Twitter"),
        ("財布を盗まれた。", "盗ま", "steal"),
        ("佐藤さんが来た。", "佐藤", "Sato"),
        ("夏目漱石を読む。", "夏目漱石", "Soseki Natsume"),
        ("金沢大学に行く。", "金沢大学", "Kanazawa University"),
        ("菊池彩花が勝った。", "菊池彩花", "Ayaka Kikuchi"),
        ("エクスペディアで探す。", "エクスペディア", "Expedia"),
        ("自動販売機で買う。", "自動販売機", "vending machine"),
        ("ズンドコベロンチョが好き。", "ズンドコベロンチョ", "Zundokoberoncho"),
        ("😂 \U00100100で宿題をする。", "宿題", "homework"),
    ],
)
def test_a_japanese_word_is_found_in_any_form(learned, text, word, sense):
    assert looked_up(learned("ja-en", name="jmdict"), text)[word] == sense


def test_the_place_in_the_sentence_chooses_the_sense(learned):
    dictionary = learned("en-ja", name="jmdict")
    assert looked_up(dictionary, "It is a bear.")["bear"] in ("熊", "クマ", "くま")
    assert (
        looked_up(dictionary, "We will fly.")["fly"] == "飛ぶ" != looked_up(dictionary, "It is a fly.")["fly"]
    )


def test_english_words_phrases_and_names_are_looked_up_into_japanese(learned):
    found = looked_up(learned("en-ja", name="jmdict"), "The refrigerators and a washing machine in Chicago.")
    assert found == {"refrigerators": "冷蔵庫", "washing machine": "洗濯機", "Chicago": "シカゴ"}


def test_the_training_text_chooses_among_senses_and_makes_a_word_familiar(learned):
    dictionary = learned("ja-en", [("冷蔵庫は白い。", "The fridge is white.")] * 4, "jmdict")
    assert looked_up(dictionary, "冷蔵庫だ。", rare_below=5) == {"冷蔵庫": "fridge"}
    assert looked_up(dictionary, "冷蔵庫だ。", rare_below=4) == {}


def test_a_line_that_is_too_long_for_sudachi_is_looked_up_whole(learned):
    assert len(learned("ja-en", name="jmdict").rare_words("冷蔵庫だ。" * 4000, 3)) == 4000


def test_a_users_table_serves_only_its_rare_words(learned):
    table = [("dog", "Köter"), ("otter", "Otter"), ("badger", "Dachs"), ("badger", "Grimbart")]
    dictionary = learned("en-de", [*PAIRS, *[("A badger.", "Ein Grimbart.")] * 2], table=table)
    assert looked_up(dictionary, "The dog, two otters, a badger and a newt.") == {
        "otters": "Otter",
        "badger": "Grimbart",
    }


def test_a_model_whose_training_text_is_unknown_is_taken_to_know_common_words(learned):
    dictionary = learned("en-de", table=[("house", "Haus"), ("axolotl", "Axolotl")], is_whole=False)
    assert looked_up(dictionary, "An axolotl in the house.", rare_below=100) == {"axolotl": "Axolotl"}


def test_words_are_aligned_against_the_order_of_the_sentence():
    pairs = [([a, b], [ACTIONS[b], ANIMALS[a]]) for a, b in product(ANIMALS, ACTIONS)]
    assert {(pairs[n][0][row], pairs[n][1][column]) for n, row, column in links(pairs)} == {
        *ANIMALS.items(),
        *ACTIONS.items(),
    }
    assert list(links([([], ["Hund"])])) == []


def test_training_text_gets_only_terms_that_its_target_has_also_as_lemmas(learned):
    dictionary, taught = learned("en-de", PAIRS), set()
    for seed, (source, target) in enumerate(PAIRS * 10):
        words = teachable_words(source, target, dictionary)
        text = with_terms_taught(source, target, words, dictionary.pair, random.Random(seed))
        assert without_inline_terms(text) == source
        assert text == with_terms_taught(source, target, words, dictionary.pair, random.Random(seed))
        taught |= {(words.strip(), term.strip()) for words, term in INLINE_TERM.findall(text)}
    lemmas = {("sleeps", "schlafen"), ("jumps", "springen"), ("waits", "warten")}
    assert taught == {*ANIMALS.items(), *ACTIONS.items(), *lemmas}
