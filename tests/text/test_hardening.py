"""What a hardened model is given, and what becomes of its answers. The model is a function of the test."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.errors import InputError
from jhu_robust.system.staged import Staged
from jhu_robust.text.markers import GAP, PLACEHOLDER
from jhu_robust.text.settings import PARTS, hardening
from jhu_robust.text.stages.stage import training_text
from tests.text.scripted import LACKED, Scripted


def translated(line, pair="en-fr", answer=str, beam=None, **parts):
    """By default the model copies, so the result shows the repairs."""
    return Scripted(pair, answer, parts).translated(line, beam)


REPAIRS = [
    (
        "spelling",
        "en",
        "The goverment has anounced a new progam.",
        "The government has announced a new program.",
    ),
    ("spelling", "en", "I dont think it is sooooo good.", "I don't think it is so good."),
    ("spelling", "en", "It’s true that I dont know.", "It’s true that I don’t know."),
    ("spelling", "fr", "Il est deja parti avec l'odrinateur.", "Il est déjà parti avec l'ordinateur."),
    ("spelling", "de", "Das ist ein wichtgies Ergebnis.", "Das ist ein wichtiges Ergebnis."),
    ("chat", "en", "Idk if u r coming, pls call.", "I don't know if you are coming, please call."),
    ("chat", "fr", "Dsl, c trop tard pr moi.", "Désolé, c'est trop tard pour moi."),
    ("spelling", "el", "Ο άνθρωππος είναι εδώ.", "Ο άνθρωπος είναι εδώ."),
    ("chat", "de", "Das geht vllt morgen.", "Das geht vielleicht morgen."),
    ("case", "en", "we saw paris and i liked nasa.", "We saw Paris and I liked NASA."),
    ("case", "en", "wHy Do PeOpLe WrItE LiKe ThIs?", "Why do people write like this?"),
    ("case", "de", "das haus ist alt.", "Das Haus ist alt."),
    (
        "punctuation",
        "en",
        "We left early ,it was cold.They stayed .",
        "We left early, it was cold. They stayed.",
    ),
    ("characters", "fr", "Ma sœur est naïve.", "Ma soeur est naive."),
]


@pytest.mark.parametrize(("part", "language", "line", "repaired"), REPAIRS)
def test_each_part_repairs_its_kind_of_noise_and_can_be_switched_off(part, language, line, repaired):
    others = dict.fromkeys(PARTS, False)
    assert translated(line, f"{language}-es", **others | {part: True})[0] == repaired
    assert translated(line, f"{language}-es", **others)[0] == line


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Dr. Kowalczyk of the IMO met Ms. Nguyen in the U.S. on 3 May."),
        ("en", "Plan B needs vitamin C, a u-turn and 5 k of iPhone storage (see point (u))."),
        ("en", "Set user_name in main.c, and then let y be r times n."),
        ("en", "Its tail was well hidden, as they were ill."),
        ("en", "Henry VIII and the USA"),
        ("en", "Save your changes"),
        ("fr", "L'homme qu'il a vu aujourd'hui n'était pas là, ou s'était caché."),
        ("de", "Die Straße zur Schifffahrt ist größer als die Maße."),
        ("en", "He works for UNESCO and studies AIDS at the WHO, like Jean DUPONT at Super Bowl XXXIII."),
        ("en", "NATO, EU"),
        ("en", "Theu Hansen wrote it."),
        ("en", "Ty Cobb met U Thant, Mr. Deng and Stephen D. Oliner of Gautier, Miss. at the paper (Bild)."),
        ("en", "I was stung by a bee."),
        ("en", "Smith v Jones took two mins, with n = 5 and r = 2."),
        ("en", "Use System.Console or java.util.List, and run git add . to stage it."),
        ("en", "x = foo(a,bb) # some code"),
        ("en", "two more items"),
        ("en", "Add 1½ cups of milk."),
        ("en", "a'" * 600 + "a b"),
        ("fr", "J'avais une poêle à frire. Qu'a dit le Pr Martin sur la cote de M. Tripodi ?"),
        ("de", "Was isst du? Die Ware mochte ich nicht, und wir fuhren zu Jo Lammer."),
        ("tr", "İyi günler, İzmir çok güzel."),
        ("tr", "İZMİR ÇOK GÜZEL BİR ŞEHİR."),
        ("ar", "شكراً جزيلاً على المساعدة."),
        ("zh", "CPU和GPU的区别。"),
        ("ja", "今日はNASAの発表があります。"),
        ("el", "Ο δρόμος είναι μεγάλος."),
        ("sw", "Habari za asubuhi rafiki yangu."),
    ],
)
def test_clean_text_is_left_as_it_is(language, line):
    assert translated(line, f"{language}-{language}")[0] == line


def test_accents_that_are_typed_as_marks_of_their_own_are_no_slips():
    line = "Je suis très étonné à côté du musée."
    assert translated(unicodedata.normalize("NFD", line), "fr-es")[0] == line


def test_a_number_with_a_character_that_the_model_lacks_stays_whole():
    text, given = translated("Add 1¾ cups of milk.", retry=False)
    assert (text, given[-1]) == ("Add 1¾ cups of milk.", "Add X1 cups of milk.")


def test_a_shout_is_translated_calmly_and_shouted_back():
    line = "WE LOVE PARIS, SEE https://example.com/Ab"
    text, given = translated(line)
    assert text == line and "We love Paris, see X1." in given
    assert translated("WE LOVE PARIS.", keep_case=[])[0] == "We love Paris."


def test_either_setting_can_keep_a_shout_from_coming_back():
    assert Scripted("en-fr", str, True, keep_case=()).translated("WE LOVE PARIS.")[0] == "We love Paris."


def test_the_model_always_gets_a_stop_and_only_careless_text_keeps_it():
    assert translated("Save your changes", retry=False) == ("Save your changes", ["Save your changes."])
    assert translated("Made in the USA", answer=lambda _: "Fait aux É.-U.")[0] == "Fait aux É.-U."
    assert translated("do you know the way")[0] == "Do you know the way?"


def test_each_sentence_is_translated_alone_and_only_once():
    line = "It rains. We stay. It rains."
    assert translated(line) == (line, ["It rains.", "We stay."])
    assert translated(line, sentences=False, retry=False)[1] == [line]


def test_spans_follow_their_stand_ins_when_the_model_reorders_them():
    def passive(piece):
        return "X2 est bloqué par x 1." if "blocked" in piece else piece

    assert translated("😂 Then @ann blocked @bob today.", answer=passive)[0] == "😂 @bob est bloqué par @ann."


def test_the_stand_in_is_one_that_the_model_is_measured_to_copy():
    text, given = translated(
        "Ask @ann about the X1.", answer=lambda piece: piece.replace("X", "Y"), retry=False
    )
    assert (text, given[-1]) == ("Ask @ann about the Y1.", "Ask [1] about the X1.")
    assert translated("Ask @ann about the X1.", retry=False)[1][-1] == "Ask X2 about the X1."


def test_a_model_that_copies_nothing_still_loses_no_span():
    text, given = translated("Please ask @ann about it.", answer=lambda _: "Demandez cela demain.")
    assert (text, given[-1]) == ("Demandez @ann cela demain.", "Please ask about it.")


def test_what_the_vocabulary_lacks_is_carried_over():
    def drops(piece):
        return "".join(each for each in piece if each not in LACKED)

    line = "We met in Łódź ~ twice."
    assert translated(line, answer=drops)[0] == line
    assert translated(line, answer=drops, characters=False)[0] != line


def test_a_letter_that_the_model_cannot_write_is_filled_in():
    answer = f"{GAP} Paris, ma s{GAP}ur est na{GAP}ve {GAP} zzq{GAP}."
    assert (
        translated("In Paris my sister is naive.", answer=lambda _: answer)[0]
        == "À Paris, ma sœur est naïve zzq."
    )


LOOP = " ".join(["oui"] * 30)


@pytest.mark.parametrize("first", ["", LOOP, "We stay at home, and they go out."])
def test_a_broken_translation_gives_way_to_the_next_of_a_wider_search(first):
    line = "We stay at home, and they go out."
    for beam in (1, 4):
        found = translated(line, answer=lambda _: [first, "Nous restons."], beam=beam)
        assert found == ("Nous restons.", [line] * 2)
    assert translated(line, answer=lambda _: [first, "Nous restons."], retry=False)[0] == first


def test_where_the_search_does_not_help_the_halves_are_translated():
    answers = {
        "We stay at home,": "Nous restons.",
        "and they go out.": "et ils sortent sortent sortent sortent",
    }
    line = "We stay at home, and they go out."
    assert (
        translated(line, answer=lambda piece: answers.get(piece, LOOP))[0] == "Nous restons, et ils sortent"
    )
    assert translated(line, answer=lambda _: "")[0] == line


def test_a_source_that_repeats_itself_may_be_translated_so():
    assert translated("No no no no no.", answer=lambda _: "Non non non non non.")[0] == "Non non non non non."


SPANS = ["😂", "https://example.com/a_B?c=1", "@ann", "<b>", "☃", PLACEHOLDER]
WORDS = [
    "u",
    "HELLO",
    "teh",
    "world.",
    "X1",
    "l'",
    "ß",
    "İ",
    "(",
    "?",
    "日本",
    "\t",
    "\r",
    "\u200b",
    "12",
    *SPANS,
]


@given(st.lists(st.sampled_from(WORDS), max_size=8), st.sampled_from(["", "X1 X1 X2", "mot", LOOP, None]))
def test_whatever_the_model_answers_each_span_comes_back_once(words, answer):
    text, _ = translated(" ".join(words), answer=lambda piece: piece if answer is None else answer)
    assert [text.count(span) for span in SPANS] == [words.count(span) for span in SPANS]
    assert "\n" not in text


def test_training_text_is_repaired_as_the_input_will_be():
    pairs = [("idk, ask @ann today 😂", "Demande à @ann demain 😂"), ("Ask @ann today.", "Demande-lui.")]
    assert training_text(Staged(Scripted("en-fr", str, True)).stages, pairs) == [
        ("I don't know, ask X1 today", "Demande à X1 demain"),
        ("Ask today.", "Demande-lui."),
    ]


def test_an_unknown_part_is_named():
    with pytest.raises(InputError, match=r"no part 'speling'.*spelling"):
        hardening({"speling": False})
