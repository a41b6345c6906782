"""`jhu-robust`, forked from a server that has done its imports. That saves two seconds on each call.

The commands of the guides, and those that a test kills or gives a terminal, start afresh.
"""

import os
import subprocess
import sys
from contextlib import chdir, suppress
from tempfile import TemporaryFile

from jhu_robust.cli.main import main
from jhu_robust.processes import Program, exit_at_once, wait_for_fork

SLOW_IMPORTS = (
    *("jhu_robust.corpus.language_model", "jhu_robust.recipe", "jhu_robust.report", "jhu_robust.submission"),
    *("jhu_robust.system", "numpy", "rich.progress", "rich.table", "sacrebleu"),
    *("jhu_robust.search.journal", "jhu_robust.text.japanese", "tensorboard.summary.writer.record_writer"),
    *("jinja2", "langcodes", "lxml.etree", "wordfreq", "xopen"),
)


def run_forked(arguments, folder=None, stdin="", program=None):
    """Runs `jhu-robust`, or another `program`, to its end. Its standard input is a pipe."""
    program = program or Program([sys.executable, "-P", __file__], dict(os.environ), True, SLOW_IMPORTS)
    words, (reading, writing) = list(map(str, arguments)), os.pipe()
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        with chdir(folder or "."):
            process = program.start(words, (reading, stdout.fileno(), stderr.fileno()))
        os.close(reading)
        try:
            with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
                pipe.write(stdin.encode())
            status = process.wait()
        finally:
            process.kill()
        for stream in stdout, stderr:
            stream.seek(0)
        return subprocess.CompletedProcess(words, status, stdout.read().decode(), stderr.read().decode())


if __name__ == "__main__":
    wait_for_fork()
    try:
        main()
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        exit_at_once(1 if isinstance(ending.code, str) else ending.code or 0)
