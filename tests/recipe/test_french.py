import re
from pathlib import Path

import pytest

from jhu_robust.engines.settings import ModelSettings
from jhu_robust.errors import JhuRobustError
from jhu_robust.evaluation.results import trade_offs
from jhu_robust.recipe import Run, estimates, load_recipe
from jhu_robust.recipe.graph.graph import graph_of

ROWS = ["4-layers", "6-layers", "bpe+mtnt", "bpe+filter", "bpe+both"]
ROWS += [f"sp{size}k+{data}" for size in (8, 16, 24, 32) for data in ("filter", "both")]
OURS = ["general", "general-2", "adapted", "adapted-2", "ensemble"]


@pytest.fixture(autouse=True)
def _no_data_folder(monkeypatch):
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)


def trainings(recipe, work):
    return {step.name[6:] for step in Run(recipe, work).dry_run().steps if step.name.startswith("train ")}


def test_the_paper_scale_has_the_papers_settings():
    recipe = load_recipe("fr-en", "paper")
    assert graph_of(recipe).fixed_systems == ROWS + OURS
    for name in ROWS:
        system, layers = recipe.systems[name], 4 if name == "4-layers" else 6
        training, text = system.training, system.text
        model = ModelSettings(tying="all", encoder_layers=layers, decoder_layers=layers)
        assert system.model.model_dump() == model.model_dump()
        assert (training.batch_tokens, training.learning_rate) == (4096, 0.0002)
        assert (training.checkpoint_every, training.patience, system.decoding.beam) == (5000, 10, 12)
        pieces = re.match(r"sp(\d+)k", name)
        regime = ("none", "sentencepiece", int(pieces[1]) * 1000) if pieces else ("moses", "bpe", 32000)
        assert (text.tokenizer, text.subwords, text.size) == regime
        assert bool(training.sampling) == bool(pieces)
        assert not text.learn_from
        assert ({"noisy", "noisy-reversed"} <= set(system.train)) == name.endswith(("mtnt", "both"))
        assert ({"crawl", "giga", "un"} <= set(system.train)) == name.endswith(("filter", "both"))
    assert all("our addition" in recipe.systems[name].label for name in OURS)
    assert {(recipe.selection(c).lowest, recipe.selection(c).sample) for c in recipe.filtered} == {
        (0.1, 10**6)
    }
    assert load_recipe("en-fr", "paper").published is None


@pytest.mark.parametrize("name", ["fr-en", "en-fr"])
@pytest.mark.parametrize("scale", ["demo", "small", "paper"])
def test_every_scale_has_every_row(name, scale, tmp_path):
    recipe = load_recipe(name, scale, ["only=all"])
    assert trainings(recipe, tmp_path) == {*ROWS, *OURS[:4], "4-layers-reverse"}
    assert bool(recipe.published) == ((name, scale) == ("fr-en", "paper"))
    assert len({recipe.systems[row].text.size for row in ROWS[5:]}) == 4


@pytest.mark.parametrize(
    ("only", "scored", "aids"),
    [
        ("null", OURS, {"4-layers", "4-layers-reverse"}),
        ("6-layers", ["6-layers"], set()),
        ("[bpe+filter, adapted]", ["bpe+filter", "general", "adapted"], {"4-layers", "4-layers-reverse"}),
    ],
)
def test_only_the_chosen_rows_and_what_they_need_are_trained(only, scored, aids, tmp_path):
    recipe = load_recipe("fr-en", overrides=[f"only={only}"])
    assert graph_of(recipe).fixed_systems == scored
    assert trainings(recipe, tmp_path) == set(scored) - {"ensemble"} | aids
    assert ("crawl" in recipe.uses) == bool(aids)


def test_keep_and_threshold_displace_each_other():
    recipe = load_recipe(
        "fr-en", overrides=["filtering.threshold=0.3", "corpora.un.filter={keep: 0.2, seed: 5}"]
    )
    assert (recipe.selection("crawl").keep, recipe.selection("crawl").lowest) == (None, 0.3)
    assert (recipe.selection("un").keep, recipe.selection("un").lowest, recipe.selection("un").seed) == (
        0.2,
        0,
        5,
    )
    assert "un" not in load_recipe("fr-en", overrides=["corpora.un.filter=false"]).filtered


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("only=sp24k-both", r"Did you mean 'sp24k\+both'"),
        ("filtering.scorer=null", "needs filtering.scorer"),
        ("filtering.scorer=4-layer", "Did you mean '4-layers'"),
        ("filtering.scorer=general", "'general' learns from 'crawl', so it cannot also filter"),
        ("filtering.scorer=ensemble", "not an ensemble"),
        ("filtering={keep: 0.5, threshold: 0.1}", "not both"),
        ("filtering.reverse_scorer=.", "is not a system"),
        ("corpora.un.filter=maybe", "should hold `key: value` lines"),
        ("corpora.un.filter.kep=1", "Did you mean 'keep'"),
        ("corpora.un.pollute.foreign=un", "no unpolluted corpus 'un'"),
        ("corpora.noisy-test.filter=true", "would change the references"),
        ("corpora.news.catalogue=europarl", "Did you mean 'europarl-v7'"),
        ("corpora.news.catalogue=kftt-train", "has no fr-en. It has ja-en"),
        ("submissions.blind.catalogue=tatoeba-fr", "is not a single test file"),
        ("systems.general.against=nothing", "there is no system 'nothing'"),
    ],
)
def test_faults(override, message):
    with pytest.raises(JhuRobustError, match=message):
        load_recipe("fr-en", overrides=[override])


def test_a_gain_that_general_text_paid_for_is_flagged():
    table = {
        "6": (27.9, 32.7),
        "mtnt": (32.9, 32.6),
        "both": (39.9, 37.2),
        "worse": (20, 20),
        "same": (30, 32.66),
    }
    scores = [
        {"system": system, "test": test, "role": role, "bleu": bleu}
        for system, row in table.items()
        for test, role, bleu in zip(("reddit", "news"), ("in-domain", "general"), row, strict=True)
    ]
    assert trade_offs(scores, dict.fromkeys(table, "6")) == [
        {"system": "mtnt", "against": "6", "gains": {"reddit": 5.0}, "losses": {"news": -0.1}}
    ]


def test_a_dry_run_at_paper_scale_gives_sizes_and_touches_nothing(mirror, cli, tmp_path):
    plan = cli("run", "fr-en", "--scale", "paper", "--dry-run", cwd=tmp_path).stdout
    for line in "fetch giga-fren", "train 4-layers-reverse", "score giga in shards", "select from un":
        assert line in plan
    assert "Download: 6.7 GB, and 4 archives of unknown size" in plan
    assert 50 < float(re.search(r"Disk, roughly: ([\d.]+) GB", plan)[1]) < 200
    assert (mirror.requests, Path(tmp_path, "work").exists()) == ([], False)


def test_a_studys_list_of_misspellings_counts_as_a_download(tmp_path):
    recipe = load_recipe("de-en", "paper", ["only_studies=[noise]"], data=tmp_path)
    assert "natural-noise" in [archive.name for archive in estimates.archives_to_get(recipe)]


def test_the_estimated_size_of_a_model_is_that_of_transformer_base():
    (training,) = estimates.trainings(graph_of(load_recipe("fr-en", "paper", ["only=6-layers"])))
    assert training.shape.megabytes == pytest.approx(4 * (44.1 + 16.4), rel=0.01)
    assert (training.updates, training.is_guess) == (350_000, True)


def test_a_corpus_of_ones_own_is_still_filtered(tmp_path):
    (tmp_path / "mine.tsv").touch()
    recipe = load_recipe("fr-en", "small", [f"corpora.crawl.file={tmp_path / 'mine.tsv'}"])
    assert (recipe.filtered, recipe.corpora["crawl"].catalogue) == (["crawl"], None)
