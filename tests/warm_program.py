"""`jhu-robust`, forked from a server that has done its imports. That saves two seconds on each call.

Commands that read standard input, those of the guides and those of the fault tests start afresh.
"""

import importlib
import os
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryFile

from jhu_robust.cli.main import main
from jhu_robust.processes import Program, wait_for_fork

SLOW_IMPORTS = (
    *("jhu_robust.corpus.language_model", "jhu_robust.recipe", "jhu_robust.report", "jhu_robust.submission"),
    *("jhu_robust.system", "numpy", "rich.progress", "rich.table", "sacrebleu"),
)


def run_forked(arguments, folder):
    program = Program([sys.executable, "-P", __file__], dict(os.environ), can_fork=True)
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        with chdir(folder or "."):
            process = program.start(arguments, (stdin.fileno(), stdout.fileno(), stderr.fileno()))
        try:
            status = process.wait()
        finally:
            process.kill()
        for stream in stdout, stderr:
            stream.seek(0)
        return subprocess.CompletedProcess(arguments, status, stdout.read().decode(), stderr.read().decode())


if __name__ == "__main__":
    for module in SLOW_IMPORTS:
        importlib.import_module(module)
    wait_for_fork()
    main()
