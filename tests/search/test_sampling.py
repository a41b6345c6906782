from dataclasses import replace

import pytest

from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.trials import TrialTemplate, typed_dimensions
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.search import sampling
from jhu_robust.search.sampling import importances
from jhu_robust.search.space import Range

CHOICES = {"model.heads": (2, 4), "model.size": (8, 16, 32), "text.size": (1000, 2000)}
# For each trial, the place of each value in its list.
RELEASED_DRAWS = {
    "random": "110221 001012 100111 100022 101211 111110 110002 000110 110122",
    "grid": "010220 001020 001021 010022 011121 011112 100101 111011 011010",
    "tpe": "110221 001012 100111 000120 101100 100102 110002 100202 110102",
}
TEMPLATE = TrialTemplate(system=SystemSection(train=["text"]))


def draw(*arguments):
    return sampling.draw(*arguments, TEMPLATE)


@pytest.fixture(scope="module")
def papers_space():
    return typed_dimensions(load_recipe("ja-en", overrides=["search.space.preset=jhu"]))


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
    assert {trial.vocabulary for trial in trials} == {"text.size=1000", "text.size=2000"}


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


@pytest.mark.parametrize(("sampler", "expected"), RELEASED_DRAWS.items())
def test_a_first_search_draws_what_the_first_release_drew(papers_space, sampler, expected):
    trials = []
    for _ in range(3):
        trials = scored(trials + draw(papers_space, sampler, 1, trials, 3))
    places = ([values.index(trial.settings[key]) for key, values in papers_space.items()] for trial in trials)
    assert " ".join("".join(map(str, each)) for each in places) == expected


@pytest.mark.parametrize("sampler", ["random", "grid", "tpe"])
def test_impossible_combinations_are_skipped_until_none_is_left(sampler):
    space = {"model.heads": (2, 3, 4), "model.size": Range(low=6, high=13, step=2)}
    trials = scored(draw(space, sampler, 1, [], 2))
    trials += draw(space, sampler, 1, trials, 40)
    assert sorted(tuple(trial.settings.values()) for trial in trials) == [
        *((2, 6), (2, 8), (2, 10), (2, 12), (3, 6), (3, 12), (4, 8), (4, 12))
    ]


def test_ranges_give_numbers_as_a_person_writes_them():
    space = {
        "training.dropout": Range(low=0.1, high=0.45, step=0.1),
        "training.learning_rate": Range(low=0.0001, high=0.01, log=True),
    }
    settings = [trial.settings for trial in draw(space, "random", 1, [], 60)]
    assert {each["training.dropout"] for each in settings} == {0.1, 0.2, 0.3, 0.4}
    rates = [each["training.learning_rate"] for each in settings]
    assert all(0.0001 <= rate <= 0.01 and rate == float(f"{rate:.4g}") for rate in rates)
    assert 20 < sum(rate < 0.001 for rate in rates) < 40


def test_tpe_learns_from_trials_of_an_earlier_space(papers_space):
    earlier = scored(draw(papers_space, "random", 1, [], 24))
    space = {"model.size": (256, 512, 1024, 2048), "training.dropout": Range(low=0.0, high=0.3)}
    good = {
        sampler: sum(
            draw(space, sampler, seed, earlier, 1)[0].settings["model.size"] == 512 for seed in range(20)
        )
        for sampler in ("tpe", "random")
    }
    assert good["tpe"] > 1.5 * good["random"]
