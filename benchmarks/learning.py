"""How soon our training reaches the validation perplexity that stock Sockeye reaches in half an hour.

python -m benchmarks.learning DATA WORK stock     trains Sockeye for 30 minutes at each of its --rates
python -m benchmarks.learning DATA WORK ours      trains with our preset; takes --updates and --bfloat16

Each has one thread, and is timed by the processor's clock from the start of its process, so the two can run
side by side. Stock Sockeye's published figure has a peak rate of 0.002, which was the best of 0.001, 0.002
and 0.004 on a faster processor. Our head start and rate were chosen on the same validation text.
"""

import argparse
import math
import resource
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import sentencepiece
import yaml

from benchmarks.speed.bench import Bench, run
from benchmarks.speed.training import perplexity
from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.sampling import sample
from jhu_robust.corpus.settings import SampleSettings
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import TokenFiles, TrainJob
from jhu_robust.engines.model_files import VOCABULARIES, Vocabularies
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import remove, write_lines
from jhu_robust.languages import Pair

_PAIR = Pair("fr", "en")
_PIECES, _VALIDATION_PAIRS = 4000, 1000
_STOCK_RATES, _STOCK_WARMUP = (0.002, 0.004, 0.008), 200
_STOCK_SECONDS = 1800
_MODEL, _TRAINING = (
    yaml.safe_load((Path(__file__).parents[1] / "hparams" / preset).read_text())
    for preset in ("model/small.yaml", "training/muon-minutes.yaml")
)


def training_text(data: Path) -> Iterator[tuple[str, str]]:
    def bitext(french: Path) -> Iterator[tuple[str, str]]:
        return read_pairs([french, french.with_name(french.name.replace(".fr.", ".en."))], _PAIR)

    informal = (data / f"informal-fr-en/{name}.fr.gz" for name in ("subtitles", "diabla"))
    return chain(
        islice(bitext(data / "europarl-fr-en/part0.fr.gz"), 100_000),
        *map(bitext, [*informal, *sorted(data.glob("news/fr-en/*.fr.gz"))]),
        sample(
            lambda: read_pairs([data / "tatoeba/en-fr.tsv.gz"], _PAIR, columns=(2, 1)),
            SampleSettings(size=80_000),
        ),
    )


def prepare(data: Path, work: Path) -> tuple[TrainJob, TokenFiles]:
    """Writes the text as pieces, unless it is there already."""
    train, valid = (TokenFiles(work / f"{name}.fr", work / f"{name}.en") for name in ("train", "valid"))
    vocabulary = work / "pieces.txt"
    if not vocabulary.exists():
        pairs = list(training_text(data))
        work.mkdir(parents=True, exist_ok=True)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=chain.from_iterable(pairs[::6]),
            model_prefix=work / "pieces",
            vocab_size=_PIECES,
            model_type="bpe",
            minloglevel=2,
        )
        model = sentencepiece.SentencePieceProcessor(str(work / "pieces.model"))
        held_out = read_pairs([data / f"news/fr-en/newsdiscussdev2015.{side}" for side in _PAIR], _PAIR)
        for files, text in (train, pairs), (valid, islice(held_out, _VALIDATION_PAIRS)):
            encoded = (model.encode(list(pair), out_type=str) for pair in text)
            fitting = [
                pair for pair in encoded if all(0 < len(side) <= _MODEL["max_length"] for side in pair)
            ]
            for side, file in enumerate(files):
                write_lines(file, (" ".join(pair[side]) for pair in fitting))
        write_lines(vocabulary, map(model.id_to_piece, range(3, _PIECES)))
    job = TrainJob(
        state=work / "state",
        output=work / "ours",
        model=ModelSettings(**_MODEL),
        training=TrainingSettings(),
        stopping=StoppingSettings(),
        vocabularies=TokenFiles(vocabulary, vocabulary),
        validation=(valid,),
    )
    return job, train


def stock(bench: Bench, job: TrainJob, train: TokenFiles, rates: list[float]) -> None:
    """Each rate has the whole time, because a short trial favours a high one."""
    Vocabularies.read(job.vocabularies).write(bench.work)
    vocabulary, model, valid = bench.work / VOCABULARIES[0], job.model, job.validation[0]

    for rate in rates:
        remove(output := bench.work / "stock")
        run(
            *(sys.executable, "-P", Path(__file__).with_name("speed") / "stock_training.py", "--use-cpu"),
            *("-s", train.source, "-t", train.target, "-vs", valid.source, "-vt", valid.target, "-o", output),
            *("--source-vocab", vocabulary, "--target-vocab", vocabulary, "--shared-vocab", "--quiet"),
            *("--max-seq-len", model.max_length, "--num-layers", model.encoder_layers, "--batch-size", 2048),
            *("--transformer-model-size", model.size, "--transformer-attention-heads", model.heads),
            *("--transformer-feed-forward-num-hidden", model.feed_forward, "--decode-and-evaluate", 0),
            *("--learning-rate-scheduler-type", "inv-sqrt-decay", "--learning-rate-warmup", _STOCK_WARMUP),
            *("--initial-learning-rate", rate * math.sqrt(_STOCK_WARMUP)),
            *("--max-updates", 10**6, "--checkpoint-interval", 10**6),
            environment=bench.stock_environment() | {"PROCESSOR_SECONDS": str(_STOCK_SECONDS)},
        )
        found = perplexity(job, output)
        print(f"stock Sockeye, peak rate {rate}, {_STOCK_SECONDS} s: perplexity {found:.2f}", flush=True)


def ours(job: TrainJob, train: TokenFiles, updates: int | None, bfloat16: bool) -> None:
    preset = _TRAINING | ({"decay_updates": updates} if updates else {})
    preset["cpu_bfloat16"] = bfloat16
    remove(job.state)
    remove(job.output)
    get_engine("sockeye").train(
        job.model_copy(update={"training": TrainingSettings(**preset)}), lambda _: [train]
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = perplexity(job, job.output / "model")
    print(
        f"ours, {preset['decay_updates']} updates, {used.ru_utime + used.ru_stime:.0f} s: perplexity "
        f"{found:.2f}, with at most {used.ru_maxrss / 1e6:.1f} GB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("side", choices=["stock", "ours"])
    parser.add_argument("--rates", type=float, nargs="+", default=_STOCK_RATES)
    parser.add_argument("--updates", type=int)
    parser.add_argument("--bfloat16", action="store_true")
    options = parser.parse_args()
    prepared = prepare(options.data, options.work.absolute())
    if options.side == "stock":
        stock(Bench(options.data, options.work.absolute(), cores=1, repeats=1), *prepared, options.rates)
    else:
        ours(*prepared, options.updates, options.bfloat16)
