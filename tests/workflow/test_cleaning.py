import os
from pathlib import Path

import pytest

from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.workflow import Workflow
from jhu_robust.workflow.cleaning import clean
from tests.workflow.toy_steps import Count, Fail, Write


def test_nothing_is_deleted_under_a_live_run_or_for_an_unfinished_one(tmp_path):
    def try_to_clean(status):
        if status.having("done"):
            with pytest.raises(WorkflowError, match="A run is using"):
                clean(tmp_path)

    with pytest.raises(InputError, match="not a work folder"):
        clean(tmp_path)
    with pytest.raises(WorkflowError, match="bad failed"):
        Workflow({Path("a"): Count("a", 1, 5), Path("b"): Fail("bad")}, tmp_path, "run").run(
            None, try_to_clean
        )
    with pytest.raises(WorkflowError, match="run has not finished"):
        clean(tmp_path, everything=True)
    assert not any(clean(tmp_path).values())
    assert any(tmp_path.glob("cache/trainings/*/counter"))


def test_a_file_that_has_another_name_does_not_count_as_freed(tmp_path):
    Workflow({Path("a"): Write("a", "abc")}, tmp_path, "run").run()
    (tmp_path / "cache/scratch/half").write_text("12345")
    os.link(next(tmp_path.glob("cache/outputs/*/text")), tmp_path / "cache/scratch/linked")
    assert clean(tmp_path)["leftovers of stopped steps"] == 5
    assert not any(tmp_path.glob("cache/scratch/*"))
