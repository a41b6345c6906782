"""A chat model's answer is cleaned and judged, and a right translation is left as it is."""

import pytest

from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.text.prompts.answers import Fault, fault_of, has_chatter, has_run_away, translation_in

PAIR, SOURCE, RIGHT = Pair("fr", "en"), "Le chat dort. Il rêve.", "The cat sleeps. It dreams."


@pytest.mark.parametrize(
    "answer",
    [
        f"<think>\nA cat.\n\nEasy.\n</think>\n\n{RIGHT}",
        f"The template has opened the tag.</think>{RIGHT}",
        f"<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>{RIGHT}",
        f"Translation: {RIGHT}",
        f"**English translation:**\n\n{RIGHT}",
        f"English: {RIGHT}",
        f'Sure! Here is the translation into English:\n"{RIGHT}"',
        f"Voici la traduction : {RIGHT}",
        f"{RIGHT}\n\nNote: `chat` can also mean a conversation.",
        f"{RIGHT} (Note: this is literal.)",
        f"{RIGHT}\n\nLet me know if you need more!",
        "The cat sleeps.\nIt dreams.",
        f"<p>{RIGHT}</p>",
        f'```json\n{{"text": "{RIGHT}"}}\n```',
    ],
)
def test_the_translation_is_taken_out_of_an_answer(answer):
    assert translation_in(answer, SOURCE, PAIR) == RIGHT


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Traduction : le chat dort.", "Translation: the cat sleeps."),
        (
            "Voici la traduction du livre : elle est belle.",
            "Here is the translation of the book: it is fine.",
        ),
        ("Anglais : trois heures par semaine.", "English: three hours a week."),
        ("« Le chat dort. »", '"The cat sleeps."'),
        ("Il dort (note : il est vieux).", "It sleeps (note: it is old)."),
        ("Désolé, je ne peux pas vous aider avec cela.", "Sorry, I can't help you with that."),
        ("Je ne sais pas traduire ce mot.", "I cannot translate this word."),
        ("En tant qu'IA, je refuse.", "As an AI, I refuse."),
        ("La balise <think> est nouvelle.", "The tag <think> is new."),
        ("Ha ha ha ha ha !", "Ha ha ha ha ha!"),
        ("Jean-Luc Mélenchon", "Jean-Luc Mélenchon"),
    ],
)
def test_what_the_source_says_is_no_chatter(source, translation):
    assert translation_in(translation, source, PAIR) == translation
    assert not fault_of(translation, source, PAIR) and not has_chatter(translation, source, PAIR)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("I'm sorry, but I can't assist with that request.", Fault.REMARK),
        ("Please provide the French text.", Fault.REMARK),
        ("I am happy to translate from French to English.", Fault.REMARK),
        ("The cat the cat the cat the cat the cat", Fault.LOOP),
        ("", Fault.LOOP),
        (
            "Cats sleep for up to sixteen hours a day, mostly in short naps, "
            "and many of them seem to dream of hunting mice or birds.",
            Fault.TOO_LONG,
        ),
        ("Le chat dort dans le jardin, et il rêve.", Fault.LANGUAGE),
        ("Die Katze schläft im Garten und träumt von Fischen.", Fault.LANGUAGE),
    ],
)
def test_an_answer_that_is_no_translation_has_a_fault(answer, fault):
    assert fault_of(answer, SOURCE, PAIR) is fault


def test_only_a_useless_answer_is_ended_early():
    useful = [
        "",
        "The cat",
        "Here is the translation of the French text into English, as you have asked:\n\nThe",
    ]
    useful += [
        "<think>" + "Is it a cat, or is it a conversation, and who might be dreaming here, I wonder now?"
    ]
    assert not any(has_run_away(each, SOURCE, PAIR) for each in useful)
    assert all(has_run_away(each, SOURCE, PAIR) for each in ("The cat " * 5, f"{RIGHT}\n\nNote: a"))


def test_check_warns_of_chatter_in_an_output_from_elsewhere(cli, tmp_path):
    write_lines(tmp_path / "s.fr", [SOURCE, "Il pleut.", "Traduction : oui."])
    write_lines(tmp_path / "out.txt", [RIGHT, "Translation: It is raining.", "Translation: yes."])
    done = cli("check", "out.txt", "--source", "s.fr", "--pair", "fr-en", cwd=tmp_path)
    assert "preamble or remark seems to stand in 1 translation; the first is segment 2" in done.stderr
