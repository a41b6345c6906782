"""Markup of every kind is kept from the model, and comes back around the right words."""

import cProfile
import pstats

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyicumessageformat import Parser

from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.system import staged
from jhu_robust.system.staged import Staged
from jhu_robust.text.markup.reading import find_signs
from tests.text.scripted import Scripted


def without_probes(given):
    """The six sentences that choose a shape for stand-ins come before the line's own pieces."""
    return given[6:] if given and given[0].startswith("I sent the letter") else given


def shouted(line):
    """Gives the line as a model that writes capitals translates it, and the first piece that it got."""
    translation, given = Scripted("en-fr", str.upper).translated(line)
    return translation, next(iter(without_probes(given)), None)


@pytest.mark.parametrize(
    ("line", "given", "expected"),
    [
        ("\t  - Feed the cat.  ", "Feed the cat.", "\t  - FEED THE CAT.  "),
        ("Try <kbd>git pull</kbd> first.", "Try X1 first.", "TRY <kbd>git pull</kbd> FIRST."),
        ("Get <i class='a notranslate'>it</i> now", "Get X1 now", "GET <i class='a notranslate'>it</i> NOW"),
        ("A <i title='translate=no'>cat</i> naps", "A cat naps", "A <i title='translate=no'>CAT</i> NAPS"),
        ("Jo&#x27;s r&ocirc;le &amp; mine", "Jo's rôle & mine", "JO&#x27;S RÔLE &amp; MINE"),
        ("It is 10&nbsp;km away", "It is 10 km away", "IT IS 10&nbsp;KM AWAY"),
        ("&gt; so a &gt; b", "so a > b", "&gt; SO A &gt; B"),
        ("Go <a>Back</a><a>Home</a> now", "Go Back Home now", "GO <a>BACK</a><a>HOME</a> NOW"),
        ('See [our map](a_(b).md "x") too', "See our map too", 'SEE [OUR MAP](a_(b).md "x") TOO'),
        ("See [our **map**][m] too", "See our map too", "SEE [OUR **MAP**][m] TOO"),
        ("[![a cat](c.png)](http://a.org/x)", "a cat", "[![A CAT](c.png)](http://a.org/x)"),
        ("It sank[^ship] in May.[^2] Sad", "It sank in May. Sad", "IT SANK[^ship] IN MAY.[^2] SAD"),
        ("[^ship]: A big one.", "A big one.", "[^ship]: A BIG ONE."),
        ("It is ***so*** _very_ ~~bad~~.", "It is so very bad.", "IT IS ***SO*** _VERY_ ~~BAD~~."),
        ("Use *the `a*b` form* here", "Use the X1 form here", "USE *THE `a*b` FORM* HERE"),
        ("Call __main__ first", "Call X1 first", "CALL __main__ FIRST"),
        ("## **Big** news ##", "Big news", "## **BIG** NEWS ##"),
        (">!He dies!< at last", "He dies at last", ">!HE DIES!< AT LAST"),
        ("| a `b|c` d | e \\| f |", "a X1 d", "| A `b|c` D | E \\| F |"),
        ("~~~ruby", None, "~~~ruby"),
        ("[map]: docs/map.md", None, "[map]: docs/map.md"),
        (r"{\pos(1,2)}Do {\b1}not{\b0} go", "Do not go", r"{\pos(1,2)}DO {\b1}NOT{\b0} GO"),
        (r"They told me\NAnn had left", "They told me Ann had left", r"THEY TOLD ME\NANN HAD LEFT"),
        (r"- Who?\N- Me.", "Who?", r"- WHO?\N- ME."),
        (r"Save it\nor lose it.\r\nBye\tnow", "Save it or lose it.", r"SAVE IT\nOR LOSE IT.\r\nBYE\tNOW"),
        (r"Say \"hi\" to Zo\u00eb", 'Say "hi" to Zoë', r"SAY \"HI\" TO ZOË"),
        (r"Open C:\new\table now", "Open X1 now", r"OPEN C:\new\table NOW"),
        (r"Open Work\new\table.txt now", "Open X1 now", r"OPEN Work\new\table.txt NOW"),
        ("<i>Cost</i><b>free</b>", "Cost free", "<i>COST</i><b>FREE</b>"),
        (r"If $a_i*b$ is \(c\), go", "If X1 is X2, go", r"IF $a_i*b$ IS \(c\), GO"),
        (
            r"In Table~\ref{t} by \citep[p. 2]{li}, 5\% die",
            "In Table X1 by X2, 5% die",
            r"IN TABLE~\ref{t} BY \citep[p. 2]{li}, 5\% DIE",
        ),
        (r"\section{An \emph{old} idea}", "An old idea", r"\section{AN \emph{OLD} IDEA}"),
        (r"Ask \href{a.org}{the team} now", "Ask the team now", r"ASK \href{a.org}{THE TEAM} NOW"),
    ],
)
def test_the_model_gets_the_sentence_and_the_markup_comes_back(line, given, expected):
    assert shouted(line) == (expected, given)
    assert Scripted("en-fr").translated(line)[0] == line


@pytest.mark.parametrize(
    "line",
    [
        "It was $5 and is $10 now, or $5-$7, or 9$ and 12$.",
        "I paid $5 or 6$ to A$AP and Ke$ha for $HOME/$USER.",
        "If a < b and c > d, then 2*3*4 is a * b * c.",
        "What the f*ck is this sh*t, f*** that s***",
        "[Laughter][Cheers] He said ``go home'' and ``stay there''.",
        "*sigh* Here we go again.",
        "Delete *.py and *.txt, snake_case_name and @_ann_ too.",
        r"Log in as WORK\name or Users\Nancy.",
        r"Nice ^_^ so ^_^ and -_- or ¯\_(ツ)_/¯ and *_* or :* :* \o/",
        "Read https://a.org/_x_/*y*/z?a=1&copy=2 [sic] (really).",
        "I don`t and won`t use a[i][j], f[i](x), R&D; or this | that.",
    ],
)
def test_ordinary_text_is_no_markup(line):
    assert find_signs(line, "en") == []


def test_an_element_follows_its_words():
    answers = {"I saw the red car": "J'ai vu la voiture rouge", "red": "Rouge", "car": "Voiture."}
    translation, _ = Scripted("en-fr", answers.get).translated("I saw the **red** [car](c.md)")
    assert translation == "J'ai vu la [voiture](c.md) **rouge**"


def test_an_element_for_which_no_word_is_left_gets_its_own_translation():
    answers = {"Click here or there": "Cliquez", "here": "ici", "there": "là"}
    translation, _ = Scripted("en-fr", answers.get).translated("Click <a>here</a> or <b>there</b>")
    assert "></" not in translation and translation.count("</") == 2


def test_a_label_that_the_translation_has_dropped_is_put_in():
    answers = {"Now click Save twice": "Cliquez deux fois", "Save": "Enregistrer"}
    translation, _ = Scripted("en-fr", answers.get).translated("Now click <a>Save</a> twice")
    assert "<a>Enregistrer</a>" in translation
    assert translation.replace(" <a>Enregistrer</a>", "") == "Cliquez deux fois"
    shout = Scripted("en-fr", {"WE DO CARE": "ON AIME", "DO": "FAIRE"}.get)
    assert "FAIRE" not in shout.translated("WE *DO* CARE")[0]


def test_the_ending_of_an_ordinal_stays_on_its_number():
    answers = {"The 2nd prize is big": "Le 2e prix est grand", "nd": "et"}
    translation, _ = Scripted("en-fr", answers.get).translated("The 2<sup>nd</sup> prize is big")
    assert translation == "Le 2<sup>e</sup> prix est grand"


def test_an_escaped_tag_never_becomes_a_live_one():
    assert shouted("I <3 the &lt;/p&gt; tag")[0] == "I <3 THE &lt;/P&gt; TAG"


def test_code_and_tables_are_known_by_their_document():
    code = "~~~\nlet a\n\n  let b\n~~~\n<script>\nlet c\n</script>\n"
    document = f"a | b\n--|--\nc | d\n\n{code}e | f"
    translation, given = Scripted("en-fr", str.upper).translated(document)
    assert translation == f"A | B\n--|--\nC | D\n\n{code}E | F"
    assert given == ["a", "b", "c", "d", "e | f"]


def test_each_branch_of_a_plural_is_translated_with_a_number():
    line = "We sold {n, plural, =0 {no cat} one {# cat} other {# cats to {name}}} today."
    translation, given = Scripted("en-fr", str.upper).translated(line)
    assert translation == "WE SOLD {n, plural, =0 {NO CAT} one {# CAT} other {# CATS TO {name}}} TODAY."
    assert without_probes(given) == ["We sold X1 today.", "no cat", "1 cat", "25 cats to X1"]


@pytest.mark.parametrize("answer", ["l'X1 d'", "un } chat {", "X1 X1 25 25", ""])
def test_no_answer_breaks_a_message(answer):
    line = "{g, select, male {He has {n, plural, other {# of {what}}}} other {It''s '{'ours'}'}}"
    translation, _ = Scripted("en-fr", lambda _: answer).translated(line)
    (choice,) = (part for part in Parser().parse(translation) if isinstance(part, dict))
    assert list(choice["options"]) == ["male", "other"]
    assert translation.count("#") == translation.count("{what}") == 1


PIECES = r"""a cat The . , 5 * ** _ ` ~~ [ ] ](x) ( ) ! >! !< | $ \ \n \N \" \emph{ { } {\i1} {\i0} <b> </b>
<code> </code> <br> &amp; &lt; &nbsp; & < > # [^1] {X1} X1 ' {n,plural,other{ }} 猫 😂"""
LINES = st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=14).map("".join).filter(str.strip)


@given(LINES)
@example("  <b> </b>a")
def test_a_model_that_copies_gives_any_line_back(line):
    assert Scripted("en-fr").translated(line)[0] == line


@given(LINES, st.sampled_from(["", "x", "X1 X1", "un chat, X2.", "猫"]))
def test_no_answer_loses_or_empties_an_element(line, answer):
    translation, _ = Scripted("en-fr", lambda _: answer).translated(f"<i>one</i> two <tt>c</tt> {line}")
    assert "<i></i>" not in translation
    assert all(translation.count(part) == 1 for part in ("<i>", "</i>", "<tt>c</tt>"))


@pytest.mark.parametrize("piece", ["*a* b ", r"a\nb ", "$a$ ", r"\ref{a} ", "a&nbsp;", "`a` b[^1] "])
def test_the_work_grows_only_with_the_markup(piece):
    def calls(count):
        with cProfile.Profile() as profile:
            shouted(piece * count)
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(400) < 5.5 * calls(100)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Lancez d'abord {X1} & voyez.", "Lancez d'abord <code>a &amp; b</code> &amp; voyez."),
        ("Lancez X1, puis { X1 }.", "Lancez <code>a &amp; b</code>, puis ."),
        ("Lancez maintenant.", "Lancez <code>a &amp; b</code> maintenant."),
    ],
)
def test_a_documents_code_keeps_its_place_in_the_sentence(answer, expected):
    document = DocumentLines(["<p>Start <code>a &amp; b</code> at once.</p>"])
    assert document.lines == ["Start {X1} at once."]
    assert document.joined([answer]) == [f"<p>{expected}</p>"]


@pytest.mark.parametrize("batch", [2, 100])
def test_the_lines_of_a_test_set_reach_the_stages_with_their_documents(monkeypatch, batch):
    monkeypatch.setattr(staged, "_TEXTS_IN_A_BATCH", batch)
    split, model = DocumentLines(["<p>One</p><p>Two <b>cats</b></p>", "Three"]), Scripted("en-fr")
    model.abilities = frozenset({"context"})
    list(Staged(model).candidates(split.lines + split.phrases, 1, None, None))
    first, second, third, phrase = (piece.line for piece in model.given)
    assert first.document is second.document and first.document == ("One", "Two cats") == phrase.document
    assert (second.place, phrase.place, third.document) == (1, 1, ("Three",))
