"""Files of terms, as users save them."""

import json
import unicodedata

import pytest

from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.terms.table import read_terms

PAIR = Pair("en", "de")
TERMS = [("size", "Größe"), ("data product", "Datenprodukt"), ("C++", "C++")]
TSV = "".join(f"{source}\t{target}\n" for source, target in TERMS)
TURNED = "".join(f"{target}\t{source}\n" for source, target in TERMS)
UNITS = "".join(
    f'<tu><tuv xml:lang="de"><seg>{de}</seg></tuv><tuv xml:lang="en"><seg>{en}</seg></tuv></tu>'
    for en, de in TERMS
)
FILES = {
    "plain.tsv": TSV,
    "plain.txt": TSV,
    "typed.txt": "# Our terms\n" + TSV.replace("\t", " = "),
    "commas.csv": TSV.replace("\t", ", "),
    "semicolons.csv": "Source term;Target term\n" + TSV.replace("\t", ";"),
    "titled.tsv": "Our glossary\n\nTerm\tTranslation\n" + TSV,
    "turned.tsv": "German\tEnglish\n" + TURNED,
    "terms.de-en.tsv": TURNED,
    "notes.tsv": "en\tde\tnotes\n" + TSV.replace("\n", "\tchecked\n", 1),
    "numbered.tsv": "".join(f"{n}\t{row}\n" for n, row in enumerate(TSV.splitlines(), 1)),
    "untidy.tsv": unicodedata.normalize("NFD", TSV * 2).replace("\t", "\u200b \t ").replace("a p", "a\xa0 p"),
    "windows.tsv": TSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": TSV.replace("\n", "\r\n").encode("utf-16"),
    "object.json": json.dumps(dict(TERMS), indent=1),
    "pairs.json": json.dumps(TERMS),
    "list.json": json.dumps([{"de": de, "en": en} for en, de in TERMS]),
    "records.jsonl": "".join(json.dumps({"source": en, "target": de}) + "\n" for en, de in TERMS),
    "task.jsonl": "".join(json.dumps({"en": f"See {en}.", "terms": {en: [de]}}) + "\n" for en, de in TERMS),
    "memory.tmx": f"<tmx><body>{UNITS}</body></tmx>",
}


def read(folder, name, content, pair=PAIR):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_terms(folder / name, pair)


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_a_file_gives_the_same_terms(tmp_path, name):
    assert read(tmp_path, name, FILES[name]) == TERMS


def test_a_workbook_is_read(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for row in [("English", "German"), *TERMS]:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert read_terms(tmp_path / "terms.xlsx", PAIR) == TERMS


@pytest.mark.parametrize(
    "first",
    [
        ("source", "Quelle"),
        ("English", "Englisch"),
        ("message", "Nachricht"),
        ("input", "Eingabe"),
        ("ID", "Kennung"),
    ],
)
def test_a_first_term_that_looks_like_a_title_is_kept(tmp_path, first):
    assert read(tmp_path, "terms.tsv", "\t".join(first) + "\n" + TSV) == [first, *TERMS]


def test_short_terms_beside_long_ones_are_not_taken_for_labels(tmp_path):
    terms = [(short, f"ein sehr langer Name für {short}") for short in ("CRM", "ERP", "B2B", "MRP")]
    assert read(tmp_path, "terms.tsv", "".join(f"{a}\t{b}\n" for a, b in terms)) == terms


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "space\tRaum\nspace\tPlatz\n"),
        ("a.json", '{"space": ["Raum", "Platz"]}'),
        ("a.json", '{"space": "Raum", "space": "Platz"}'),
    ],
)
def test_alternatives_keep_their_order(tmp_path, name, content):
    assert read(tmp_path, name, content) == [("space", "Raum"), ("space", "Platz")]


def test_a_row_with_an_empty_side_is_left_out_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, "terms.tsv", TSV + "tenant\t\n") == TERMS
    assert "1 row with an empty side, the first in line 4" in caplog.text


def test_without_a_pair_the_order_decides(tmp_path):
    assert read(tmp_path, "terms.tsv", "en\tde\n" + TSV, None) == TERMS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "", "has no terms"),
        ("a.json", "{}", "has no terms"),
        ("a.csv", "en,de\n", "has no terms"),
        ("a.tsv", TSV + "tenant Mandant\n", "line 4: 'tenant Mandant' has no translation beside it"),
        ("a.tsv", TSV + "tenant\tMandant\tnew\n", "line 4: there are more than two columns"),
        ("a.tsv", "English\tFrench\n" + TSV, "do not name one column for each language of en-de"),
        ("a.json", '{"size": 3}', "is not a term with its translation"),
        ("a.json", '{"size": "Größe",}', "line 1: this is not JSON"),
        ("a.jsonl", '{"en": "A b.", "proper": {"a": "b"}, "random": {"b": "c"}}', "several lists of terms"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)
