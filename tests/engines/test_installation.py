import pytest

from jhu_robust.engines import ExportJob, get_engine
from jhu_robust.errors import EngineError


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path / "home"))


def test_a_job_never_installs(tmp_path):
    with pytest.raises(EngineError, match="Run `jhu-robust engine install sockeye`"):
        get_engine("sockeye").export(ExportJob(model=tmp_path, output=tmp_path))
    assert not (tmp_path / "home").exists()


def test_another_wheel_is_refused(cli, tmp_path):
    (tmp_path / "sockeye.whl").write_bytes(b"something else")
    assert "SHA-256" in cli("engine", "install", "--wheel", tmp_path / "sockeye.whl", fails=True).stderr
    assert not (tmp_path / "home/engines/sockeye-3.1.34").exists()


def test_without_an_index_the_message_says_what_to_do(cli, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert "engine install sockeye --wheel FILE" in cli("engine", "install", fails=True).stderr
