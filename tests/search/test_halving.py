import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.errors import InputError
from jhu_robust.search.halving import SuccessiveHalving, rungs_for
from jhu_robust.search.replay import Recording, read_recordings, replay, search
from jhu_robust.search.trial import Order, Trial, best_sharing_a_vocabulary, finalists, ranked


def flat(vocabulary, perplexity, bleu=0.0, length=10):
    return Recording(vocabulary, [perplexity] * length, bleu)


def lengths(trials):
    return [len(trial.curve) for trial in trials]


@pytest.mark.parametrize(
    ("expected", "warmup", "rungs"),
    [(200, 0, (8, 16, 32, 64)), (25, 0, (1, 2, 4, 8)), (25, 2.5, (3, 4, 5, 8)), (3, 0, (1, 2)), (1, 0, ())],
)
def test_rungs_scale_with_the_training_and_follow_the_warm_up(expected, warmup, rungs):
    assert rungs_for((0.04, 0.08, 0.16, 0.32), expected, warmup) == rungs


def test_each_rung_keeps_half_and_the_last_keeps_one():
    trials = search(SuccessiveHalving((1, 2, 4)), [flat("a", p) for p in range(10, 22)])
    assert lengths(trials) == [10, 4, 4, 2, 2, 2, 1, 1, 1, 1, 1, 1]


def test_perplexity_is_never_compared_across_vocabularies():
    drawn = [flat("small", 5, 10), flat("small", 6, 9), flat("large", 50, 12), flat("large", 60, 11)]
    assert [trial.number for trial in ranked(search(SuccessiveHalving((1,)), drawn))] == [2, 0]


def test_it_settles_on_the_best_vocabulary_that_can_fill_the_ensemble():
    drawn = [flat("few", 1, 20), *(flat("good", p, 15) for p in (4, 3, 2, 1)), *[flat("poor", 1, 5)] * 3]
    assert lengths(search(SuccessiveHalving((1, 2), keep=3), drawn)) == [10, 1, 10, 10, 10, 10, 2, 1]


def test_with_one_vocabulary_the_whole_ensemble_is_finished_side_by_side():
    trials = [Trial(n, {}, "a").trained(Order(n, 1), [9 - n]) for n in range(6)]
    assert SuccessiveHalving((1,), keep=3).orders(trials) == [Order(n, None, scored=True) for n in (5, 4, 3)]


def test_the_runner_up_takes_over_from_a_winner_that_fails():
    trials = search(SuccessiveHalving((1,)), [flat("a", p) for p in (1, 2, 3, 4)])
    trials[0] = trials[0].failed("diverged")
    assert SuccessiveHalving((1,)).orders(trials) == [Order(1, None, scored=True)]


def test_added_trials_race_against_the_old_ones_without_reviving_them():
    halving = SuccessiveHalving((1, 2))
    old = search(halving, [flat("a", p) for p in (1, 2, 3, 4)])
    old = [replace(trial, state="pruned") if trial.state == "paused" else trial for trial in old]
    new = [Trial(4, {}, "a"), Trial(5, {}, "a")]
    assert halving.orders(old + new) == [Order(4, 1), Order(5, 1)]
    assert halving.orders(old + [trial.trained(Order(trial.number, 1), [9]) for trial in new]) == []


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.lists(st.floats(1, 99), min_size=1, max_size=9)), min_size=1
    ),
    st.sampled_from([(), (1,), (2, 3, 6)]),
    st.integers(1, 4),
    st.integers(1, 6),
)
def test_every_search_ends_with_enough_finished_trials(curves, rungs, keep, at_least):
    drawn = [Recording(vocabulary, curve, -min(curve)) for vocabulary, curve in curves]
    trials = search(SuccessiveHalving(rungs, keep, at_least), drawn)
    largest = max(sum(each.vocabulary == name for each in drawn) for name in "abc")
    assert len(best_sharing_a_vocabulary(trials, keep)) == min(keep, largest)
    assert len(ranked(trials)) >= (min(at_least, len(drawn)) if rungs else len(drawn))
    assert all(trial.curve == drawn[trial.number].curve for trial in ranked(trials))


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.lists(st.floats(1, 99), min_size=7, max_size=9)), min_size=1
    ),
    st.sampled_from([(1,), (2, 3, 6)]),
    st.integers(1, 4),
    st.integers(1, 6),
)
def test_a_trial_that_is_declared_out_is_never_needed_again(curves, rungs, keep, at_least):
    drawn = [Recording(vocabulary, curve, -min(curve)) for vocabulary, curve in curves]
    halving = SuccessiveHalving(rungs, keep, at_least)
    trials = [Trial(number, {}, recording.vocabulary) for number, recording in enumerate(drawn)]
    while orders := halving.orders(trials):
        for loser in halving.losers(trials):
            trials[loser.number] = replace(loser, state="pruned")
        for order in orders:
            assert trials[order.number].state != "pruned"
            trial = trials[order.number].trained(order, drawn[order.number].curve[: order.checkpoints])
            trials[order.number] = trial.scored(order, drawn[order.number].bleu) if order.scored else trial
    assert lengths(trials) == lengths(search(halving, drawn))


def test_the_worse_half_is_out_as_soon_as_the_rung_is_over():
    trials = [Trial(n, {}, "a").trained(Order(n, 1), [n + 1]) for n in range(6)]
    assert [trial.number for trial in SuccessiveHalving((1, 2)).losers(trials)] == [3, 4, 5]
    assert [trial.number for trial in SuccessiveHalving((1, 2), keep=4).losers(trials)] == [4, 5]


def test_a_protected_trial_is_finished_and_takes_no_place_from_the_others():
    trials = [Trial(n, {}, "a", is_protected=n in (0, 3)).trained(Order(n, 1), [n + 1]) for n in range(4)]
    assert sorted(SuccessiveHalving((1,)).orders(trials)) == [Order(n, None, scored=True) for n in (0, 1, 3)]


def test_a_better_vocabulary_does_not_revive_pruned_trials():
    halving = SuccessiveHalving((1,), keep=2)
    old = search(halving, [flat("a", 1, 10), flat("a", 2, 9), flat("b", 1, 5), flat("b", 2, 4)])
    old = [replace(trial, state="pruned") if trial.state == "paused" else trial for trial in old]
    assert halving.orders([*old[:2], replace(old[2], bleu=30), old[3]]) == []


def test_stage_two_takes_the_top_and_whatever_the_ensemble_lacks():
    trials = [Trial(n, {}, vocabulary, "finished", bleu=20 - n) for n, vocabulary in enumerate("abacabab")]
    assert [trial.number for trial in finalists(trials, top=2, ensemble=3)] == [0, 1, 2, 4]


def test_the_figures_of_a_replay(cli, tmp_path):
    curves = [{"bpe": 1, "perplexity_curve": [p] * 100, "dev_bleu": bleu} for p, bleu in ((1, 10), (2, 10.5))]
    (tmp_path / "curves").write_text("\n".join(map(json.dumps, curves)))
    found = json.loads(cli("replay", tmp_path / "curves", "--trials", 2, "--json").stdout)
    assert (found["saving"], found["regret"]) == (200 / 104, 0.5)
    assert "cannot be drawn from 2" in cli("replay", tmp_path / "curves", fails=True).stderr


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"bpe": 1, "dev_bleu": 1}', '{"bpe": 1, "dev_bleu": null, "perplexity_curve": [1]}']
)
def test_a_bad_curve_is_named_by_its_line(line, tmp_path):
    (tmp_path / "curves").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match="curves, line 2"):
        read_recordings(tmp_path / "curves")


@pytest.mark.parametrize("every", [1, 7])
@pytest.mark.parametrize(("keep", "saving"), [(1, 6), (4, 3.5)])
def test_real_curves_save_much_and_lose_little_however_long_they_are(data, keep, saving, every):
    recorded = read_recordings(data / "search-curves/ja-en.jsonl")
    found = replay([each._replace(curve=each.curve[every - 1 :: every]) for each in recorded], keep=keep)
    assert found.saving >= saving
    assert found.regret <= 0.1


@given(
    st.lists(
        st.builds(Recording, st.text(), st.lists(st.floats(1), min_size=1, max_size=4), st.floats(0, 100)),
        max_size=4,
    )
)
def test_recordings_round_trip(tmp_path_factory, recordings):
    file = tmp_path_factory.getbasetemp() / "curves"
    records = ({"bpe": bpe, "perplexity_curve": curve, "dev_bleu": bleu} for bpe, curve, bleu in recordings)
    file.write_text("\n\n".join(map(json.dumps, records)))
    assert read_recordings(file) == recordings
