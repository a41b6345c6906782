import gc
import os
import uuid
from contextlib import ExitStack
from contextvars import Context
from pathlib import Path

import pytest
from hypothesis import settings

from jhu_robust.corpus.demo.generation import segmented_sentences
from jhu_robust.files import data_home
from jhu_robust.processes import FOLDER_VARIABLE, fork_servers, servers_folder
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.kytea.training import train_model
from tests.catalogue.official_layout import serving
from tests.extending.example import install_example
from tests.release import stored
from tests.warm_program import run_forked

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


# No test may reach for the real download, or find the model of whoever runs it.
os.environ["JHU_ROBUST_KYTEA_URL"] = "file:///no-download-in-tests"
os.environ["JHU_ROBUST_MIRROR"] = "file:///no-download-in-tests"
os.environ.pop("KYTEA_MODEL", None)
os.environ.pop("JHU_ROBUST_CATALOGUE", None)


# These folders' tests start first, so that at the end no worker waits for a long test of another.
SLOWEST_FIRST = ("end_to_end", "docs", "faults", "pretrained", "neural", "release", "engines", "wrapping")
# The tests of these folders share more than those of one file: Transformers' imports, or a finished run.
FOLDER_GROUPS = {"pretrained": "pretrained", "neural": "pretrained", "faults": "faults"}


def pytest_configure(config):
    """All tests of all workers share fork servers as the steps of one run do, and so seldom import torch.

    Only the variable names them, so a test that deletes it has none.
    """
    context, stack = Context(), ExitStack()
    context.run(stack.enter_context, fork_servers())
    config.add_cleanup(lambda: context.run(stack.close))
    os.environ[FOLDER_VARIABLE] = context.run(servers_folder) or ""
    # By default the collector would visit the libraries' million objects again and again.
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """Keeps a file's tests on one worker, which builds their fixtures once, unless they name a group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(FOLDER_GROUPS.get(item.path.parent.name, str(item.path))))
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: an archive holds the time, and all workers must find the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def kept_answers(tmp_path_factory, monkeypatch):
    """A command that a test interrupts must not answer for another test."""
    folder = tmp_path_factory.getbasetemp() / "answers" / uuid.uuid4().hex
    monkeypatch.setenv("JHU_ROBUST_ANSWERS", str(folder))
    return folder


@pytest.fixture(scope="session")
def kytea(tmp_path_factory):
    """Trained on the demo corpus."""
    model = tmp_path_factory.mktemp("modèle KyTea") / "demo.kytea"
    train_model(segmented_sentences("train", 400), model)
    return KyTea(model)


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    folder = os.environ.get("JHU_ROBUST_DATA")
    if not folder:
        pytest.skip("needs real corpora: set JHU_ROBUST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Run the program as a user would. No outcome may show a traceback."""

    def run(*arguments, stdin="", cwd=None, fails=False):
        result = run_forked(arguments, cwd, stdin)
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server in place of every address of the catalogue, and a home with no download in it."""
    home = tmp_path / "home"
    home.mkdir()
    for installed in data_home().glob("engines"):
        (home / installed.name).symlink_to(installed)
    monkeypatch.setenv("JHU_ROBUST_HOME", str(home))
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)
    monkeypatch.setattr("jhu_robust.corpus.catalogue.download.PAUSES", (0, 0))
    with serving(tmp_path / "catalogue.yaml") as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(scope="session")
def released_systems(tmp_path_factory):
    """A folder with a tiny system of each kind, which need no training. They must not be changed."""
    folder = stored.unpack(stored.RELEASES[0], "systems", tmp_path_factory.mktemp("released"))
    return folder / "work/systems-demo/systems"


@pytest.fixture(scope="session")
def example_package(tmp_path_factory):
    return install_example(tmp_path_factory.mktemp("example"))
