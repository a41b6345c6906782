"""What becomes of a stored search when its recipe changes. Nothing is trained here."""

import re
from pathlib import Path

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.search_facts import text_steps
from jhu_robust.recipe.steering import Steering
from jhu_robust.search.history import TrialRecord
from jhu_robust.search.trial import Order, Trial
from jhu_robust.workflow import Bundle, Workflow
from tests.end_to_end.searching import studies

RECIPE = """\
pair: fr-en
corpora:
  general: {file: train.tsv}
  valid: {generate: {domain: plain, split: valid, size: 6}}
  test: {generate: {domain: plain, split: test, size: 6}}
validation: {general: [valid]}
tests: {general: [test]}
model: {size: 32, heads: 2}
training: {max_updates: 100, checkpoint_every: 10}
systems: {general: {train: [general]}}
search: {enabled: true, space: {text: {size: [500, 600]}, model: {size: [16, 32]}}, trials: 4}
"""
RECORDS = [
    TrialRecord(
        Trial(0, {"model.size": 16, "text.size": 500}, "text.size=500", "finished", [9.0, 5.0], True, 20.0),
        Order(0, None, scored=True),
    ),
    TrialRecord(
        Trial(1, {"model.size": 32, "text.size": 600}, "text.size=600", "pruned", [12.0], False, 3.0),
        Order(1, 1, scored=True),
    ),
    TrialRecord(Trial(2, {"model.size": 16, "text.size": 600}, "text.size=600")),
]


@pytest.fixture
def changed(tmp_path):
    """The search was interrupted before its last trial began."""

    def load(*overrides):
        return load_recipe(tmp_path / "mine.yaml", overrides=overrides)

    (tmp_path / "mine.yaml").write_text(RECIPE)
    (tmp_path / "train.tsv").write_text("Le chat dort.\tThe cat sleeps.\n")
    (run := tmp_path / "work/mine-demo").mkdir(parents=True)
    Workflow(
        {Path(): Bundle.requiring(*text_steps(SystemPlans(graph_of(load())).corpora).values())},
        run.parent,
        "text",
    ).run()
    first = Steering(graph_of(load()), run)
    first.history.latest = list(RECORDS)
    first.begin(print)
    return lambda *overrides, as_run=False: (
        Run(load(*overrides), run.parent) if as_run else Steering(graph_of(load(*overrides)), run)
    )


@pytest.mark.parametrize(
    "override",
    [
        "search.space.model.size=[16, 32, 64]",
        "search.space.model.size=[64]",
        "search.space.model.size=null",
        "search.sampler=tpe",
        "search.seed=2",
        "search.trials=1",
        "search.rungs=[0.3]",
    ],
)
def test_another_method_keeps_every_trial_that_has_begun(changed, override):
    steering = changed(override)
    assert steering.history.start == RECORDS[:2]
    assert steering.history.name == "mine-demo"
    (notice,) = steering.notices
    assert "keeps its 2 trials" in notice


@pytest.mark.parametrize("override", ["resources.cores=1", "scoring.resamples=5"])
def test_what_does_not_bear_on_the_trials_changes_nothing(changed, override):
    assert changed(override).notices == []


def test_a_setting_that_joins_the_space_keeps_its_old_value_in_the_old_trials(changed):
    steering = changed("search.space.training.dropout=[0.2, 0.3]", "training.dropout=0.3")
    assert [record.trial.all_settings["training.dropout"] for record in steering.history.start] == [0.1, 0.1]


def test_a_setting_that_leaves_the_space_changes_only_new_trials(changed):
    steering = changed("search.space.model.size=null", "model.size=64")
    assert steering.history.start == RECORDS[:2]
    assert "model.size was 32 and is now 64" in steering.notices[0]


@pytest.mark.parametrize(
    "override", ["training.dropout=0.3", "cleaning.max_ratio=2", "corpora.valid.generate.size=9"]
)
def test_other_models_start_a_new_study(changed, override):
    steering = changed(override)
    assert steering.history.start == []
    (notice,) = steering.notices
    assert re.search(f"starts a new study.*{override[:13]}", notice)
    assert steering.history.cause in notice


def test_an_edited_corpus_starts_a_new_study_and_the_old_text_brings_the_old_one_back(changed, tmp_path):
    text = (tmp_path / "train.tsv").read_text()
    (tmp_path / "train.tsv").write_text(text * 2)
    assert "corpora.general.file was a file with the checksum" in changed().notices[0]
    changed().begin(print)
    (tmp_path / "train.tsv").write_text(text)
    assert changed().history.latest == RECORDS


@pytest.mark.parametrize("override", ["decoding.beam=2", "training.max_updates=200"])
def test_other_scores_start_a_new_study_of_the_same_trials(changed, override):
    steering = changed(override)
    assert [(each.trial.settings, each.trial.bleu, each.order) for each in steering.history.start] == [
        (each.trial.settings, None, each.order) for each in RECORDS[:2]
    ]
    assert re.search("starts a new study.*scored again", steering.notices[0])
    steering.begin(print)
    assert (steering.history.name, changed().history.name) == ("mine-demo (2)", "mine-demo")


def test_another_test_set_may_change_the_text_and_the_dry_run_says_so(changed):
    steering = changed("corpora.test.generate.size=9")
    assert [step.name for step in steering.texts_to_compare] == [
        "clean general",
        "check the validation set valid",
    ]
    assert "If it turns out to have changed, a new study starts" in steering.notices[-1]


def test_a_trial_that_is_enqueued_on_an_earlier_study_is_taken_up_once(changed, tmp_path):
    changed("decoding.beam=2").begin(print)
    studies(tmp_path / "work/mine-demo")[0].enqueue_trial({"model.size": 64})
    steering = changed("decoding.beam=2")
    assert steering.history.start[2].trial.settings == {"model.size": 64}
    steering.begin(print)
    assert changed("decoding.beam=2").notices == []


def test_enqueuing_an_old_trial_protects_it_and_adds_no_copy(changed):
    entries = "[{model.size: 32, text.size: 600}, {model: {layers: 2}}, {model: {layers: 2}}]"
    trials = [record.trial for record in changed(f"search.enqueue={entries}").history.start]
    assert [trial.is_protected for trial in trials] == [False, True, True]
    assert trials[2].all_settings == {"model.layers": 2, "model.size": 32, "text.size": 32000}


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("{ensemble: [trial-00, trial-01]}", "'trial-00' and 'trial-01' have different vocabularies"),
        ("{combine: [trial-00, trial-04]}", "names trial-04, but the search has only 4 trials"),
        ("{combine: [trial-00, trial-00-adapted]}", "no system 'trial-00-adapted'"),
    ],
)
def test_a_system_that_cannot_be_built_on_the_trials_is_refused_before_any_work(changed, system, message):
    with pytest.raises(RecipeError, match=message):
        changed(f"systems.mine={system}", as_run=True)
