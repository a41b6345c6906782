import math
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.errors import InputError
from jhu_robust.filtering import PairScore, SelectionSettings, score_table
from jhu_robust.filtering.dual_cross_entropy import dual_cross_entropy
from jhu_robust.filtering.score_table import describe_levels
from jhu_robust.filtering.scorer import Rejection
from jhu_robust.filtering.selection import select
from jhu_robust.filtering.steps import mismatched

REJECTED = PairScore(0.0, rejection="too-long")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Blocks and passes of a few pairs, so that small corpora cross their borders."""
    file = tmp_path_factory.mktemp("scores") / "scores"

    def write(scored):
        scores = [PairScore(score, 1.0, 1.0) if score else REJECTED for _, score in scored]
        score_table.write_scores(file, [(str(name), "") for name, _ in scored], scores)
        score_table.mark_duplicates(file)
        return file

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(score_table, "_BLOCK_PAIRS", 16)
        patch.setattr(score_table, "_PAIRS_IN_A_PASS", 30)
        yield write


def kept(file, scored, **settings):
    chosen = select(file, SelectionSettings(**settings).with_usual_threshold(0.1)).chosen
    return [name for (name, _), is_chosen in zip(scored, chosen, strict=True) if is_chosen]


@pytest.mark.parametrize(("s1", "s2", "loss"), [(0, 0, 0), (1, 1, 1), (1, 3, 4), (3, 1, 4)])
def test_the_formula(s1, s2, loss):
    assert dual_cross_entropy(s1, s2) == pytest.approx(math.exp(-loss))


def test_a_threshold_keeps_each_pair_once_in_order(table):
    scored = [("a", 0.5), ("b", 0.1), ("c", 0), ("d", 0.11), ("a", 0.5), ("e", 0.09)]
    assert kept(table(scored), scored) == ["a", "d"]
    assert kept(table(scored), scored, threshold=0) == ["a", "b", "d", "e"]
    assert kept(table(scored), scored, keep=1) == ["a", "b", "d", "e"]


@given(st.lists(st.integers(0, 60), min_size=1, max_size=80), st.floats(0.01, 1))
def test_a_fraction_keeps_exactly_the_best(table, names, keep):
    scored = [(name, (name // 3 + 1) / 64) for name in names]
    wanted = round(keep * len(set(names)))
    if not wanted:
        with pytest.raises(InputError, match="Raise it"):
            kept(table(scored), scored, keep=keep)
        return
    found = kept(table(scored), scored, keep=keep)
    assert len(set(found)) == len(found) == wanted
    assert sorted(name // 3 for name in found) == sorted(name // 3 for name in set(names))[-wanted:]


def test_the_sample_is_seeded_even_and_blind_to_order(table):
    scored = [(number, 0.2 + number / 1000 if number < 400 else 0.01) for number in range(800)]
    first = kept(table(scored), scored, sample=100)
    assert len(first) == 100
    assert max(first) < 400
    assert 35 < sum(number < 200 for number in first) < 65
    assert kept(table(scored[::-1]), scored[::-1], sample=100) == first[::-1]
    assert len(set(first) & set(kept(table(scored), scored, sample=100, seed=2))) < 40
    control = kept(table(scored), scored, control=True)
    assert len(control) == 400
    assert 170 < sum(number < 400 for number in control) < 230


@pytest.mark.parametrize(
    ("scores", "message"), [([0.04, 0], "threshold of 0.1; the best has 0.04.*`keep`"), ([0, 0], "all 2 are")]
)
def test_an_empty_selection_is_an_error(table, scores, message):
    with pytest.raises(InputError, match=message):
        select(table(list(enumerate(scores))), SelectionSettings(threshold=0.1))


def test_levels_count_every_pair_once_and_show_pairs_of_their_own(table):
    scored = [(number, [0.1, 0.15, 1e-9, 0, 1.0][number % 5]) for number in range(50)] + [(0, 0.1)]
    described = describe_levels(table(scored), [(str(name), "") for name, _ in scored])
    filled = {level["above"]: level for level in described["levels"] if level["pairs"]}
    assert {above: level["pairs"] for above, level in filled.items()} == {0.5: 10, 0.1: 10, 0.05: 10, 0: 10}
    assert [int(sample["source"]) % 5 for sample in filled[0.1]["samples"]] == [1, 1, 1]
    assert {g["reason"]: g["pairs"] for g in described["rejected"] if g["pairs"]} == {
        "too-long": 10,
        "duplicate": 1,
    }


SCORES = st.builds(PairScore, st.floats(0, 1), st.floats(0, 30), st.floats(0, 30)) | st.sampled_from(
    [PairScore(0.0, rejection=reason) for reason in get_args(Rejection)]
)


@given(
    st.lists(st.tuples(st.tuples(st.text("ab", max_size=2), st.text("ab", max_size=2)), SCORES), max_size=70)
)
def test_the_table_gives_back_each_score_and_marks_all_repeats_but_the_first(table, rows):
    file, pairs = table([]), [pair for pair, _ in rows]
    score_table.write_scores(file, pairs, [scored for _, scored in rows])
    score_table.mark_duplicates(file)
    for place, (line, (pair, scored)) in enumerate(zip(score_table.as_lines(file), rows, strict=True)):
        score, forward, reverse, verdict = line.split("\t")
        assert verdict == ("duplicate" if pair in pairs[:place] else scored.rejection or "scored")
        if scored.rejection:
            assert (score, forward, reverse) == ("0", "", "")
        else:
            assert 0 < float(score) == pytest.approx(scored.score, rel=1e-5)
            assert (float(forward), float(reverse)) == pytest.approx(scored[1:3], abs=1e-4)


def test_mismatched_pairs_are_none_of_the_corpus():
    pairs = [("un", "one"), ("un", "a"), ("deux", "two")]
    assert mismatched(pairs, 100) == [("deux", "a"), ("deux", "one"), ("un", "two")]
    assert mismatched(pairs[:1], 100) == []


def test_no_sample_is_drawn_unless_it_is_asked_for():
    assert SelectionSettings().sample is None
