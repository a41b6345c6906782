import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.text.stages.sentences import join_pieces, split_line
from tests.text.scripted import Scripted


@pytest.mark.parametrize(
    ("language", "limit", "line", "pieces"),
    [
        ("en", 99, "Short. Stays whole.", ["Short. Stays whole."]),
        ("en", 99, " \t", []),
        ("en", 30, "Mr. Li paid 3.50 e.g. today. ok!! bye", ["Mr. Li paid 3.50 e.g. today.", "ok!!", "bye"]),
        ("en", 20, 'He said "Go." She went.', ['He said "Go."', "She went."]),
        ("fr", 20, "« Va ! » Il part… Fin", ["« Va ! »", "Il part…", "Fin"]),
        ("ja", 8, "「行く。」猫です！はい", ["「行く。」", "猫です！", "はい"]),
        ("en", 20, "one two three, four five six", ["one two three,", "four five six"]),
        ("en", 12, "one two three four", ["one two", "three four"]),
        ("en", 5, "👩‍👩‍👧👩‍👩‍👧", ["👩‍👩‍👧", "👩‍👩‍👧"]),
    ],
)
def test_where_a_line_is_cut(language, limit, line, pieces):
    assert split_line(line, language, len, limit) == pieces


@pytest.mark.parametrize("gap", ["  ", "\t", "\t\t", " \xa0", "\xa0\xa0", "\u3000\u3000", " " * 9])
@pytest.mark.parametrize(
    "sentence",
    [
        "Please do not_open the door.",
        "We never went to_Paris.",
        "You should not..._drive today.",
        "We never went to_The Hague.",
        "Do not think that_I agree.",
        "Never give_Aspirin to them.",
    ],
)
def test_spaces_end_no_sentence(sentence, gap):
    first = sentence.replace("_", gap)
    line = f"{first}{gap}It is late."
    assert split_line(line, "en", len, 99, split_above=0) == [first, "It is late."]
    _, given = Scripted("en-fr", str, {"retry": False}).translated(line)
    assert [each.split() for each in given] == [
        sentence.replace("_", " ").split(),
        ["It", "is", "late."],
    ]


def test_split_above_cuts_at_sentence_ends_only():
    assert split_line("One, two and three. Four.", "en", len, 99, split_above=5) == [
        "One, two and three.",
        "Four.",
    ]


@given(st.text(st.sampled_from('ab .!?,。»"\u0301\t') | st.characters(), max_size=80), st.integers(1, 20))
def test_pieces_fit_and_lose_nothing(line, limit):
    pieces = split_line(line, "en", len, limit)
    assert all(0 < len(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(line.split())


def test_rejoining_follows_the_target_script():
    assert join_pieces(["One.", "", "Two."], "en") == "One. Two."
    assert join_pieces(["猫です。", "OK", "go", "はい"], "ja") == "猫です。OK goはい"


@pytest.mark.parametrize(
    ("language", "line", "pieces"),
    [
        ("fr", "Un titre  Puis le texte", ["Un titre", "Puis le texte"]),
        ("fr", "Mon avis   J'aime bien  > pas moi", ["Mon avis", "J'aime bien", "> pas moi"]),
        ("de", "Kurze Frage  Wer kennt das", ["Kurze Frage", "Wer kennt das"]),
        ("de", "Nehmen  Sie nie  Tabletten", ["Nehmen  Sie nie  Tabletten"]),
        ("en", "Do Not Leave  Your Child Alone", ["Do Not Leave  Your Child Alone"]),
        ("en", "Stop if x  > 5", ["Stop if x  > 5"]),
    ],
)
def test_a_lost_line_break_is_known_by_the_word_after_it(language, line, pieces):
    assert split_line(line, language, len, 99, split_above=0) == pieces
