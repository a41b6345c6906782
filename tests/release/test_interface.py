"""No released name, parameter, default, command, flag, recipe key or preset disappears."""

import pytest

from jhu_robust.files import stored_lines
from tests.release import interface
from tests.release.stored import RELEASES


def test_there_is_a_release_to_keep_to():
    assert "b7d3265" in [release.name for release in RELEASES]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_released_promise_holds(release):
    assert interface.broken_promises(set(stored_lines(release / "interface.txt")), interface.facts()) == []


@pytest.mark.parametrize(
    ("changed", "is_broken"),
    [
        (lambda lines, beam=5, size=1: None, False),
        (lambda lines=(), beam=5: None, False),
        (lambda lines: None, True),
        (lambda lines, beam=4: None, True),
        (lambda lines, width=5: None, True),
        (lambda lines, size=1, beam=5: None, True),
        (lambda lines, beam=5, *, size: None, True),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(changed, is_broken):
    released, present = (set(interface.describe("f", each)) for each in (lambda lines, beam=5: None, changed))
    assert bool(interface.broken_promises(released, present)) == is_broken
