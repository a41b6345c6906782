"""The process that runs one job: `python -m jhu_robust.workflow.worker JOB`."""

import os
import pickle
import signal
import sys
import threading
from pathlib import Path

from jhu_robust.processes.fork_server import wait_for_fork


def _end_with_the_driver() -> None:
    """The driver holds our standard input open. If it dies, so do we and all that we started."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    wait_for_fork()
    # Slurm warns every process of a job that its time is nearly up. The supervisor answers for all.
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_driver, daemon=True).start()
    sys.exit(0 if pickle.loads(Path(sys.argv[1]).read_bytes()).execute() else 1)
