"""Runs its first argument as `python -c` would, in a fork of a process that has imported stock Sockeye."""

import sys

import sockeye.score
import sockeye.train
import sockeye.translate  # noqa: F401

from jhu_robust.processes import wait_for_fork

if __name__ == "__main__":
    wait_for_fork()
    exec(sys.argv.pop(1))
