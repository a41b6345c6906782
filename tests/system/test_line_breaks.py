import math

import pytest

from jhu_robust import System
from jhu_robust.errors import InputError


@pytest.fixture(params=[False, True], ids=["plain", "hardened"])
def system(request):
    return System("cmd:sed s/cat/dog/", pair="en-fr", harden=request.param)


def test_the_lines_of_a_text_are_translated_apart_and_keep_their_breaks(system):
    texts = ["The cat sleeps.\n\nA cat eats.\r\n  My cat runs.\n", "", "\nOne cat.", "The cat sits."]
    assert list(system.translate(texts)) == [text.replace("cat", "dog") for text in texts]


def test_the_line_end_that_an_open_file_gives_is_not_text(system):
    assert list(system.translate(["The cat sleeps.\n", "\n"])) == ["The dog sleeps.", ""]


@pytest.mark.parametrize("bad", [math.nan, None, b"A cat."])
def test_a_line_that_is_no_string_is_named(system, bad):
    with pytest.raises(InputError, match="Line 2 of the text to translate is not a string"):
        list(system.translate(["A cat.", bad]))
