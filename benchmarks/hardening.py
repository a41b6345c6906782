"""Scores a pretrained model bare, by default and hardened, with greedy decoding. docs/results.md has figures.

python -m benchmarks.hardening --data DATA [--model NAME --pair P] [--every N] [--ablation]

The published ablation is t5-small's, on every fourth line of newsdiscussdev2015 and of MTNT's validation set,
and on the first third of RoCS-MT. A small chat model is too weak for BLEU, so give it
`--every 8 --longest 200 --chrf`.

RoCS-MT's normalised text writes every apostrophe curly, as the French references mostly do, and the model
copies them. That accounts for some of the gap that hardening leaves.
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sacrebleu import CHRF

from jhu_robust.corpus import read_pairs
from jhu_robust.evaluation.planted_spans import plant_spans
from jhu_robust.languages import Pair
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import corpus_bleu
from jhu_robust.system import System, Translation
from jhu_robust.system.staged import Staged
from jhu_robust.text.noise import NoiseSettings, add_noise
from jhu_robust.text.settings import PARTS, Hardening, HardenSettings

Pairs = list[tuple[str, str]]
Translate = Callable[[Sequence[str]], list[str]]

ROCS_STUDIED = 641
"""The first third of RoCS-MT. It was read while the repairs were written, so it counts as validation data."""


def held_out(data: Path, pair: Pair, is_validation: bool) -> Iterator[tuple[str, Pairs]]:
    if "fr" in pair:
        news, posts = ("newsdiscussdev2015", "valid") if is_validation else ("newsdiscusstest2015", "test")
        yield news, list(read_pairs([data / f"news/fr-en/{news}.{side}" for side in pair], pair))
        yield f"MTNT {posts}", list(read_pairs([data / f"mtnt-fr/{posts}.{pair}.tsv"], pair))
    else:
        news = "newstest2015" if is_validation else "newstest2016"
        yield news, list(read_pairs([data / f"news/de-en/{news}.{side}" for side in pair], pair))


def rocs(data: Path, pair: Pair, form: str, is_validation: bool) -> Pairs:
    files = [
        data / "rocs-mt" / name for name in (f"RoCS-MT.src.{form}-manseg.en", f"RoCS-MT.ref.{pair.target}")
    ]
    pairs = list(read_pairs(files, pair))
    return pairs[:ROCS_STUDIED] if is_validation else pairs[ROCS_STUDIED:]


def conditions(pairs: Pairs) -> dict[str, Pairs]:
    sources, references = zip(*pairs, strict=True)
    changed = {
        "clean": sources,
        "upper": map(str.upper, sources),
        "noise": add_noise(sources, NoiseSettings()),
    }
    return {name: list(zip(texts, references, strict=True)) for name, texts in changed.items()}


def bleu(translate: Translate, pairs: Pairs, alike: Callable[[str], str] = str) -> float:
    """`alike` takes a difference out of both the translations and the references."""
    sources, references = zip(*pairs, strict=True)
    return corpus_bleu(list(map(alike, translate(sources))), list(map(alike, references)), ScoringSettings())


def chrf(translate: Translate, pairs: Pairs, alike: Callable[[str], str] = str) -> float:
    sources, references = zip(*pairs, strict=True)
    translations = list(map(alike, translate(sources)))
    return float(CHRF().corpus_score(translations, [list(map(alike, references))]).score)


def remembering(system: System) -> Callable[[Hardening], Translate]:
    """Greedy translation under any hardening. A sentence that two of them share is decoded only once."""
    model, known = system.translator, dict[object, list[Translation]]()
    decode = model.candidates

    def candidates(pieces: Iterable[str], size: int, *options: Any) -> list[list[Translation]]:
        keys = [(piece, size) for piece in pieces]
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, decode([key[0] for key in new], size, *options), strict=True))
        return [known[key] for key in keys]

    model.candidates = candidates  # type: ignore[assignment, method-assign]

    def under(settings: Hardening) -> Translate:
        description = system.description.model_copy(update={"harden": settings})
        model.setup = replace(model.setup, description=description)
        staged = Staged(model)
        return lambda lines: [best.text for (best,) in staged.candidates(lines, 1, 1, None)]

    return under


def print_row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def print_table(under: Callable[[Hardening], Translate], data: Path, pair: Pair, every: int) -> None:
    levels = under(False), under(None), under(HardenSettings())

    def compare(label: str, pairs: Pairs, usual: Pairs | None, alike: Callable[[str], str] = str) -> None:
        bare, safe = (bleu(levels[level], pairs, alike) for level in (0, 2))
        if usual:
            goal = bleu(levels[0], usual, alike)
            print_row(label, bare, "", safe, goal, f"{(safe - bare) / (goal - bare):.0%}")
        else:
            print_row(label, bare, bleu(levels[1], pairs), safe, "", "")

    print("| input | bare | default | hardened | bare, on clean input | regained |")
    print("|---|---|---|---|---|---|")
    for name, pairs in held_out(data, pair, False):
        clean, upper, noisy = conditions(pairs[::every]).values()
        compare(name, clean, None)
        compare("in upper case, ignoring case", upper, clean, str.casefold)
        compare("under `all` noise at 5%", noisy, clean)
    if pair.source == "en":
        raw, normalized = (rocs(data, pair, form, False) for form in ("raw", "norm"))
        compare("RoCS-MT, raw", raw, normalized)
        compare("the same, with ’ read as '", raw, normalized, lambda text: text.replace("’", "'"))
    planted = plant_spans([source for source, _ in clean], seed=1)
    kept = (
        sum(
            span in text
            for each, text in zip(planted, translate([p.text for p in planted]), strict=True)
            for span in each.spans
        )
        for translate in levels
    )
    print_row("the card's 500 spans that reach the output", *kept, "", "")


def print_ablation(
    under: Callable[[Hardening], Translate], data: Path, pair: Pair, every: int, longest: int, by_chrf: bool
) -> None:
    chosen = [p for _, pairs in held_out(data, pair, True) for p in pairs[::every] if len(p[0]) <= longest]
    clean, upper, noisy = conditions(chosen).values()
    columns: dict[str, tuple[Pairs, Callable[[str], str]]] = {
        "clean": (clean, str),
        "upper case, ignoring case": (upper, str.casefold),
        "`all` noise at 5%": (noisy, str),
    }
    if pair.source == "en":
        columns["RoCS-MT, raw"] = rocs(data, pair, "raw", True), str
    variants: dict[str, Hardening] = {"bare": False, "default": None, "hardened": HardenSettings()}
    variants |= {f"without `{part}`": HardenSettings(**{part: False}) for part in PARTS}
    print_row(f"{len(chosen)} lines", *columns)
    print("|---" * (len(columns) + 1) + "|")
    for label, settings in variants.items():
        translate = under(settings)
        print_row(label, *((chrf if by_chrf else bleu)(translate, *column) for column in columns.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--pair", type=Pair.parse, default=Pair("en", "fr"))
    parser.add_argument("--every", type=int, default=1, help="take every Nth line of the clean sets")
    parser.add_argument("--ablation", action="store_true", help="on validation data")
    parser.add_argument(
        "--longest", type=int, default=sys.maxsize, help="of the ablation's lines, in characters"
    )
    parser.add_argument("--chrf", action="store_true", help="score the ablation by chrF, for a weak model")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    with System(f"hf:{given.model}", threads=given.threads, pair=given.pair) as system:
        under = remembering(system)
        if given.ablation:
            system.translator.reads_casual_text = False  # so that a chat model is measured with every part
            print_ablation(under, given.data, given.pair, given.every, given.longest, given.chrf)
        else:
            print_table(under, given.data, given.pair, given.every)


if __name__ == "__main__":
    main()
