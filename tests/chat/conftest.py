import json
from types import SimpleNamespace

import pytest

from jhu_robust.files import write_lines
from jhu_robust.system import System
from tests.chat.mock_server import serving


@pytest.fixture
def server():
    with serving() as state:
        yield state


@pytest.fixture
def served(server):
    def opened(harden=None, terms=None, **settings):
        return System(
            f"api:{server.url}", pair="fr-en", settings={"model": "m", **settings}, harden=harden, terms=terms
        )

    return opened


@pytest.fixture
def heard():
    warnings = []
    return SimpleNamespace(report=lambda *_: None, warn=warnings.append, warnings=warnings)


@pytest.fixture
def records(tmp_path):
    def write(*each, name="source.jsonl"):
        write_lines(tmp_path / name, map(json.dumps, each))
        return tmp_path / name

    return write
