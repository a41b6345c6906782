import pytest

from jhu_robust.evaluation.card.faults import find_faults


@pytest.mark.parametrize(
    ("output", "loops"),
    [
        ("ไม่ได้" * 6, True),
        ("No" + " ." * 25, True),
        ("It is 1" + " 2 3" * 12, True),
        ("un" + "believ" * 5 + "able", True),
        ("and then we went to the old house by the river in the hills, " * 3, True),
        ("No, no, no!!!", False),
        ("It costs 1000000000 dollars......", False),
    ],
)
def test_a_loop_is_found_whatever_it_is_made_of(output, loops):
    assert find_faults(["Non."], ["No."], [output])["looping"] == [0] * loops
    assert find_faults([output], ["No."], [output])["looping"] == []
