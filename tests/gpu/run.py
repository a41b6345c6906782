"""`make test-gpu`: the engine contract, the tests beside this file and a short benchmark, on one GPU."""

import os
import subprocess
import sys

from jhu_robust.workflow.gpus import REQUIRED_VARIABLE, busy_advice, find_gpus

# Bit-for-bit equality is promised only on a CPU. These files test a resume on the GPU within a tolerance.
CONTRACT = [
    "tests/engines/test_decoding_contract.py",
    "tests/engines/test_training_contract.py",
    "tests/pretrained/test_tuning.py",
    "tests/neural/test_bertscore.py",
    "tests/neural/test_embedding_filter.py::test_the_score_is_the_cosine_of_sentence_transformers",
]
# Decoding agrees with stock Sockeye and with scoring to the last digits only in float32.
LEFT_OUT = [
    "exact",
    "two_devices",
    "models_card",
    "stock_sockeye_and",
    "of_stock_sockeye",
    "ranked_by_the_score",
]
SELECTION = ["-m", "not mxnet", "-k", " and ".join(f"not {name}" for name in LEFT_OUT)]

if __name__ == "__main__":
    free, busy = ([""], []) if sys.argv[1:] == ["cpu"] else find_gpus()
    if not free:
        cause = f"Every GPU is busy. {busy_advice(busy)}" if busy else "There is no GPU on this machine."
        sys.exit(f"{cause}\nNothing was tested. `make test-gpu DEVICE=cpu` rehearses the tests on the CPU.")
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": free[0], REQUIRED_VARIABLE: "1"}
    commands = (["pytest", *SELECTION, "tests/gpu", *CONTRACT], ["benchmarks.gpu"])
    statuses = [
        subprocess.run([sys.executable, "-m", *each], env=environment).returncode for each in commands
    ]
    print(
        f"This ran on the GPU {free[0]}." if free[0] else "This ran on the CPU, and says nothing about a GPU."
    )
    sys.exit(any(statuses))
