"""Which terms and which dictionary each system of a recipe gets."""

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.stored import portable
from jhu_robust.system.description import DICTIONARY, TERMS

RECIPE = """\
extends: fr-en
only: all
terms: {file: all.tsv}
systems:
  own: {based_on: general, terms: {file: own.tsv}, dictionary: {file: own.tsv, rare_below: 7}}
  heir: {based_on: own}
  without: {based_on: own, terms: false, dictionary: false}
  taught: {train: [general], dictionary: {file: own.tsv}}
  apart: {train: [general], dictionary: {file: own.tsv}, text: {shared: false}, model: {tying: target}}
"""


@pytest.fixture
def planned(tmp_path):
    (tmp_path / "words.yaml").write_text(RECIPE)
    for name in ("all", "own"):
        (tmp_path / f"{name}.tsv").write_text("chat\tcat\n")
    return lambda *overrides: SystemPlans(graph_of(load_recipe(tmp_path / "words.yaml", overrides=overrides)))


def test_a_system_has_its_own_terms_or_those_it_is_built_on_or_the_recipes(planned):
    plans = planned()
    terms = {
        name: plans.named(name).folder.parts.get(TERMS)
        for name in ("general", "adapted", "own", "heir", "without")
    }
    assert terms["general"] is terms["adapted"] and terms["own"] is terms["heir"] is not terms["general"]
    assert terms["without"] is None and not plans.named("without").folder.description.has_terms


def test_a_dictionary_is_inherited_and_can_be_switched_off(planned):
    plans = planned()
    folders = [plans.named(name).folder for name in ("general", "own", "heir", "without")]
    assert [each.description.looks_up_below for each in folders] == [None, 7, 7, None]
    assert [DICTIONARY in each.parts for each in folders] == [False, True, True, False]


def test_only_a_training_with_a_dictionary_and_one_vocabulary_learns_to_follow_it(planned):
    plans = planned()
    taught = plans.named("taught")
    assert taught.training.dictionary is taught.folder.parts[DICTIONARY] and taught.training.epochs.terms
    assert plans.named("apart").training.dictionary is plans.named("general").training.dictionary is None


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("systems.heir.dictionary=jmdict", "between Japanese and English. For fr-en, give a `file`"),
        ("systems.heir.dictionary=words.tsv", "jmdict"),
        ("systems.heir.dictionary=true", "needs either `name: jmdict` or a `file`"),
        ("systems.own.terms.file=lost.tsv", "there is no file"),
        ("terms.file=lost.tsv", "there is no file"),
        ("systems.apart.text.inline_terms=true", "needs `shared: true`"),
    ],
)
def test_a_mistake_is_refused_before_any_work(planned, override, message):
    with pytest.raises(RecipeError, match=message):
        planned(override)


def test_a_combination_cannot_switch_off_its_members_terms(planned):
    with pytest.raises(RecipeError, match="Write `terms: false` in each"):
        planned("systems.both={combine: [general, own]}", "systems.free={based_on: both, terms: false}")


def test_the_stored_recipe_names_the_tables_without_their_folders(planned):
    systems = portable(planned().graph)["systems"]
    assert (
        systems["own"]["terms"] == {"file": "own.tsv"} and systems["heir"]["dictionary"]["file"] == "own.tsv"
    )
    assert (systems["heir"]["terms"], systems["without"]["terms"]) == (None, False)


def test_one_setting_of_a_shipped_dictionary_can_be_changed():
    recipe = load_recipe("ja-en-robust", overrides=["systems.robust-1.dictionary.rare_below=9"])
    dictionary = graph_of(recipe).systems["robust"].dictionary
    assert (dictionary.name, dictionary.rare_below) == ("jmdict", 9)
