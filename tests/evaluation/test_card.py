import pytest

from jhu_robust.evaluation.card.comparing import compare_cards
from jhu_robust.evaluation.card.faults import find_faults
from jhu_robust.evaluation.planted_spans import found_in_order, plant_spans, without

SOURCE, REFERENCE = "Le chat dort dans le jardin.", "The cat sleeps in the garden."


@pytest.mark.parametrize(
    ("source", "reference", "output", "fault"),
    [
        (SOURCE, REFERENCE, "The cat is sleeping.", None),
        (SOURCE, REFERENCE, " . ", "empty"),
        (SOURCE, REFERENCE, "The cat cat cat cat", "looping"),
        (SOURCE, REFERENCE, "In the cat, in the cat, in the cat.", "looping"),
        (SOURCE, REFERENCE, "In the cat, in the cat.", None),
        (SOURCE, REFERENCE, "猫が猫が猫が寝る", "looping"),
        ("non non non non", "no no no no", "no no no no", None),
        (SOURCE, REFERENCE, "The chat dort dans le jardin.", "untranslated"),
        ("Game of Thrones rocks", "Game of Thrones rocks", "Game of Thrones rocks", None),
        ("😂", "😂", "", None),
    ],
)
def test_faults(source, reference, output, fault):
    assert [name for name, places in find_faults([source], [reference], [output]).items() if places] == (
        [fault] if fault else []
    )


def test_exactly_500_spans_are_planted_and_the_sentences_stay_whole():
    sources = ["Un deux trois.", "", "Vois ( ͡° ͜ʖ ͡°) et http://a.fr/b ici"]
    planted = plant_spans(sources, seed=1)
    assert planted == plant_spans(sources, seed=1) != plant_spans(sources, seed=2)
    assert sum(found_in_order(each.spans, each.text) for each in planted) == 500
    assert all(without(each.spans, each.text) == sources[each.line] for each in planted)


def test_a_span_that_is_lost_or_out_of_order_does_not_count():
    assert [found_in_order(["@a1", "😂"], text) for text in ("@a1 😂", "😂 @a1", "@ a1")] == [2, 1, 0]


def test_the_worst_segments_are_those_furthest_below_the_other_system():
    def card(*translations):
        return {"conditions": [], "spans": {}, "translations": translations}

    pairs, ours = [(SOURCE, REFERENCE)] * 2, card("Nothing.", "The cat.")
    assert [each["line"] for each in compare_cards({"a": ours}, "t", pairs)["worst"]] == [1, 2]
    beside = compare_cards({"a": ours, "b": card("Nothing.", REFERENCE)}, "t", pairs)
    assert [each["line"] for each in beside["worst"]] == [2, 1]
