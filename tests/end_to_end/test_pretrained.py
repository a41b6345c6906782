"""The pretrained recipe at the demo's scale, and what a user does with its systems afterwards."""

import pytest

from jhu_robust.recipe import Run, load_recipe
from jhu_robust.system import System

pytestmark = [pytest.mark.long_recipe, pytest.mark.xdist_group("pretrained recipe")]

SHORTER = [
    "card=null",
    "systems.adapted.interpolate=[1]",
    # So short a training does forget, and the recipe would then keep none of it.
    "scoring.max_general_loss=null",
    "training.decay_updates=150",
    "training.checkpoint_every=50",
    *(f"corpora.{name}-{use}.generate.size=60" for name in ("noisy", "general") for use in ("valid", "test")),
]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("pretrained")


@pytest.fixture(scope="module")
def run(work):
    run = Run(load_recipe("fr-en-pretrained", overrides=SHORTER), work, work / "submissions")
    return run, run.execute()


def test_hardening_and_training_each_gain_on_chat_and_the_entry_is_packaged(run):
    run, results = run
    bleu = {(row["system"], row["test"]): row["bleu"] for row in results["scores"]}
    assert bleu["safe", "noisy-test"] > bleu["base", "noisy-test"] + 5
    assert bleu["safe", "general-test"] == pytest.approx(bleu["base", "general-test"], abs=1)
    assert bleu["adapted", "noisy-test"] > bleu["safe", "noisy-test"] + 5
    (training,) = results["trainings"]
    assert training["checkpoints"][-1]["perplexity"] < training["initial_perplexity"] / 2
    assert len(run.submissions) == 4 and all(path.is_file() for path in run.submissions)
    assert System(run.folder / "systems/adapted").description.harden


def test_the_exported_transformers_folder_is_the_same_model(cli, run, tmp_path):
    system, line = run[0].folder / "systems/adapted", "Marie a vu le chat dans le jardin.\n"
    cli("export", system, "-o", tmp_path / "model")
    options = ("--pair", "fr-en", "--harden", "--set", "decoder=transformers", "--set", "beam=2")
    translated = cli("translate", tmp_path / "model/transformers", *options, stdin=line).stdout
    assert translated == cli("translate", system, stdin=line).stdout and "garden" in translated


def test_a_search_combines_its_trials_and_its_winner_is_not_trained_again(run, work):
    search = ["search.enabled=true", "search.trials=3", "systems.adapted.interpolate=[]"]
    search += ["training.decay_updates=30", "training.checkpoint_every=10"]
    search += [
        f"corpora.{name}-{use}.generate.size=12" for name in ("noisy", "general") for use in ("valid", "test")
    ]
    searched = Run(load_recipe("fr-en-pretrained", overrides=SHORTER + search), work, work / "submissions")
    results = searched.execute()
    assert sorted(trial["state"] for trial in results["search"]["trials"]) == [
        "finished",
        "finished",
        "pruned",
    ]
    assert System(searched.folder / "systems/ensemble").translator.in_words == "a combination"
    statuses = []
    Run(load_recipe(searched.folder / "best.yaml"), work, work / "submissions").execute(statuses.append)
    ran = {step.name for status in statuses for step in status.having("running")}
    assert ran and not any("train " in name for name in ran)
