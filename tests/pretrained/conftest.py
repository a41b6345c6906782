from functools import cache

import pytest

from jhu_robust.files import data_home
from tests.pretrained.models import build


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """From a family's name to the folder of a tiny model."""
    return cache(lambda family: build(family, tmp_path_factory.mktemp("models") / family))


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Converted models are kept there."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "engines").symlink_to(data_home() / "engines")
    return folder


@pytest.fixture(autouse=True)
def own_home(home, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(home))
