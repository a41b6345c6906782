"""The child process, in MXNet's environment: `launch.py jhu_robust.engines.mxnet.worker [ACTION]`."""

from jhu_robust.engines.child import serve
from jhu_robust.engines.mxnet import decoding, scoring, training, weights

if __name__ == "__main__":
    serve(
        {
            "train": training.train,
            "adopt": weights.adopt,
            "average": weights.average,
            "interpolate": weights.interpolate,
            "translate": decoding.translate,
            "score": scoring.score,
        }
    )
