"""No name, parameter, command, flag, key, preset or recipe that the latest release documented disappears."""

import pytest

from jhu_robust.files import stored_lines
from tests.release import interface
from tests.release.stored import RELEASES


def test_all_that_the_latest_release_documented_is_still_there():
    """For a break from which users gain, edit that release's list and give the upgrade in CHANGELOG.md."""
    released = set(stored_lines(RELEASES[-1] / "interface.txt"))
    assert interface.broken_promises(released, interface.facts()) == []


@pytest.mark.parametrize(
    ("changed", "is_broken"),
    [
        (lambda lines, beam=5, size=1: None, False),
        (lambda lines=(), beam=5: None, False),
        (lambda lines: None, True),
        (lambda lines, beam: None, True),
        (lambda lines, beam=4: None, False),
        (lambda lines, width=5: None, True),
        (lambda lines, size=1, beam=5: None, True),
        (lambda lines, beam=5, *, size: None, True),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(changed, is_broken):
    released, present = (
        set(interface.parameters("f", each)) for each in (lambda lines, beam=5: None, changed)
    )
    assert bool(interface.broken_promises(released, present)) == is_broken
