"""Tables, records and markup find the source and the target by one rule."""

import csv
import io
import json
import logging
from xml.sax.saxutils import escape

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.corpus.declared_languages import may_be, same_language
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

DE_EN = Pair("de", "en")
PAIRS = [
    ("Der Zug kommt heute später an.", "The train arrives later today."),
    ('Sie sagte: "Nein, danke."', 'She said: "No, thank you."'),
    ("Wir kaufen Brot; ihr kauft Käse.", "We buy bread; you buy cheese."),
]
GERMAN, ENGLISH = map(list, zip(*PAIRS, strict=True))
FORMATS = ("tsv", "csv", "xlsx", "jsonl", "parquet")


def save(path, columns, has_header=True):
    """`columns` are pairs of a title and its cells."""
    titles = [title for title, _ in columns]
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    table = [titles, *rows] if has_header else rows
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.table(dict(columns)), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(dict(zip(titles, row, strict=True))) + "\n" for row in rows))
    elif path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in table:
            workbook.active.append(row)
        workbook.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows(table)
    else:
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in table))
    return path


def read(path, pair=DE_EN, **options):
    return list(read_pairs([path], pair, **options))


TITLES = [
    ("de", "en"),
    ("DE", "EN"),
    ("deu", "eng"),
    ("ger", "eng"),
    ("deu_Latn", "eng_Latn"),
    ("de-AT", "en-GB"),
    ("German", "English"),
    ("Deutsch", "Englisch"),
    ("ドイツ語", "英語"),
    ("German (Austria)", "American English"),
    ("sentence_de", "sentence_en"),
    ("de_text", "en_text"),
    ("germanText", "englishText"),
    ("German words/phrases", "English words/phrases"),
    ("translation.de", "translation.en"),
    ("target_de", "source_en"),
    ("Source (German)", "Target (English)"),
    ("de_cleaned", "en_cleaned"),
    ("German", "Translation"),
    ("text", "English"),
    ("source", "target"),
    ("src_text", "tgt_text"),
    ("Original", "Translation"),
    ("input", "output"),
    ("text", "translation"),
]


@pytest.mark.parametrize("format", FORMATS)
def test_titles_name_the_sides_in_any_order(tmp_path, format):
    for source, target in TITLES:
        columns = [("id", [7, 8, 9]), (target, ENGLISH), ("domain", ["news"] * 3), (source, GERMAN)]
        file = save(tmp_path / f"corpus.{format}", columns)
        assert read(file) == PAIRS, (source, target)
        assert list(read_segments(file, DE_EN, "source")) == GERMAN, (source, target)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "stated",
    [
        {"src_lang": ["en", "en", "en", "en"], "tgt_lang": ["de", "de", "de", "cs"]},
        {"source_language": ["English"] * 4, "target_language": ["German"] * 3 + ["Czech"]},
        {"lp": ["en-de"] * 3 + ["en-cs"]},
        {"language_pair": ["eng_Latn-deu_Latn"] * 3 + ["eng_Latn-ces_Latn"]},
        {"direction": ["en2de"] * 3 + ["en2cs"]},
    ],
    ids=lambda stated: next(iter(stated)),
)
def test_a_records_own_languages_turn_it_round_and_leave_out_other_pairs(tmp_path, format, stated):
    columns = [*stated.items(), ("source", [*ENGLISH, "Good day."]), ("target", [*GERMAN, "Dobrý den."])]
    file = save(tmp_path / f"all.{format}", columns)
    assert read(file) == PAIRS
    assert list(read_segments(file, DE_EN, "target")) == ENGLISH
    with pytest.raises(InputError, match="none is fr-en"):
        read(file, Pair("fr", "en"))


@pytest.mark.parametrize("format", FORMATS)
def test_the_name_gives_the_direction_of_roles_but_not_of_languages(tmp_path, format):
    assert read(save(tmp_path / f"a.en-de.{format}", [("source", ENGLISH), ("target", GERMAN)])) == PAIRS
    assert read(save(tmp_path / f"b.en-de.{format}", [("de", GERMAN), ("en", ENGLISH)])) == PAIRS


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("title", ["source", "text", "German", "sentence_de"])
@pytest.mark.parametrize("ids", [[1, 2, 3], ["doc-1", "doc-2", "doc-3"]], ids=["numbers", "codes"])
def test_a_blind_set_gives_its_text_and_never_its_ids(tmp_path, format, title, ids):
    for columns in ([("id", ids), (title, GERMAN)], [(title, GERMAN), ("segment_id", ids)]):
        file = save(tmp_path / f"blind.{format}", columns)
        assert list(read_segments(file, DE_EN, "source")) == GERMAN
        with pytest.raises(InputError, match="--columns"):
            read(file)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("titles", "cause"),
    [
        (("alpha", "beta", "gamma"), "--columns 1,2"),
        (("de", "en", "English"), "more than one column may be the en target.*2: 'en', 3: 'English'"),
        (("de", "en-US", "en-GB"), "write en_US or en_GB for en"),
    ],
)
def test_what_is_ambiguous_is_refused_and_columns_settle_it(tmp_path, format, titles, cause):
    file = save(
        tmp_path / f"three.{format}", list(zip(titles, (GERMAN, ENGLISH, ENGLISH[::-1]), strict=True))
    )
    with pytest.raises(InputError, match=cause):
        read(file)
    assert read(file, columns=(1, 2))[-3:] == PAIRS


@pytest.mark.parametrize(
    "first",
    [
        ("Englisch", "English"),
        ("Ich spreche Deutsch.", "I speak German."),
        ("Text", "text"),
        ("Quelle", "source"),
    ],
)
def test_a_pair_about_languages_is_no_header(tmp_path, first):
    rows = [first, ("Hund", "dog"), ("Katze", "cat")]
    assert (
        read(save(tmp_path / "words.tsv", list(enumerate(zip(*rows, strict=True))), has_header=False)) == rows
    )


def test_id_is_indonesian_only_where_it_holds_text(tmp_path):
    indonesian = ["Kereta datang nanti.", "Dia bilang tidak.", "Kami membeli roti."]
    file = save(tmp_path / "a.csv", [("id", [1, 2, 3]), ("en", ENGLISH), ("id", indonesian)])
    assert read(file, Pair("id", "en")) == list(zip(indonesian, ENGLISH, strict=True))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_remark_that_mentions_a_language_is_no_side(tmp_path, format):
    remarks = [("en_score", [0.5, 0.25, 1]), ("German notes", ["Das ist gut so."] * 3)]
    assert read(save(tmp_path / f"a.{format}", [*remarks, ("src", GERMAN), ("tgt", ENGLISH)])) == PAIRS


def test_a_source_of_single_words_beside_a_text_is_its_origin(tmp_path):
    columns = [("source", ["wiki", "news", "wiki"]), ("text", GERMAN), ("translation", ENGLISH)]
    assert read(save(tmp_path / "a.jsonl", columns)) == PAIRS


@pytest.mark.parametrize(
    "translation",
    [
        [{"en": english, "de": german} for german, english in PAIRS],
        [{"language": ["cs", "de", "en"], "translation": ["Ano.", *pair]} for pair in PAIRS],
    ],
    ids=["fixed languages", "varying languages"],
)
@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_hugging_faces_translation_column(tmp_path, format, translation):
    assert (
        read(save(tmp_path / f"train.{format}", [("id", [0, 1, 2]), ("translation", translation)])) == PAIRS
    )


def test_binary_files_that_cannot_be_read_are_named(tmp_path):
    workbook = openpyxl.Workbook()
    for sheet in (workbook.active, workbook.create_sheet("test")):
        sheet.append(PAIRS[0])
    workbook.save(tmp_path / "two.xlsx")
    whole = save(tmp_path / "whole.parquet", [("de", GERMAN), ("en", ENGLISH)]).read_bytes()
    for name, content, cause in [
        ("two.xlsx", (tmp_path / "two.xlsx").read_bytes(), "several sheets .Sheet, test."),
        ("text.xlsx", b"de\ten\n", "cannot be read as an Excel workbook"),
        ("cut.parquet", whole[:-20], "cannot be read as Parquet"),
        ("part-0", whole, "ends in .parquet"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)
    assert read(tmp_path / "part-0", format="parquet") == PAIRS


def test_a_csv_file_as_people_type_it(tmp_path):
    long = "Wort " * 30_000
    (tmp_path / "typed.csv").write_text(f'de, en\n"Ja, gut.", "Yes, fine."\nNein., No.\n"{long}", "long"\n')
    assert read(tmp_path / "typed.csv") == [("Ja, gut.", "Yes, fine."), ("Nein.", "No."), (long, "long")]
    (tmp_path / "pandas.csv").write_text(",text\n0,Eins; zwei\n1,Drei und vier\n")
    assert list(read_segments(tmp_path / "pandas.csv", DE_EN, "source")) == ["Eins; zwei", "Drei und vier"]


def test_text_with_tabs_is_the_same_table_for_one_side_and_for_both(tmp_path):
    file = save(tmp_path / "table.txt", [(0, GERMAN), (1, ENGLISH)], has_header=False)
    assert (read(file), list(read_segments(file, DE_EN, "source"))) == (PAIRS, GERMAN)
    assert next(read_segments(file, DE_EN, "source", format="text")) == "\t".join(PAIRS[0])


def tmx(path, *units):
    variants = (
        "".join(f'<tuv xml:lang="{c}"><seg>{text}</seg></tuv>' for c, text in u.items()) for u in units
    )
    path.write_text(f"<tmx><body>{''.join(f'<tu>{each}</tu>' for each in variants)}</body></tmx>")
    return path


def test_the_closest_variety_is_read_and_none_is_mixed_in_silence(tmp_path, caplog):
    unit = {"en": "lift", "fr": "a", "fr-CA": "b", "zh-CN": "c", "zh-TW": "d", "nb-NO": "e", "nn": "f"}
    file = tmx(tmp_path / "a.tmx", unit, dict(reversed(unit.items())))
    for target, text in {
        "fr": "a",
        "fr_CA": "b",
        "fr_BE": "a",
        "zh_Hans": "c",
        "zho_Hant": "d",
        "nob": "e",
    }.items():
        assert read(file, Pair("en", target)) == [("lift", text)] * 2, target
    with pytest.raises(InputError, match="write zh_CN or zh_TW for zh"):
        read(file, Pair("en", "zh"))
    assert not caplog.records

    file = tmx(
        tmp_path / "b.tmx",
        {"en": "1", "es-MX": "2", "sr-Latn": "3"},
        {"en": "4", "es-ES": "5", "sr-Cyrl": "6"},
    )
    assert read(file, Pair("en", "es_MX")) == [("1", "2")] and not caplog.records
    assert read(file, Pair("en", "es")) == [("1", "2"), ("4", "5")]
    assert "both es-MX and es-ES" in caplog.text
    with pytest.raises(InputError, match="mixes the scripts of sr-Latn and sr-Cyrl"):
        read(file, Pair("en", "sr"))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('eins<ph type="lb"/>zwei', "eins zwei"),
        ("eins. <ph>&lt;BR&gt;</ph> zwei", "eins. zwei"),
        (r"eins<ph>\n</ph>zwei", "eins zwei"),
        ("eins<ept>&lt;/li&gt;</ept><bpt>&lt;li&gt;</bpt>zwei", "eins zwei"),
        ('eins<ph x="1"/>zwei', "eins zwei"),
        ("<bpt>&lt;i&gt;</bpt>E<ept>&lt;/i&gt;</ept>ins<ph>&lt;br&gt;</ph>", "Eins"),
    ],
)
def test_a_break_in_a_memory_parts_words_and_formatting_does_not(tmp_path, markup, text):
    assert read(tmx(tmp_path / "a.tmx", {"de": markup, "en": "x"})) == [(text, "x")]


def test_wmt_xml_takes_the_first_reference_that_has_text(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<dataset id="t"><doc id="d"><src lang="deu"><p><seg id="1">eins</seg><seg id="2">zwei</seg></p>'
        '</src><ref lang="en" translator="A"><p/></ref>'
        '<ref lang="en" translator="B"><p><seg id="1">one</seg><seg id="2"/></p></ref>'
        '<ref lang="en" translator="C"><p><seg id="1">1</seg><seg id="2">t<br/>wo</seg></p></ref>'
        "</doc></dataset>"
    )
    assert read(tmp_path / "a.xml") == [("eins", "one"), ("zwei", "t wo")]


def test_spellings_of_a_language():
    for one, other in [
        ("cmn_Hans", "zh_CN"),
        ("Brazilian Portuguese", "pt_BR"),
        ("fre", "FR"),
        ("iw", "heb"),
    ]:
        assert same_language(one, other), one
    for one, other in [("zh_Hant", "zh_CN"), ("pt-PT", "pt_BR"), ("nb", "nn"), ("yue", "zh"), ("", "en")]:
        assert not same_language(one, other), one
    assert may_be("any", "de") and may_be("unknown", "de") and not may_be("Swahili", "de")


def test_the_reader_says_how_it_read(tmp_path, caplog):
    caplog.set_level(logging.INFO, "jhu_robust")
    read(save(tmp_path / "a.csv", [("text_en", ENGLISH), ("text_de", GERMAN)]))
    assert caplog.messages == [
        "a.csv (csv): de is column 2 (text_de), en is column 1 (text_en), by name. Line 1 is its header."
    ]


WORD = st.text("abcdefghijklmnopqrstuvwxyzäßéЖ猫", min_size=1, max_size=8)
SENTENCE = st.builds(
    lambda words, end: " ".join(words) + end,
    st.lists(WORD | st.sampled_from(['"so"', "3,5", "a;b", "<b>", "&"]), min_size=2, max_size=6),
    st.sampled_from(".?!"),
)
IDS = [lambda n: n, lambda n: f"seg-{n:03}", lambda n: f"{n * 2654435761:012x}9", lambda n: n / 8]


@st.composite
def saved_corpora(draw):
    pairs = draw(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5))
    format = draw(st.sampled_from([*FORMATS, "txt", "tmx"]))
    titles = draw(st.sampled_from(TITLES[:7] if format == "tmx" else TITLES))
    columns = list(zip(titles, map(list, zip(*pairs, strict=True)), strict=True))
    if make_id := draw(st.sampled_from([None, *IDS])):
        title = draw(st.sampled_from(["id", "ID", "index", "segment_id", "#"]))
        columns.append((title, list(map(make_id, range(len(pairs))))))
    columns = draw(st.permutations(columns))
    has_header = format in ("jsonl", "parquet", "tmx") or draw(st.booleans())
    # Without a header, only the name can say that the target comes first.
    is_reversed = [title for title, _ in columns if title in titles] != list(titles)
    name = "corpus.en-de" if is_reversed and not has_header else "corpus"
    return pairs, f"{name}.{format}", columns, has_header


@settings(max_examples=400)
@given(saved_corpora())
def test_any_layout_reads_back_as_the_same_pairs(tmp_path_factory, corpus):
    pairs, name, columns, has_header = corpus
    path = tmp_path_factory.getbasetemp() / name
    if path.suffix == ".tmx":
        texts = [(title, cells) for title, cells in columns if " " in str(cells[0])]
        tmx(path, *({title: escape(cells[n]) for title, cells in texts} for n in range(len(pairs))))
    else:
        save(path, columns, has_header)
    try:
        assert read(path) == pairs
    except InputError as error:
        assert "commas and semicolons" in str(error) and not has_header and ";" in path.read_text()


def test_a_csv_writers_quoting_keeps_a_leading_space(tmp_path):
    text = io.StringIO()
    csv.writer(text).writerows([("de", "en"), ("eins", " one"), ("zwei", "two")])
    (tmp_path / "a.csv").write_text(text.getvalue())
    assert read(tmp_path / "a.csv") == [("eins", " one"), ("zwei", "two")]
