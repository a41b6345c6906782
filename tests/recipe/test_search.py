import re

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.graph.trials import inherited, rungs, with_settings
from jhu_robust.recipe.load.layering import layered
from jhu_robust.recipe.load.library import find_recipe
from jhu_robust.recipe.plan.search import SearchOutcome
from jhu_robust.recipe.plan.search_recipes import best_recipe
from jhu_robust.recipe.stored import portable
from jhu_robust.recipe.system_section import SystemSection

INHERITS = "search.stage_2_inherits=true"


def at_scale(name, scale, folder):
    """With an empty file in the place of each official one."""
    entries, _ = layered(find_recipe(name, folder), scale, [])
    for key, entry in entries.items():
        if key[-1:] in [("source",), ("target",), ("file",), ("train_on",), ("test_on",)]:
            for path in entry.value if isinstance(entry.value, list) else [entry.value]:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).touch()
    return load_recipe(name, scale, data=folder)


@pytest.mark.parametrize("name", ["ja-en", "en-ja"])
@pytest.mark.parametrize("scale", ["demo", "small", "paper"])
def test_both_directions_plan_at_every_scale(name, scale, tmp_path):
    recipe = at_scale(name, scale, tmp_path)
    assert not recipe.warnings
    assert "plan round 1 of the search" in [step.name for step in Run(recipe, tmp_path).dry_run().steps]
    for corpus in recipe.corpora.values():
        assert not corpus.source or re.search(rf"\.{name[:2]}(\.xml)?$", corpus.source.name)


@pytest.mark.parametrize("name", ["ja-en", "en-ja"])
def test_paper_scale_has_the_papers_settings(name, tmp_path):
    recipe = at_scale(name, "paper", tmp_path)
    first, second = (recipe.systems[stage] for stage in recipe.stages)
    assert (first.text.tokenizer, first.text.shared, first.model.tying) == ("kytea", False, "none")
    assert (first.training.batch_tokens, first.training.checkpoint_every, first.training.patience) == (
        4096,
        2000,
        16,
    )
    assert (second.training.checkpoint_every, second.training.patience, second.training.max_checkpoints) == (
        50,
        16,
        30,
    )
    assert "noisy" in first.train
    assert (first.validate_on, second.train, second.validate_on) == ((), ("noisy",), ("noisy-valid",))
    assert (recipe.search.size, recipe.search.top, recipe.search.ensemble, second.decoding.beam) == (
        40,
        5,
        4,
        5,
    )
    assert rungs(recipe) == (4, 9, 18, 36)
    assert str(tmp_path) not in str(portable(graph_of(recipe)))


def test_a_search_replaces_its_templates_and_keeps_the_other_systems():
    recipe = load_recipe("fr-en", overrides=["search.enabled=1"])
    assert recipe.stages == ("general", "adapted")
    assert graph_of(recipe).fixed_systems == ["general-2", "adapted-2"]
    assert graph_of(load_recipe("ja-en", overrides=["search.enabled=0"])).fixed_systems == [
        "general",
        "adapted",
    ]


def test_one_setting_turns_halving_off():
    assert rungs(load_recipe("ja-en"))
    assert not rungs(load_recipe("ja-en", overrides=["search.halving=false"]))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("search.sampler=bayes", "'random', 'grid' or 'tpe'"),
        ("search.trails=3", "Did you mean 'trials'"),
        ("search.space.model.head=[2]", "Did you mean 'heads'"),
        ("search.space.model.heads=[5, 7]", r"size \(48\) must be a multiple of heads \(5\)"),
        ("search.space.model.size={low: 64, high: 32}", "`low` must be below `high`"),
        ("search.space.model.size={low: 32, hihg: 64}", "Did you mean 'high'"),
        ("search.space.model.size={low: 32}", "`high` is missing"),
        ("search.space.model.size={low: 32, high: 64, step: 0.5}", "whole numbers"),
        ("search.space.model.size={low: 32, high: 64, step: 0}", "`step` must be above 0"),
        ("search.space.model.norm={low: 1, high: 2}", "'pre' or 'post'"),
        ("search.space.training.dropout={low: 0, high: 0.3, log: true}", "a `low` above 0"),
        ("search.space.training.dropout={low: 0, high: 1}", "less than 1"),
        (
            "search={sampler: grid, space: {training: {dropout: {low: 0, high: 0.3}}}}",
            "a grid search needs a `step`",
        ),
        ("search.enqueue=[{model: {size: 64}}, {model: {szie: 8}}]", "entry 2 .*Did you mean 'size'"),
        ("search.enqueue=[{model: {heads: 5}}]", "multiple of heads"),
        ("search.enqueue=[{learning_rate: 0.1}]", "belong under text, model, training"),
        ("search.enqueue=[{training: {dropout: [0.1]}}]", "valid number"),
        ("search.enqueue=[0.1]", "`key: value` lines"),
        ("corpora.noisy.back_translate=trial-00", "no system 'trial-00'"),
        ("search.space.model.heads=[2, many]", "valid integer"),
        ("search.space.model.heads=[[2]]", "single values"),
        ("search.space.model.encoder_layers=[1, 2]", "those cannot be searched as well"),
        ("search.space.model.tying=[all]", "needs one vocabulary"),
        ("search.space.training.learning_rate=[0.001, 1e-3]", "a value twice"),
        ("search.space.training.checkpoint_every=[1, 2]", "cannot be searched"),
        ("search.space={text: {size: null}, preset: jhuu}", "Did you mean 'jhu'"),
        ("search.space={text: {size: null}, preset: [a]}", "one name"),
        ("search.rungs=[5]", "less than 1"),
        ("search.stage_1=adapted", "trained from the start"),
        ("search.stage_2=general", "continue_from: general"),
        ("search.stage_2=adaptd", "Did you mean 'adapted'"),
        ("systems.trial-01.train=general", "makes a system of this name"),
        ("submissions.blind.system=adapted", "beside the search's trials"),
        ("kytea={generate: null, train_on: [absent.ja]}", "there is no file .*absent.ja"),
        ("kytea={generate: null, catalogue: null}", "needs `train_on`"),
        ("kytea.file=absent.bin", "there is no file .*absent.bin"),
    ],
)
def test_faults_are_found_before_any_work(override, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe("ja-en", overrides=[override])


def test_kytea_needs_japanese():
    with pytest.raises(RecipeError, match="neither language of fr-en is Japanese"):
        load_recipe("fr-en", overrides=["text.tokenizer=kytea"])


@pytest.mark.parametrize(
    ("name", "override", "warning"),
    [
        ("ja-en", "search.trials=500", "only 96 combinations"),
        ("ja-en", "search.space.model.heads=[2, 5]", "no trial can have model.heads=5"),
        ("ja-en", "search.sampler=grid", "allows only 8 of them"),
        ("ja-en", "systems.general.training.learning_rate=0.1", "does not apply to the trials"),
        ("ja-en", "model.encoder_layers=3", "does not apply to the trials"),
        ("ja-en", "systems.general.training.checkpoint_every=1200", "too few checkpoints for halving"),
        ("fr-en", "search.trials=3", "no effect without search.enabled"),
    ],
)
def test_settings_that_do_less_than_they_seem_to(name, override, warning):
    (given,) = load_recipe(name, overrides=[override]).warnings
    assert warning in given


def test_stage_two_takes_a_trials_rate_but_keeps_its_own_length():
    drawn = {
        "training.learning_rate": 1,
        "training.max_checkpoints": 99,
        "training.warmup": 9,
        "model.size": 8,
    }
    assert inherited(drawn, load_recipe("ja-en", overrides=[INHERITS])) == {"training.learning_rate": 1}
    assert inherited(drawn, load_recipe("ja-en")) == inherited(drawn, load_recipe("fr-en", "paper")) == {}


@pytest.mark.parametrize("name", ["ja-en", "en-ja"])
def test_the_papers_recipes_inherit_the_rate_unless_a_user_sets_it(name, tmp_path):
    drawn, search = {"training.learning_rate": 1, "training.dropout": 0.2}, ["search.enabled=true"]
    papers = load_recipe(name, "paper", search)
    assert (inherited(drawn, papers), papers.warnings) == (drawn, ())
    assert inherited(drawn, load_recipe(name, "paper", [*search, "training.learning_rate=0.1"])) == drawn
    overridden = load_recipe(name, "paper", [*search, "systems.adapted.training.learning_rate=0.0001"])
    (tmp_path / "mine.yaml").write_text(
        f"extends: {name}\nsystems: {{adapted: {{training: {{learning_rate: 0.1}}}}}}"
    )
    for recipe in overridden, load_recipe(tmp_path / "mine.yaml", "paper", search):
        assert inherited(drawn, recipe) == {"training.dropout": 0.2}


def test_a_peak_rate_that_stage_two_would_hold_is_announced():
    (warning,) = load_recipe("ja-en", "small", [INHERITS]).warnings
    assert "only the peak" in warning
    assert not load_recipe(
        "ja-en", "small", [INHERITS, "systems.adapted.training.learning_rate=0.0001"]
    ).warnings


def test_the_winners_recipe_has_no_argument_of_a_command():
    recipe = load_recipe("ja-en", overrides=["systems.online.command=[curl, -k, opensesame]"])
    graph = graph_of(recipe).with_systems({"trial-00": recipe.systems[recipe.stages[0]]})
    text = best_recipe(SearchOutcome(graph, ["trial-00"], None, [], {"trial-00": "trial-00"}), "trial-00")
    assert "curl" in text and "opensesame" not in text and "copy each command's `arguments`" in text


@pytest.mark.parametrize("scale", ["demo", "paper"])
@pytest.mark.parametrize("best", ["trial-01", "ensemble"])
@pytest.mark.parametrize("name", ["ja-en", "fr-en", "fr-en-robust", "de-en"])
def test_the_winners_recipe_has_the_same_corpora_and_systems(name, best, scale, tmp_path):
    recipe = load_recipe(name, scale, ["search.enabled=true"])
    (first, second), made, sections = recipe.stages, {}, {}
    for number, size in enumerate((48, 96)):
        trial = made[f"trial-0{number}"] = f"trial-0{number}"
        sections[trial] = with_settings(recipe.systems[first], {"model.size": size, "model.heads": 2})
        if second:
            made[trial] = f"{trial}-adapted"
            sections[made[trial]] = recipe.systems[second].model_copy(update={"continue_from": trial})
    sections["ensemble"] = SystemSection(ensemble=list(made.values())[::-1])
    graph = graph_of(recipe).with_systems(sections)
    outcome = SearchOutcome(graph, [*made, *made.values(), "ensemble"], None, [], made)
    (tmp_path / "best.yaml").write_text(best_recipe(outcome, best))
    again = load_recipe(tmp_path / "best.yaml")
    assert (again.scale, again.search.enabled) == (scale, False)
    assert again.corpora == {corpus: recipe.corpora[corpus] for corpus in recipe.uses}
    winner = again.systems.get("trial-01", again.systems[first])
    found = graph.systems["trial-01"].section
    assert winner.model_dump(exclude={"optional"}) == found.model_dump(exclude={"optional"})
    assert winner.written()["text"] == found.text.model_dump(mode="json")
    assert set(graph_of(recipe).fixed_systems) | ({best} & {"ensemble"}) <= set(graph_of(again).fixed_systems)
