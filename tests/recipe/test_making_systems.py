"""The steps that store a system, and that translate a corpus with one."""

from dataclasses import replace
from pathlib import Path

import pytest

from jhu_robust.corpus.stored import SOURCE, TARGET, store_pairs, stored_pairs
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.files import write_lines
from jhu_robust.system.description import Description
from jhu_robust.training.storing import StoreSystem
from jhu_robust.training.translating import translated_corpus
from jhu_robust.workflow import File, Workflow

OPTIONS = {"arguments": ["tr", "a-z", "A-Z"], "directory": "/"}
SHOUTING = StoreSystem(
    "assemble shouting",
    Description(name="shouting", kind="command", pair="fr-en", options=OPTIONS, decoding=DecodingSettings()),
    {},
)


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        (SOURCE, [("un", "UN"), ("deux", "DEUX"), ("trois", "TROIS")]),
        (TARGET, [("ONE", "one"), ("TWO", "two"), ("THREE", "three")]),
    ],
)
def test_either_side_of_a_corpus_is_translated_in_shards(side, expected, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    store_pairs(corpus, [("un", "one"), ("deux", "two"), ("trois", "three")])
    translated = translated_corpus("numbers", File(corpus), side, SHOUTING, {}, shard_size=2)
    status = Workflow({Path("result"): translated}, tmp_path, "run").run()
    assert list(stored_pairs(tmp_path / "run/result")) == expected
    assert sum(step.key.startswith("translate-shard") for step in status.steps) == 2


def test_a_stored_system_does_not_change_when_the_user_edits_a_file_that_it_was_made_of(tmp_path):
    write_lines(words := tmp_path / "words.tsv", ["chat\tcat"])
    step = replace(SHOUTING, parts={"words.tsv": File(words)}, copied=("words.tsv",))
    Workflow({Path("system"): step}, tmp_path / "work", "run").run()
    with words.open("a") as file:
        file.write("chien\tdog\n")
    assert {each.read_text() for each in (tmp_path / "work").rglob("words.tsv")} == {"chat\tcat\n"}
