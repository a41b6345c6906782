import os

import pytest

from tests.engines.conftest import Task
from tests.engines.stock import installed


@pytest.fixture(scope="session")
def task(tmp_path_factory):
    """`make test-gpu` has put the GPU, or none for a rehearsal, into CUDA_VISIBLE_DEVICES."""
    assert "CUDA_VISIBLE_DEVICES" in os.environ, "Run these tests with `make test-gpu`."
    return Task(tmp_path_factory.mktemp("task"), installed("sockeye"))
