"""Translations that were made elsewhere, as a translator that knows only their sources."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, count

from jhu_robust.corpus.alignment import aligned_to, is_padding
from jhu_robust.corpus.labelled import Labels
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.corpus.translations import read_hypotheses
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.system.staged import is_blank
from jhu_robust.system.translator import Translation, Translator
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary

SETS = "sets"
"""In the system's folder, this one has a stored corpus of sources and outputs for each set."""


class Outputs(Translator):
    takes_whole_lines = True
    translates_any_text = False
    in_words = "translations that were made elsewhere"

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        """A source may occur twice with two outputs, so a whole set is recognised before a single line."""
        lines, done = list(pieces), 0
        while done < len(lines):
            whole = (
                outputs
                for sources, outputs in self._sets
                if sources[0] == lines[done] and sources == lines[done : done + len(sources)]
            )
            found = next(whole, None) or [self._output_for(lines[done])]
            yield from ([Translation(text, 0.0)] for text in found)
            done += len(found)

    def _output_for(self, line: str) -> str:
        if line not in self._by_source:
            raise InputError(
                f"{self.setup.description.name} is {self.in_words}, and has no translation of this line: "
                f"{line}"
            )
        return self._by_source[line]

    @cached_property
    def _sets(self) -> list[tuple[list[str], list[str]]]:
        """The longest first. A translator is never given a blank line."""
        folders = sorted((self.setup.folder / SETS).iterdir())
        sets = [[pair for pair in stored_pairs(each) if not is_blank(pair[0])] for each in folders]
        for (first, one), (second, other) in combinations(zip(folders, sets, strict=True), 2):
            if one != other and [source for source, _ in one] == [source for source, _ in other]:
                raise InputError(
                    f"{first.name} and {second.name} have the same sources, but "
                    f"{self.setup.description.name} has different outputs for them. Define a separate "
                    "system for each set of outputs."
                )
        longest_first = sorted(filter(None, sets), key=len, reverse=True)
        return [([source for source, _ in pairs], [text for _, text in pairs]) for pairs in longest_first]

    @cached_property
    def _by_source(self) -> dict[str, str]:
        return {
            source: text for sources, texts in self._sets for source, text in zip(sources, texts, strict=True)
        }


class ReadOutputs(Step):
    """Pairs each source of a set with its line in a file of outputs."""

    kind = "read-outputs"
    needs = BESIDE_DRIVER

    pair: Pair
    system: str
    set_name: str
    sources: Input
    file: Input
    file_name: str
    """In the key, because a name can declare a format."""
    labels: Input | None = None
    """Those of a set that keeps only some domains. The outputs may then be those of all its domains."""

    def run(self, context: Context) -> Summary:
        systems, sources = read_hypotheses(self.file.path, self.pair), list(stored_lines(self.sources.path))
        if len(systems) > 1 and self.system not in systems:
            raise InputError(
                f"{self.file.path} holds several systems. Name yours after one of them: {', '.join(systems)}."
            )
        segments = systems.get(self.system) or next(iter(systems.values()))
        if self.labels and not all(map(is_padding, segments[len(sources) :])):
            labels = Labels.read(self.labels.path)
            every_place = [Segment("source", line) for line in range(1, labels.pairs_in_files + 1)]
            whole = aligned_to(every_place, segments, f"all domains of {self.set_name}", str(self.file.path))
            outputs = [whole[place] for place in labels.places]
        else:
            expected = list(map(Segment, sources, count(1)))
            outputs = aligned_to(expected, segments, self.set_name, str(self.file.path))
        return {"pairs": store_pairs(context.output, zip(sources, outputs, strict=True))}
