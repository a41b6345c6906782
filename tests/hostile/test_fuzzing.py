"""Damage to a good file gives a result or one of our errors. FUZZ_EXAMPLES sets the cases for each file."""

import json
import os
from contextlib import suppress
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.corpus.translations import read_hypotheses, read_references
from jhu_robust.errors import JhuRobustError
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe, load_site
from jhu_robust.submission import check_submission, source_segments
from jhu_robust.system.description import Description
from jhu_robust.text.noise import read_word_list
from tests.corpus.test_markup import JSONL, SGML, TMX, WMT_XML
from tests.recipe.test_loading import BASE

PAIR = Pair("fr", "en")
SYNTAX = [
    *(bytes([byte]) for byte in b"<>&\"'{}[],;:\t\r\n\x00\xff*!?#-|\\ 0"),
    *(
        b"null",
        b"true",
        b"1e999",
        b"-1",
        b"[]",
        b"{}",
        b"<<",
        b"&a ",
        b"*a",
        b"\\ud800",
        b"&#0;",
        b"&#xD800;",
    ),
    *(b"[" * 3000, b"9" * 5000, b"\xef\xbb\xbf", b"<![CDATA[", b"<!--", b"</doc>", b"<seg>", b"!!binary "),
]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from([b"", *SYNTAX])), max_size=4)


def as_corpus(path):
    return [
        lambda: list(read_pairs([path], PAIR)),
        lambda: list(read_segments(path, PAIR, "source")),
        lambda: read_references(path, PAIR),
        lambda: read_hypotheses(path, PAIR),
        lambda: check_submission(path, path, PAIR),
    ]


def as_entry(path):
    return [*as_corpus(path), lambda: check_submission(path, path, None), lambda: source_segments(path, PAIR)]


DOCUMENTS = "".join(
    json.dumps({"doc_id": name, "tgt_lang": "en", "source_doc": text, "hypothesis": text}) + "\n"
    for name, text in (
        ("a", '<p>Un <a href="x">thé</a></p>\n<pre>x</pre>'),
        ("b", '```json\n{"a": "thé"}\n```'),
    )
)
FILES = {
    "a.sgm": (SGML, as_corpus),
    "a.xml": (WMT_XML, as_corpus),
    "a.tmx": (TMX, as_corpus),
    "a.jsonl": (JSONL, as_corpus),
    "wmt.jsonl": (DOCUMENTS, as_entry),
    "a.tsv": ('id\tfr\ten\n1\tthé\ttea\n2\t"oui"\tyes\n', as_corpus),
    "a.csv": ('Title\nFrench;English\n"thé; ""vert""";tea\n"a\nb";c\n', as_corpus),
    "train.tags.fr-en.fr": ("<url>a</url>\n<title>b</title>\nthé\n<talkid>1</talkid>\n", as_corpus),
    "words.txt": ("thé the tée\noui ui\n", lambda path: [lambda: read_word_list(path)]),
    "recipe.yaml": (BASE, lambda path: [lambda: load_recipe(path)]),
    "site.yaml": (
        "max_jobs: 3\ngpu: {gpus: 1, setup: [a], sbatch: {b: c}}\nkinds:\n  train: {minutes: 5}\n",
        lambda path: [lambda: load_site(path)],
    ),
    "system.json": (
        '{"format": 1, "name": "a", "engine": "sockeye", "models": [{"size": 64}], "decoding": {"beam": 2}}',
        lambda path: [lambda: Description.read(path.parent)],
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("fuzz")
    for name in "train", "valid", "test":
        (made / f"{name}.tsv").write_text("a\tb\n")
    return made


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")))
@given(edits=EDITS)
def test_damage_never_gives_a_traceback(folder, name, edits):
    text, readers = FILES[name]
    data = text.encode()
    for place, length, filler in edits:
        start = round(place * len(data))
        # PyYAML takes a second to give up on deep nesting, which test_limits.py covers.
        data = data[:start] + filler[: 50 if name.endswith(".yaml") else None] + data[start + length :]
    Path(folder, name).write_bytes(data)
    read = 0
    for reader in readers(folder / name):
        with suppress(JhuRobustError):
            # What was read must be text that can be stored.
            str(reader()).encode()
            read += 1
    assert read or edits


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx"])
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")))
@given(edits=EDITS)
def test_damage_to_a_binary_table_never_gives_a_traceback(folder, name, edits):
    path, rows = folder / name, [{"fr": "thé", "en": "tea"}, {"fr": "oui", "en": "yes"}]
    if name.endswith(".parquet"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    else:
        book = openpyxl.Workbook()
        for row in (rows[0].keys(), *(each.values() for each in rows)):
            book.active.append(list(row))
        book.save(path)
    data = bytearray(path.read_bytes())
    for place, length, filler in edits:
        start = round(place * len(data))
        data[start : start + length] = filler[:length].ljust(length)
    path.write_bytes(data)
    pairs = None
    with suppress(JhuRobustError):
        pairs = list(read_pairs([path], PAIR))
    assert edits or pairs == [("thé", "tea"), ("oui", "yes")]
