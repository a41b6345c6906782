"""Text comes out as it went in. A translator that copies its input shows what the stages around it do."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.languages import Pair, standard_language
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.pipeline import for_training
from jhu_robust.text.stages.characters import without_invisible
from jhu_robust.text.stages.lexicon_spelling import LexiconSpelling
from jhu_robust.text.stages.literals import with_source_literals
from jhu_robust.text.stages.rare_words import Lexicon
from jhu_robust.text.stages.sentences import join_pieces, sentences, split_line
from jhu_robust.text.stages.stage import piece_of
from jhu_robust.text.tokenizers import make_tokenizer, side_tokenizer
from tests.text.scripted import Scripted, spans_of

LEXICON = Lexicon(
    dict.fromkeys(
        [
            "the",
            "a",
            "we",
            "saw",
            "it",
            "is",
            "in",
            "on",
            "tom",
            "notes",
            "sun",
            "user",
            "12",
            "5",
            "pdf",
            "now",
        ],
        50,
    ),
    2,
)


cached_tokenizer = cache(side_tokenizer)


def copied(line, language, protect=False, faithful=False, model=str):
    """The line's translation, and the pieces that the model was given."""
    tokenizer = cached_tokenizer("moses", language, True, protect=protect, faithful=faithful)
    translator = Scripted(
        f"{language}-{language}", lambda text: tokenizer.detokenize(model(tokenizer.tokenize(text))), False
    )
    return translator.trained_with(
        protect, protect, LEXICON if protect else None, True, limit=500
    ).translated(line)


WITHOUT_THE_SOURCE = [
    ("fr", "Le menu coûte 18 € par personne."),
    ("en", "It costs $18 a head."),
    ("en", "We left at 7:45 on 01/09/2023."),
    ("fr", "Le train de 18:05 est parti."),
    ("de", "Das 3:0 war verdient, gibt's Zweifel? Hat's gefallen?"),
    ("de", "Er sagte 'hallo' zu mir."),
    ("nl", "Drie foto's van m'n oma."),
    ("tr", "Ali Ankara'ya 1990'da gitti."),
    ("uk", "Моя сім'я їсть м'ясо."),
    ("ca", "D'acord, l'escola és il·legal."),
    ("en", "'Go,' he said. 'Now.'"),
    ("en", "The dogs' bowls aren't here."),
    ("th", "น้ำเย็นมาก เราไม่ว่ายน้ำ"),
    ("zh", "他有2只猫，都很小！"),
    ("ar", "نعم، أين البيت؟"),
    ("hi", "यह मेरा घर है।"),
    ("fra", "Lorsqu'il l'a vu, j'étais là."),
    ("eng", "We can't say it isn't Ann's."),
]
WITH_THE_SOURCE = [
    ("fr", "La ville a 48\xa0300 habitants et 1\xa0250\xa0000 arbres."),
    ("fr", "Il pèse 2,500 kg et coûte 2\xa0500 euros."),
    ("de", "Es sind 7\xa0000 Meter."),
    ("en", "See chapter 3: 15 ways, or pages 4 / 5."),
    ("en", "Call +33 now, it is −5°C and 5€ each."),
    ("en", "Open my_notes/Draft_v2.1.TXT or C:\\temp\\a.log in C++."),
    ("en", "It is at https://example.org/a_b?c=1&d=2 now."),
    ("de", "Das kostet 1'250 Franken."),
    ("fr", "Il coûte 1\xa0234,56\xa0€, appelez le 01\xa023\xa045\xa067."),
    ("en", "Cut 1\xa01/2 inches on May\xa05\xa02024."),
    ("fr", "Paie 5 $ 10 fois, soit 5 € = 15."),
    ("de", "Nur 5,- € oder 20 m² bei 5 °C."),
    ("en", "Open report (1).pdf, file[1].txt, ~/.bashrc or *.txt now."),
    ("en", "He said 안녕 하세요 to me."),
]


@pytest.mark.parametrize(("language", "line"), WITHOUT_THE_SOURCE)
def test_moses_gives_the_spacing_back(language, line):
    moses = cached_tokenizer("moses", language, True, protect=False, faithful=False)
    assert moses.detokenize(moses.tokenize(line)) == line


@pytest.mark.parametrize("faithful", [False, True])
@pytest.mark.parametrize(("language", "line"), WITHOUT_THE_SOURCE + WITH_THE_SOURCE)
def test_a_copied_line_is_the_line(language, line, faithful):
    assert copied(line, language, faithful=faithful)[0].replace("\xa0", " ") == line.replace("\xa0", " ")


@pytest.mark.parametrize(
    ("language", "translation", "mended"),
    [
        ("en", "It has 48,300 people.", "It has 48,300 people."),
        ("en", "It has 48.300 people.", "It has 48\xa0300 people."),
        ("de", "Sie hat 48,300 Einwohner.", "Sie hat 48\xa0300 Einwohner."),
        ("de", "Sie hat 148,300 Einwohner.", "Sie hat 148,300 Einwohner."),
    ],
)
def test_a_grouped_number_keeps_its_value_in_the_target_language(language, translation, mended):
    assert with_source_literals(translation, "Elle a 48\xa0300 habitants.", language) == mended


@pytest.mark.parametrize(
    ("source", "translation", "mended"),
    [
        ("Il pèse 1\xa0234,567 kg.", "It is 1,234,567 kg.", "It is 1\xa0234,567 kg."),
        ("Il pèse 1\xa0234,567 kg.", "It is 1,234.567 kg.", None),
        ("Pour 1 500 euros il pèse 1,500 kg.", "It is 1.500 kg for 1,500 euros.", None),
        ("Le 5 mai, 200 personnes; 5 200 en tout", "On May 5, 200 people; 5,200 in all", None),
    ],
)
def test_only_a_number_that_has_lost_its_value_is_mended(source, translation, mended):
    assert with_source_literals(translation, source, "en") == (mended or translation)


def test_what_the_model_has_rightly_changed_stays():
    assert (
        with_source_literals("It is 3.5 %, Paul, Marie.", "C'est 3,5%, Paul,Marie.", "en")
        == "It is 3.5 %, Paul, Marie."
    )


DIGITS = st.integers(0, 9999).map(str)
VALUES = st.one_of(
    st.builds(str.join, st.sampled_from(".,:/-"), st.lists(DIGITS, min_size=2, max_size=4)),
    st.builds(
        lambda n, gap: f"{n:,}".replace(",", gap), st.integers(1000, 10**9), st.sampled_from(" \xa0\u202f")
    ),
    st.builds(str.format, st.sampled_from(["{} €", "${}", "v{}.2", "notes_{}.pdf", "{}h30", "-{}"]), DIGITS),
)


@given(VALUES, st.sampled_from(["fr", "de", "cs", "it"]), st.booleans())
def test_no_value_changes(value, language, protect):
    line = f"We saw {value} in it."
    assert copied(line, language, protect)[0].split() == line.split()


SPANS = [
    "#sunn",
    "#東京の夜",
    "{{tomm}}",
    "{{ user.name }}",
    "{0}",
    "${HOME}",
    "%2$d",
    "%(tomm)s",
    "%.2f",
    "`sunn --now`",
    '<a href="x.html" hidden>',
    "<br/>",
    "[url=sunn]",
    "sunn.nl",
    "sunshine.de",
    "münchen.de/wetter",
    "пример.рф",
    "https://例え.jp/ページ",
    "https://example.org/wiki/大阪_(市)",
    "https://example.org/wiki/もみじ",
    "notez.pdf",
    "src/notez.tar.gz",
    "5,95",
    "12.5.2024",
    "12 345",
    *(
        "-4821",
        ".4821",
        "$4821",
        "4821%",
        "#covid-19",
        "#C++",
        "https://a.org/l’été",
        "shop.co.in",
        "about.me",
    ),
    *("ivan@почта.рф", "file:///a/b", "localhost:8080/api", "/etc/hosts", "notez (1).pdf", "%zu", "$tomm"),
    *(
        "{user name}",
        "{n, plural, one {# cat} other {# cats}}",
        "<%= tomm %>",
        "[[tomm]]",
        ":sunn:",
        "&nbsp;",
    ),
    *("<input disabled>", "<!-- sunn -->"),
]


@pytest.mark.parametrize("span", SPANS)
def test_the_model_never_sees_a_part_of_a_span_and_it_comes_back_whole(span):
    line = f"We saw {span} in the sun."
    assert copied(line, "en", protect=True) == (line, [f"We saw {PLACEHOLDER} in the sun."])


@pytest.mark.parametrize(
    "line",
    ["a < b > c", "I love this.it's fine", "well - no + yes", "C# or F#", "100% done, 50%d", "it is #1"],
)
def test_ordinary_text_has_no_span(line):
    assert spans_of(line)[1] == []


def test_japanese_that_follows_a_link_is_no_part_of_it():
    assert spans_of("これhttps://example.jp/wiki/大阪を見て")[1] == ["https://example.jp/wiki/大阪"]
    assert spans_of("これhttps://example.jp/を見て")[1] == ["https://example.jp/"]


@pytest.mark.parametrize(
    "marker",
    ["-", "+", "•", "–", "2.", "12)", "b)", "> -", "###", "a.", "A)", "(ii)", "100.", "- [x]", "①", "■"],
)
def test_a_list_marker_is_kept_from_the_model(marker):
    assert copied(f"{marker} We saw it.", "en", protect=True) == (f"{marker} We saw it.", ["We saw it."])


def test_no_part_of_a_name_in_code_is_mended():
    (piece,) = LexiconSpelling(Pair("en", "fr"), LEXICON).changed(
        [piece_of("sunn.c my_sunn $sunn sunn, sunn.")]
    )
    assert piece.text == "sunn.c my_sunn $sunn sun, sun."


def test_a_copied_word_keeps_its_distance_from_a_currency_sign():
    assert copied("It is 5,95 € hereabouts now", "en", protect=True)[0] == "It is 5,95 € hereabouts now"


def test_tags_stay_on_their_words():
    for line in ("We <b>saw</b> it, <i>in the sun</i>.", "<p>We saw [b]it[/b] now.</p>"):
        assert copied(line, "en", protect=True)[0] == line


def test_training_text_changes_only_with_the_setting():
    line = "Vois #soleil et {{nom}} sur www.example.org de\xadmain"
    hidden = "Vois § et § sur § de\xadmain".replace("§", PLACEHOLDER)
    assert for_training("fr", False, False)([line]) == [line]
    assert for_training("fr", True, False)([line]) == [hidden]
    assert for_training("fr", True, True)([line]) == [hidden.replace("\xad", "")]
    for language, text, plain, faithful in [
        ("fra", "l'an 2\xa0000", "l ' an 2.000", "l' an 2 000"),
        ("en", "a 안녕 하세요 น้ำ", "a 안 녕 하 세 요 น ้ ำ", "a 안녕 하세요 น้ำ"),
        ("fa", "می\u200cروم", "می روم", "می\u200cروم"),
    ]:
        assert make_tokenizer("moses", language).tokenize(text) == plain
        assert make_tokenizer("moses", language, faithful=True).tokenize(text) == faithful


@pytest.mark.parametrize(
    "invisible",
    [
        "\xad",
        "\u200b",
        "\u200d",
        "\u200e",
        "\u2060",
        "\ufeff",
        "\u202a\u200c",
        "\u3164",
        "\U000e0020",
        "\ufe00",
    ],
)
@pytest.mark.parametrize("protect", [False, True])
def test_an_invisible_character_changes_nothing(invisible, protect):
    line = "§We s§aw www.exam§ple.org in §the sun.§"
    assert copied(line.replace("§", invisible), "en", protect) == copied(line.replace("§", ""), "en", protect)


def test_joiners_that_shape_something_stay():
    for text in (
        "👩\u200d👧",
        "❤\ufe0f",
        "🏴\U000e0067\U000e0062\U000e007f",
        "1\ufe0f\u20e3",
        "می\u200cروم",
        "क्\u200dष",
    ):
        assert without_invisible(text) == text


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Read vol. 2, fig. 14 and No. 9 first."),
        ("en", "Dr.\xa0Kim and Prof.  Adams met J. R. Smith."),
        ("en", "Bolt Ltd. and Nut Corp. sold approx. ten, etc. and so on."),
        ("en", '"Stop!" he cried, and "why?" she asked.'),
        ("en", "1. Open the door."),
        ("eng", "Well... maybe at 5 p.m. today."),
        ("fr", "Mme. Roy et M.\xa0J.-L. Petit lisent p. 4, cf. infra."),
        ("de", "Am 24.12. kam z. B. der 3. Mann bzw. sein Sohn."),
        ("fr", "Pr. Martin habite 3 bd. Voltaire, dép. de Paris, réf. AB12."),
        ("en", "Apple Inc. CEO said on Mon. Feb. 5 that Yahoo! is in Fig. S1."),
        ("de", "Hauptstr. 5 kostet 9 Euro zzgl. MwSt. im Monat."),
        ("es", "Los EE. UU. son del Sr. Silva."),
        ("hu", "2024. március 5. napján."),
        ("cs", "Přijel 5. května, tzv. expresem."),
        ("ja", "母が『もう寝た。起こすな！』と書いた。"),
        ("zh", "他说：“我来了。你呢？”"),
    ],
)
def test_one_sentence_is_not_cut(language, line):
    assert list(sentences(line, standard_language(language))) == [line]


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("en", ["We met in 2019.", "It was cold."]),
        ("en", ["I bought 12.", "Then I left."]),
        ("en", ["It belongs to Bolt Ltd.", "They sold it."]),
        ("fr", ["je suis là.", "tu viens ?", "oui"]),
        ("de", ["Das war 1990.", "„Wirklich?“", "Ja."]),
        ("fr", ["Ils sont sept.", "Il est midi.", "3 amis arrivent.", "Oui.", "je pars."]),
        ("en", ["So do I.", "But I live in the U.S.", "He likes art.", "it is fun."]),
        ("de", ["Ich bin 25.", "Er ist 30."]),
        ("el", ["Τι κάνεις;", "Είμαι καλά."]),
        ("hi", ["यह घर है।", "वह बाग है।"]),
        ("ur", ["یہ گھر ہے۔", "وہ باغ ہے۔"]),
    ],
)
def test_sentences_are_found(language, parts):
    assert list(sentences(" ".join(parts), language)) == parts


def test_a_sentence_that_is_too_long_is_not_cut_within_a_number():
    assert split_line("pay all 12 500 000 € to them", "en", len, 22) == ["pay all", "12 500 000 € to them"]
    assert split_line("値段は1,234,567.89円です", "ja", len, 16) == ["値段は", "1,234,567.89円です"]


def test_pieces_are_joined_as_the_script_requires():
    assert join_pieces(["ฉันมา", "เธอไป"], "th") == "ฉันมา เธอไป"
    assert join_pieces(["我来。", "你去。"], standard_language("cmn_Hans")) == "我来。你去。"


def test_many_flags_are_one_span_and_whole_flags_are_kept_when_cut():
    flags = "🇫🇷🇯🇵" * 10_000
    assert spans_of(flags)[1] == [flags]
    assert set(split_line(flags[:512], "en", len, 4)) == {"🇫🇷🇯🇵"}
