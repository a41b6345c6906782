"""The step that stores the examples of a chat model, none of which may be held-out text."""

from itertools import chain

from jhu_robust.corpus.cleaning import HeldOutText
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.errors import InputError
from jhu_robust.workflow import Context, Input, Step, Summary


class StoreExamples(Step):
    """It drops the held-out text of a corpus whatever `cleaning` says, and refuses such a fixed example."""

    kind = "examples"

    corpus: Input | None
    fixed: tuple[tuple[str, str], ...]
    held_out: tuple[Input, ...]
    is_reverse: bool

    def run(self, context: Context) -> Summary:
        pairs = chain.from_iterable(stored_pairs(each.path) for each in self.held_out)
        held_out = HeldOutText(
            (target, source) if self.is_reverse else (source, target) for source, target in pairs
        )
        for source, _ in (pair for pair in self.fixed if pair in held_out):
            raise InputError(
                f"The example {source[:60]!r} is in a validation or test set, which would then score too "
                "well. Choose another example."
            )
        offered = stored_pairs(self.corpus.path) if self.corpus else ()
        return {"pairs": store_pairs(context.output, (pair for pair in offered if pair not in held_out))}
