from collections import Counter

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.graph.studies import StudySystems, studied_systems
from jhu_robust.recipe.plan.systems import SystemPlans


@pytest.fixture(autouse=True)
def _no_data_folder(monkeypatch):
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)


def steps(recipe, work):
    return {step.name for step in Run(recipe, work).dry_run().steps}


def test_the_low_resource_setting_is_the_papers():
    recipe = load_recipe("de-en", "paper")
    made = StudySystems(recipe, "low")
    characters, *others = made.bases()
    assert [v.system.text.size for v in others] == [1000, 2000, 5000, 10000, 20000, 30000, 40000, 50000]
    assert (characters.system.text.subwords, characters.system.model.max_length) == ("characters", 1250)
    assert {tuple(each.values()) for each in characters.candidates} == {
        (dropout, rate) for dropout in (0.3, 0.4, 0.5) for rate in (5e-4, 1e-3)
    }
    for variant in made.bases():
        model, training = variant.system.model, variant.system.training
        assert (model.size, model.feed_forward, model.heads, model.encoder_layers) == (512, 1024, 4, 6)
        assert (model.norm, model.tying, variant.system.average) == ("post", "all", 3)
        assert (training.max_epochs, training.checkpoint_every) == (150, "epoch")
        assert (training.accumulate, training.batch_tokens) == (4, 4000)
        seeds = [variant.system, *made.further_seeds(variant.vocabulary, variant.system).values()]
        assert len({system.training.seed for system in seeds}) == 5
    noised = [system.training.noise for _, system in studied_systems(recipe, "low") if system.training.noise]
    assert Counter((each.kind, each.prob) for each in noised) == {
        (kind, 0.05): 3 for kind in ("all", "delete", "insert", "replace", "switch")
    }
    deep = {(v.system.model.norm, v.system.model.transparent_attention, v.layers) for v in made.depths()}
    assert {("post", False, 16), ("pre", False, 32), ("pre", True, 32)} <= deep
    assert {v.system.training.learning_rate for v in made.depths()} == {5e-4}


def test_the_high_resource_setting_is_the_papers_and_de_en_only():
    made = StudySystems(load_recipe("de-en", "paper"), "high")
    assert [variant.name for variant in made.bases()] == ["high-chars", "high-5000", "high-30000"]
    system = made.bases()[1].system
    assert (system.model.feed_forward, system.model.heads, system.training.max_epochs) == (2048, 8, 60)
    assert (system.training.accumulate, system.training.batch_tokens, made.test) == (4, 3500, "newstest2016")
    assert [each["training.dropout"] for each in made.bases()[1].candidates] == [0.1, 0.2, 0.3]
    assert not made.further_seeds("5000", system)
    assert len(list(made.depths())) == 30
    (low,) = load_recipe("en-de", "paper").studies.values()
    assert (low.depth, low.noise.natural_catalogue, low.vocabulary.seeds) == (None, None, 5)


def test_characters_can_have_a_space_of_their_own_at_every_depth():
    overrides = ["studies.low.character_tune={training: {max_epochs: [7, 9]}}", "studies.low.depth.tune=null"]
    made = StudySystems(load_recipe("de-en", "paper", overrides=overrides), "low")
    tuned = {(v.vocabulary == "characters", *v.space.choices) for v in (*made.bases(), *made.depths())}
    assert tuned == {(True, "training.max_epochs"), (False, "training.dropout", "training.learning_rate")}


def test_at_small_scale_characters_have_their_whole_preset_and_subwords_fewer_updates():
    recipe = load_recipe("de-en", "small")
    trained = dict(studied_systems(recipe, "low"))
    characters, subwords = (trained[name].training for name in ("low-chars", "low-5000"))
    assert characters == recipe.training
    assert characters.decay_updates > 3 * subwords.decay_updates


@pytest.mark.parametrize("name", ["de-en", "en-de"])
@pytest.mark.parametrize("scale", ["demo", "small", "paper"])
def test_every_scale_plans_without_a_download(name, scale, tmp_path):
    planned = steps(load_recipe(name, scale), tmp_path)
    assert {"tune low-chars", "measure the test sets' distance from low"} <= planned
    assert "train low" not in planned


@pytest.mark.parametrize(
    ("study", "tuned"),
    [
        ("vocabulary", ["chars", "200", "1000"]),
        ("depth", [f"1000-{a}-{n}" for a in ("post", "pre", "transparent") for n in (2, 6)]),
    ],
)
def test_a_study_can_run_alone(study, tuned, tmp_path):
    planned = steps(load_recipe("de-en", overrides=[f"only_studies={study}"]), tmp_path)
    assert {name for name in planned if name.startswith(("tune", "measure"))} == {
        f"tune low-{n}" for n in tuned
    }


def test_studies_go_with_a_search_and_with_any_recipe(tmp_path):
    both = steps(load_recipe("de-en", overrides=["search.enabled=true"]), tmp_path)
    assert {"plan round 1 of the search", "tune low-chars"} <= both
    french = load_recipe("fr-en", overrides=["studies.adapted={noise: {}, domains: {}}"])
    assert "measure the test sets' distance from adapted" in steps(french, tmp_path)
    assert graph_of(french).systems["adapted"].trained_on == (
        "general",
        "news",
        "crawl",
        "giga",
        "un",
        "noisy",
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("studies.lwo.noise={}", "Did you mean 'low'"),
        ("studies.low.nois={}", "Did you mean 'noise'"),
        ("studies.low.tune.trainig={}", "Did you mean 'training'"),
        ("studies.low.tune.training.dropuot=[0]", "Did you mean 'dropout'"),
        ("studies.low.tune.training.dropout=[2]", "impossible choice"),
        ("studies.low.tune.text.size=[5]", "the studies themselves vary it"),
        ("studies.low.character_tune={training: {dropuot: [0]}}", "Did you mean 'dropout'"),
        ("studies.low.character_tune={training: {dropout: [2]}}", "impossible choice"),
        ("studies.low.vocabulary.vocabularies=[chars]", "`characters` or a size"),
        ("studies.low.vocabulary.vocabularies=[5, 05]", "a value twice"),
        ("studies.low.noise.levels=[5, 10]", "less than or equal to 1"),
        ("studies.low.noise.levels=[0.1]", "at least 2"),
        ("studies.low.noise.natural=gone.txt", "there is no file .*gone.txt"),
        ("studies.low.test=low-valid", "there is no test set 'low-valid'"),
        ("studies.low.domains.train=[chat]", "is a test set and is also training text"),
        ("studies.low=null; studies.low={}", "names no study"),
        ("studies.low.depth=null; only_studies=depth", "has no depth study"),
        ("systems.low-200.train=low-train", "a study makes a system of this name"),
        ("text.preset=characters", "set its text.subwords"),
        ("decoding.int8=true", "no transparent attention"),
        ("systems.c={continue_from: low, train: low-train}; studies.c.depth={}", "trained from the start"),
    ],
)
def test_faults(overrides, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe("de-en", overrides=overrides.split("; "))


def test_an_override_of_what_a_study_varies_is_warned_about():
    (warning,) = load_recipe("de-en", overrides=["training.dropout=0.2", "training.warmup=9"]).warnings
    assert warning.startswith("--set training.dropout=0.2 does not apply to the systems in which studies.low")


def test_the_built_in_estimator_warns_of_its_memory_at_paper_scale():
    (warning,) = load_recipe("de-en", "paper", ["studies.high.domains.estimator=built-in"]).warnings
    assert "perplexities of high need about 12 GB" in warning


def test_training_neither_waits_for_nor_drops_the_sets_that_may_overlap():
    corpora = SystemPlans(graph_of(load_recipe("de-en", "paper"))).corpora
    held_out = {step.name.removeprefix("read ") for step in corpora.cleaned["europarl"].held_out}
    assert held_out == {"low-valid", "low-test", "newstest2015", "newstest2016", "wmt-it"}
