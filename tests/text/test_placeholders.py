import random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.languages import Pair
from jhu_robust.text.epochs import plant
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.spans import SPAN, find_spans
from jhu_robust.text.stages import spans
from jhu_robust.text.stages.placeholders import Placeholders
from jhu_robust.text.stages.stage import Translation, piece_of, through
from tests.text.scripted import marked_piece, spans_of

SPANS = [
    "https://fr.wikipedia.org/wiki/Élysée_(palais)?a=1&b=2#c",
    "www.example.org/x",
    "example.com",
    "Amazon.fr",
    "redd.it/abc",
    "example.com:8080/a",
    "example.com?x=1",
    "https://x.com/a[1]=2",
    "https://ko.wikipedia.org/wiki/서울",
    "/r/france/comments/abc/titre_x/",
    "o'brien@example.org",
    "@tom@example.social",
    "＠taro",
    "ಠ_ಠ",
    "(; ;)",
    "jean.dupont+tag@example.co.uk",
    "@some_user",
    "/u/Some-One",
    "r/france",
    "👨‍👩‍👧",
    "👍🏽",
    "🇫🇷",
    "1️⃣",
    "❤️",
    ":-)",
    ":')",
    ":D",
    "xD",
    "^^",
    "<3",
    "-_-",
    "T_T",
    "(´・ω・｀)",
    "ヽ(；▽；)ノ",
    "m(_ _)m",
    "¯\\_(ツ)_/¯",
    "( ͡° ͜ʖ ͡°)",
    "(╯°□°）╯︵ ┻━┻",
    PLACEHOLDER,
]


def marked(text):
    return text.replace("§", PLACEHOLDER)


def peel(line):
    piece = marked_piece(line)
    return tuple(map(piece.shown, spans.Edges(Pair("fr", "en"), True).peeled(piece)))


def restore(translation, line):
    stages = [spans.Spans(Pair("fr", "en")), Placeholders(Pair("fr", "en"))]
    return through(stages, lambda *_: [[Translation(translation, 0.0)]])([piece_of(line)], 1)[0][0].text


@pytest.mark.parametrize("span", SPANS)
def test_a_span_is_found_whole(span):
    assert spans_of(f"Vois {span}, merci.") == (marked("Vois §, merci."), [span])


@pytest.mark.parametrize(
    "line",
    [
        "Il est 10:30 (ou 10:3), et 2 > 1.",
        "Voici la liste : (a) un, (b) deux (30°C) et/ou trois.",
        "pour/contre, leur/notre, f(x)=(a+b)",
        "C'est fini.de toute façon © 2019",
        "月曜（笑）と(月・火)",
        "Dear sir:Please read",
    ],
)
def test_ordinary_text_is_left(line):
    assert spans_of(line) == (line, [])


def test_an_address_ends_at_japanese_and_at_closing_punctuation():
    assert spans_of("これhttp://example.jp/aを見て")[1] == ["http://example.jp/a"]
    assert spans_of("(see http://example.org/a).")[1] == ["http://example.org/a"]


def test_neighbouring_spans_share_a_placeholder():
    assert spans_of("a 😂 😂:) b") == (marked("a § b"), ["😂 😂:)"])


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("> > Oui 😂", ("> > ", "Oui", " 😂")),
        ("&gt;Oui", ("&gt;", "Oui", "")),
        ("@bob Tu viens ? http://a.fr/b", ("@bob ", "Tu viens ?", " http://a.fr/b")),
        ("@bob vient sur r/france :)", ("", "@bob vient sur r/france", " :)")),
        ("u/taroが言った", ("", "u/taroが言った", "")),
        ("> @tom's idea", ("> ", "@tom's idea", "")),
        ("u/tom A RAISON", ("", "u/tom A RAISON", "")),
        ("😂 http://a.fr/b", ("😂 http://a.fr/b", "", "")),
    ],
)
def test_what_is_no_part_of_the_sentence_is_peeled_off(line, parts):
    assert peel(line) == parts


@pytest.mark.parametrize(
    ("translation", "restored"),
    [
        ("tell § about § today", "tell @bob about http://a.fr/b today"),
        ("tell § § about § today §", "tell @bob about http://a.fr/b today"),
        ("tell § about it today", "tell @bob about http://a.fr/b it today"),
        ("tell§about§today", "tell @bob about http://a.fr/b today"),
        ("tell him about § today", "tell him @bob about http://a.fr/b today"),
        ("§ tell § about § today", "tell @bob about http://a.fr/b today"),
        ("", "@bob http://a.fr/b"),
    ],
)
def test_spans_come_back_when_the_model_drops_doubles_or_glues_them(translation, restored):
    assert restore(marked(translation), "parle à @bob de http://a.fr/b demain") == restored


def test_a_markdown_link_survives_detokenising():
    assert restore(marked("[this site] (§)"), "[ce site](http://a.fr/b)") == "[this site](http://a.fr/b)"


def test_an_invented_placeholder_leaves_no_trace():
    assert restore(marked("§ one § two§three §"), "un deux trois") == "one two three"


WORDS = st.lists(st.sampled_from([*SPANS, "mot", "猫", ".", ""]), max_size=8).map(" ".join)


@given(WORDS, st.text(f"ab 猫.{PLACEHOLDER}", max_size=12))
def test_every_span_reaches_any_translation_once_and_in_order(line, translation):
    rest = restore(translation, line)
    assert rest.count(PLACEHOLDER) == line.count(PLACEHOLDER)
    for span in spans_of(line)[1]:
        assert span in rest
        rest = rest.partition(span)[2]


@given(WORDS | st.text())
def test_hiding_and_peeling_lose_nothing(line):
    text, hidden = spans_of(line)
    assert "".join(a + b for a, b in zip(text.split(PLACEHOLDER), [*hidden, ""], strict=True)) == line
    assert "".join(peel(line)) == line.strip()


def test_a_planted_placeholder_takes_a_shared_name_or_a_matching_place():
    planted = {plant("Je vois Tom ici", "I see Tom here", random.Random(seed)) for seed in range(40)}
    assert (marked("Je vois § ici"), marked("I see § here")) in planted
    assert (marked("Je vois § Tom ici"), marked("I see § Tom here")) in planted
    assert all(side.count(PLACEHOLDER) == 1 for pair in planted for side in pair)


def test_the_shortcuts_find_what_the_whole_pattern_finds():
    whole, draw = regex.compile(SPAN, regex.VERBOSE), random.Random(1)
    near_spans = ["iii.", "iv.", "b.", "1.", "notes", "(1).txt", "l'été", *"axD.,!->"]
    parts = [*SPANS, *near_spans * 3, *" " * 60]
    for _ in range(3000):
        line = "".join(draw.choices(parts, k=draw.randint(1, 7)))
        expected = [(*match.span(), bool(match["word"])) for match in whole.finditer(line)]
        assert find_spans(line) == expected, line
