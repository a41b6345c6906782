"""The warnings about what a system was asked and could not do: follow an instruction, or just translate."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jhu_robust.corpus.documents.splitting import origin_of
from jhu_robust.corpus.instructions import says_more_than_the_direction
from jhu_robust.notices import Counted
from jhu_robust.system.translator import Translator
from jhu_robust.text.prompts.answers import fault_of


def shortfalls(translators: Sequence[Translator], translated: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Takes a system's translator with all its members, and some texts with their translations."""
    whole = translators[0]
    if whole.translates_any_text and not any(each.follows_instructions for each in translators):
        records = {origin_of(text) for text, _ in translated}
        if count := sum(says_more_than_the_direction(each.instruction) for each in records):
            rest = (
                "had an instruction beyond the direction, which this system cannot follow. A chat model can."
            )
            yield Counted(count, "record", rest)
    if any(each.is_a_chat_model for each in translators):
        with_words = (each for each in translated if any(map(str.isalpha, each[0])))
        faults = Counter(fault_of(translation, text, whole.pair) for text, translation in with_words)
        for fault in filter(None, faults):
            yield Counted(faults[fault], "line", f"may lack a translation: the model {fault}.")
