"""The child process: `python -m jhu_robust.engines.sockeye.worker [ACTION]`."""

import gc

from jhu_robust.engines.child import serve


def main() -> None:
    # Importing torch makes a million lasting objects, which the collector would visit again and again.
    gc.disable()
    from jhu_robust.engines.sockeye import decoding, export, training, weights

    gc.freeze()
    gc.enable()
    serve(
        training.train,
        weights.adopt,
        weights.average,
        weights.interpolate,
        export.export,
        decoding.translate,
        decoding.score,
    )


if __name__ == "__main__":
    main()
