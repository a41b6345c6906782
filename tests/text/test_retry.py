"""A translation that has lost a stand-in, a clause or a quoted word leads to another try."""

import cProfile
import pstats

import pytest

from tests.text.scripted import Scripted


def translated(line, answers, harden=None):
    """The model copies any text that `answers` lacks. Gives the translation and the texts asked for."""
    translation, given = Scripted("en-fr", lambda text: answers.get(text, text), harden).translated(line)
    return translation, [text for text in given if text in answers]


def test_a_candidate_that_has_kept_its_stand_in_is_preferred():
    answers = {"Ask X1 about it.": ["Demandez donc.", "Parlez-en.", "Demandez à X1."]}
    assert translated("Ask @ann about it.", answers)[0] == "Demandez à @ann."
    assert "Demandez à" not in translated("Ask @ann about it.", answers, {"retry": False})[0]


def test_a_stand_in_that_is_lost_with_its_sentence_costs_no_wider_search():
    answers = {
        "It broke. Ask X1 now.": "Il est cassé.",
        "It broke.": "Il est cassé.",
        "Ask X1 now.": "Voyez X1.",
    }
    assert translated("It broke. Ask @ann now.", answers) == ("Il est cassé. Voyez @ann.", list(answers))


def test_a_copy_keeps_its_spacing():
    line = "My new desk  They sent the wrong one"
    assert Scripted("en-fr").translated(line) == (line, [line])


def test_a_whole_translation_costs_no_further_try():
    answers = {
        "Ask X1 about it, and tell me what she says.": "Demandez à X1, et dites-moi ce qu'elle en dit."
    }
    assert len(translated("Ask @ann about it, and tell me what she says.", answers)[1]) == 1


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ("If it rains all day,", "we will stay at home and read a book.", "S'il pleut toute la journée."),
        ("We have opened a new shop in Lyon,", "so drop by soon.", "Nous avons ouvert un magasin à Lyon."),
    ],
)
def test_a_dropped_clause_is_translated_on_its_own(first, second, answer):
    answers = {f"{first} {second}": answer, first: answer, second: "nous serons tous à la maison."}
    assert translated(f"{first} {second}", answers)[0] == f"{answer[:-1]}, nous serons tous à la maison."


def test_a_terse_translation_stands_if_its_clauses_are_no_longer():
    line = "As a matter of actual fact, that is not the case at all."
    answers = {line: "En fait, c'est faux.", line[:27]: "En fait,", line[28:]: "pas du tout."}
    assert translated(line, answers) == ("En fait, c'est faux.", list(answers))


@pytest.mark.parametrize("answer", ["Il a crié « et a fui ».", "Il a crié « » et a fui."])
def test_a_lost_quoted_word_is_translated_on_its_own(answer):
    answers = {
        'He cried "fire" and fled.': answer,
        'He cried "X1" and fled.': "Il a crié « X1 » et a fui.",
        "fire": "Au feu.",
    }
    assert translated('He cried "fire" and fled.', answers)[0] == "Il a crié « Au feu » et a fui."


@pytest.mark.parametrize("answer", ["un mot ", "X1 un X1 mot "])
def test_putting_back_lost_spans_takes_linear_work(answer):
    def calls(count):
        model = Scripted("en-fr", lambda text: text if len(text) < 99 else answer * count, {"retry": False})
        with cProfile.Profile() as profile:
            assert model.translated("see @ann " * count + "now")[0].count("@ann") == count
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(800) < 5 * calls(200)
