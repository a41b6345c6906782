from dataclasses import replace

import pytest

from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.trials import typed_choices
from jhu_robust.search.sampling import draw, importances

CHOICES = {"model.heads": (2, 4), "model.size": (8, 16, 32), "text.size": (10, 20)}


@pytest.fixture(scope="module")
def papers_space():
    return typed_choices(load_recipe("ja-en", overrides=["search.space.preset=jhu"]))


def scored(trials):
    def bleu(trial):
        return 10 * (trial.settings["model.size"] == 512) + trial.number / 100

    return [replace(trial, bleu=bleu(trial), first_bleu=bleu(trial)) for trial in trials]


def test_the_papers_space(papers_space):
    assert papers_space == {
        "text.size": (10000, 30000, 50000),
        "training.learning_rate": (0.0003, 0.0006, 0.001),
        "model.heads": (8, 16),
        "model.layers": (2, 4),
        "model.feed_forward": (1024, 2048),
        "model.size": (256, 512, 1024),
    }


@pytest.mark.parametrize("sampler", ["random", "grid", "tpe"])
def test_no_setting_is_drawn_twice_even_when_none_is_left(sampler):
    trials = []
    for _ in range(4):
        trials = scored(trials + draw(CHOICES, sampler, 1, trials, 3))
    assert len({tuple(trial.settings.values()) for trial in trials}) == 12
    assert [trial.number for trial in trials] == list(range(12))
    assert {trial.vocabulary for trial in trials} == {"text.size=10", "text.size=20"}


@pytest.mark.parametrize("sampler", ["random", "grid"])
def test_the_seed_decides_and_more_trials_extend_the_same_draw(papers_space, sampler):
    whole = draw(papers_space, sampler, 1, [], 40)
    assert draw(papers_space, sampler, 1, whole[:8], 32) == whole[8:]
    assert draw(papers_space, sampler, 2, [], 40) != whole


def test_tpe_follows_the_evidence_and_importances_find_it(papers_space):
    trials = scored(draw(papers_space, "random", 1, [], 24))
    good = {
        sampler: sum(
            draw(papers_space, sampler, seed, trials, 1)[0].settings["model.size"] == 512
            for seed in range(30)
        )
        for sampler in ("tpe", "random")
    }
    assert good["tpe"] > 1.5 * good["random"]
    found = importances(papers_space, trials)
    assert max(found, key=found.get) == "model.size"
    assert sum(found.values()) == pytest.approx(1)
    assert importances(papers_space, trials[:2]) == {}
