"""Runs its first argument as `python -c` would, but can be forked from a server."""

import sys

from jhu_robust.processes import wait_for_fork

if __name__ == "__main__":
    wait_for_fork()
    exec(sys.argv.pop(1))
