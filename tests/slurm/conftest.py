import os
import shutil

import pytest

from jhu_robust.processes import FOLDER_VARIABLE
from tests.slurm.cluster import DAEMONS, cancel_every_job, running_cluster


@pytest.fixture(autouse=True)
def no_shared_fork_servers(monkeypatch):
    """A job's processes must run inside the job."""
    monkeypatch.delenv(FOLDER_VARIABLE)


@pytest.fixture(scope="session")
def cluster():
    if os.geteuid() != 0 or not all(map(shutil.which, DAEMONS)):
        pytest.skip("needs root, and the packages slurmctld, slurmd, slurm-client and munge")
    with running_cluster():
        yield


@pytest.fixture(autouse=True)
def empty_queue(cluster):
    yield
    cancel_every_job()
