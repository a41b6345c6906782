"""Tables and records whose titles or first rows invite a wrong reading."""

import json

import openpyxl
import pytest

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.corpus.translations import read_hypotheses, read_references
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from tests.corpus.test_which_text import DE_EN, ENGLISH, GERMAN, PAIRS, read, save

OUTPUT = ["A train is late.", "No, she said.", "Bread and cheese."]
NAMES = ["ann", "bob", "cem"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "titles",
    [
        ("source", "mt", "reference"),
        ("src", "machine_translation", "ref"),
        ("source_de", "output_en", "target_en"),
    ],
)
def test_a_systems_output_is_not_taken_from_the_reference(tmp_path, titles, suffix):
    file = save(tmp_path / f"a.{suffix}", list(zip(titles, (GERMAN, OUTPUT, ENGLISH), strict=True)))
    (segments,) = read_hypotheses(file, DE_EN).values()
    assert ([each.text for each in segments], read(file)) == (OUTPUT, PAIRS)


def test_an_output_under_an_unknown_title_is_refused_rather_than_scored_as_perfect(tmp_path):
    file = save(tmp_path / "a.csv", [("source", GERMAN), ("ours", OUTPUT), ("reference", ENGLISH)])
    with pytest.raises(InputError, match="Give it the title `hypothesis`"):
        read_hypotheses(file, DE_EN)


@pytest.mark.parametrize(
    ("name", "first", "title"),
    [
        ("a.tsv", (None, ["menu.open", "menu.close", "help_text"]), None),
        ("a.tsv", (None, NAMES), None),
        ("a.de", (None, ["s1", "s2", "s3"]), None),
        ("a.csv", ("key", ["menu.open", "menu.close", "help_text"]), "value"),
        ("a.csv", ("author", NAMES), "comment"),
        ("a.csv", ("date", ["2024-01-01 10:00"] * 3), "message"),
        ("a.csv", ("source", ["Die Zeit"] * 3), "text"),
        ("a.jsonl", ("source", ["reddit"] * 3), "body"),
    ],
)
def test_only_the_sentences_are_a_source(tmp_path, name, first, title):
    file = save(tmp_path / name, [first, (title, GERMAN)], has_header=bool(title))
    assert list(read_segments(file, DE_EN, "source")) == GERMAN


def test_a_source_of_labels_beside_unnamed_sentences_is_refused(tmp_path):
    file = save(tmp_path / "a.csv", [("source", ["Die Zeit"] * 3), ("artikel", GERMAN)])
    with pytest.raises(InputError, match="another holds the sentences"):
        list(read_segments(file, DE_EN, "source"))


@pytest.mark.parametrize("row", [("Ich spreche Deutsch", "I speak English"), ("Version 2", "Version 2")])
def test_a_first_row_of_text_is_no_header(tmp_path, row):
    write_lines(tmp_path / "a.tsv", map("\t".join, [row, *PAIRS]))
    assert read(tmp_path / "a.tsv") == [row, *PAIRS]


@pytest.mark.parametrize(
    "header", [("Ziel", "Quelle"), ("訳文", "原文"), ("msgstr", "msgid"), ("entext", "detext")]
)
def test_a_header_is_no_pair_even_where_it_comes_again(tmp_path, header):
    rows = [header, *(pair[::-1] for pair in PAIRS)]
    write_lines(tmp_path / "a.tsv", map("\t".join, rows * 2))
    assert read(tmp_path / "a.tsv") == PAIRS * 2


def test_a_header_that_names_rare_languages_is_another_pair(tmp_path):
    with pytest.raises(InputError, match="sw, yo, not de-en"):
        read(save(tmp_path / "a.csv", [("source_swahili", GERMAN), ("target_yoruba", ENGLISH)]))


@pytest.mark.parametrize(
    "stated",
    [
        lambda source: {"lang": source},
        lambda source: {"sl": source, "tl": "en"},
        lambda source: {"from": source, "to": "en"},
        lambda source: {"original_language": source, "translation_language": "en"},
        lambda source: {"meta": {"lp": f"{source}-en"}},
    ],
)
def test_records_of_another_language_are_left_out_however_they_say_so(tmp_path, stated):
    rows = [("de", *pair) for pair in PAIRS] + [("fr", "Le train arrive.", "The train is coming.")]
    write_lines(
        tmp_path / "a.jsonl", (json.dumps({"src": s, "tgt": t, **stated(code)}) for code, s, t in rows)
    )
    assert read(tmp_path / "a.jsonl") == PAIRS


def test_a_locale_keeps_varieties_apart(tmp_path):
    file = save(
        tmp_path / "a.jsonl",
        [("src", ["the bus"] * 2), ("tgt", ["o autocarro", "o ônibus"]), ("locale", ["pt-PT", "pt-BR"])],
    )
    assert read(file, Pair("en", "pt_BR")) == [("the bus", "o ônibus")]


def test_every_reference_counts_and_a_blank_one_is_passed_over(tmp_path):
    gaps = ["", *OUTPUT[1:]]
    table = save(tmp_path / "a.csv", [("de", GERMAN), ("en", gaps), ("en_alt", ENGLISH)])
    assert [target for _, target in read(table)] == [ENGLISH[0], *OUTPUT[1:]]
    write_lines(tmp_path / "refs.en", [f"{ENGLISH[0]}\t", f"{ENGLISH[1]}\t", f"{ENGLISH[2]}\t{OUTPUT[2]}"])
    listed = {"language": ["en", "en", "de"], "translation": [ENGLISH[2], OUTPUT[2], GERMAN[2]]}
    write_lines(tmp_path / "a.jsonl", [json.dumps({"translation": listed})])
    for file in table, tmp_path / "refs.en", tmp_path / "a.jsonl":
        assert set(read_references(file, DE_EN).texts[-1]) == {ENGLISH[2], OUTPUT[2]}


def test_a_blank_reference_in_xml_is_passed_over_in_both_directions(tmp_path):
    def version(tag, text):
        return f'<{tag}><p><seg id="1">{text}</seg></p></{tag.split()[0]}>'

    versions = [
        ('src lang="de"', "Ja"),
        ('ref lang="eng" translator="A"', ""),
        ('ref lang="en-US" translator="B"', "Yes"),
    ]
    (file := tmp_path / "a.xml").write_text(
        f'<dataset id="a"><doc id="b">{"".join(version(*each) for each in versions)}</doc></dataset>'
    )
    assert (read(file), read(file, DE_EN.reversed())) == ([("Ja", "Yes")], [("Yes", "Ja")])
    assert list(read_segments(file, DE_EN, "target")) == ["Yes"]


@pytest.mark.parametrize(
    ("segment", "text"),
    [("10<ph>-</ph>12", "10-12"), ("R<ph>&amp;amp;</ph>D", "R&D"), ("eins<ph>{1}</ph>zwei", "eins zwei")],
)
def test_a_placeholder_in_a_memory_joins_nothing(tmp_path, segment, text):
    units = "".join(f'<tuv xml:lang="{language}"><seg>{segment}</seg></tuv>' for language in DE_EN)
    (tmp_path / "a.tmx").write_text(f"<tmx><body><tu>{units}</tu></body></tmx>")
    assert list(read_pairs([tmp_path / "a.tmx"], DE_EN)) == [(text, text)]


def test_a_number_that_loses_its_format_in_a_workbook_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "de", "en"), *((n, *pair) for n, pair in enumerate(PAIRS)), (3, 0.15, "15%")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"line 5: column 2 .* read as '0\.15'"):
        read(tmp_path / "a.xlsx")
