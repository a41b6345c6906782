"""Which stages a system gets, what `explain` says of them, and what a stage knows of its pieces."""

import json

import pytest

from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.errors import EngineError, InputError
from jhu_robust.system import Change, Stage, System, staged
from jhu_robust.system.description import Description
from jhu_robust.system.staged import Staged
from jhu_robust.text.markers import GAP
from jhu_robust.text.stages import spans
from tests.text.scripted import LACKED, Scripted

WORDS = {"Take": "Prenez", "red": "rouge", "Red": "Rouge", "the": "la", "pill": "pilule", "now": "maintenant"}


def lossy(piece):
    """Translates word for word, and drops tags, emoji and the characters that it lacks."""
    piece = piece.replace("<b>", "").replace("</b>", "").replace("red pill", "pill red")
    words = ("".join(each for each in word if each not in f"{LACKED}😂") for word in piece.split())
    return " ".join(filter(None, (WORDS.get(word, word) for word in words)))


LINE = "Take 50 µg of the <b>red</b> pill now pls 😂"


@pytest.mark.parametrize(
    ("harden", "translation"),
    [
        (False, "Prenez 50 g of la pilule rouge maintenant pls"),
        (None, "Prenez 50 µg of la pilule <b>rouge</b> maintenant pls 😂"),
        (True, "Prenez 50 µg of la pilule <b>rouge</b> maintenant please 😂"),
    ],
)
def test_text_is_carried_by_default_and_only_hardening_rewrites_it(harden, translation):
    assert Scripted("en-fr", lossy, harden).translated(LINE)[0] == translation


def test_the_bare_model_gets_the_line_once_and_its_answer_stands():
    line, answer = " One.\u200b Two 1/2. @ann ", "1 / 2 oui oui oui oui oui"
    assert Scripted("en-fr", lambda _: answer, False).translated(line) == (answer, [line])


def test_a_gap_never_reaches_the_output():
    assert Scripted("en-fr", lambda _: f"ma s{GAP}ur", False).translated("my sister")[0] == "ma sur"
    assert Scripted("en-fr", lambda _: f"ma s{GAP}ur").translated("my sister")[0] == "ma sœur"


def test_a_copy_is_a_fault_only_for_hardening():
    line = "Real Madrid Club de Fútbol."
    assert Scripted("es-en", lambda _: [line, "Royal Madrid."]).translated(line) == (line, [line])
    assert Scripted("es-en", lambda _: [line, "Royal Madrid."], True).translated(line)[0] == "Royal Madrid."


@pytest.mark.parametrize(
    "line",
    [
        "Take the <b>red</b> pill now",
        "<p>Take <i>the pill</i></p><p>now &amp; the<br>red</p>",
    ],
)
def test_a_line_carries_its_markup_as_a_document_does(line):
    document = DocumentLines([line])
    (as_a_document,) = document.joined([lossy(each) for each in document.lines + document.phrases])
    translation, given = Scripted("en-fr", lossy).translated(line)
    assert translation == as_a_document != line and given == document.lines + document.phrases


@pytest.mark.parametrize(
    ("language", "line", "given"),
    [
        ("en", "Type <code>yes</code> or <kbd>no</kbd> to <b>go</b>.", "Type X1 or X2 to go."),
        ("en", "Use the <br> tag here.", "Use the X1 tag here."),
        ("de", "3. Oktober ist ein Feiertag.", "3. Oktober ist ein Feiertag."),
        ("en", "(1) and (2) are equal.", "(1) and (2) are equal."),
        ("en", "1. Open the door.", "Open the door."),
        (
            "en",
            "On the {n}th day, use a[i] or List<String>,@ann.",
            "On the X1 th day, use a X2 or List X3,X4.",
        ),
    ],
)
def test_the_model_reads_a_whole_sentence_and_a_copy_of_it_is_the_line(language, line, given):
    translation, pieces = Scripted(f"{language}-fr").translated(line)
    assert translation == line and given in pieces


def test_a_word_is_never_halved():
    assert Scripted("en-fr", lambda _: "...").translated("Hmm") == ("Hmm", ["Hmm"] * 2)


def test_a_letter_is_filled_in_at_the_start_of_any_sentence():
    assert (
        Scripted("en-fr", lambda _: f"Oui. {GAP} demain.").translated("Yes, see you.")[0] == "Oui. À demain."
    )


class Added(Stage):
    def change(self, piece):
        cut = {"two": Change([piece, piece]), "break": Change([piece], lambda text: f"{text}\n")}
        return cut.get(piece.text) or Change([piece.with_text(piece.text.replace("cat", "dog"))])


@pytest.mark.parametrize("harden", [False, None, {"spans": False}])
def test_an_added_stage_never_sees_a_span_and_cannot_shift_a_line(harden):
    system = Staged(Scripted("en-fr", str, harden))
    system.added = [Added(system.pair)]
    ((best,),) = system.candidates(["The cat is at https://a.org/cat today."], 1, None, None)
    assert best.text == "The dog is at https://a.org/cat today."
    for line, fault in (("two", "needs `back`"), ("break", "one line of text")):
        with pytest.raises(EngineError, match=fault):
            list(system.candidates([line], 1, None, None))


def test_a_combination_explains_its_hardened_members_and_is_bare_with_them(tmp_path):
    decoding = DecodingSettings()
    member = Description(name="cat", decoding=decoding, kind="command", pair="en-fr", harden={"retry": False})
    member.model_copy(update={"options": {"arguments": ["cat"]}}).write(tmp_path / "members/1")
    whole = Description(name="both", decoding=decoding, combination={}, members=1)
    whole.write(tmp_path)
    (record,) = System(tmp_path, allow_commands=True).explain(["pls call me now"])
    assert [(each["system"], each["given"]) for each in record["model"]] == [("cat", "Please call me now.")]
    whole.model_copy(update={"harden": False}).write(tmp_path)
    assert list(System(tmp_path, allow_commands=True).translate(["pls call me now"])) == ["pls call me now"]


def test_a_tag_in_backticks_is_code():
    assert Scripted("en-fr", lossy).translated("Take `<b>red</b>` now")[0] == "Prenez `<b>red</b>` maintenant"


@pytest.mark.parametrize("harden", [None, True])
def test_a_line_is_searched_for_spans_once(monkeypatch, harden):
    searched, find = [], spans.find_spans
    monkeypatch.setattr(spans, "find_spans", lambda text: searched.append(text) or find(text))
    line = "@ann Look at https://a.org/b, it is good. Ask (u/bob) about it 😂"
    assert Scripted("en-fr", str, harden).translated(line)[0] == line
    assert searched == [line]


def test_too_many_spans_in_one_line_are_refused(monkeypatch):
    monkeypatch.setattr(spans, "LAST_MARK", spans.FIRST_MARK + 3)
    with pytest.raises(InputError, match="has over 3 links"):
        Scripted("en-fr").translated("a 😂 " * 5)


def test_text_that_looks_like_a_mark_stays_text():
    line = f"We saw {chr(spans.FIRST_MARK + 1)} and @ann in Łódź."
    for harden in (None, {"spans": False}):
        assert Scripted("en-fr", str, harden).translated(line)[0] == line


def test_a_translator_that_reads_context_gets_it_and_shares_no_answer():
    model = Scripted(
        "en-fr", lambda piece: f"{piece.line.document[0][:3]} {piece.line.place}", {"retry": False}
    )
    model.abilities = frozenset({"context"})
    translated = Staged(model).candidates(["Cats.\nYes.", "Dogs.\n\nYes."], 1, None, None)
    assert [best.text for (best,) in translated] == ["Cat 0\nCat 1", "Dog 0\n\nDog 2"]


def test_a_long_input_is_worked_in_batches_with_one_count_of_progress(monkeypatch):
    class Listener:
        def report(self, done, total, unit, note):
            heard.append((done, total))

    monkeypatch.setattr(staged, "_TEXTS_IN_A_BATCH", 3)
    for count in (0, 2, 3, 4, 6, 10):
        lines, heard = [f"cat {number}" for number in range(count)], []
        translated = System("cmd:sed s/cat/dog/", pair="en-fr").translate(iter(lines), listener=Listener())
        assert list(translated) == [line.replace("cat", "dog") for line in lines]
    assert heard == [(3, 10), (6, 10), (9, 10), (10, 10)]


def test_explain_shows_each_change_and_what_the_model_was_given(cli):
    arguments = ["translate", "cmd:sed s/know/sais/", "--pair", "en-fr", "--harden", "--without", "retry"]
    lines = "IDK WHAT @ann THINKS\n\n"
    first, blank = map(json.loads, cli(*arguments, "--explain", stdin=lines).stdout.splitlines())
    assert [first["translation"], blank["translation"]] == cli(*arguments, stdin=lines).stdout.splitlines()
    assert [(each["stage"], *each["to"]) for each in first["before"]] == [
        ("spans", "IDK WHAT ⟦@ann⟧ THINKS"),
        ("case", "idk what ⟦@ann⟧ thinks"),
        ("chat", "I don't know what ⟦@ann⟧ thinks"),
        ("punctuation", "I don't know what ⟦@ann⟧ thinks."),
        ("spans", "I don't know what {1} thinks."),
    ]
    given = "I don't know what {1} thinks."
    assert first["model"] == [
        {
            "system": "command",
            "given": given,
            "tokens": given.split(),
            "answer": given.replace("know", "sais"),
        }
    ]
    assert [each["stage"] for each in first["after"]] == ["spans", "punctuation", "case", "spans"]
    assert first["after"][-1]["to"] == first["translation"] == "I DON'T SAIS WHAT @ann THINKS"
    assert blank["model"] == []
    assert (
        "cannot go with --nbest"
        in cli(*arguments, "--explain", "--nbest", "2", stdin=lines, fails=True).stderr
    )


def test_explain_shows_each_try():
    model = Scripted("en-fr", lambda piece: piece.split(". ")[0].upper())
    (record,) = Staged(model).explained(["One. Two."], None, None)
    assert [each["given"] for each in record["model"]] == ["One. Two.", "One.", "Two."]
    assert record["before"] == [{"stage": "retry", "from": "One. Two.", "to": ["One.", "Two."]}]
