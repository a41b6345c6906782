from pathlib import Path

import pytest

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import corpus_step
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.languages import Pair
from jhu_robust.workflow import Workflow
from tests.catalogue.official_layout import french_archives, lines, mtnt, sides


def read(work, pair, names, data=None, **settings):
    steps = {
        Path(n): corpus_step(n, CorpusSettings(catalogue=n, **settings), Pair.parse(pair), data)
        for n in names
    }
    Workflow(steps, work, pair).run()
    return {name: list(stored_pairs(work / pair / name)) for name in names}


def test_every_entry_names_its_terms_and_fills_in_its_members():
    catalogue = load_catalogue()
    assert {entry.archive for entry in catalogue.corpora.values()} == set(catalogue.archives)
    assert len({archive.file_name for archive in catalogue.archives.values()}) == len(catalogue.archives)
    for archive in catalogue.archives.values():
        assert {"licence", "citation"} <= archive.model_fields_set
    for name in catalogue.corpora:
        assert not any("{" in member for listing in catalogue.listings(name) for member in listing.members)


def test_the_other_direction_reads_the_same_pairs_turned_round(mirror, tmp_path):
    def text(name):
        return [(f"oui & {name}", f"yes & {name}"), ("non", "no")]

    mirror.offer(french_archives(text))
    names = ["giga-fren", "tatoeba-fr", "newsdiscussdev2015", "newsdiscusstest2015", "mtnt2019"]
    turned = read(tmp_path, "en-fr", [*names, "mtnt-train", "mtnt-train-reversed"])
    assert {name: [pair[::-1] for pair in turned[name]] for name in names} == {n: text(n) for n in names}
    assert turned["mtnt-train-reversed"][0] == ("yes & mtnt-train", "oui & mtnt-train")
    assert turned["mtnt-train"][0] == ("yes & mtnt-train-reversed", "oui & mtnt-train-reversed")


def test_the_japanese_archives(mirror, tmp_path):
    pairs = [("はい", "yes"), ("いいえ", "no")]
    mirror.offer(
        {
            "kftt": sides("kftt-data-1.0/data/orig/kyoto-dev", pairs, ("ja", "en")),
            "jesc": {"split/dev": lines(f"{en}\t{ja}" for ja, en in pairs)},
            "ted-en-ja": sides("en-ja/train.tags.en-ja", [("<talkid>1</talkid>",) * 2, *pairs], ("ja", "en")),
            "mtnt": {"MTNT/valid/valid.ja-en.tsv": mtnt(pairs)},
        }
    )
    names = ["kftt-dev", "jesc-dev", "ted-train", "mtnt-valid"]
    assert read(tmp_path, "ja-en", names) == dict.fromkeys(names, pairs)


def test_every_23rd_line_of_iwslt_is_for_validation(mirror, tmp_path):
    numbered = [(f"ja {number}", f"yes {number}") for number in range(1, 51)]
    mirror.offer(
        {"iwslt14": sides("de-en/train.tags.de-en", [("<url>x</url>",) * 2, *numbered], ("de", "en"))}
    )
    found = read(tmp_path, "de-en", ["iwslt14-train", "iwslt14-valid"], lines={"first": 23})
    assert found["iwslt14-valid"] == [numbered[22], numbered[45]]
    assert found["iwslt14-train"] == [*numbered[:22], numbered[23]]


@pytest.mark.parametrize("pair", ["de-en", "en-de"])
def test_the_real_iwslt_test_set_is_five_sets_in_a_row(data, tmp_path, pair):
    pairs = read(tmp_path, pair, ["iwslt14-test"], data)["iwslt14-test"]
    assert len(pairs) == 6750
    assert sum(" und " in each[pair == "en-de"] for each in pairs) > 1000


def test_a_monolingual_entry_has_its_own_format_and_lines(tmp_path, monkeypatch):
    (tmp_path / "own.yaml").write_text(
        "archives: {ours: {}}\n"
        "corpora: {posts: {archive: ours, members: [posts.csv], language: en,"
        " format: text, lines: {every: 2}}}"
    )
    monkeypatch.setenv("JHU_ROBUST_CATALOGUE", str(tmp_path / "own.yaml"))
    (tmp_path / "posts.csv").write_text("".join(f"well, post {number}\n" for number in range(1, 9)))
    found = read(tmp_path, "fr-en", ["posts"], tmp_path, lines={"first": 2})
    assert [target for _, target in found["posts"]] == ["well, post 2", "well, post 4"]


def test_a_monolingual_entry_can_be_a_column_of_a_table(tmp_path, monkeypatch):
    (tmp_path / "own.yaml").write_text(
        "archives: {ours: {}}\n"
        "corpora: {posts: {archive: ours, members: [posts.tsv], language: en, column: 3}}"
    )
    monkeypatch.setenv("JHU_ROBUST_CATALOGUE", str(tmp_path / "own.yaml"))
    (tmp_path / "posts.tsv").write_text("ann\tMonday\thello\tx\nbob\tFriday\tbye\ty\n")
    assert [target for _, target in read(tmp_path, "fr-en", ["posts"], tmp_path)["posts"]] == ["hello", "bye"]
