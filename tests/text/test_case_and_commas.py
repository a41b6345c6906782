"""What hardening does to capitals and punctuation. Unless a test says otherwise, the model copies."""

import pytest

from tests.text.scripted import Scripted


def translated(line, pair="en-fr", answer=str, **parts):
    """Gives the translation, and what the model was given."""
    return Scripted(pair, answer, {"retry": False, "spelling": False, "chat": False} | parts).translated(line)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Reply YES to confirm the booking."),
        ("en", "Press START to play."),
        ("en", "The server refuses a PUT request."),
        ("en", "Ask the UK IT desk about the CARE programme."),
        ("en", "A LEFT JOIN keeps all rows."),
        ("en", "For each row i the sum is stored, i. e. kept."),
        ("en", "Start it with --columns name,age,town and wait."),
        ("en", "The header is name,age in every file."),
        ("en", "The council met but nothing was decided and they left."),
        ("fr", "Envoyez TOUT au 3636, ou parlez à Jean PETIT."),
        ("de", "Das leben wir vor, und ein paar gute Freunde essen mit."),
    ],
)
def test_edited_text_reaches_the_model_as_it_is(language, line):
    assert translated(line, f"{language}-es") == (line, [line])


def test_emphasis_is_translated_calmly_and_lands_on_its_counterpart():
    answers = {
        "I have never seen that film.": "Ich habe den Film noch nie gesehen.",
        "I have seen that film.": "Ich habe den Film noch gesehen.",
        "Never": "Niemals",
    }
    line = "I have NEVER seen that film."
    assert translated(line, "en-de", answers.get)[0] == "Ich habe den Film noch NIE gesehen."
    assert translated(line, "en-de", answers.get, keep_case=[]) == (
        "Ich habe den Film noch nie gesehen.",
        ["I have never seen that film."],
    )


@pytest.mark.parametrize(
    ("language", "line", "calm"),
    [
        ("en", "It was not late, and I did NOT say so.", "It was not late, and I did not say so."),
        ("en", "This is REALLY NOT FAIR to the BBC.", "This is really not fair to the BBC."),
        ("en", "We ALL know that it is VERY cold.", "We all know that it is very cold."),
        ("de", "Das habe ich NICHT gesagt.", "Das habe ich nicht gesagt."),
        ("fr", "Il est TRÈS tard.", "Il est très tard."),
    ],
)
def test_emphasis_comes_back_where_it_was(language, line, calm):
    text, given = translated(line, f"{language}-es")
    assert (text, given[0]) == (line, calm)


@pytest.mark.parametrize(
    ("language", "line", "given"),
    [
        ("en", "PEOPLE WITH MS OR COPD SHOULD WALK 2 KM.", "People with MS or COPD should walk 2 km."),
        ("en", "THE WHO MET ON MONDAY IN CANADA.", "The WHO met on Monday in Canada."),
        ("de", "DAS OLG HAT DIE LEUTE GEHÖRT.", "Das OLG hat die Leute gehört."),
        ("fr", "LA SNCF FERME LA GARE.", "La SNCF ferme la gare."),
        ("en", "You fly to canada on friday!!", "You fly to Canada on Friday!!"),
        ("de", "ich habe kein geld und keine zeit.", "Ich habe kein Geld und keine Zeit."),
        ("de", "Ich seh dich jeden tag!!", "Ich seh dich jeden Tag!!"),
    ],
)
def test_names_acronyms_and_german_nouns_get_capitals_without_a_vocabulary(language, line, given):
    assert translated(line, f"{language}-es")[1] == [given]


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("yeah i saw it", "Yeah, I saw it."),
        ("we rang the bell but nobody came lol", "We rang the bell, but nobody came, lol."),
        ("the bus was late so i walked", "The bus was late, so I walked."),
        ("if you need anything i can help", "If you need anything, I can help."),
        ("last week my brother and i went fishing", "Last week my brother and I went fishing."),
        ("it was nothing but a cold", "It was nothing but a cold."),
        ("i still use the skills i learned there", "I still use the skills I learned there."),
        ("i think you know it", "I think you know it."),
        ("it rained,so we left", "It rained, so we left."),
    ],
)
def test_a_casual_line_gets_its_commas(line, mended):
    assert translated(line)[0] == mended


@pytest.mark.parametrize(
    ("language", "line", "mended"),
    [
        ("en", "so where's the old station", "So where's the old station?"),
        ("en", "We went to the lake and I swam", "We went to the lake, and I swam"),
        ("en", 'she said "no way" to me', "She said “no way” to me."),
        ("en", "lol the odd look she gave me was enough", "Lol, the odd look she gave me was enough."),
        ("en", 'the 12" and 14" pans are gone', 'The 12" and 14" pans are gone.'),
        ("en", 'Did you write "mon ami ben" to me??', "Did you write “mon ami ben” to me??"),
        ("fr", "et viens-tu avec nous demain", "Et viens-tu avec nous demain?"),
        ("de", "kommst du auch noch mit uns", "Kommst du auch noch mit uns?"),
    ],
)
def test_a_casual_line_gets_its_other_marks(language, line, mended):
    assert translated(line, f"{language}-es")[0] == mended


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("hope you sleep well tonight", "I hope you sleep well tonight."),
        ("just got back from the beach", "I just got back from the beach."),
        ("can't you see the sign?", "Can't you see the sign?"),
        ("didn't like the soup?", "Didn't like the soup?"),
        ("didn't work at all, sadly", "Didn't work at all, sadly."),
        ("like this page and share it", "Like this page and share it."),
        ("Can't open your file", "Can't open your file"),
    ],
)
def test_a_casual_statement_gets_its_subject(line, mended):
    assert translated(line, chat=True)[0] == mended


def test_an_address_can_start_a_sentence():
    assert translated("Example.com sells books.")[0] == "Example.com sells books."
    assert translated("« Example.com vend des livres. »", "fr-es")[0] == "« Example.com vend des livres. »"


@pytest.mark.parametrize("span", ["https://example.net/a", "#sunset", "@ann"])
def test_no_stop_is_put_after_a_span(span):
    assert translated(f"we all loved {span}")[0] == f"We all loved {span}"


def test_nor_after_a_span_that_the_translation_moves_to_its_end():
    def moved(piece):
        return "Alles steht auf X1." if "everything" in piece else piece

    text, _ = translated("see https://example.net for everything", "en-de", moved)
    assert text == "Alles steht auf https://example.net"


@pytest.mark.parametrize(
    ("language", "line"),
    [("en", "Turn the dial to UP or DOWN."), ("de", "Sie liest gern DIE WELT am Morgen.")],
)
def test_alternatives_and_titles_in_capitals_reach_the_model_as_they_are(language, line):
    assert translated(line, f"{language}-es")[1][0] == line


@pytest.mark.parametrize("line", ['{"name": "my old cat", "age": 4}', 'git tag -a "my first one" and push'])
def test_json_and_commands_keep_their_case_and_their_quotes(line):
    assert translated(line)[0] == line


def test_a_word_that_the_dictionary_has_in_both_cases_follows_the_vocabulary():
    model = Scripted("en-fr", str, {"retry": False})
    model.word_costs = lambda words: [10.0 if word == "German" else 12.0 for word in words]
    assert model.translated("THEY SELL GERMAN WINE")[1] == ["They sell German wine."]
