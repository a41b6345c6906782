import re

import pytest

from tests.engines.stock import installed


def test_it_trains_on_each_device_and_names_the_one_that_does_not_work(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")
    monkeypatch.setenv("PATH", str(tmp_path))
    said = cli("doctor", cwd=tmp_path, fails=True).stdout
    assert re.findall(r"^\w+(?= (?! *(?:MXNet|COMET)))", said, re.MULTILINE) == [
        "ok",
        "ok",
        "ok",
        "FAILED",
        "absent",
    ]
    assert re.search("trains with sockeye 3.1.34.* decodes with sockeye .an ensemble. and CTranslate2", said)
    assert re.search("GPU 99: torch .* cannot use the GPU. .*install", said)
    assert not list(tmp_path.iterdir())


@pytest.mark.mxnet
def test_it_trains_on_mxnet_once_that_is_installed(cli, tmp_path):
    installed("mxnet")
    assert "MXNet: a tiny model trains with sockeye-mxnet 1.18.106" in cli("doctor", cwd=tmp_path).stdout


def test_on_a_new_machine_it_fetches_sockeye_as_a_run_would(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert "Could not download sockeye==3.1.34" in cli("doctor", cwd=tmp_path, fails=True).stdout
