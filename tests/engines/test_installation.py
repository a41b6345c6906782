import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import AverageJob
from jhu_robust.errors import EngineError
from jhu_robust.files import write_lines


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize("name", ["sockeye", "mxnet"])
def test_a_job_never_installs(tmp_path, name):
    with pytest.raises(EngineError, match=f"Run `jhu-robust engine install {name}`"):
        get_engine(name).average(AverageJob(snapshot=tmp_path, checkpoints=(), output=tmp_path))
    assert not (tmp_path / "home").exists()


def test_another_wheel_is_refused(cli, tmp_path):
    (tmp_path / "sockeye.whl").write_bytes(b"something else")
    assert "SHA-256" in cli("engine", "install", "--wheel", tmp_path / "sockeye.whl", fails=True).stderr
    assert not (tmp_path / "home/engines/sockeye-3.1.34").exists()


def test_without_an_index_the_message_says_what_to_do(cli, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert "engine install sockeye --wheel FILE" in cli("engine", "install", fails=True).stderr


def test_mxnet_names_the_python_that_it_needs(cli, tmp_path):
    (later := tmp_path / "python").write_text("#!/bin/sh\necho 3.13")
    later.chmod(0o755)
    for python, found in (later, "3.13"), (tmp_path / "none", "not a Python that runs"):
        said = cli("engine", "install", "mxnet", "--python", python, fails=True).stderr
        assert f"MXNet needs Python 3.11, and {python} is {found}" in said
    assert not (tmp_path / "home").exists()
    assert "is for mxnet" in cli("engine", "install", "--python", later, fails=True).stderr


def test_a_failed_installation_of_mxnet_keeps_the_one_before_it(tmp_path):
    mxnet = get_engine("mxnet")
    for file in mxnet.own_environment.python, mxnet.wheel.folder / "sockeye/__init__.py":
        write_lines(file, [])
    write_lines(mxnet.own_environment.folder / "installed.txt", [])
    (broken := tmp_path / "python").write_text(
        "#!/bin/sh\n[ $1 = -c ] && echo 3.11 || (echo No venv >&2; false)"
    )
    broken.chmod(0o755)
    with pytest.raises(EngineError, match="Could not make a virtual environment: No venv"):
        mxnet.install(print, python=broken)
    assert mxnet.is_installed()
