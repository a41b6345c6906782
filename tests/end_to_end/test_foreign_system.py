"""A system folder that someone else has tampered with."""

import os
import shutil

import pytest

from jhu_robust.errors import EngineError, InputError
from jhu_robust.system import System

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture
def system(demo, tmp_path):
    return shutil.copytree(demo.run_folder / "systems/general", tmp_path / "system")


@pytest.mark.parametrize("file", ["params.best", "config"])
def test_it_runs_no_code(system, tmp_path, monkeypatch, file):
    import torch

    class Code:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    if file == "config":
        (system / "models/1/config").write_text(f"!!python/object/apply:os.mkdir [{tmp_path}/ran]")
    else:
        torch.save(Code(), system / "models/1/params.best")
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    with pytest.raises(EngineError, match="not a complete Sockeye model"):
        list(System(system, "sockeye").translate(["Le chat dort."]))
    assert not (tmp_path / "ran").exists()


def test_it_reads_nothing_outside_its_folder(system, tmp_path):
    (tmp_path / "link").symlink_to(system)
    assert System(tmp_path / "link").name == "general"
    (system / "text").rename(tmp_path / "elsewhere")
    (system / "text").symlink_to("../elsewhere")
    with pytest.raises(InputError, match="text is a link that leads out"):
        System(system)
