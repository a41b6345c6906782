import shutil

import pytest

from tests.faults.tiny_run import TinyRun


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    run = TinyRun(tmp_path_factory.mktemp("undisturbed"))
    run.steps = run.finish().count(" start ")
    return run


@pytest.fixture
def moved(undisturbed, tmp_path):
    """The finished run in another place, with new times on its files."""
    shutil.copytree(undisturbed.folder, tmp_path / "moved", copy_function=shutil.copyfile)
    return TinyRun(tmp_path / "moved")
