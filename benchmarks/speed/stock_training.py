"""Stock `sockeye-train`, which also prints when each update ended and its real target tokens.

If PROCESSOR_SECONDS is set, the training ends when the process has computed for that long.
"""

import os
import time
from typing import Any

from sockeye import train, training

_step = training.EarlyStoppingTrainer._step


def _counted_step(trainer: Any, batch: Any) -> Any:
    updated = _step(trainer, batch)
    print("update", time.perf_counter(), int(batch.labels["target_label"].count_nonzero()), flush=True)
    if time.process_time() > float(os.environ.get("PROCESSOR_SECONDS", "inf")):
        trainer.config.max_updates = trainer.state.updates
    return updated


if __name__ == "__main__":
    training.EarlyStoppingTrainer._step = _counted_step
    train.main()
