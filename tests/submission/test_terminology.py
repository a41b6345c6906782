"""Sources whose records have terms, and entries for WMT25's terminology task."""

import gzip
import json

import pytest

from jhu_robust.corpus.documents.splitting import terms_of
from jhu_robust.errors import InputError, SubmissionError
from jhu_robust.submission import check_submission, source_segments, write_submission

RECORDS = [
    {"en": "The storage is full.", "terms": {"storage": "Speicher"}},
    {"en": "Open the source.", "terms": {"source": "Quelle", "open": ["öffnen", "aufmachen"]}},
    {"en": "Good morning.", "terms": {}},
]
TRANSLATIONS = ["Der Speicher ist voll.", "Öffnen Sie die Quelle.", "Guten Morgen."]


def written(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def records_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def source(tmp_path):
    return written(tmp_path / "ende.proper.jsonl", RECORDS)


def entry(translations=TRANSLATIONS):
    return [record | {"de": text} for record, text in zip(RECORDS, translations, strict=True)]


def test_each_line_carries_the_terms_of_its_record(source):
    lines = source_segments(source, "en-de")
    assert lines == [record["en"] for record in RECORDS]
    assert list(map(terms_of, lines)) == [
        (("storage", "Speicher"),),
        (("source", "Quelle"), ("open", "öffnen"), ("open", "aufmachen")),
        (),
    ]


def test_an_entry_is_the_source_with_its_translations(source, tmp_path):
    write_submission(TRANSLATIONS, source, "en-de", "team", output := tmp_path / "team.ende.proper.jsonl")
    assert records_of(output) == entry()
    assert check_submission(output, source, "en-de").warnings == ()


def test_the_list_is_named_and_the_references_stay_out(tmp_path):
    full = [
        {"en": each["en"], "de": "Geheim.", "proper": {"a": "b"}, "random": each["terms"], "noterm": {}}
        for each in RECORDS
    ]
    source, output = written(tmp_path / "full.jsonl", full), tmp_path / "team.jsonl"
    with pytest.raises(InputError, match="several lists of terms"):
        source_segments(source, "en-de")
    write_submission(TRANSLATIONS, source, "en-de", "team", output, term_list="random")
    assert records_of(output) == entry()
    (warning,) = check_submission(output, source, "en-de", term_list="random").warnings
    assert "TEAM.ende.random.jsonl" in warning


def test_documents_keep_their_lines_and_need_no_terms(tmp_path):
    source = written(tmp_path / "2016.zhen.noterm.jsonl", [{"zh": "# 摘要\n\n經濟增長回軟。\n"}])
    output = tmp_path / "team.2016.zhen.noterm.jsonl"
    write_submission(["# Summary", "Growth slowed."], source, "zh-en", "team", output)
    assert records_of(output)[0]["en"] == "# Summary\n\nGrowth slowed.\n"


def test_a_phrase_is_translated_anew_where_its_terms_differ(tmp_path):
    records = [
        {"en": "<p>Open the <b>space</b>.</p>", "terms": {"space": each}} for each in ("Raum", "Bereich")
    ]
    source, output = written(tmp_path / "source.jsonl", records), tmp_path / "out.jsonl"
    lines = source_segments(source, "en-de")
    assert [(line, terms_of(line)[0][1]) for line in lines[2:]] == [("space", "Raum"), ("space", "Bereich")]
    write_submission(
        ["Den Raum öffnen.", "Den Bereich öffnen.", "Raum", "Bereich"], source, "en-de", "t", output
    )
    assert records_of(output)[1]["de"] == "<p>Den <b>Bereich</b> öffnen.</p>"


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (RECORDS, "line 1: the record has no translation under `de`"),
        (entry()[:2], "it has 2 translations"),
        (entry()[::-1], "line 1: `en` is not the text of"),
    ],
)
def test_check_refuses_what_the_organisers_could_not_score(source, tmp_path, records, message):
    with pytest.raises(SubmissionError, match=message):
        check_submission(written(tmp_path / "team.ende.proper.jsonl", records), source, "en-de")


def test_check_counts_the_missing_terms_of_records_and_of_a_file(cli, source, tmp_path):
    (tmp_path / "out.txt").write_text("\n".join(["Das Lager ist voll.", *TRANSLATIONS[1:]]), encoding="utf-8")
    (tmp_path / "terms.tsv").write_text("morning\tVormittag\n", encoding="utf-8")
    options = f"out.txt --source {source.name} --pair en-de --terms terms.tsv"
    assert (
        "it lacks 2 of the source's 4 terms: 'Speicher' for 'storage' in segment 1, "
        "'Vormittag' for 'morning' in segment 3"
    ) in cli("check", *options.split(), cwd=tmp_path).stderr


def test_a_record_of_the_general_task_may_have_terms(tmp_path):
    record = {"doc_id": "a", "src_lang": "en", "tgt_lang": "de", "src_text": "The storage.\n\nIt is full."}
    source = written(tmp_path / "source.jsonl", [record | {"terms": {"storage": "Speicher"}}])
    write_submission(["Das Lager.", "Es ist voll."], source, "en-de", "t", output := tmp_path / "out.jsonl")
    assert records_of(output)[0]["doc_id"] == "a"
    (warning,) = check_submission(output, source, "en-de").warnings
    assert "'Speicher' for 'storage' in a" in warning


def test_a_real_entry_is_packaged_again_unchanged(cli, data, tmp_path):
    folder, output = data / "wmt25-terminology", tmp_path / "tower.ende.proper.jsonl"
    options = "--source full_data.ende.jsonl --term-list proper --pair en-de --system tower"
    cli("submit", "tower.ende.proper.jsonl.gz", *options.split(), "-o", output, cwd=folder)
    theirs = gzip.decompress((folder / "tower.ende.proper.jsonl.gz").read_bytes()).splitlines()
    assert records_of(output) == list(map(json.loads, theirs))
