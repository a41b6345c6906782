import random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.placeholders import hide, peel, plant, restore
from jhu_robust.text.spans import BASIC_SPAN, EXTENDED_SPAN, find_spans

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


@pytest.mark.parametrize("span", SPANS)
def test_a_span_is_found_whole(span):
    assert hide(f"Vois {span}, merci.") == (marked("Vois §, merci."), [span])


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
    assert hide(line) == (line, [])


def test_an_address_ends_at_japanese_and_at_closing_punctuation():
    assert hide("これhttp://example.jp/aを見て").spans == ["http://example.jp/a"]
    assert hide("(see http://example.org/a).").spans == ["http://example.org/a"]


def test_neighbouring_spans_share_a_placeholder():
    assert hide("a 😂 😂:) b") == (marked("a § b"), ["😂 😂:)"])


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
    assert restore(marked(translation), hide("parle à @bob de http://a.fr/b demain")) == restored


def test_a_markdown_link_survives_detokenising():
    assert (
        restore(marked("[this site] (§)"), hide("[ce site](http://a.fr/b)")) == "[this site](http://a.fr/b)"
    )


def test_an_invented_placeholder_leaves_no_trace():
    assert restore(marked("§ one § two§three §"), hide("un deux trois")) == "one two three"


WORDS = st.lists(st.sampled_from([*SPANS, "mot", "猫", ".", ""]), max_size=8).map(" ".join)


@given(WORDS, st.text(f"ab 猫.{PLACEHOLDER}", max_size=12))
def test_every_span_reaches_any_translation_once_and_in_order(line, translation):
    source = hide(line)
    rest = restore(translation, source)
    assert rest.count(PLACEHOLDER) == line.count(PLACEHOLDER)
    for span in source.spans:
        assert span in rest
        rest = rest.partition(span)[2]


@given(WORDS | st.text())
def test_hiding_and_peeling_lose_nothing(line):
    text, spans = hide(line)
    assert "".join(a + b for a, b in zip(text.split(PLACEHOLDER), [*spans, ""], strict=True)) == line
    assert "".join(peel(line)) == line.strip()


def test_a_planted_placeholder_takes_a_shared_name_or_a_matching_place():
    planted = {plant("Je vois Tom ici", "I see Tom here", random.Random(seed)) for seed in range(40)}
    assert (marked("Je vois § ici"), marked("I see § here")) in planted
    assert (marked("Je vois § Tom ici"), marked("I see § Tom here")) in planted
    assert all(side.count(PLACEHOLDER) == 1 for pair in planted for side in pair)


@pytest.mark.parametrize(
    ("extended", "pattern"), [(False, BASIC_SPAN), (True, EXTENDED_SPAN)], ids=["basic", "extended"]
)
def test_the_shortcuts_find_what_the_whole_pattern_finds(extended, pattern):
    whole, draw = regex.compile(pattern, regex.VERBOSE), random.Random(1)
    near_spans = ["iii.", "iv.", "b.", "1.", "notes", "(1).txt", "l'été", *"axD.,!->"]
    parts = [*SPANS, *near_spans * 3, *" " * 60]
    for _ in range(3000):
        line = "".join(draw.choices(parts, k=draw.randint(1, 7)))
        expected = [(*match.span(), bool(match["word"])) for match in whole.finditer(line)]
        assert find_spans(line, extended=extended) == expected, line
