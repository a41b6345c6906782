"""Any text, written in a format by other means than ours, is read back as it was."""

import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.corpus.translations import read_hypotheses, read_references
from jhu_robust.languages import Pair

FR_EN = Pair("fr", "en")
MARKUP = ["<seg>", "</seg>", "&amp;", "&#10;", "]]>", "<!--", '"', "\\", "\t", " ", "\x85", "\u2028"]
# White space around an element's text is layout, and XML cannot hold most control characters.
TEXT = st.lists(
    st.sampled_from(MARKUP) | st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=6
).map(lambda parts: "".join(parts).strip(" \t"))
PAIRS = st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4)


def segments(texts):
    return "".join(f'<seg id="{number}">{escape(text)}</seg>\n' for number, text in enumerate(texts, 1))


def wmt_xml(sources, *versions):
    body = f'<src lang="fr"><p>{segments(sources)}</p></src>'
    for tag, author, texts in versions:
        body += f'<{tag} lang="en" {author}><p>{segments(texts)}</p></{tag}>'
    return f'<dataset id="t"><doc id="d">{body}</doc></dataset>'


def as_wmt_xml(sources, targets):
    return {"corpus": wmt_xml(sources, ("ref", 'translator="A"', targets))}


def as_tmx(sources, targets):
    unit = '<tu><tuv xml:lang="en-GB"><seg>{1}</seg></tuv><tuv xml:lang="fr"><seg>{0}</seg></tuv></tu>\n'
    units = map(unit.format, map(escape, sources), map(escape, targets))
    return {"corpus": f"<tmx><body>{''.join(units)}</body></tmx>"}


def as_sgml(sources, targets):
    return {
        "one": f'<srcset setid="t" srclang="fr"><doc docid="d">\n{segments(sources)}</doc></srcset>',
        "two": f'<refset setid="t" trglang="en"><doc docid="d">\n{segments(targets)}</doc></refset>',
    }


def as_iwslt_xml(sources, targets):
    return {name: f"<mteval>{text}</mteval>" for name, text in as_sgml(sources, targets).items()}


def as_train_tags(sources, targets):
    talk = "<url>http://a.org</url>\n<talkid>{}</talkid>\n<title>T</title>\n{}\n"
    return {
        f"train.tags.fr-en.{language}": "".join(talk.format(*each) for each in enumerate(texts))
        for language, texts in zip(FR_EN, (sources, targets), strict=True)
    }


def as_wmt_jsonl(sources, targets):
    records = (
        {"src_lang": "fr", "tgt_lang": "en", "src_text": source, "refs": {"A": {"ref": target}}}
        for source, target in zip(sources, targets, strict=True)
    )
    return {"corpus": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)}


def as_jsonl_by_language(sources, targets):
    records = ({"translation": {"en": en, "fr": fr}} for fr, en in zip(sources, targets, strict=True))
    return {"corpus": "".join(json.dumps(record) + "\n" for record in records)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round trips")


@pytest.mark.parametrize(
    "write", [as_wmt_xml, as_tmx, as_sgml, as_iwslt_xml, as_train_tags, as_wmt_jsonl, as_jsonl_by_language]
)
@given(pairs=PAIRS)
def test_pairs_come_back_in_either_direction_and_side_by_side(folder, write, pairs):
    sources, targets = map(list, zip(*pairs, strict=True))
    paths = []
    for name, text in write(sources, targets).items():
        paths.append(folder / name)
        paths[-1].write_bytes(text.encode())
    assert list(read_pairs(paths, FR_EN)) == pairs
    assert list(read_pairs(paths, FR_EN.reversed())) == [pair[::-1] for pair in pairs]
    assert list(read_segments(paths[0], FR_EN, "source")) == sources
    assert list(read_segments(paths[-1], FR_EN, "target")) == targets


@given(st.lists(st.tuples(TEXT, TEXT, TEXT), max_size=3))
def test_each_translator_and_system_keeps_its_own_segments(folder, rows):
    first, second, system = map(list, zip(("a", "b", "c"), *rows, strict=True))
    versions = (
        ("ref", 'translator="A"', first),
        ("hyp", 'system="S"', system),
        ("ref", 'translator="B"', second),
    )
    (folder / "test").write_bytes(wmt_xml(first, *versions).encode())
    references = read_references(folder / "test", FR_EN)
    assert references.streams() == (first, [second])
    assert references.match(read_hypotheses(folder / "test", FR_EN)["S"][::-1], "S") == system


LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n") | st.sampled_from("\r\x85\ufeff"))


@given(st.lists(st.tuples(LINE, LINE), max_size=4))
def test_a_stored_corpus_is_exact(folder, pairs):
    assert store_pairs(folder, pairs) == len(pairs)
    assert list(stored_pairs(folder)) == pairs
