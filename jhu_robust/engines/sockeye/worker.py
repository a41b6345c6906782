"""The child process: `python -m jhu_robust.engines.sockeye.worker ACTION JOB`."""

import gc

from jhu_robust.engines.child import serve
from jhu_robust.engines.jobs import (
    AdoptJob,
    AverageJob,
    ExportJob,
    InterpolateJob,
    ScoreJob,
    TrainJob,
    TranslateJob,
)


def main() -> None:
    # Importing torch makes a million lasting objects, which the collector would visit again and again.
    gc.disable()
    from jhu_robust.engines.sockeye import adoption, averaging, decoding, export, scoring, training

    gc.freeze()
    gc.enable()
    serve(
        {
            "train": (TrainJob, training.train),
            "adopt": (AdoptJob, adoption.adopt),
            "average": (AverageJob, averaging.average),
            "interpolate": (InterpolateJob, averaging.interpolate),
            "export": (ExportJob, export.export),
            "translate": (TranslateJob, decoding.translate),
            "score": (ScoreJob, scoring.score),
        }
    )


if __name__ == "__main__":
    main()
