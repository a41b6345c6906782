"""Submissions of whole documents in the layouts of WMT25 and WMT26."""

import json
import re

import pytest

from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.corpus.translations import read_hypotheses
from jhu_robust.errors import SubmissionError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.submission import check_submission, source_segments, write_submission

FR_EN = Pair("fr", "en")
PLAIN = "Le chat dort.\nIl rêve.\n\nMarie aime le jardin."
HTML = '<p>Le <b>chat</b> dort &amp; rêve.</p>\n<ul><li>Voir <a href="/aide">le jardin</a>.</li></ul>'
JSON = '```json\n{"title": "Le jardin", "hint": "Le chat dort."}\n```'
GERMAN = "<p>" + "Die Katze schläft den ganzen Tag im warmen Garten und träumt von der Maus. " * 3 + "</p>"
LAYOUTS = {
    "wmt25": [
        {
            "dataset_id": "wmt25",
            "doc_id": f"fr-{to}_#_social_#_{n}",
            "src_lang": "fr",
            "tgt_lang": to,
            "src_text": PLAIN,
        }
        for n, to in enumerate(["en_GB", "de_DE", "en_GB"])
    ],
    "wmt26-blind": [
        {
            "doc_id": f"d{n}",
            "source_doc": text,
            "tgt_lang": to,
            "instruction": "Translate.",
            "multimodal_input_path": None,
        }
        for n, (to, text) in enumerate([("en", HTML), ("en", GERMAN), ("en", JSON)])
    ],
    "wmt26": [
        {
            "doc_id": f"WMT26_###_news_###_fra_Latn_###_{to}_###_{n}",
            "src_lang": "fra_Latn",
            "tgt_lang": to,
            "src_text": HTML,
        }
        for n, to in enumerate(["eng_Latn", "deu_Latn", "eng_Latn"])
    ],
}


def save(path, records):
    write_lines(path, map(json.dumps, records))
    return path


def load(path):
    return list(map(json.loads, path.read_text().splitlines()))


def document(record):
    return record.get("src_text") or record["source_doc"]


def translated(text):
    """Changes enough words for it not to be a copy."""
    return text.replace("jardin", "garden").replace("rêve", "dreams").replace("Katze", "cat")


def answers(records, **more):
    return [{"doc_id": each["doc_id"], "hypothesis": translated(document(each)), **more} for each in records]


@pytest.fixture(params=LAYOUTS)
def source(request, tmp_path):
    return save(tmp_path / "source.jsonl", LAYOUTS[request.param])


def test_a_system_keeps_the_shape_and_a_flattened_file_is_refused(cli, released_systems, source, tmp_path):
    said = cli(
        "submit", "--run", released_systems / "general", "--source", source, "-o", "out.jsonl", cwd=tmp_path
    )
    (first, other, last), written = load(source), load(tmp_path / "out.jsonl")
    assert [(each["doc_id"], each["tgt_lang"]) for each in written] == [
        (e["doc_id"], e["tgt_lang"]) for e in (first, last)
    ]
    assert re.search(f"1 of the 3 records .* no translation: 1 into .*{other['doc_id']}", said.stderr)
    for new, old in zip(written, (first, last), strict=True):
        shapes = [
            sorted(re.findall(r'<[^<>]+>|\n|"\w+":', text)) for text in (new["hypothesis"], document(old))
        ]
        assert shapes[0] == shapes[1] and "dort" not in new["hypothesis"]
    flat = [each | {"hypothesis": re.sub(r"<[^<>]+>|\s+|[{}]", " ", each["hypothesis"])} for each in written]
    with pytest.raises(
        SubmissionError, match=r"1 paragraph, but its source has 2|0 <p>, but its source has 1"
    ):
        check_submission(save(tmp_path / "flat.jsonl", flat), source, FR_EN)


def test_one_file_is_built_from_a_system_and_an_output_which_is_not_changed(
    cli, released_systems, source, tmp_path
):
    records = load(source)
    elsewhere = [
        {"doc_id": records[1]["doc_id"], "hypothesis": f" {translated(document(records[1]))}\u2028é "}
    ]
    save(tmp_path / "other.jsonl", elsewhere)
    common = ["--source", source, "--system", "team", "-o", "all.jsonl"]

    assert "lacks 2 records" in cli("submit", "other.jsonl", *common, cwd=tmp_path).stdout
    refusal = cli("check", "all.jsonl", "--source", source, cwd=tmp_path, fails=True).stderr
    assert records[0]["doc_id"] in refusal and "--allow incomplete" in refusal
    filled = cli("submit", "other.jsonl", *common, "--fill-missing", cwd=tmp_path)
    assert f"2 of 3 translations are empty; the first is {records[0]['doc_id']}" in filled.stderr
    assert [bool(each["hypothesis"]) for each in load(tmp_path / "all.jsonl")] == [False, True, False]

    run = ["--run", released_systems / "general"]
    cli("submit", "other.jsonl", *run, *common, cwd=tmp_path)
    written = load(tmp_path / "all.jsonl")
    assert [(each["doc_id"], each["tgt_lang"]) for each in written] == [
        (e["doc_id"], e["tgt_lang"]) for e in records
    ]
    assert written[1]["hypothesis"] == elsewhere[0]["hypothesis"]
    assert (
        cli("check", "all.jsonl", "--source", source, cwd=tmp_path).stdout
        == "all.jsonl: OK, 3 translations\n"
    )
    assert "OK" in cli("check", "all.jsonl", "--source", source, "--pair", "fr-en", cwd=tmp_path).stdout
    parts = json.loads((tmp_path / "all.jsonl.manifest.json").read_text())["parts"]
    assert (parts[0]["file"], parts[1]["pair"]) == ("other.jsonl", "fr-en")
    assert "Both " in cli("submit", *run, *run, *common, cwd=tmp_path, fails=True).stderr


def test_lines_that_were_translated_elsewhere_become_documents(cli, source, tmp_path):
    lines = cli("data", "lines", source, "--pair", "fr-en").stdout
    assert lines.splitlines() == source_segments(source, FR_EN)
    (tmp_path / "hyp.en").write_text(translated(lines) + "\n")
    common = ["--source", source, "--pair", "fr-en", "--system", "s", "-o", "out.jsonl"]
    cli("submit", "hyp.en", *common, cwd=tmp_path)
    expected = [translated(document(each)) for each in load(source)[::2]]
    assert [each["hypothesis"] for each in load(tmp_path / "out.jsonl")] == expected
    save(tmp_path / "whole.jsonl", answers(load(source))[::-2])
    cli("submit", "whole.jsonl", *common, cwd=tmp_path)
    assert [each["hypothesis"] for each in load(tmp_path / "out.jsonl")] == expected


@pytest.mark.parametrize("pair", [FR_EN, None])
@pytest.mark.parametrize(
    ("old", "new", "message", "allow"),
    [
        ("<p>Le", "<p></p><p>Le", "2 <p>, but its source has 1", None),
        (', \\"hint\\": \\"Le chat dort.\\"', "", "1 JSON entries, but its source has 2", None),
        ('\\"title\\"', "title", "not valid JSON", None),
        ('"d2"', '"d0"', "d0", None),
        ('"d2"', '"d9"', "d9", None),
        (', "tgt_lang": "en"', "", "no tgt_lang", None),
        ('{"doc_id": "d0"', '\ufeff{"doc_id": "d0"', "byte order mark", None),
        ('}\n{"doc_id": "d2"', '}\n\n{"doc_id": "d2"', "is blank", None),
        ("<b>chat</b>", "chat", "0 <b> instead of 1", "tags"),
        ("<b>chat</b>", "</b>chat<b>", "close before they open", "tags"),
        ("&amp;", "&amp;amp;", "escaping that was doubled", "entities"),
        ("Voir", "&lt;unk&gt;", "reserved token", "markers"),
        ("Voir", "Vo@@ ir", "BPE marker", "markers"),
    ],
)
def test_only_our_own_refusals_can_be_overruled(tmp_path, pair, old, new, message, allow):
    source = save(tmp_path / "source.jsonl", LAYOUTS["wmt26-blind"])
    file = save(tmp_path / "out.jsonl", answers(load(source), tgt_lang="en"))
    check_submission(file, source, pair)
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(SubmissionError, match=message):
        check_submission(
            file, source, pair, allow=[] if allow else ["tags", "entities", "markers", "incomplete"]
        )
    if allow:
        assert (
            f"it fails the check '{allow}', which was overruled"
            in check_submission(file, source, pair, allow=[allow]).warnings
        )


def test_in_a_blind_set_ids_count_for_more_than_a_guess_of_the_language(cli, tmp_path):
    records = [*LAYOUTS["wmt26-blind"], {"doc_id": "d3", "source_doc": "<p>Très bien</p>", "tgt_lang": "en"}]
    source, common = save(tmp_path / "source.jsonl", records), ["--source", "source.jsonl", "--system", "s"]
    save(tmp_path / "mine.jsonl", answers(records))
    cli("submit", "mine.jsonl", *common, "--pair", "fr-en", "-o", "kept.jsonl", cwd=tmp_path)
    assert len(load(tmp_path / "kept.jsonl")) == 4
    for language in ("fr", "de"):
        lines = [f"{language} {line}" for line in source_segments(source, Pair(language, "en"))]
        write_submission(lines, source, Pair(language, "en"), "s", tmp_path / f"{language}.jsonl")
    assert "d3" in [each["doc_id"] for each in load(tmp_path / "de.jsonl")]
    cli("submit", "de.jsonl", "fr.jsonl", *common, "-o", "all.jsonl", cwd=tmp_path)
    assert load(tmp_path / "all.jsonl")[3]["hypothesis"] == "<p>fr Très bien</p>"
    only_german = save(tmp_path / "german.jsonl", answers(records[1:2], tgt_lang="en"))
    assert check_submission(only_german, source, Pair("de", "en"), allow=["incomplete"]).missing_records == 3


@pytest.mark.parametrize("pair", [FR_EN, None])
@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("Le <b>chat</b> dort &amp; rêve.", "<b></b>", "a paragraph without text"),
        ("/aide", "/help", "address"),
    ],
)
def test_what_the_organisers_would_not_notice_draws_a_warning(tmp_path, pair, old, new, warning):
    source = save(tmp_path / "source.jsonl", LAYOUTS["wmt26"])
    changed = [each | {"hypothesis": translated(each["src_text"].replace(old, new))} for each in load(source)]
    assert warning in " ".join(check_submission(save(tmp_path / "out.jsonl", changed), source, pair).warnings)


def test_what_was_overruled_in_a_part_stays_so_in_the_whole(cli, tmp_path):
    source = save(tmp_path / "source.jsonl", records := LAYOUTS["wmt25"])
    save(
        tmp_path / "a.jsonl",
        [each | {"hypothesis": f"{translated(PLAIN)} &amp;"} for each in answers(records[:1])],
    )
    save(tmp_path / "b.jsonl", answers(records[1:2]))
    common = ["--source", source, "--system", "s"]
    cli("submit", "a.jsonl", *common, "--allow", "entities", "-o", "part.jsonl", cwd=tmp_path)
    cli("submit", "part.jsonl", "b.jsonl", *common, "--allow", "incomplete", "-o", "all.jsonl", cwd=tmp_path)
    assert json.loads((tmp_path / "all.jsonl.manifest.json").read_text())["allowed"] == [
        "entities",
        "incomplete",
    ]
    assert "lacks 1 record" in cli("check", "all.jsonl", "--source", source, cwd=tmp_path).stdout


def test_the_manifest_records_what_was_overruled_and_check_honours_it(cli, tmp_path):
    write_lines(tmp_path / "test.fr", ["Écris une esperluette."])
    write_lines(tmp_path / "hyp.en", ["Write &amp; there."])
    submit = ["submit", "hyp.en", "--source", "test.fr", "--pair", "fr-en", "--system", "s", "-o", "out.xml"]
    assert "--allow entities" in cli(*submit, cwd=tmp_path, fails=True).stderr
    assert "Did you mean 'entities'" in cli(*submit, "--allow", "entity", cwd=tmp_path, fails=True).stderr
    cli(*submit, "--allow", "entities,markers", cwd=tmp_path)
    assert json.loads((tmp_path / "out.xml.manifest.json").read_text())["allowed"] == ["entities"]
    assert (
        "overruled" in cli("check", "out.xml", "--source", "test.fr", "--pair", "fr-en", cwd=tmp_path).stderr
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('lang="pt-BR"', 'lang="pt_BR"', "where a code such as"),
        (' origlang="fr-CA"', "", "origlang"),
        ('<seg id="1">sim', '<seg id="1"><b/>sim', "must not hold <b>"),
    ],
)
def test_xml_follows_the_sites_schema(tmp_path, old, new, message):
    write_lines(source := tmp_path / "source", ["oui"])
    write_submission(
        ["sim"], source, pair := Pair("fr_CA", "pt_BR"), "s", output := tmp_path / "out.xml"
    ).unlink()
    assert re.findall('lang="(.*?)"', output.read_text()) == ["fr-CA", "fr-CA", "pt-BR"]
    output.write_text(output.read_text().replace(old, new))
    with pytest.raises(SubmissionError, match=message):
        check_submission(output, source, pair)


@pytest.mark.parametrize(
    "references",
    [lambda text: {"refA": {"ref": text}}, lambda text: [{"tgt_lang": "en", "target": text}]],
    ids=["by name", "in a list"],
)
def test_documents_are_scored_by_paragraph_without_their_tags(cli, source, tmp_path, references):
    records = load(source)
    save(tmp_path / "ref.jsonl", [each | {"refs": references(document(each))} for each in records])
    perfect = [{"doc_id": each["doc_id"], "hypothesis": document(each)} for each in records]
    save(tmp_path / "hyp.jsonl", perfect)
    untagged = [each | {"hypothesis": re.sub("</?[ab]\\b[^>]*>", "", each["hypothesis"])} for each in perfect]
    save(tmp_path / "untagged.jsonl", untagged)
    score = ["score", "--ref", "ref.jsonl", "--pair", "fr-en", "--json"]
    rows = json.loads(cli(*score, "hyp.jsonl", "untagged.jsonl", cwd=tmp_path).stdout)
    assert [(row["chrf"], row["segments"]) for row in rows] == [(100, 4)] * 2
    untagged[0]["hypothesis"] = "Le chat dort."
    result = cli(*score, save(tmp_path / "flat.jsonl", untagged), cwd=tmp_path)
    assert json.loads(result.stdout)[0]["segments"] == 4 and "flat.jsonl: 1 document" in result.stderr


@pytest.mark.parametrize(("year", "pair"), [(25, "en-ja"), (26, "en-ru")])
def test_real_outputs_are_read(data, year, pair):
    file = data / f"wmt25-26/wmt{year}.output.jsonl"
    texts = [record["hypothesis"] for record in load(file)]
    split = DocumentLines(texts)
    assert split.joined(split.lines + split.phrases) == texts
    (segments,) = read_hypotheses(file, Pair.parse(pair)).values()
    assert [segment.whole_text for segment in segments] == texts
