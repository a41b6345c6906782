import csv
import json

import pytest

CAT, DOG, BIRD = "the cat sleeps on the mat", "a dog barks at the moon", "one bird sings in the tree"


def version(tag, attributes, *texts):
    segments = "".join(f'<seg id="{n}">{text}</seg>' for n, text in enumerate(texts, 1))
    return f"<{tag} {attributes}><p>{segments}</p></{tag}>"


@pytest.fixture
def score(cli, tmp_path):
    (tmp_path / "good.en").write_text(f"{CAT}\n{DOG}\n")
    (tmp_path / "half.en").write_text(f"{CAT}\n{BIRD}\n")
    (tmp_path / "test.tsv").write_text(f"1\tchat\t{CAT}\n2\tchien\t{DOG}\n")
    (tmp_path / "all.xml").write_text(
        '<dataset id="t"><doc id="d">'
        + version("src", 'lang="fr"', "chat", "chien")
        + version("ref", 'lang="en" translator="A"', CAT, DOG)
        + version("ref", 'lang="en" translator="B"', CAT, BIRD)
        + version("hyp", 'lang="en" system="One"', CAT, DOG)
        + version("hyp", 'lang="en" system="Two"', CAT, BIRD)
        + '</doc><doc id="suite" testsuite="s">'
        + version("src", 'lang="fr"', "x")
        + version("hyp", 'lang="en" system="One"', "y")
        + "</doc></dataset>"
    )

    def run(arguments, **options):
        return cli("score", *arguments.split(), "--pair", "fr-en", cwd=tmp_path, **options)

    return run


def bleu_by_system(result):
    return {row["system"]: round(row["bleu"]) for row in json.loads(result.stdout)}


def test_json_has_an_object_per_file(score):
    rows = json.loads(score("good.en half.en good.en --ref test.tsv --baseline ./half.en --json").stdout)
    assert [(row["file"], round(row["bleu"])) for row in rows] == [
        ("good.en", 100),
        ("half.en", 52),
        ("good.en", 100),
    ]
    assert [row["bleu_p"] is None for row in rows] == [False, True, False]
    assert "tok:intl" in rows[0]["signature"]


def test_the_table_shows_scores_and_signatures(score):
    output = score("good.en --ref test.tsv --tokenize 13a").stdout
    assert output.splitlines()[1].split()[:2] == ["good.en", "100.00"]
    assert "tok:13a" in output


def test_every_system_is_scored_against_every_reference(score):
    result = score("all.xml half.en --ref all.xml --json")
    assert bleu_by_system(result) == {"One": 100, "Two": 100, "half.en": 100}
    assert "1 segments have no reference" in result.stderr


def test_a_system_and_a_translator_can_be_picked(score):
    assert bleu_by_system(score("all.xml --ref all.xml --system Two --translator A --json")) == {"Two": 52}


def test_references_can_be_repeated(score):
    assert bleu_by_system(score("half.en --ref test.tsv --ref half.en --json")) == {"half.en": 100}


def test_segments_are_matched_by_id(score, tmp_path):
    segments = f'<seg id="2">{DOG}</seg><seg id="1">{CAT}</seg>'
    (tmp_path / "out.sgm").write_text(f'<tstset><doc docid="d" sysid="S">{segments}</doc></tstset>')
    assert bleu_by_system(score("out.sgm --ref all.xml --json")) == {"S": 100}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("/dev/stdin --ref test.tsv", "test.tsv, line 2 has no counterpart"),
        ("good.en --ref test.tsv --tokenize moses", "'moses' is not a tokeniser"),
        ("all.xml --ref all.xml --system Three", "name these systems: One, Two"),
    ],
)
def test_mistakes_are_explained(score, arguments, message):
    assert message in score(arguments, stdin="one line\n", fails=True).stderr


def test_published_mtnt_scores(cli, data):
    outputs = sorted((data / "system-outputs").glob("*.en"))
    result = cli("score", *outputs, "--ref", data / "mtnt-fr/test.fr-en.tsv", "--pair", "fr-en", "--json")
    assert [round(row["bleu"], 2) for row in json.loads(result.stdout)] == [22.25, 33.92]


@pytest.mark.parametrize(("pair", "tokenize"), [("ja-en", "13a"), ("en-ja", "char")])
def test_official_wmt21_scores(cli, data, pair, tokenize):
    path = data / f"wmt-xml/newstest2021.{pair}.all.xml.gz"
    rows = json.loads(
        cli("score", path, "--ref", path, "--pair", pair, "--tokenize", tokenize, "--json").stdout
    )
    with (data / "wmt-xml/official-scores.tsv").open() as table:
        official = {
            (row["system"], row["metric"]): float(row["score"])
            for row in csv.DictReader(table, delimiter="\t")
            if row["pair"] == pair and row["metric"].endswith("-all")
        }
    ours = {(row["system"], f"{metric}-all"): row[metric] for row in rows for metric in ("bleu", "chrf")}
    assert ours == pytest.approx(official, abs=1e-6)


def scores_of(result):
    (row,) = json.loads(result.stdout)
    return round(row["bleu"], 2), round(row["chrf"], 2), row["signature"].split("|")[0], row["segments"]


def test_the_order_of_references_never_matters_and_a_blank_one_is_missing(score, tmp_path):
    (tmp_path / "short.en").write_text("the cat sleeps on\na dog barks at the moon\n")
    (tmp_path / "gaps.en").write_text(f" \n{BIRD}\n\n")
    orders = ("--ref gaps.en --ref good.en", "--ref good.en --ref gaps.en")
    # All n-grams match, so BLEU is the brevity penalty of 10 words for 12.
    assert {scores_of(score(f"short.en {order} --json")) for order in orders} == {
        (81.87, 84.73, "nrefs:var", 2)
    }
    alone = score("half.en --ref gaps.en --json")
    assert scores_of(alone) == (100, 100, "nrefs:1", 1) and "no reference" in alone.stderr


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("two.en", [(CAT, CAT), (DOG, BIRD)]),
        ("two.txt", [(CAT, CAT), (BIRD, DOG)]),
        ("two.tsv", [("source", "ref1", "ref2"), ("chat", CAT, CAT), ("chien", DOG, BIRD)]),
    ],
)
def test_references_side_by_side_are_all_used(score, tmp_path, name, rows):
    (tmp_path / name).write_text("".join("\t".join(row) + "\n" for row in rows))
    assert scores_of(score(f"half.en --ref {name} --json")) == (100, 100, "nrefs:2", 2)


def test_a_wrong_language_and_a_tokeniser_that_sees_no_words_draw_warnings(cli, score, tmp_path):
    (tmp_path / "french").write_text("Le chat dort sur le tapis.\nUn chien aboie après la lune.\n")
    assert score("good.en --ref half.en").stderr == ""
    assert "french seems to be in the wrong language" in score("good.en --ref french").stderr
    assert "french seems to be in the wrong language" in score("french --ref good.en").stderr
    for language, tokenizer in {"ko": "char", "zho_Hans": "zh", "th": "char"}.items():
        scored = cli(
            "score",
            "french",
            "--ref",
            "french",
            "--pair",
            f"en-{language}",
            "--tokenize",
            "intl",
            cwd=tmp_path,
        )
        assert f"add --tokenize {tokenizer}." in scored.stderr
