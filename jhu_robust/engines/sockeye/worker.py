"""The child process: `python -m jhu_robust.engines.sockeye.worker [ACTION]`."""

import gc

from jhu_robust.engines.child import serve


def main() -> None:
    # Importing torch makes a million lasting objects, which the collector would visit again and again.
    gc.disable()
    from jhu_robust.engines.sockeye import adoption, averaging, decoding, export, scoring, training

    gc.freeze()
    gc.enable()
    serve(
        {
            "train": training.train,
            "adopt": adoption.adopt,
            "average": averaging.average,
            "interpolate": averaging.interpolate,
            "export": export.export,
            "translate": decoding.translate,
            "score": scoring.score,
        }
    )


if __name__ == "__main__":
    main()
