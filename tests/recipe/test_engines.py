import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import Run, load_recipe


@pytest.fixture(autouse=True)
def a_machine_that_has_mxnet(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("platform.python_version", lambda: "3.11.0")


@pytest.mark.parametrize("recipe", ["fr-en", "ja-en"])
def test_the_jhu_recipes_plan_at_paper_scale_without_ctranslate2(recipe, tmp_path):
    steps = Run(load_recipe(recipe, "paper", ["engine=mxnet"]), tmp_path).dry_run().steps
    assert any(step.name.startswith("train ") for step in steps)
    assert not any(step.name.startswith("export ") for step in steps)


@pytest.mark.parametrize(
    ("recipe", "overrides", "message"),
    [
        ("fr-en", ["systems.general.model.transparent_attention=true"], "not offer 'transparent attention'"),
        ("de-en", [], r"studies\.low.*not offer 'transparent attention'"),
        ("ja-en", ["search.space.model.transparent_attention=[false, true]"], "'transparent attention'"),
        ("fr-en", ["resources.devices=2"], r"resources\.devices.*not offer 'several devices'"),
        ("fr-en", ["systems.general.decoding.int8=true"], "the mxnet engine exports no model"),
        ("fr-en", ["systems.general.decoding.backend=ctranslate2"], "the mxnet engine exports no model"),
    ],
)
def test_what_mxnet_cannot_do_is_refused_with_the_recipe(recipe, overrides, message):
    load_recipe(recipe, overrides=overrides)
    with pytest.raises(RecipeError, match=message):
        load_recipe(recipe, overrides=[*overrides, "engine=mxnet"])


def test_so_is_a_machine_that_it_cannot_run_on(monkeypatch, tmp_path):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("platform.python_version", lambda: "3.13.1")
    with pytest.raises(RecipeError, match=r"engine.*needs Python 3\.11.*--python PATH"):
        load_recipe("fr-en", overrides=["engine=mxnet"])
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(RecipeError, match="only on Linux on x86_64, and this is Linux on aarch64"):
        load_recipe("fr-en", overrides=["engine=mxnet"])
    load_recipe("fr-en")
