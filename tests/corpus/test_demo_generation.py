import os
import re
import subprocess
import sys
import unicodedata
from functools import cache
from itertools import combinations

import pytest

from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.demo.chat import typos
from jhu_robust.corpus.demo.generation import LANGUAGES, split_of
from jhu_robust.corpus.demo.lexicon import ADJECTIVES, CASUAL_ADJECTIVES, CASUAL_NOUNS, NOUNS, VERBS
from jhu_robust.corpus.demo.meaning import Clause, Pronoun, Sentence, Thing
from jhu_robust.corpus.demo.phrases import NAMES
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

PAIRS = [text for code in LANGUAGES for text in (f"{code}-en", f"en-{code}")]
FACE = r"[😂😭👍🔥😍🙄🤔]|[:;][()D]|xD|\^\^|<3"
LINK = r"\S*example\.(?:com|org)/\S+"


@cache
def corpus(pair, register, split="train", size=1500, seed=1):
    return list(generate(Pair.parse(pair), register, split, size, seed))


def folded(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


@pytest.mark.parametrize("register", ["plain", "chat"])
@pytest.mark.parametrize("pair", PAIRS)
def test_lines_are_distinct_tidy_and_of_moderate_length(pair, register):
    pairs = corpus(pair, register)
    assert len({source for source, _ in pairs}) == 1500
    assert all(line and line == " ".join(line.split()) for both in pairs for line in both)
    lengths = [len(both[Pair.parse(pair).index("en")].split()) for both in pairs]
    assert 9 <= sum(lengths) / len(lengths) <= 13
    assert max(lengths) <= 27


def test_a_smaller_corpus_is_a_prefix_and_another_seed_differs():
    assert corpus("de-en", "chat", size=40) == corpus("de-en", "chat")[:40]
    assert corpus("de-en", "chat", size=40) != corpus("de-en", "chat", size=40, seed=2)
    assert corpus("de-en", "chat", size=0) == []


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_another_process_generates_the_same(hash_seed):
    program = (
        "from jhu_robust.corpus.demo import generate; from jhu_robust.languages import Pair;"
        "print(ascii(list(generate(Pair('ja', 'en'), 'chat', 'train', 300))))"
    )
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == ascii(corpus("ja-en", "chat")[:300])


@pytest.mark.parametrize("language", LANGUAGES)
def test_splits_share_no_sentence_on_either_side(language):
    lines = {
        split: {
            folded(line)
            for seed, pair in enumerate((f"{language}-en", f"en-{language}"))
            for register in ("plain", "chat")
            for both in corpus(pair, register, split, 1500 if split == "train" else 200, seed)
            for line in both
        }
        for split in ("train", "valid", "test", "blind")
    }
    for first, second in combinations(lines.values(), 2):
        assert not first & second


def test_meanings_that_can_be_worded_alike_share_a_split():
    for noun in NOUNS:
        variants = [
            Sentence(Clause(Pronoun("she"), "see", Thing(noun))),
            Sentence(Clause(Pronoun("they"), "see", Thing(noun, "a"), "future", True), "whether"),
            Sentence(Clause(Thing(noun, "this", plural=True), "see", Pronoun("I"), time="today")),
        ]
        assert len({split_of(variant) for variant in variants}) == 1


@pytest.mark.parametrize(
    ("tables", "columns"),
    [
        ((NOUNS, CASUAL_NOUNS, NAMES), "en en_plural"),
        ((NOUNS, CASUAL_NOUNS, NAMES), "fr fr_plural"),
        ((NOUNS, CASUAL_NOUNS, NAMES), "de de_plural"),
        ((NOUNS, CASUAL_NOUNS, NAMES), "ja"),
        *(
            ((ADJECTIVES, CASUAL_ADJECTIVES), column)
            for column in ("en", "fr_masculine fr_feminine", "de", "ja")
        ),
        *(((VERBS,), column) for column in ("en en_past en_gerund", "fr", "de", "ja")),
    ],
)
def test_content_words_stay_distinct_even_when_misspelt(tables, columns):
    """The splits are disjoint only as long as this holds."""
    owners = {}
    for word, entry in (item for table in tables for item in table.items()):
        for form in (getattr(entry, column) for column in columns.split() if hasattr(entry, column)):
            for spelling in [form] if columns == "ja" else [folded(form), *map(folded, typos(form))]:
                assert owners.setdefault(spelling, word) == word, spelling


@pytest.mark.parametrize(
    ("pair", "pattern"),
    [
        ("fr-en", r"\b(pk|pq)\b"),
        ("fr-en", r"\bbcp\b"),
        ("fr-en", r"\btkt\b"),
        ("fr-en", r"\b(il|elle|on) (a|va) pas\b"),
        ("fr-en", r"\b(achete|mange|regarde) .* derniere\b|\bgateau\b"),
        ("fr-en", r"^[a-z].*\w$"),
        ("de-en", r"\bhab\b"),
        ("de-en", r"\bnen\b"),
        ("de-en", r"\bnich\b"),
        ("de-en", r"\bmuessen\b|\bkoennen\b"),
        ("ja-en", "www$|草"),
        ("ja-en", "ってる"),
        ("ja-en", "よーーー"),
        ("ja-en", "あんな|まりー"),
        ("en-fr", r"\bu\b"),
        ("en-de", r"\bur\b"),
        ("en-ja", r"\bgonna\b"),
        ("en-fr", r"([a-v])\1\1"),
        ("en-fr", r"\b(yseterday|yetserday|yesetrday|yestreday|yestedray|yesterady)\b"),
    ],
)
def test_noise_is_only_in_the_source_of_chat(pair, pattern):
    def matches(lines):
        return any(re.search(pattern, line) for line in lines)

    assert matches(source for source, _ in corpus(pair, "chat"))
    assert not matches(source for source, _ in corpus(pair, "plain"))
    assert not matches(target for _, target in corpus(str(Pair.parse(pair).reversed()), "chat"))


@pytest.mark.parametrize("pattern", [FACE, LINK, r"[!！]{2}"])
@pytest.mark.parametrize("pair", PAIRS)
def test_faces_links_and_shouting_are_kept_in_chat_and_absent_from_plain(pair, pattern):
    def find(line):
        return re.findall(pattern, line.replace("！", "!"))

    assert any(find(source) for source, _ in corpus(pair, "chat"))
    assert all(find(source) == find(target) for source, target in corpus(pair, "chat"))
    assert not any(find(line) for both in corpus(pair, "plain") for line in both)


def test_shouted_translations_are_in_capitals():
    shouted = [target for source, target in corpus("ja-en", "chat") if "！！" in source]
    assert shouted
    assert all(target.split("!")[0].isupper() for target in shouted)


@pytest.mark.parametrize(("slang", "translation"), [("mdr", "lol"), ("tkt", "don't worry"), ("flic", "cop")])
def test_slang_is_translated(slang, translation):
    targets = [target.lower() for source, target in corpus("fr-en", "chat") if slang in source.lower()]
    assert targets
    assert all(translation in target for target in targets)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Pair("fr", "de"), "plain", "train", 1), "no fr-de.*fr-en, en-fr, de-en, en-de, ja-en, en-ja"),
        ((Pair("fr", "en"), "formal", "train", 1), "plain, chat"),
        ((Pair("fr", "en"), "plain", "dev", 1), "train, valid, test, blind"),
        ((Pair("fr", "en"), "plain", "train", -1), "not -1"),
        ((Pair("fr", "en"), "plain", "train", 10**12), "to 1,000,000 pairs"),
    ],
)
def test_impossible_requests_are_refused_before_iteration(arguments, message):
    with pytest.raises(InputError, match=message):
        generate(*arguments)
