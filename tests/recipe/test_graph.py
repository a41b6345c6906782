"""`only`, the checks, the estimates and the plan all follow from one graph."""

from dataclasses import FrozenInstanceError

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import Run, estimates, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.graph.trials import with_settings

HELPERS = (
    "systems={small: {optional: true, train: [news]}, "
    "other: {optional: true, train: [news], training: {seed: 2}}, "
    "tuned: {optional: true, continue_from: small, train: [noisy]}, "
    "pair: {optional: true, ensemble: [tuned, other]}}"
)


def planned_trainings(recipe, work):
    steps = Run(recipe, work).dry_run().steps
    return {step.name.removeprefix("train ") for step in steps if step.name.startswith("train ")}


@pytest.mark.parametrize(
    ("name", "overrides", "among"),
    [
        ("fr-en", [], {"4-layers", "4-layers-reverse", "adapted-2"}),
        ("fr-en", ["only=all"], {"sp32k+both"}),
        ("fr-en", ["only=6-layers"], {"6-layers"}),
        ("fr-en-robust", [], {"reverse-reverse"}),
        ("fr-en", [HELPERS, "filtering.scorer=tuned"], {"small", "small-reverse", "tuned", "tuned-reverse"}),
        (
            "fr-en",
            [HELPERS, "corpora.giga.back_translate=pair"],
            {"small-reverse", "tuned-reverse", "other-reverse"},
        ),
    ],
)
def test_the_estimate_has_exactly_the_trainings_of_the_plan(name, overrides, among, tmp_path):
    recipe = load_recipe(name, overrides=overrides)
    estimated = [training.name for training in estimates.trainings(graph_of(recipe))]
    assert sorted(estimated) == sorted(planned_trainings(recipe, tmp_path))
    assert among <= set(estimated)


def test_a_helper_system_is_made_only_in_the_direction_that_is_needed():
    recipe = load_recipe("fr-en-robust")
    made = {(node.name, str(node.pair)) for node in graph_of(recipe).made()}
    assert {("reverse", "en-fr"), ("4-layers", "en-fr"), ("4-layers", "fr-en")} <= made
    assert ("reverse", "fr-en") not in made and "reverse" in recipe.left_out


def test_a_stored_model_is_estimated_at_its_own_size(released_systems):
    systems = (
        f"{{old: {{folder: '{released_systems / 'general'}'}}, new: {{continue_from: old, train: [noisy]}}}}"
    )
    (training,) = estimates.trainings(
        graph_of(load_recipe("fr-en", overrides=[f"systems={systems}", "only=new"]))
    )
    assert training.shape.model.size == 16 and training.shape.target_vocabulary < 500


@pytest.mark.parametrize(("tying", "target_tables"), [("target", 1), ("none", 2)])
def test_a_smaller_target_vocabulary_shrinks_only_the_targets_tables(tying, target_tables):
    def megabytes(target_size):
        text = f"text: {{shared: false, size: 9000, target_size: {target_size}}}"
        system = f"systems.new={{train: [news], {text}, model: {{size: 256, tying: {tying}}}}}"
        (training,) = estimates.trainings(graph_of(load_recipe("fr-en", overrides=[system, "only=new"])))
        return training.shape.megabytes

    assert megabytes(9000) - megabytes(4000) == pytest.approx(target_tables * 5000 * 256 * 4 / 10**6)


def test_a_study_keeps_the_scorer_of_a_corpus_that_only_it_reads():
    recipe = load_recipe(
        "fr-en", overrides=["only=6-layers", "studies={6-layers: {domains: {train: [crawl]}}}"]
    )
    assert set(recipe.systems) == {"4-layers", "6-layers"}


def test_a_cycle_through_a_filter_and_a_back_translation_is_refused_at_both():
    overrides = ["corpora.news.back_translate=general"]
    with pytest.raises(RecipeError) as refusal:
        load_recipe("fr-en", overrides=overrides)
    assert "corpora.news.back_translate: 'general' needs 'news', so it cannot also write" in str(
        refusal.value
    )
    assert "filtering.scorer: '4-layers' learns from 'crawl', so it cannot also filter" in str(refusal.value)


def test_a_system_that_is_added_leaves_the_graph_as_it_was_and_is_seen_by_what_rests_on_it():
    graph = graph_of(load_recipe("fr-en"))
    before = dict(graph.systems)
    wider = with_settings(graph.sections["general"], {"model.size": 48})
    grown = graph.with_systems({"general": wider, "new": wider})
    assert dict(graph.systems) == before and "new" not in graph.sections
    assert grown.systems["adapted"].models[0].size == 48 != graph.systems["adapted"].models[0].size
    assert grown.systems["adapted-2"] is graph.systems["adapted-2"]
    with pytest.raises(FrozenInstanceError):
        graph.systems["general"].is_trial = True


def test_only_the_trainings_of_systems_have_that_role(tmp_path):
    status = Run(load_recipe("ja-en", overrides=["search.enabled=false"]), tmp_path).dry_run()
    assert status.subjects("train", "waiting") == ["general", "adapted"]
    assert "train a KyTea model" in [step.name for step in status.steps]
