import unicodedata
from pathlib import Path

import pytest

from jhu_robust.corpus import CleaningSettings
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import CleanCorpus, corpus_step
from jhu_robust.corpus.stored import TARGET
from jhu_robust.languages import Pair
from jhu_robust.workflow import Workflow


@pytest.mark.parametrize(("first", "second"), [("NFD", "NFD"), ("NFC", "NFD")])
def test_training_text_that_was_saved_decomposed_is_composed(tmp_path, first, second):
    targets = [unicodedata.normalize(first, "thé"), unicodedata.normalize(second, "café")]
    (tmp_path / "a.tsv").write_text(f"tea\t{targets[0]}\ncoffee\t{targets[1]}\n")
    pair = Pair("en", "fr")
    read = corpus_step("a", CorpusSettings(file=tmp_path / "a.tsv"), pair)
    cleaned = CleanCorpus("clean", pair, read, (), CleaningSettings())
    Workflow({Path("target"): cleaned / TARGET}, tmp_path, "run").run()
    throughout = first == second
    assert (tmp_path / "run/target").read_text().split() == (["thé", "café"] if throughout else targets)
