"""SGML, WMT XML, TMX and JSONL."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair

FR_EN = Pair("fr", "en")
PAIRS = [("thé & café", "tea & coffee"), ("deux lignes", "two lines")]

SGML = """<srcset setid="t" srclang="any">
<DOC sysid="ref" docid=d1>
<h1><seg id="1"> R&D <3 &amp;lt; &#233; a?b&copy=1 </seg></h1>
<!-- <seg id="9">not this</seg> -->
<p><seg id='2'>deux
lignes</seg><seg id="3"/></p>
</doc>
</srcset>
"""
WMT_XML = """<?xml version="1.0"?>
<dataset id="t"><collection id="general"><doc id="d1">
<src lang="fr"><p><seg id="1">thé &amp; café</seg><seg id="2">deux
lignes</seg></p></src>
<ref lang="de" translator="A"><p><seg id="1">Tee</seg><seg id="2">zwei</seg></p></ref>
<ref lang="en" translator="A"><p><seg id="1">tea &amp; coffee</seg><seg id="2">two lines</seg></p></ref>
<ref lang="en" translator="B"><p><seg id="1">tea</seg><seg id="2">two</seg></p></ref>
<hyp lang="en" system="S"><p><seg id="1">x</seg><seg id="2">y</seg></p></hyp>
</doc></collection></dataset>
"""
TMX = """<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header/><body>
<tu><tuv xml:lang="EN-gb"><seg><bpt i="1">&lt;b></bpt>tea<ept i="1">&lt;/b></ept> &amp; <hi>coffee</hi></seg>
</tuv><tuv xml:lang="fr"><seg>thé &amp; café</seg></tuv></tu>
<tu><tuv xml:lang="de"><seg>Tee</seg></tuv><tuv xml:lang="fr"><seg>thé</seg></tuv></tu>
<tu><tuv lang="fr"><seg>deux
lignes</seg></tuv><tuv lang="en"><seg>two lines</seg></tuv></tu>
</body></tmx>
"""
JSONL = "".join(
    json.dumps(
        {"doc_id": "d", "src_lang": "fr", "tgt_lang": to, "src_text": text, "refs": {"A": {"ref": ref}}}
    )
    + "\n"
    for to, text, ref in [("de", "thé", "Tee"), ("en_GB", *PAIRS[0]), ("en_GB", "deux\nlignes", "two lines")]
)
BY_LANGUAGE = "".join(json.dumps({"translation": {"en": en, "fr": fr}}) + "\n" for fr, en in PAIRS)
BOTH_SIDES = {"xml": WMT_XML, "tmx": TMX, "jsonl": JSONL, "by-language": BY_LANGUAGE}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")

    def write(text, name="corpus", encoding="utf-8"):
        (folder / name).write_bytes(text.encode(encoding))
        return folder / name

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("format", BOTH_SIDES)
def test_formats_are_recognised_and_read_in_either_direction(save, format, encoding):
    path = save(BOTH_SIDES[format].replace("\n", "\r\n"), encoding=encoding)
    assert list(read_pairs([path], FR_EN)) == PAIRS
    assert list(read_pairs([path], FR_EN.reversed())) == [pair[::-1] for pair in PAIRS]
    assert list(read_segments(path, FR_EN, "target")) == [target for _, target in PAIRS]


@pytest.mark.parametrize("format", BOTH_SIDES)
def test_an_absent_language_is_refused(save, format):
    with pytest.raises(InputError, match="ja"):
        list(read_pairs([save(BOTH_SIDES[format])], Pair("ja", "en")))


def test_xml_may_declare_its_encoding(save):
    text = TMX.replace('"1.0"', '"1.0" encoding="ISO-8859-1"')
    assert list(read_pairs([save(text, encoding="latin-1")], FR_EN)) == PAIRS


def test_sgml_need_not_be_well_formed(save):
    expected = ["R&D <3 &lt; é a?b&copy=1", "deux lignes", ""]
    assert list(read_segments(save(SGML), FR_EN, "source")) == expected


def test_a_source_set_is_not_taken_for_a_reference(save):
    with pytest.raises(InputError, match="no reference in en"):
        list(read_segments(save(SGML), FR_EN, "target"))


def test_a_long_sgml_file_keeps_its_segments_and_line_numbers(save):
    body = "".join(f'<seg id="{n}">{n}</seg>\n' for n in range(20_000))
    found = []
    with pytest.raises(InputError, match="line 20002: <seg is never closed"):
        found.extend(read_segments(save(f'<srcset>\n{body}<seg id="x">cut'), FR_EN, "source"))
    assert found == [str(n) for n in range(20_000)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SGML.replace("</srcset>", ""), "line 1: <srcset> is never closed"),
        (SGML.replace(" </seg>", ""), "line 3: <seg> is not closed"),
        (WMT_XML.replace("thé &amp;", "thé &"), "line 3: the XML is not well-formed"),
        (WMT_XML[:-30], "not well-formed"),
        (JSONL + "{oops\n", "line 4: this is not JSON"),
        (JSONL + '{"src_text": null}\n', "line 4: the source is null"),
        (JSONL + '{"src_text": "\\ud83d"}\n', "line 4: .*surrogate"),
    ],
    ids=range(7),
)
def test_malformed_files_are_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        list(read_segments(save(text), FR_EN, "source"))


def test_mismatched_ids_are_refused(save):
    with pytest.raises(InputError, match="line 6 has segment 3 of document 'd1'"):
        list(read_pairs([save(WMT_XML.replace('"2">two lines', '"3">two lines'))], FR_EN))


@pytest.mark.parametrize("declaration", ['"expanded"', 'SYSTEM "other.txt"'])
@pytest.mark.parametrize(
    "text", [WMT_XML, TMX, "\n" + SGML.replace("R&D", "thé")], ids=["xml", "tmx", "sgml"]
)
def test_entities_are_never_expanded(save, text, declaration):
    save("expanded", "other.txt")
    text = f"<!DOCTYPE x [<!ENTITY e {declaration}>]>" + text.split("\n", 1)[1].replace("thé", "&e;")
    with pytest.raises(InputError, match="entities are never expanded"):
        list(read_segments(save(text), FR_EN, "source"))


def test_an_external_dtd_is_not_read(save):
    dtd = save('<!ENTITY e "expanded">', "local.dtd")
    with pytest.raises(InputError, match="entities are never expanded"):
        list(read_pairs([save(TMX.replace("tmx14.dtd", dtd.as_uri()).replace("thé", "&e;"))], FR_EN))


def test_reading_does_not_keep_what_it_has_read(save):
    path = save(f'{{"source": "{"a" * 2000}", "target": "b"}}\n' * 3000)
    tracemalloc.start()
    count = sum(1 for _ in read_pairs([path], FR_EN))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 3000
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize("text", [SGML, *BOTH_SIDES.values()], ids=["sgml", *BOTH_SIDES])
@given(
    start=st.integers(0, 600), length=st.integers(0, 30), filler=st.text('<>/"&;=[]{}:,\n\t 1a', max_size=4)
)
def test_damage_gives_segments_or_a_named_error(save, text, start, length, filler):
    path = save(text[:start] + filler + text[start + length :])
    try:
        segments = list(read_segments(path, FR_EN, "source"))
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert not any("\n" in segment for segment in segments)
