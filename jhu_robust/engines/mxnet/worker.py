"""The child process, in MXNet's environment: `launch.py jhu_robust.engines.mxnet.worker ACTION JOB`."""

from jhu_robust.engines.child import serve
from jhu_robust.engines.jobs import AdoptJob, AverageJob, InterpolateJob, ScoreJob, TrainJob, TranslateJob
from jhu_robust.engines.mxnet import decoding, scoring, training, weights

if __name__ == "__main__":
    serve(
        {
            "train": (TrainJob, training.train),
            "adopt": (AdoptJob, weights.adopt),
            "average": (AverageJob, weights.average),
            "interpolate": (InterpolateJob, weights.interpolate),
            "translate": (TranslateJob, decoding.translate),
            "score": (ScoreJob, scoring.score),
        }
    )
