"""Keeps the test sets out of the text that stops trainings and chooses systems."""

from dataclasses import dataclass

from jhu_robust.corpus.overlap import HeldOutText
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary

VALIDATION = "validation"
"""The folder of a run that has the sources and references of its validation sets."""


@dataclass(frozen=True, eq=False)
class SeparateValidation(Step):
    """Its output is the validation set without the segments that a test set has too."""

    kind = "separate"
    needs = BESIDE_DRIVER
    disposable = True
    precedes_training = True

    corpus: Input
    tests: dict[str, Input]

    def run(self, context: Context) -> Summary:
        kept = list(stored_pairs(self.corpus.path))
        total, sharing = len(kept), []
        for name, test in self.tests.items():
            held_out = HeldOutText(stored_pairs(test.path))
            rest = [pair for pair in kept if pair not in held_out]
            sharing += [name] * (len(rest) < len(kept))
            kept = rest
        shared = (
            f"{total - len(kept)} of its {total} segments are also in the test set {' or '.join(sharing)}"
        )
        if len(kept) < total / 2:
            raise InputError(
                f"{shared}. A system that is chosen on its test set scores too well. "
                "Give the recipe a validation set of other text."
            )
        if sharing:
            context.warn(f"{shared}, and are left out of validation.")
        return {"pairs": store_pairs(context.output, kept)}
