import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

FR_EN = Pair("fr", "en")
PAIRS = [("un chat", "a cat"), ("un chien", "a dog")]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(name, text):
        (folder / name).write_bytes(text.encode())
        return folder / name

    return write


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.tsv", "un chat\ta cat\nun chien\ta dog"),
        ("plain.txt", "un chat\ta cat\nun chien\ta dog\n\n\t\n"),
        ("test.fr-en.tsv", "7\tun chat\ta cat\r\n\tun chien\ta dog\t\r\n"),
        ("test.en-fr.tsv", "7\ta cat\tun chat\n8\ta dog\tun chien\n"),
        ("fr-en.final.tsv", "1\t7\tun chat\ta cat\n2\t7\tun chien\ta dog\n"),
        ("eng-fra.txt", "a cat\tun chat\tCC-BY 2.0 x\na dog\tun chien\tCC-BY 2.0 y\n"),
        ("corpus_en_fr.tsv", "a cat\tun chat\na dog\tun chien\n"),
        ("header.tsv", "English\tnote\tFrench\na cat\tx\tun chat\na dog\ty\tun chien\n"),
        ("title.tsv", "My corpus\t\n\nsource\ttarget\nun chat\ta cat\nun chien\ta dog\n"),
        ("quoted.tsv", '"fr"\t"en"\n"un chat"\t"a cat"\n"un chien"\t"a dog"\n'),
        ("comma.csv", 'un chat,a cat\n"un\nchien",a dog\n'),
        ("semicolon.csv", "fr;en\nun chat;a cat\nun chien;a dog\n"),
    ],
)
def test_layouts_are_recognised(save, name, text):
    assert list(read_pairs([save(name, text)], FR_EN)) == PAIRS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("three.tsv", "a\tb\tc\n", "line 1: it is not clear.*--columns"),
        ("one.txt", "a\nb\n", "one column"),
        ("ids.tsv", "1\ta\n2\tb\n", "one column"),
        ("short.tsv", "a\tb\nc\td\ne\n", "line 3: expected 2 columns"),
        ("long.tsv", "a\tb\nc\td\ne\tf\tg\n", "line 3: expected 2 columns"),
        ("late.tsv", "a\tb\n" * 2000 + "e\tf\tg\n", "line 2001"),
        ("test.de-en.tsv", "a\tb\n", "named as de-en"),
        ("fr-en.en-fr.tsv", "a\tb\n", "both fr-en and en-fr"),
        ("other.tsv", "de\ten\nHund\tdog\n", "line 1: the header names de, en"),
        ("open.csv", 'a,b\n"c,d\n', "line 2: the quoting"),
        ("title.tsv", "My corpus\t\n\na\tb\nc\td\n", "line 1: 'My corpus' stands alone.*title"),
        ("title.csv", "\nMy corpus;;\nMay 2019;;\n1;a;b\n", "line 2: 'My corpus' stands alone"),
        ("title.txt", "My corpus\na\tb\nc\td\n", "line 1: 'My corpus' stands alone"),
    ],
    ids=range(13),
)
def test_doubtful_tables_are_refused(save, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_pairs([save(name, text)], FR_EN))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source\ttarget\na\t\nb\tc\n", [("a", ""), ("b", "c")]),
        ("a\t\nb\tc\nd\t\n", [("a", ""), ("b", "c"), ("d", "")]),
        ("\ta\nb\tc\n", [("", "a"), ("b", "c")]),
        ("1\t\t\n2\tb\tc\n", [("", ""), ("b", "c")]),
    ],
    ids=["below a header", "like later rows", "in the second column", "an id"],
)
def test_a_first_row_with_one_cell_that_is_no_title(save, text, expected):
    assert list(read_pairs([save("gap.tsv", text)], FR_EN)) == expected


def test_columns_override_the_name(save):
    path = save("wide.en-fr.tsv", "a\tb\tc\n")
    assert list(read_pairs([path], FR_EN, columns=(1, 3))) == [("a", "c")]
    for columns in [(0, 1), (2, 2), (1, 4)]:
        with pytest.raises(InputError, match="columns"):
            list(read_pairs([path], FR_EN, columns=columns))


def test_a_named_format_allows_any_id(save):
    assert list(read_pairs([save("ids.tsv", "x1\ta\tb\n")], FR_EN, format="mtnt")) == [("a", "b")]


def test_quotation_marks_are_text_and_blank_rows_keep_their_place(save):
    path = save("marks.tsv", '"oui\t"yes\n\n"non"\t"no"\n')
    assert list(read_pairs([path], FR_EN)) == [('"oui', '"yes'), ("", ""), ('"non"', '"no"')]


def test_a_spreadsheet_s_quoting_is_undone(save):
    path = save("excel.tsv", '"il dit ""non"""\t"he says ""no"""\noui\tyes\n')
    assert list(read_pairs([path], FR_EN)) == [('il dit "non"', 'he says "no"'), ("oui", "yes")]


def test_one_side(save):
    assert list(read_segments(save("t.en-fr.tsv", "1\tcat\tchat\n"), FR_EN, "source")) == ["chat"]
    assert list(read_segments(save("blind.tsv", "1\t4\tchat\n"), FR_EN, "source")) == ["chat"]
    assert list(read_segments(save("tabs.en", "a\tb\nc\td\n"), FR_EN, "source")) == ["a\tb", "c\td"]


CELL = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r\0")).map("x{}".format)


@given(st.lists(st.tuples(CELL, CELL), min_size=1))
def test_mtnt_rows_round_trip(save, pairs):
    text = "".join(f"{n}\t{source}\t{target}\n" for n, (source, target) in enumerate(pairs))
    assert list(read_pairs([save("any.tsv", text)], FR_EN)) == pairs


@given(st.lists(st.tuples(CELL, CELL), min_size=1), st.sampled_from(",;"))
def test_csv_rows_round_trip(save, pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("fr", "en"), *pairs])
    assert list(read_pairs([save("any.csv", text.getvalue())], FR_EN)) == pairs
