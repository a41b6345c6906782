"""Finding terms in a source, and recognising them in a translation."""

import json
import time
from itertools import islice, product

import pytest

from jhu_robust.text.markers import FIRST_MARK
from jhu_robust.text.terms.finding import TermFinder, missing_terms, terms_outside_spans, times_said


def found(terms, text, language):
    finder = TermFinder([(each, "x") if isinstance(each, str) else each for each in terms], language)
    return [text[term.start : term.end] for term in finder.find(text)]


@pytest.mark.parametrize(
    ("language", "terms", "text", "expected"),
    [
        (
            "en",
            ["city", "mouse", "user", "kubelet"],
            "Cities, mice, user's kubelets",
            ["Cities", "mice", "user", "kubelets"],
        ),
        ("en", ["cat", "new", "car", "can"], "The category news cared, but can't", []),
        ("en", ["data", "data product", "product page"], "data-products and data", ["data-products", "data"]),
        (
            "en",
            ["log in", "e-mail", "database"],
            "Logged in by email, data-base",
            ["Logged in", "email", "data-base"],
        ),
        ("en", ["data product"], "data - product, data. Product", []),
        (
            "en",
            ["IT", "US", "API", "who"],
            "Is it us, or IT? The WHO has APIs, an api",
            ["IT", "APIs", "api"],
        ),
        ("en", ["who"], "WHO IS THERE", ["WHO"]),
        ("en", [("Apple", "Apple"), "Invoice"], "An apple, an invoice from Apple", ["invoice", "Apple"]),
        (
            "en",
            ["C", "C++", ".NET", "Node"],
            "C++ or C#, not ASP.NET or Node.js: .NET, C",
            ["C++", ".NET", "C"],
        ),
        ("en", ["red car"], f"red {chr(FIRST_MARK)} car", []),
        (
            "fr",
            ["mémoire vive", "ordinateur"],
            "Les mémoires vives de l’ordinateur",
            ["mémoires vives", "ordinateur"],
        ),
        ("fr", ["été", "café"], "Il est au cafe\u0301", ["cafe\u0301"]),
        ("de", ["Haus", "Weg", "Datum"], "In den Häusern sind die Daten weg", ["Häusern"]),
        ("ru", ["база данных", "тенант"], "из базы данных тенанта", ["базы данных", "тенанта"]),
        ("ko", ["서버"], "서버에서 서버리스", ["서버에서"]),
        ("ja", ["パン", "サーバー", "API"], "ジャパンのパンダとパンとｻｰﾊﾞのＡＰＩ", ["パン", "ｻｰﾊﾞ", "ＡＰＩ"]),
        (
            "ja",
            ["食べる", "高い", "書く"],
            "高かったが食べました。書いている",
            ["高かった", "食べました", "書いている"],
        ),
        ("ja", ["京都", "いか", "猫"], "東京都にいないから、猫", ["猫"]),
        ("zh", ["金融", "金融管理局", "用"], "金融管理局使用金融", ["金融管理局", "金融"]),
    ],
)
def test_what_is_found(language, terms, text, expected):
    assert found(terms, text, language) == expected


def test_case_chooses_between_two_terms_and_alternatives_keep_their_order():
    finder = TermFinder([("Turkey", "Türkei"), ("turkey", "Pute"), ("turkey", "Truthahn")], "en")
    assert [term.targets for term in finder.find("Turkey has turkeys")] == [("Türkei",), ("Pute", "Truthahn")]


def test_a_term_in_a_link_or_in_code_is_neither_asked_for_nor_accepted():
    finder = TermFinder([("storage", "Speicher")], "en")
    (term,) = terms_outside_spans("See https://example.com/storage and `storage` for storage", [finder])
    assert term.start == 50
    assert missing_terms([term], "Siehe https://example.com/speicher", "de") == [term]


@pytest.mark.parametrize(
    ("language", "target", "right", "wrong"),
    [
        ("de", "Speicher", ["des Speichers", "Speicherressourcen", "Datenspeicher"], ["wir speichern"]),
        ("de", "Art", ["Zahlungsart", "Arten"], ["Start", "Artikel", "Gegenwart"]),
        ("de", "Teil", ["Bauteile"], ["Vorteil"]),
        ("de", "Rolle", ["Benutzerrollen"], ["Kontrolle"]),
        ("de", "Daten", ["Stammdaten"], ["Datum", "Soldaten"]),
        ("de", "Plan", ["Lieferplan", "Pläne"], ["Planet"]),
        (
            "de",
            "anzeigen",
            ["Sie zeigt die Daten an.", "angezeigt", "anzuzeigen"],
            ["Sie zeigt an die Wand."],
        ),
        ("de", "umplanen", ["umgeplant"], ["geplant"]),
        ("de", "virtuelle Tabelle", ["in virtuellen Tabellen"], ["virtuelle Ansicht einer Tabelle"]),
        ("de", "Ressourcen", ["eine Ressource"], ["Ressort"]),
        ("de", "API", ["APIs", "API-Schlüssel"], ["Api"]),
        ("en", "cat", ["Cats", "the cat's"], ["category"]),
        ("en", "IT", ["in IT"], ["it", "its"]),
        ("en", "saw", ["saws"], ["see"]),
        ("ja", "テスト", ["テストケース", "ﾃｽﾄ"], ["コンテスト"]),
        ("ja", "サーバー", ["ｻｰﾊﾞｰ", "ウェブサーバー"], ["サーバ"]),
        ("ja", "書く", ["書きました"], ["辞書"]),
    ],
)
def test_what_a_translation_has(language, target, right, wrong):
    assert [text for text in right + wrong if bool(times_said(text, target, language))] == right


def test_a_large_list_makes_a_line_hardly_slower():
    words = ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "stvz", "aeiou")]
    large = [(f"{one} {other}", "x") for one, other in islice(product(words, words), 100_000)]
    line, seconds = "The users keep their data in the storage of a basa bete cluster.", []
    for terms in (large[:10], large):
        finder = TermFinder([*terms, ("storage", "Speicher")], "en")
        finder.find(line)
        start = time.process_time()
        counts = {len(finder.find(line)) for _ in range(300)}
        seconds.append(time.process_time() - start)
    assert counts == {2}
    assert seconds[1] < 5 * seconds[0] + 0.05


def test_the_random_terms_of_wmt25_are_found_in_their_sources_and_references(data):
    lines = (data / "wmt25-terminology/full_data.ende.jsonl").read_text(encoding="utf-8").splitlines()
    terms = [(record, *term) for record in map(json.loads, lines) for term in record["random"].items()]
    assert all(found([source], record["en"], "en") for record, source, _ in terms)
    assert sum(bool(times_said(record["de"], target, "de")) for record, _, target in terms) > 0.99 * len(
        terms
    )
