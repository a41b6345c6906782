"""The guide's commands, with a real chat model and a real server."""

import json
import re

import pytest

from jhu_robust.recipe import load_recipe
from jhu_robust.report import read_results
from tests.docs.following import follow


@pytest.mark.long_recipe
def test_a_chat_model_is_trained_and_served_and_each_gives_a_checked_entry(tmp_path):
    done = follow("language-model", tmp_path)
    assert [each["system"] for each in read_results(tmp_path / "work/entry-demo")["trainings"]] == ["tuned"]
    for entry in (*tmp_path.glob("submissions/**/*.jsonl"), tmp_path / "served.jsonl"):
        assert re.fullmatch(r"<p>.*\bcat\b.*</p><p>.+</p>", json.loads(entry.read_text())["hypothesis"])
    assert list(tmp_path.glob("submissions/**/*.jsonl")) and re.search(r"It read \d+ tokens", done.stderr)
    assert load_recipe(tmp_path / "student.yaml").systems["general"].distil_from == "teacher"
