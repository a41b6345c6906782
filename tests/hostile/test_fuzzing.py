"""Damage to a good file gives one of our errors, or a result in which all that it did not touch is intact.

FUZZ_EXAMPLES sets the cases for each file.
"""

import json
import os
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from jhu_robust.corpus import read_pairs, read_segments
from jhu_robust.corpus.translations import read_hypotheses, read_references
from jhu_robust.errors import JhuRobustError
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe, load_site
from jhu_robust.submission import check_submission, source_segments
from jhu_robust.system.description import Description
from jhu_robust.text.noise import read_word_list
from tests.corpus.test_markup import JSONL, PAIRS, SGML, TMX, WMT_XML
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
# Hypothesis draws most floats near 0, which would leave the middle of a file alone.
PLACES = st.sampled_from([step / 500 for step in range(501)])
EDITS = st.lists(st.tuples(PLACES, st.integers(0, 12), st.sampled_from([b"", *SYNTAX])), max_size=4)


FUZZING = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")))


def pairs_in(path):
    return list(read_pairs([path], PAIR))


def sources_in(path):
    return list(read_segments(path, PAIR, "source"))


AS_CORPUS = [
    pairs_in,
    sources_in,
    lambda path: read_references(path, PAIR),
    lambda path: read_hypotheses(path, PAIR),
    lambda path: check_submission(path, path, PAIR),
]
AS_ENTRY = [*AS_CORPUS, lambda path: check_submission(path, path, None)]


DOCUMENTS = "".join(
    json.dumps({"doc_id": name, "tgt_lang": "en", "source_doc": text, "hypothesis": text}) + "\n"
    for name, text in (
        ("a", '<p>Un <a href="x">thé</a></p>\n<pre>x</pre>'),
        ("b", '```json\n{"a": "thé"}\n```'),
    )
)
# Each file has its text, a reader, what that reads from the undamaged text, and further readers.
FILES = {
    "a.sgm": (SGML, sources_in, ["R&D <3 &lt; é a?b&copy=1", "deux lignes", ""], AS_CORPUS),
    "a.xml": (WMT_XML, pairs_in, PAIRS, AS_CORPUS),
    "a.tmx": (TMX, pairs_in, PAIRS, AS_CORPUS),
    "a.jsonl": (JSONL, pairs_in, PAIRS, AS_CORPUS),
    "wmt.jsonl": (DOCUMENTS, lambda path: source_segments(path, PAIR)[:2], ["Un thé", "thé"], AS_ENTRY),
    "a.tsv": (
        'id\tfr\ten\n1\tthé\ttea\n2\t"oui"\tyes\n',
        pairs_in,
        [("thé", "tea"), ('"oui"', "yes")],
        AS_CORPUS,
    ),
    "a.csv": (
        'Title\nFrench;English\n"thé; ""vert""";tea\n"a\nb";c\n',
        pairs_in,
        [('thé; "vert"', "tea"), ("a b", "c")],
        AS_CORPUS,
    ),
    "train.tags.fr-en.fr": (
        "<url>a</url>\n<title>b</title>\nthé\n<talkid>1</talkid>\n",
        sources_in,
        ["thé"],
        AS_CORPUS,
    ),
    "words.txt": ("thé the tée\noui ui\n", read_word_list, {"thé": ["the", "tée"], "oui": ["ui"]}, []),
    "recipe.yaml": (BASE, lambda path: load_recipe(path).name, "recipe", []),
    "site.yaml": (
        "max_jobs: 3\ngpu: {gpus: 1, setup: [a], sbatch: {b: c}}\nkinds:\n  train: {minutes: 5}\n",
        lambda path: load_site(path).max_jobs,
        3,
        [],
    ),
    "system.json": (
        '{"format": 1, "name": "a", "engine": "sockeye", "models": [{"size": 64}], "decoding": {"beam": 2}}',
        lambda path: Description.read(path.parent).decoding.beam,
        2,
        [],
    ),
}

SENTENCES = [
    ("Le chat dort.", "The cat sleeps."),
    ("Il pleut à Paris.", "It rains in Paris."),
    ("Nous aimons le thé.", "We like tea."),
    ("Marie lit un livre.", "Marie reads a book."),
    ("Où est la gare ?", "Where is the station?"),
    ("Je viens demain.", "I come tomorrow."),
]
# The start of a file, the form of each record, and its end.
LAYOUTS = {
    "plain.fr": ("", "{fr}\n", ""),
    "train.tags.fr-en.fr": ("<url>a</url>\n", "<talkid>{n}</talkid>\n{fr}\n", ""),
    "a.sgm": ('<srcset srclang="fr">\n', '<doc docid="{n}"><seg id="1">{fr}</seg></doc>\n', "</srcset>\n"),
    "plain.tsv": ("", "{fr}\t{en}\n", ""),
    "ids.tsv": ("", "{n}\t{fr}\t{en}\n", ""),
    "a.tsv": ("id\tfr\ten\n", "{n}\t{fr}\t{en}\n", ""),
    "a.csv": ("French;English\n", '"{fr}";{en}\n', ""),
    "a.jsonl": ("", '{{"translation": {{"en": "{en}", "fr": "{fr}"}}}}\n', ""),
    "wmt.jsonl": ("", '{{"src_lang": "fr", "tgt_lang": "en", "src_text": "{fr}", "refs": ["{en}"]}}\n', ""),
    "a.tmx": (
        "<tmx><body>\n",
        '<tu><tuv lang="en"><seg>{en}</seg></tuv><tuv lang="fr"><seg>{fr}</seg></tuv></tu>\n',
        "</body></tmx>\n",
    ),
    "a.xml": (
        "<dataset>\n",
        '<doc id="{n}"><src lang="fr"><p><seg id="1">{fr}</seg></p></src>'
        '<ref lang="en"><p><seg id="1">{en}</seg></p></ref></doc>\n',
        "</dataset>\n",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("fuzz")
    for name in "train", "valid", "test":
        (made / f"{name}.tsv").write_text("a\tb\n")
    return made


def damaged(data, edits):
    """Gives the edited bytes, and the stretch of `data` from the first edit to the last."""
    places = sorted((round(place * len(data)), length, filler) for place, length, filler in edits)
    for start, length, filler in reversed(places):
        data = data[:start] + filler + data[start + length :]
    if not edits:
        return data, range(0)
    # The cut of one edit may reach into the next, and so takes more of what follows.
    return data, range(places[0][0], places[-1][0] + sum(length for _, length, _ in places) + 1)


@pytest.mark.parametrize("name", FILES)
@FUZZING
@given(edits=EDITS)
@example(edits=[])
def test_damage_never_gives_a_traceback(folder, name, edits):
    text, reader, expected, further_readers = FILES[name]
    if name.endswith(".yaml"):
        # PyYAML takes a second to give up on deep nesting, which test_limits.py covers.
        edits = [(place, length, filler[:50]) for place, length, filler in edits]
    Path(folder, name).write_bytes(damaged(text.encode(), edits)[0])
    for read in dict.fromkeys([reader, *further_readers]):
        with suppress(JhuRobustError):
            # What was read must be text that can be stored. `str` would hide a surrogate in a list.
            json.dumps(read(folder / name), default=str, ensure_ascii=False).encode()
    if not edits:
        assert reader(folder / name) == expected


@pytest.mark.parametrize("name", LAYOUTS)
@FUZZING
@given(edits=EDITS)
@example(edits=[])
def test_damage_is_refused_or_leaves_the_other_records_as_they_were(folder, name, edits):
    start, form, end = LAYOUTS[name]
    records = [form.format(n=n, fr=fr, en=en).encode() for n, (fr, en) in enumerate(SENTENCES, 1)]
    data, touched = damaged(b"".join([start.encode(), *records, end.encode()]), edits)
    Path(folder, name).write_bytes(data)
    read, written = (pairs_in, SENTENCES) if "{en}" in form else (sources_in, [fr for fr, _ in SENTENCES])
    try:
        found = read(folder / name)
    except JhuRobustError:
        assert edits
        return
    if not edits:
        assert found == written
        return
    borders = list(accumulate(map(len, records), initial=len(start.encode())))
    before = [each for each, its_end in zip(written, borders[1:], strict=True) if its_end <= touched.start]
    after = [each for each, its_start in zip(written, borders, strict=False) if its_start >= touched.stop]
    assert found[: len(before)] == before, data
    assert found[len(found) - len(after) :] == after, data


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx"])
@FUZZING
@given(edits=EDITS)
@example(edits=[])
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
    # A workbook has checksums. In Parquet, a changed letter cannot be told from the text.
    if not edits or (pairs is not None and name.endswith(".xlsx")):
        assert pairs == [("thé", "tea"), ("oui", "yes")]


def test_a_workbook_that_has_lost_its_sheet_is_not_an_empty_corpus(folder):
    openpyxl.Workbook().save(folder / "empty.xlsx")
    with pytest.raises(JhuRobustError, match="no sheet with content"):
        pairs_in(folder / "empty.xlsx")


def test_half_a_surrogate_pair_names_no_language(folder):
    record = {"src_lang": "fr", "tgt_lang": "e\ud800n", "src_text": "thé", "refs": ["tea"]}
    (folder / "half.jsonl").write_text(json.dumps(record) + "\n")
    with pytest.raises(JhuRobustError, match=r"line 1: .* half of a surrogate pair"):
        pairs_in(folder / "half.jsonl")
