"""On PYTHONPATH, this notes every update of every training, and can hold a training after a checkpoint."""

import os
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path

LOOP = "jhu_robust.engines.training_loop"


def counted(update):
    def update_and_count(training, batches):
        folder, done = Path(os.environ["UPDATES_FOLDER"]), training._at.updates
        if (folder / "hold").exists() and done == int((folder / "hold").read_text()):
            (folder / "held").touch()
            time.sleep(600)
        with (folder / "updates").open("a") as log:
            print(training._job.state.name, done + 1, file=log)
        update(training, batches)

    return update_and_count


class CountingFinder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name != LOOP:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_count(module):
            execute(module)
            module._Training._update = counted(module._Training._update)

        spec.loader.exec_module = execute_and_count
        return spec


sys.meta_path.insert(0, CountingFinder)
