"""PheMT on the card, with a few rows of our own in its layout and a program that looks words up."""

import json
import shlex
import sys

import pytest
import yaml

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.lines import read_lines
from jhu_robust.errors import InputError
from jhu_robust.evaluation.card import robustness_card
from jhu_robust.evaluation.phemt import Hit, compare_hits, read_rows
from jhu_robust.files import write_lines
from jhu_robust.metrics import ScoringSettings
from jhu_robust.system import System
from tests.catalogue.official_layout import lines

TITLES = "sid\tja\ten\taverage\texpr\taligned_expr"
FILES = {
    "proper": [
        TITLES,
        'te1\t"京都へ行く\t"Off to Kyoto\t5.0\t京都\tKyoto',
        "te2\t奈良は遠い\tNara is far\t5.0\t奈良\tNara",
        "tr1\t京都の寺\tKyoto's temples\t5.0\t京都\tKyoto",
        "de1\t京都の雨\tRain in Kyoto\t5.0\t京都\tKyoto",
        "bl1\t京都の夜\tKyoto by night\t5.0\t京都\tKyoto",
    ],
    "abbrev": [f"{TITLES}\tnormalized", "te3\tパソがない\tI have no computer\t4.0\tパソ\tcomputer\tパソコン"],
    "colloq": [f"{TITLES}\tnormalized", "te4\tこれすげぇ\tThis is great\t4.0\tすげぇ\tgreat\tすごい"],
    "variant": [f"{TITLES}\tnormalized", "te5\tネコがいる\tThere is a cat\t4.0\tネコ\tcat\t猫"],
}
WORDS = {
    "京都": "Kyoto",
    "奈良": "nara",
    "パソコン": "computer",
    "すごい": "great",
    "猫": "cat",
    "ネコ": "cat",
}
PROGRAM = f"import sys\nfor line in sys.stdin: print('So', *(v for k, v in {WORDS}.items() if k in line))"
COMMAND = [sys.executable, "-X", "utf8", "mt.py"]
SYSTEM = [f"cmd:{shlex.join(COMMAND)}", "--pair", "ja-en"]


@pytest.fixture
def folder(tmp_path, mirror, monkeypatch):
    for name, rows in FILES.items():
        write_lines(tmp_path / f"data/phemt/{name}.tsv", rows)
    write_lines(tmp_path / "mt.py", [PROGRAM])
    write_lines(tmp_path / "test.tsv", ["猫がいます。\tThere is a cat."])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def files_in(folder):
    return [folder / f"phemt/{name}.tsv" for name in FILES]


def by_phenomenon(phemt):
    return {
        each["phenomenon"]: (each["rows"], each["accuracy"], each.get("normalized"))
        for each in phemt["scores"]
    }


def card_of(pair="ja-en", **options):
    said = []
    with System(SYSTEM[0], pair=pair, harden=False) as system:
        return robustness_card(system, [("猫です。", "A cat.")], announce=said.append, **options), said


def test_only_the_test_rows_are_scored_and_the_case_must_be_right(folder):
    card, _ = card_of(data="data")
    assert by_phenomenon(card["phemt"]) == {
        "names": (2, 50, None),
        "abbreviations": (1, 0, 100),
        "colloquial forms": (1, 0, 100),
        "variants": (1, 100, 100),
        "all but names": (3, pytest.approx(100 / 3), 100),
        "all": (5, 40, None),
        "all, ignoring case": (5, 60, None),
    }


def test_it_is_downloaded_only_when_asked_for_and_then_used_by_default(folder, mirror):
    members = load_catalogue().listing("phemt").members
    mirror.offer({"phemt": dict(zip(members, map(lines, FILES.values()), strict=True))})
    card, said = card_of()
    assert "phemt" not in card and "data fetch phemt" in said[0] and not mirror.requests
    assert by_phenomenon(card_of(phemt="all")[0]["phemt"])["names"] == (5, 80, None)
    assert card_of()[0]["phemt"]["rows"] == "test" and len(mirror.requests) == 1
    assert "phemt" not in card_of(phemt=False)[0]


def test_it_is_only_for_japanese_to_english(folder):
    card, said = card_of("ja-de", data="data")
    assert "phemt" not in card and not said
    with pytest.raises(InputError, match="from Japanese to English, but the system is for ja-de"):
        card_of("ja-de", phemt="test")


def test_the_command_needs_no_test_set_for_it(folder, cli):
    printed = cli("card", *SYSTEM, "--phemt", "test", "--data", "data", cwd=folder).stdout
    assert "Only rows from MTNT's test set" in " ".join(printed.split())
    assert "40.0 (11.8–76.9)" in printed and "66.7 (0.0 to 100.0)" in printed and "BLEU" not in printed
    assert "--test" in cli("card", *SYSTEM, cwd=folder, fails=True).stderr


def test_a_recipe_leaves_out_the_rows_that_it_has_seen(folder, cli):
    write_lines(folder / "valid.tsv", ["京都の雨。\tIt rains.", "奈良は遠い\tNara is far"])
    recipe = {
        "pair": "ja-en",
        "corpora": {name: {"file": f"{name}.tsv"} for name in ("valid", "test")},
        "validation": {"in-domain": ["valid"]},
        "tests": {"in-domain": ["test"]},
        "systems": {"words": {"command": [*COMMAND[:-1], str(folder / "mt.py")]}},
        "card": {"systems": ["words"], "phemt": "all"},
    }
    (folder / "own.yaml").write_text(yaml.safe_dump(recipe))
    cli("run", "own.yaml", "--data", "data", "--allow-commands", cwd=folder)
    (results,) = folder.glob("work/own*/results.json")
    assert by_phenomenon(json.loads(results.read_text())["card"]["phemt"])["names"] == (3, 100, None)
    assert 'id="card-phemt-loss"' in results.with_name("report.html").read_text()


def test_a_second_system_is_tested_against_the_first_where_there_are_enough_rows():
    def hits(names, variants):
        return [Hit("names", n < names, True, None) for n in range(40)] + [
            Hit("variants", variants, True, True)
        ] * 9

    scores = compare_hits({"a": hits(10, False), "b": hits(30, True)}, "test", ScoringSettings())["scores"]
    found = {(each["system"], each["phenomenon"]): each for each in scores}
    assert found["b", "names"]["p_against_first"] < 0.01
    assert "p_against_first" not in found["a", "names"] | found["b", "variants"]
    assert found["a", "variants"]["interval"] == pytest.approx([0, 29.9], abs=0.05)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "has no column 'sid'"),
        ([TITLES], "has no column 'normalized'"),
        ([FILES["variant"][0], "", "te5\tネコがいる"], "variant.tsv, line 3 is not a row"),
    ],
)
def test_a_damaged_file_is_named(folder, rows, message):
    write_lines(folder / "data/phemt/variant.tsv", rows)
    with pytest.raises(InputError, match=message):
        read_rows(files_in(folder / "data"), "test")


def test_mtnts_training_text_rules_out_its_rows_of_the_real_files(data):
    train = read_lines(data / "mtnt-ja/train.ja-en.tsv")
    rows = read_rows(files_in(data), "test")
    assert len(rows) == 219 and all(row.expected in row.reference for row in rows)
    unseen = read_rows(files_in(data), "all", [line.split("\t")[1:] for line in train])
    assert len(unseen) > 300 and {row.part for row in unseen} == {"de", "te"}
