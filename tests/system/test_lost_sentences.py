"""A line whose translation has lost a sentence is translated again, sentence by sentence."""

import re

import pytest

from jhu_robust.system import System, Translation, Translator
from jhu_robust.system.description import Description
from tests.extending.example import declare


class FirstSentence(Translator):
    """Stops after its first sentence, unless the piece says `all`."""

    def candidates(self, pieces, size, beam, listener):
        for piece in pieces:
            text = piece if "all" in piece else re.split(r"(?<=[.?]) ", piece)[0]
            yield [Translation(f"{rank}:{text}", rank) for rank in range(size)]


@pytest.fixture
def system(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(declare(tmp_path, "jhu_robust.systems", first=f"{__name__}:FirstSentence"))
    Description(name="s", kind="first", pair="fr-en", decoding={}).write(tmp_path / "s")
    return System(tmp_path / "s")


def test_only_lines_that_lose_a_sentence_are_cut_and_each_keeps_its_place(system):
    lines = ["Un. Deux ? Trois.", "", "Seul.", "Take all. Both stay.", "Quatre. Cinq."]
    assert list(system.translate(lines)) == [
        "0:Un. 0:Deux ? 0:Trois.",
        "",
        "0:Seul.",
        "0:Take all. Both stay.",
        "0:Quatre. 0:Cinq.",
    ]
    assert [each.text for each in next(system.nbest(lines[4:], 2))] == [
        "0:Quatre. 0:Cinq.",
        "1:Quatre. 1:Cinq.",
    ]
