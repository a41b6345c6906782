"""t5-small through `System`, against Transformers' batched `generate`, and the cost of hardening.

Both are timed with their model loaded. Transformers gets its lines sorted by length, which suits it best.
"""

import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks.speed.bench import Bench, Row
from jhu_robust.corpus import read_pairs
from jhu_robust.languages import Pair
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import corpus_bleu
from jhu_robust.system import System

MODEL, PAIR, BEAM = "google-t5/t5-small", Pair("en", "fr"), 4
_EVERY, _BATCH = 3, 32


def t5_small(bench: Bench) -> Iterator[Row]:
    pairs = list(read_pairs([bench.data / "mtnt-fr/test.en-fr.tsv"], PAIR))[::_EVERY]
    sources, references = zip(*pairs, strict=True)

    def timed(translate: Callable[[Sequence[str]], list[str]]) -> tuple[float, float]:
        started, translations = time.perf_counter(), translate(sources)
        return time.perf_counter() - started, corpus_bleu(translations, references, ScoringSettings())

    def ours(harden: bool) -> tuple[float, float]:
        with System(f"hf:{MODEL}", threads=bench.cores, pair=PAIR, harden=harden) as system:
            system.load()
            return timed(lambda lines: list(system.translate(lines, BEAM)))

    peer, plain, safe = timed(_generate(bench.cores)), ours(False), ours(True)
    work = f"decoding {len(sources)} lines, t5-small, beam {BEAM}"
    for label, (old, old_bleu), (new, new_bleu) in (
        (f"{work}, against Transformers", peer, plain),
        ("the same hardened, against the bare model", plain, safe),
    ):
        yield Row(label, f"{old:.1f} s", f"{new:.1f} s", old / new, f"BLEU {old_bleu:.2f} / {new_bleu:.2f}")


def _generate(cores: int) -> Callable[[Sequence[str]], list[str]]:
    import torch
    import transformers

    torch.set_num_threads(cores)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL)

    def translate(lines: Sequence[str]) -> list[str]:
        ordered, found = sorted(lines, key=lambda line: len(tokenizer.tokenize(line))), dict[str, str]()
        for batch in (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)):
            prefixed = [f"translate English to French: {line}" for line in batch]
            inputs = tokenizer(prefixed, padding=True, return_tensors="pt")
            limit = 2 * inputs["input_ids"].shape[1] + 10
            ids = network.generate(**inputs, num_beams=BEAM, max_new_tokens=limit, early_stopping=True)
            found.update(zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
        return [found[line] for line in lines]

    return translate
