"""Times the choice by chrF in pools of samples, beside mbrs.

python -m benchmarks.choosing POOLS

`benchmarks.samples --pools` writes that file. mbrs needs older libraries than our engines do, so install it
in an environment of its own, after this package.
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

from mbrs.decoders import DecoderAggregateMBR
from mbrs.metrics import MetricChrF

from jhu_robust.files import stored_lines
from jhu_robust.system.minimum_risk import minimum_bayes_risk

_REPEATS = 7


def main() -> None:
    pools = list(map(json.loads, stored_lines(Path(sys.argv[1]))))
    # This is our utility, and mbrs at its fastest. Only ours leaves runaways out of the references.
    peer = DecoderAggregateMBR(DecoderAggregateMBR.Config(), MetricChrF(MetricChrF.Config(fastchrf=True)))
    sides = {
        "ours": lambda pool: minimum_bayes_risk(pool)[0].text,
        "mbrs": lambda pool: peer.decode(pool, pool).sentence[0],
    }
    seconds, chosen = {name: list[float]() for name in sides}, {}
    # The sides take turns, so that a busy machine slows them alike.
    for name in [*sides] * _REPEATS:
        started = time.process_time()
        chosen[name] = list(map(sides[name], pools))
        seconds[name].append(time.process_time() - started)
    for name, own in seconds.items():
        print(f"{name}: {median(own):.2f} s of processor time ({min(own):.2f} to {max(own):.2f})")
    same = sum(map(str.__eq__, chosen["ours"], chosen["mbrs"]))
    print(f"They choose the same translation in {same} of {len(pools)} pools.")


if __name__ == "__main__":
    main()
