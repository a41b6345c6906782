import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.languages import Pair
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.spans import WORD
from jhu_robust.text.stages.choice import Model, Preparation, stage_list
from jhu_robust.text.stages.lexicon_spelling import LexiconSpelling
from jhu_robust.text.stages.rare_words import read_lexicon, write_lexicon
from jhu_robust.text.stages.stage import piece_of, training_text
from tests.text.scripted import Scripted


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    file = tmp_path_factory.mktemp("lexicon") / "words"
    write_lexicon(file, ["Tom voit la maison"] * 60 + ["Un été marron, la raison"] * 3 + ["saison 猫が"])
    return read_lexicon(file, rare_below=2)


def mend(lexicon, text):
    return LexiconSpelling(Pair("fr", "en"), lexicon).changed([piece_of(text)])[0].text


def hidden_pair(lexicon, *pair):
    stages = stage_list(Model(Pair("fr", "en"), Preparation(True, True, lexicon)), harden=False)
    return training_text(stages, [pair])[0]


def marked(text):
    return text.replace("§", PLACEHOLDER)


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("la masion, la maisn, la maiison, la xaison", "la maison, la maison, la maison, la maison"),
        ("un ete marrrrron", "un été marron"),
        ("Tpm voit Macron", "Tom voit Macron"),
        ("la saison", "la saison"),
        ("TPM 2011 zzzzzz 犬が", "TPM 2011 zzzzzz 犬が"),
    ],
)
def test_only_unseen_words_near_a_common_one_are_mended(lexicon, typed, mended):
    assert mend(lexicon, typed) == mended


def test_training_hides_the_rare_words_that_the_target_has_too(lexicon):
    pair = (
        "Tom voit Tariq Ramadan, la toxicité, un boulet :)",
        "Tom sees Tariq Ramadan, the toxicity, a dimwit :)",
    )
    assert hidden_pair(lexicon, *pair) == (
        marked("Tom voit §, la §, un boulet §"),
        marked("Tom sees §, the §, a dimwit §"),
    )


@pytest.mark.parametrize(
    ("line", "given", "translation"),
    [
        ("Tom voit Fillon.  > La masion :)", ["Tom voit §.", "La maison"], "Tom sees Fillon. > The house :)"),
        (
            "TOM VOIT FILLON http://a.fr/b.  ## LA MAISON",
            ["Tom voit §.", "La maison"],
            "TOM SEES FILLON http://a.fr/b. ## THE HOUSE",
        ),
    ],
)
def test_a_line_on_its_way_to_a_model_and_back(lexicon, line, given, translation):
    answers = iter([marked("Tom sees §."), "The house"])
    model = Scripted("fr-en", lambda _: next(answers), False, split_above=10, keep_case=["upper"])
    found = model.trained_with(True, True, lexicon, limit=99).translated(line)
    assert found == (translation, list(map(marked, given)))


@given(st.integers(0, 5), st.sampled_from("aeiomnrs"))
def test_any_single_slip_is_mended(lexicon, at, letter):
    start, rest = "maison"[:at], "maison"[at:]
    slips = {start + rest[1:], start + letter + rest, start + letter + rest[1:]}
    slips.add(start + rest[1:2] + rest[0] + rest[2:])
    assert {mend(lexicon, slip) for slip in slips - {"raison", "saison"}} == {"maison"}


@given(st.lists(st.text("abcéA", min_size=1, max_size=4), min_size=1), st.text("abceéAÉ1 ,猫"))
def test_mending_gives_only_known_words_and_leaves_the_rest(tmp_path_factory, training, line):
    file = tmp_path_factory.getbasetemp() / "lexicon"
    write_lexicon(file, training)
    lexicon, known = read_lexicon(file, rare_below=1), {word.lower() for word in training}
    mended = mend(lexicon, line)
    assert WORD.split(mended) == WORD.split(line)
    for old, new in zip(WORD.findall(line), WORD.findall(mended), strict=True):
        assert lexicon.is_rare(old) == (old.lower() not in known)
        assert new == old or (old.lower() not in known and new.lower() in known)


def test_common_numbers_are_copied_only_if_asked_and_are_hidden_only_where_both_sides_have_them(tmp_path):
    write_lexicon(file := tmp_path / "words", ["il a 3 chats à 10:30"] * 5)
    assert not read_lexicon(file, rare_below=2).is_rare("3")
    copying = read_lexicon(file, rare_below=2, copy_numbers=True)
    hidden = hidden_pair(copying, "il a 3 chats à 10:30", "he has three cats at 10:30")
    assert hidden == (f"il a 3 chats à {PLACEHOLDER}", f"he has three cats at {PLACEHOLDER}")


def test_a_second_stage_adds_its_words_and_counts_no_text_twice(tmp_path):
    write_lexicon(first := tmp_path / "first", ["le chat", "le chien"])
    write_lexicon(same := tmp_path / "same", ["le chien"], first)
    write_lexicon(more := tmp_path / "more", ["mdr le chat mdr"], first)
    assert same.read_bytes() == first.read_bytes()
    assert [read_lexicon(more, rare_below=2).is_rare(word) for word in ("le", "chat", "mdr")] == [
        False,
        True,
        False,
    ]


def test_a_shouted_line_gets_its_sharp_s_back(tmp_path):
    write_lexicon(
        file := tmp_path / "words", ["Ich weiß, dass er heiß isst", "Er weiß, dass sie daß schreibt"]
    )
    lexicon = read_lexicon(file, rare_below=1)
    model = Scripted("de-en", str, False, rare_words=()).trained_with(True, True, lexicon)
    model.translated("WEISS ER, DASS ER HEISS ISST")
    assert model.translated("Herr Weiss isst")[1] == ["Weiß er, dass er heiß isst", "Herr Weiss isst"]
