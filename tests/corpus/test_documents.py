"""A document keeps its shape, whatever the system does to its lines."""

import cProfile
import json
import pstats
import random
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus.documents.paragraphs import by_paragraph, paragraphs_of
from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.errors import InputError
from jhu_robust.submission.shapes import shape_problems


def translated(document, translate):
    split = DocumentLines([document])
    (whole,) = split.joined([translate(line) for line in split.lines + split.phrases])
    return whole


DOCUMENTS = [
    "One line.\nA second.\n\n  An indented paragraph. \r\n\n\nThe end\n",
    "I <3 you & me <sigh>\nso a < b",
    '<p class="a > b">Fish &amp; chips</p>\n<p></p><p>One<br>two</p>',
    '<h1>Help</h1><ul>\n  <li>Press <b>Save <i>now</i></b>, then <a href="/a?b=1&amp;c=2">wait</a>.</li>'
    "\n</ul>",
    "<p>Run <code>ls &lt;dir&gt;</code> or <kbd>Esc</kbd>.</p><pre>x = 1\n\ny = 2</pre><!--<b>a</b>-->",
    '<p>A <img src="cat.png" alt="a cat"> here, <span translate="no">Big Corp</span> there.</p>',
    "<p>An <b>open tag</p><p>and a stray</i> one</p><style>p > a {color: red}</style>",
    '```json\n{"title": "Say \\"hi\\"", "count": 3, "id": "", '
    '"items": ["First\\nsecond", "<b>Bold</b> text"]}\n```',
    '<x-card id="1"><p>Inside <x-tip>a tip</x-tip>.</p></x-card>',
    "Put each <slot> into its <div> & wait.\n\n<div id=a></div>\n\n<slot for=a>one</slot>\n\nThanks",
]


@pytest.mark.parametrize("document", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_a_system_that_copies_gives_the_document_back(document):
    assert translated(document, str) == document


def test_only_text_is_translated():
    assert DocumentLines(DOCUMENTS[2:6]).lines == [
        *("Fish & chips", "One", "two", "Help", "Press Save now, then wait."),
        *("Run {X1} or {X2}.", "A here, {X1} there."),
    ]
    assert translated(DOCUMENTS[3], str.upper) == (
        "<h1>HELP</h1><ul>\n  <li>PRESS <b>SAVE <i>NOW</i></b>, THEN "
        '<a href="/a?b=1&amp;c=2">WAIT</a>.</li>\n</ul>'
    )
    content = json.loads(translated(DOCUMENTS[7], str.upper).strip("`json"))
    assert content == {
        "title": 'SAY "HI"',
        "count": 3,
        "id": "",
        "items": ["FIRST\nSECOND", "<b>BOLD</b> TEXT"],
    }


@pytest.mark.parametrize(
    ("document", "dictionary", "expected"),
    [
        (
            '<p>I have <b>bought</b> the <a href="x">red car</a> today.</p>',
            {
                "I have bought the red car today.": "Ich habe heute das rote Auto gekauft.",
                "bought": "Gekauft.",
                "red car": "Rotes Auto",
            },
            '<p>Ich habe heute das <a href="x">rote Auto</a> <b>gekauft</b>.</p>',
        ),
        (
            "<p>I like <em>cats</em> a lot.</p>",
            {"I like cats a lot.": "私は猫が大好きです。", "cats": "猫"},
            "<p>私は<em>猫</em>が大好きです。</p>",
        ),
        (
            "<p>In <b>2024</b> I drank H<sub>2</sub>O with <a>@ann</a>.</p>",
            {"In 2024 I drank H2O with @ann.": "Mit @ann trank ich 2024 H2O.", "@ann": "@ann"},
            "<p>Mit <a>@ann</a> trank ich <b>2024</b> H<sub>2</sub>O.</p>",
        ),
        (
            "<div> is the <b> tag & I <3 it\n\n```sh\nls -l\n```\nBye",
            {"is the tag & I <3 it": "ist das Tag & ich <3 es", "Bye": "Ciao"},
            "<div> ist das <b> Tag & ich <3 es\n\n```sh\nls -l\n```\nCiao",
        ),
        ("<p><b>A</b> and B</p>", {"A and B": "<b>A</b> & B", "A": "A"}, "<p><b>A</b> &amp; B</p>"),
        ("<p><b>Tom and me</b></p>", {"Tom and me": "Tom & <ich>"}, "<p><b>Tom &amp; &lt;ich&gt;</b></p>"),
        (
            "First\n\nSecond\n\nThird",
            {"First": "Eins", "Second": "", "Third": "Dr\nei"},
            "Eins\n\nSecond\n\nDr ei",
        ),
    ],
)
def test_tags_follow_their_words(document, dictionary, expected):
    assert translated(document, dictionary.__getitem__) == expected


def test_tags_that_html_lacks_are_kept_and_a_post_about_tags_keeps_its_paragraphs():
    assert (
        translated(DOCUMENTS[8], str.upper) == '<x-card id="1"><p>INSIDE <x-tip>A TIP</x-tip>.</p></x-card>'
    )
    post = translated(DOCUMENTS[9], str.upper)
    assert post.startswith("PUT EACH <slot> INTO ITS <div> & WAIT.\n\n")
    (problem,) = shape_problems(post.replace("\n\n", " "), DOCUMENTS[9])
    assert "1 paragraph, but its source has 4" in problem.message


WORDS = st.lists(
    st.sampled_from(["cat", "Dogs", "run,", "x", "&amp;", "猫", "5"]), min_size=1, max_size=4
).map(" ".join)
INLINE = st.recursive(
    WORDS | st.sampled_from(["<code>a b</code>", '<img src="x">', "<br>", "\n"]),
    lambda inner: (
        st.builds("<{0}>{1}</{0}>".format, st.sampled_from("abi"), inner)
        | st.lists(inner, min_size=2, max_size=3).map(" ".join)
    ),
    max_leaves=8,
)
HTML = st.lists(
    st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["p", "li", "h2"]), INLINE), min_size=1
).map("\n".join)
PLAIN = st.lists(WORDS | st.sampled_from(["\n", "\n\n", " \n", "\r\n"]), min_size=1).map("".join)


@given(HTML | PLAIN, st.integers())
def test_no_system_can_break_the_shape(document, seed):
    draw = random.Random(seed)

    def garbage(_):
        return " ".join(draw.choices(["der", "Hund", "<", "</p>", "&", "犬", "!", "\n"], k=draw.randrange(5)))

    whole = translated(document, garbage)
    assert list(shape_problems(whole, document)) == []
    assert whole.count("<code>a b</code>") == document.count("<code>a b</code>")


@pytest.mark.parametrize(
    ("source", "translation", "message", "refusal"),
    [
        ("A <b>cat</b><br>sleeps", "Eine Katze schläft", "0 <b> instead of 1", "tags"),
        ("News\n\n<p>One</p><p>Two</p>", "Neues\n\nEins Zwei", "0 <p>, but its source has 2", None),
        ("<p>One</p><p>Two</p>", "<p>Eins<p>Zwei", "0 </p>", None),
        ("<div> is a tag\n\nYes", "<div> ist ein Tag. Ja", "1 paragraph, but", None),
        ('```json\n{"a": {"b": "x", "c": "y"}}\n```', '{"a": "x"}', "1 JSON string, but", None),
        ('```json\n{"menu": ["x"]}\n```', '{"Menü": ["x"]}', "lacks the JSON key menu.0", "tags"),
    ],
)
def test_a_lost_shape_is_found_in_any_kind_of_document(source, translation, message, refusal):
    (problem,) = shape_problems(translation, source)
    assert message in problem.message and problem.refusal == refusal


def test_a_line_that_keeps_its_source_text_is_announced(caplog):
    assert DocumentLines(["One\nTwo <b>a</b> b"]).joined(["Eins", ""]) == ["Eins\nTwo <b>a</b> b"]
    assert "The source text is kept in 1 line" in caplog.text and "and not the 1 marked phrase" in caplog.text


def test_documents_are_cut_into_the_paragraphs_of_their_references():
    references = ["<p>One <b>two</b><br>three</p>\n<p>Four &amp; five</p>", "A\nb\n\nC", "D\n\nE"]
    system = ["<p>1</p><p>2</p>", "a b c", ""]
    assert by_paragraph([references], {"ours": system}) == (
        [["One two three", "Four & five", "A b", "C", "D", "E"]],
        {"ours": ["1", "2", "a b", "c", "", ""]},
        {"ours": 1},
        [0, 0, 1, 1, 2, 2],
    )


def test_one_systems_paragraphs_do_not_change_anothers_segments():
    references, good = ["The cat sleeps.\n\nIt dreams of fish."], ["A cat naps.\n\nIt dreams."]
    split = by_paragraph([references], {"good": good, "flat": ["Our cat is asleep. It dreams about food."]})
    assert split.translations["good"] == by_paragraph([references], {"good": good}).translations["good"]
    assert split.translations["flat"] == ["Our cat is asleep.", "It dreams about food."]


def test_scoring_drops_only_the_markup():
    document = "<style>b {}</style><p><b>500</b> euros for <code>ls</code></p><pre>x &lt; 1</pre>"
    assert paragraphs_of(document) == ["500 euros for ls", "x < 1"]


@given(st.text("ab .", max_size=30), st.lists(st.text("abc .", max_size=9), min_size=1, max_size=5))
def test_cutting_anew_loses_no_word(text, paragraphs):
    split = by_paragraph([["\n\n".join(paragraphs)]], {"ours": [text]})
    assert "".join("".join(split.translations["ours"]).split()) == "".join(text.split())
    assert len(split.translations["ours"]) == len(split.given[0])


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            "<p>Type &lt;i&gt;a&lt;/i&gt; for the <i>slant</i> if 2 &lt; 3.</p>",
            "<p>Type &lt;i&gt;a&lt;/i&gt; for das <i>slant</i> if 2 &lt; 3.</p>",
        ),
        ("<p>Open the &lt;p&gt;a&lt;/p&gt;.</p>", "<p>Open das &lt;p&gt;a&lt;/p&gt;.</p>"),
        (
            '<div>the a<SCRIPT>w("the b</div><p>the c");</SCRIPT>the d<style>/* </div> the */</style></div>',
            '<div>das a<SCRIPT>w("the b</div><p>the c");</SCRIPT>das d<style>/* </div> the */</style></div>',
        ),
        (
            "<p>Open <a href=/the/>the long list</a>.</p>",
            "<p>Open <a href=/the/>das long list</a>.</p>",
        ),
        ('<p>the film<source src="the.mp4"></p>', '<p>das film<source src="the.mp4"></p>'),
    ],
)
def test_text_stays_text_and_markup_stays_markup(document, expected):
    assert translated(document, lambda line: line.replace("the", "das")) == expected


def test_a_slash_that_ends_an_unquoted_value_does_not_close_its_tag():
    assert DocumentLines(["<p>Open <a href=/list/>the list</a> now.</p>"]).phrases == ["the list"]


def test_a_translation_that_brings_its_own_tags_is_still_escaped():
    assert (
        translated("<p>So <b>1</b> &lt; 2</p>", lambda _: "Also <b>1</b> < 2")
        == "<p>Also <b>1</b> &lt; 2</p>"
    )


@pytest.mark.parametrize("read", [lambda document: DocumentLines([document]), paragraphs_of])
def test_half_of_a_surrogate_pair_in_a_json_string_is_named(read):
    read('```json\n{"a": "whole \\ud83d\\ude00"}\n```')
    with pytest.raises(InputError, match=r"holds \\ude00, which is half of a surrogate pair"):
        read('```json\n{"a": "broken \\ude00"}\n```')


def calls_made(work):
    with cProfile.Profile() as profile:
        work()
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    ("piece", "count"), [('a word <img src="{}">', 100), ('some <a href="/">page{}</a> of words', 25)]
)
def test_the_work_on_a_paragraph_grows_only_with_its_tags(piece, count):
    small, large = (f"<p>{' '.join(map(piece.format, range(size)))}</p>" for size in (count, 4 * count))
    work = [calls_made(partial(translated, document, str.upper)) for document in (small, large)]
    assert work[1] < 5 * work[0]


def test_a_long_document_that_lacks_a_paragraph_is_cut_rightly_with_linear_work():
    dice, work = random.Random(1), []
    for size in (50, 200):
        paragraphs = [" ".join(f"w{dice.randrange(300)}" for _ in range(40)) for _ in range(size)]
        expected = [*paragraphs[:20], "", *paragraphs[21:]]
        cut = partial(by_paragraph, [["\n\n".join(paragraphs)]], {"a": ["\n\n".join(expected)]})
        assert cut().translations["a"] == expected
        work.append(calls_made(cut))
    assert work[1] < 5 * work[0]
