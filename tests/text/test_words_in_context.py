"""Spelling and chat are repaired only where the line and its document speak for it."""

import pytest

from tests.text.scripted import Scripted


def repaired(text, language="en", **parts):
    parts = {"case": False, "punctuation": False, "retry": False, "characters": False, **parts}
    return Scripted(f"{language}-es", str, parts).translated(text)[0]


@pytest.mark.parametrize(
    ("language", "typed", "meant"),
    [
        ("en", "i think its a good plan", "i think it's a good plan"),
        ("en", "ok ill be there at noon lol", "ok i'll be there at noon lol"),
        ("en", "lol your not going to like this", "lol you're not going to like this"),
        ("en", "we shud go back to skool", "we should go back to school"),
        ("en", "i was walkin home", "i was walking home"),
        ("en", "lol i loveit here", "lol i love it here"),
        (
            "en",
            "Teh dog ran to he dor adn bakred at the postmna.",
            "The dog ran to the door and barked at the postman.",
        ),
        ("en", "is this ur car", "is this your car"),
        ("en", "i know ur going to win", "i know you're going to win"),
        ("en", "He's gotta work today.", "He's got to work today."),
        ("en", "so whatcha think", "so what do you think"),
        ("en", "i wanna new phone", "i want a new phone"),
        ("en", "lol they ain't coming", "lol they aren't coming"),
        ("de", "ich hab grad ne Idee", "ich habe gerade eine Idee"),
        ("de", "das versteh ich nich", "das verstehe ich nicht"),
        ("de", "wenns regnet, bleiben wir hier", "wenn es regnet, bleiben wir hier"),
        ("de", "Das ist fuer die Schueler.", "Das ist für die Schüler."),
        ("de", "Die Strasße ist zu shcmal für dne Lastwgaen.", "Die Straße ist zu schmal für den Lastwagen."),
        ("fr", "chui pas là, jvois rien", "je suis pas là, je vois rien"),
        ("fr", "je pars pcq il pleut", "je pars parce qu'il pleut"),
    ],
)
def test_a_word_is_mended_where_its_line_speaks_for_it(language, typed, meant):
    assert repaired(typed, language) == meant


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "lol the cat licked its paws"),
        ("en", "i felt ill all week"),
        ("en", "Let u and w be two points of the plane."),
        ("en", "lol press a, b or c"),
        ("en", "i take vitamin b every day lol"),
        ("en", "The vase dates from the third century bc in Crete."),
        ("en", "The mash rests in the tun before the sparge."),
        ("en", "Thier Olsen met Wentz and Hoeg in Graz."),
        ("en", "she wrote donde esta el hospital central on the card"),
        ("en", "give the date as yyyy-mm-dd"),
        ("en", "The rim of each ear, lop ear and cup ear was cut in the following ear operations."),
        ("en", "i heard him say mar'okon twice lol"),
        ("en", "Run tar -xzf on the file."),
        ("de", "Bei 30 grad bleiben wir hier, ne?"),
        ("de", "Ich soll morgen kommen, sag es ihm."),
        ("de", "draußen sind es dreißig grad haha"),
        ("de", "ne das geht so nicht"),
        ("en", 'Here "teh" is a frequent typo of "the".'),
        ("fr", "il t'as vu dans le chai mdr"),
        ("fr", "je programme en c depuis hier mdr"),
        ("fr", "tu t'es trompé mdr"),
        ("fr", "je prends de la vitamine c le matin mdr"),
    ],
)
def test_a_word_that_is_right_where_it_stands_is_left_alone(language, line):
    assert repaired(line, language) == line


def test_a_short_word_in_a_shout_may_be_an_acronym():
    assert repaired("THE ATM NEAR THE BF PLANT IS BROKEN", case=True) == "THE ATM NEAR THE BF PLANT IS BROKEN"


def test_a_casual_document_speaks_for_a_repair_that_its_line_alone_does_not():
    line = "That was def the end."
    assert repaired(line) == line
    assert repaired(f"omg i loved it!! 😂\nlol same tbh\n{line}").endswith("That was definitely the end.")


def test_a_rare_word_that_its_document_repeats_is_meant():
    line = "we planted a new gadren today"
    assert repaired(line) == "we planted a new garden today"
    assert repaired(f"The gadren is a kind of sedge.\nEach gadren grows slowly.\n{line}").endswith(line)
