"""Without a library or a model's weights, a run stops before it trains, and says what to do."""

import pytest

from jhu_robust.errors import InputError, RecipeError
from jhu_robust.files import write_lines
from jhu_robust.recipe import Run, load_recipe


@pytest.mark.parametrize(
    "key",
    ["scoring.metrics=[comet]", "scoring.choose_by=comet-qe", "card={systems: [general], metrics: comet}"],
)
def test_comet_says_how_to_install_it(home, key):
    (home / "engines").unlink()
    with pytest.raises(RecipeError, match="jhu-robust engine install comet"):
        load_recipe("fr-en", overrides=[key])


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setattr("jhu_robust.engines.pretrained.find_spec", lambda _: None)
    with pytest.raises(RecipeError, match=r"'bertscore' cannot be computed.*\.\[pretrained\]"):
        load_recipe("fr-en", overrides=["scoring.metrics=[bertscore]"])


def test_weights_that_cannot_be_fetched_are_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    keys = ["--set", "scoring.metrics=[bertscore]", "--set", "scoring.bertscore_model=nobody/roberta-base"]
    said = cli("run", "fr-en", *keys, cwd=tmp_path, fails=True).stderr
    assert "nobody/roberta-base cannot be fetched" in said and "give its folder" in said
    assert not (tmp_path / "work").exists()


def test_a_folder_without_weights_stops_the_run_before_any_step(bert, tmp_path):
    write_lines(tmp_path / "model/config.json", [(bert / "config.json").read_text()])
    keys = [
        "scoring.metrics=[bertscore]",
        f"scoring.bertscore_model={tmp_path / 'model'}",
        "scoring.bertscore_layer=1",
    ]
    run = Run(load_recipe("fr-en", overrides=keys), tmp_path / "work", tmp_path)
    with pytest.raises(InputError, match="cannot load the model"):
        run.execute()
    assert not run.dry_run().having("cached")
