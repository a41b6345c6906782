import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jhu_robust.corpus.translations import read_hypotheses
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.files import sha256
from jhu_robust.languages import Pair
from jhu_robust.submission import check_submission, source_segments, write_submission

FR_EN = Pair("fr", "en")
FORMATS = ["txt", "sgm", "xml", "jsonl"]
TRANSLATIONS = ["tea & <b>coffee</b>", 'a "dog"']
SOURCES = {
    "txt": "thé & café\nun chien\n",
    "tsv": "1\tthé & café\tx\n1\tun chien\ty\n",
    "sgm": '<srcset setid="t" srclang="any">\n<doc docid="d1" genre="news" origlang="fr">\n'
    '<h1><seg id="1">thé & café</seg></h1>\n<p><seg id="7">un chien</seg></p>\n</doc>\n</srcset>\n',
    "xml": '<dataset id="t"><collection id="c"><doc id="d1" domain="chat"><src lang="fr"><p>'
    '<seg id="1">thé &amp; café</seg><seg id="7">un chien</seg></p></src><ref lang="en" translator="A"><p>'
    '<seg id="1">x</seg><seg id="7">y</seg></p></ref></doc></collection></dataset>',
    "jsonl": '{"doc_id": "d1", "src_lang": "fr", "tgt_lang": "en_GB", "src_text": "thé & café"}\n'
    '{"doc_id": 2, "src_lang": "fr", "tgt_lang": "en_GB", "src_text": "un chien"}\n',
}


def submit(folder, source_format, format, translations=TRANSLATIONS, **details):
    source, output = folder / f"source.{source_format}", folder / f"out.{format}"
    source.write_text(SOURCES[source_format], encoding="utf-8")
    return source, output, write_submission(translations, source, FR_EN, 'R&D "1"', output, **details)


def read_back(output):
    (segments,) = read_hypotheses(output, FR_EN).values()
    return [segment.text for segment in segments]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("source_format", SOURCES)
def test_any_source_gives_any_format(tmp_path, source_format, format):
    source, output, _ = submit(tmp_path, source_format, format)
    summary = check_submission(output, source, FR_EN)
    assert source_segments(source, FR_EN) == ["thé & café", "un chien"]
    assert read_back(output) == TRANSLATIONS
    assert (summary.format, summary.segments, summary.warnings) == (format, 2, ())


def test_sgml_is_well_formed_and_keeps_the_source_s_ids(tmp_path):
    root = ElementTree.parse(submit(tmp_path, "sgm", "sgm")[1]).getroot()
    assert (root.tag, root.attrib) == ("tstset", {"setid": "t", "srclang": "any", "trglang": "en"})
    assert root[0].attrib == {"docid": "d1", "sysid": 'R&D "1"', "genre": "news", "origlang": "fr"}
    assert [[seg.get("id") for seg in p] for p in root.iter("p")] == [["1"], ["7"]]


def test_xml_keeps_the_source_and_drops_the_references(tmp_path):
    doc = ElementTree.parse(submit(tmp_path, "xml", "xml")[1]).find("collection/doc")
    assert doc.get("domain") == "chat"
    assert [child.tag for child in doc] == ["src", "hyp"]
    assert doc[1].attrib == {"lang": "en", "system": 'R&D "1"'}


def test_a_reversed_xml_source_becomes_the_submission_s_source(tmp_path):
    source, output, _ = submit(tmp_path, "xml", "xml")
    write_submission(["un", "deux"], source, FR_EN.reversed(), "S", output)
    assert [seg.text for seg in ElementTree.parse(output).iter("seg")] == ["x", "y", "un", "deux"]


def test_jsonl_copies_ids_and_languages_exactly(tmp_path):
    record = json.loads(submit(tmp_path, "jsonl", "jsonl")[1].read_text().splitlines()[1])
    assert record == {"doc_id": 2, "tgt_lang": "en_GB", "hypothesis": TRANSLATIONS[1]}


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=30)
@given(text=st.text(st.sampled_from("<>&\"'\r\n\t\x01\x85\u2028\uffff]é猫 ")))
def test_any_text_stays_one_segment(tmp_path_factory, format, text):
    _, output, _ = submit(tmp_path_factory.mktemp("any"), "sgm", format, [f"a{text}z", "next"])
    first, second = read_back(output)
    assert second == "next"
    assert [c for c in first if c.isprintable() and c != " "] == [
        c for c in f"a{text}z" if c.isprintable() and c != " "
    ]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("marker", ["@@", "▁", "<unk>", "</s>", "<0x0A>", "&amp;"])
def test_a_refused_submission_changes_nothing(tmp_path, format, marker):
    submit(tmp_path, "txt", format)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SubmissionError, match=f"'{marker}' is"):
        submit(tmp_path, "txt", format, ["tea", f"a do{marker} g"])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_marker_that_the_source_has_is_text(tmp_path):
    (tmp_path / "source").write_text("salut @@ &amp;\n\nchien\n")
    write_submission(["hi @@ &amp;", "", ""], tmp_path / "source", FR_EN, "S", tmp_path / "out.sgm")
    summary = check_submission(tmp_path / "out.sgm", tmp_path / "source", FR_EN)
    assert summary.warnings == ("1 of 3 translations are empty; the first is segment 3",)


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("txt", 'a "dog"\n', "", "1 translations, but"),
        ("txt", "tea ", "tea\r", "carriage return"),
        ("sgm", 'id="7"', 'id="2"', "segment 2 of document 'd1', where"),
        ("sgm", '"d1"', '"d2"', "document 'd2'"),
        ("sgm", 'trglang="en"', 'trglang="de"', "target language is de"),
        ("sgm", 'setid="t"', 'setid="u"', "test set is 'u'"),
        ("sgm", "tea &amp;", "tea &", "'&' must be escaped"),
        ("sgm", '<seg id="7"', ' <seg id="7"', "unindented"),
        ("sgm", "</doc>", "", "1 <doc> but 0"),
        ("sgm", "</tstset>", "", "never closed"),
        ("sgm", "tstset", "refset", "inside <tstset>"),
        ("xml", "</dataset>", "", "not well-formed"),
        ("xml", 'lang="en"', 'lang="de"', "target language is de"),
        ("xml", "un chien", "un chat", "<src> differs"),
        ("xml", "hyp", "ref", "0 translations"),
        ("xml", "</hyp>", '</hyp><hyp lang="en" system="B"><seg id="1"/></hyp>', "one system"),
        ("jsonl", '"d1"', '"d2"', "document 'd2'"),
        ("jsonl", '"en"', '"de"', "none is fr-en"),
        ("jsonl", '"doc_id": "d1", ', "", "no doc_id"),
        ("jsonl", "}", "", "not JSON"),
    ],
)
def test_damage_is_found(tmp_path, format, old, new, message):
    source, output, manifest = submit(tmp_path, "sgm", format)
    manifest.unlink()
    output.write_bytes(output.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(SubmissionError, match=message):
        check_submission(output, source, FR_EN)


def test_the_manifest_is_the_same_wherever_it_is_made(tmp_path):
    contents = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        details = {"recipe": {"train": [str(folder / "x.fr")]}, "system_checksums": {"params": "00"}}
        _, output, manifest = submit(folder, "txt", "xml", versions={"sockeye": "3"}, **details)
        contents.append(manifest.read_text())
    content = json.loads(contents[0])
    assert contents[0] == contents[1]
    assert (content["format"], content["pair"], content["recipe"]) == (1, "fr-en", {"train": ["x.fr"]})
    assert content["checksums"]["submission"] == {"file": "out.xml", "sha256": sha256(output)}
    assert content["versions"].keys() >= {"jhu-robust", "python", "sacrebleu", "sockeye"}


def test_an_edit_after_packaging_is_found(tmp_path):
    source, output, _ = submit(tmp_path, "txt", "txt")
    output.write_text("tea\ndog\n")
    with pytest.raises(SubmissionError, match="checksum differs"):
        check_submission(output, source, FR_EN)


@pytest.mark.parametrize(
    ("name", "system", "message"),
    [
        ("source.txt", "S", "also an input"),
        ("out.doc", "S", "no known format"),
        ("out.sgm", " ", "cannot name"),
    ],
)
def test_bad_arguments_are_refused(tmp_path, name, system, message):
    source, _, _ = submit(tmp_path, "txt", "txt")
    with pytest.raises(InputError, match=message):
        write_submission(TRANSLATIONS, source, FR_EN, system, tmp_path / name)
    assert source.read_text(encoding="utf-8") == SOURCES["txt"]
