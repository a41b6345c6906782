"""Translations that were made elsewhere, as a translator that knows only their sources."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, count
from pathlib import Path

from jhu_robust.corpus.alignment import aligned_to, is_padding
from jhu_robust.corpus.labelled import Labels
from jhu_robust.corpus.lines import in_chunks, read_lines
from jhu_robust.corpus.segment import Segment, on_one_line
from jhu_robust.corpus.stored import store_pairs, stored_pairs
from jhu_robust.corpus.translations import read_hypotheses
from jhu_robust.engines import Listener
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.system.staged import is_blank
from jhu_robust.system.translator import Translation, Translator
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary

SETS = "sets"
"""In the system's folder, this one has a stored corpus of sources and outputs for each set."""
_CANDIDATES = "candidates.jsonl"
"""Beside such a corpus, this lists all the outputs of each source, if any source has several."""
_BETWEEN = "\n"
"""While a source's outputs are aligned and looked up, they are one text with this between them."""
_MOSES_ENTRY = re.compile(r"(\d+) \|\|\|(.*?)(?:\|\|\||$)")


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
            yield from ([Translation(text, 0.0) for text in own.split(_BETWEEN)[:size]] for own in found)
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
        sets = [[pair for pair in _stored_outputs(each) if not is_blank(pair[0])] for each in folders]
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


def _stored_outputs(folder: Path) -> Iterator[tuple[str, str]]:
    if not (folder / _CANDIDATES).is_file():
        return stored_pairs(folder)
    lists = zip(stored_pairs(folder), map(json.loads, stored_lines(folder / _CANDIDATES)), strict=True)
    return ((source, _BETWEEN.join(texts)) for (source, _), texts in lists)


class ReadOutputs(Step):
    """Pairs each source of a set with its line, or its several candidates, in a file of outputs."""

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
    candidates: int | None = None
    """So many lines in a row belong to each source. An n-best list says that itself."""

    def run(self, context: Context) -> Summary:
        sources = list(stored_lines(self.sources.path))
        segments = _read_nbest(self.file.path) or self._in_groups(len(sources))
        if self.labels and not all(map(is_padding, segments[len(sources) :])):
            labels = Labels.read(self.labels.path)
            every_place = [Segment("source", line) for line in range(1, labels.pairs_in_files + 1)]
            whole = aligned_to(every_place, segments, f"all domains of {self.set_name}", str(self.file.path))
            outputs = [whole[place] for place in labels.places]
        else:
            expected = list(map(Segment, sources, count(1)))
            outputs = aligned_to(expected, segments, self.set_name, str(self.file.path))
        lists = [own.split(_BETWEEN)[: self.candidates] for own in outputs]
        if any(texts[1:] for texts in lists):
            write_lines(context.output / _CANDIDATES, map(json.dumps, lists))
        firsts = (texts[0] for texts in lists)
        return {"pairs": store_pairs(context.output, zip(sources, firsts, strict=True))}

    def _in_groups(self, sources: int) -> Sequence[Segment]:
        """Reads a file of any format that is no n-best list, and gives one segment for each source."""
        path, size = self.file.path, self.candidates or 1
        systems = read_hypotheses(path, self.pair)
        if len(systems) > 1 and self.system not in systems:
            raise InputError(
                f"{path} holds several systems. Name yours after one of them: {', '.join(systems)}."
            )
        segments = systems.get(self.system) or next(iter(systems.values()))
        each, rest = divmod(len(segments), sources or 1)
        if each > 1 and each != size and not (rest or self.labels or is_padding(segments[-1])):
            raise InputError(
                f"{path} has {len(segments):,} segments, and {self.set_name} has {sources:,}. If {each} in a "
                f"row are translations of each source, give {self.system} `candidates: {each}`."
            )
        whole = len(segments) - len(segments) % size
        if not all(map(is_padding, segments[whole:])) or (size > 1 and whole < size * sources):
            raise InputError(
                f"{path} has {len(segments):,} segments, which is not {size} for each of the {sources:,} of "
                f"{self.set_name}. Look for a lost or split line."
            )
        return [
            group[0]._replace(text=_BETWEEN.join(segment.text for segment in group))
            for group in in_chunks(segments[:whole], size)
        ]


def _read_nbest(path: Path) -> list[Segment]:
    """Gives one segment for each source if the file is an n-best list, and else none.

    Moses and Marian write a line such as `0 ||| Yes. ||| ...` for each candidate. `translate --nbest` and
    Sockeye write a line of JSON for each source.
    """
    if path.suffix.lower() in (".parquet", ".xlsx"):
        return []
    lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
    first = next(lines, (1, ""))
    is_moses, groups = _MOSES_ENTRY.match(first[1]), list[tuple[int, list[str]]]()
    if not (is_moses or _texts_in_json(first[1])):
        return []
    for number, line in chain([first], lines):
        if not is_moses and (texts := _texts_in_json(line)):
            groups.append((number, texts))
        elif is_moses and (entry := _MOSES_ENTRY.match(line)):
            if entry[1] == str(len(groups)):
                groups.append((number, []))
            elif entry[1] != str(len(groups) - 1):
                raise InputError(
                    f"{path}, line {number}: sentence {len(groups)} should come next, not {entry[1]}. An "
                    "n-best list needs every sentence, in order and counted from 0."
                )
            groups[-1][1].append(entry[2].strip())
        else:
            raise InputError(f"{path}, line {number}: this is no entry of an n-best list, as the first is.")
    return [Segment(_BETWEEN.join(map(on_one_line, texts)), number) for number, texts in groups]


def _texts_in_json(line: str) -> list[str]:
    """Reads `[{"text": "Yes."}]`, `["Yes."]` or `{"translations": ["Yes."]}`, and nothing else."""
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return []
    listed = entry.get("translations") if isinstance(entry, dict) else entry
    if not isinstance(listed, list):
        return []
    texts = [each.get("text") if isinstance(each, dict) else each for each in listed]
    return texts if all(isinstance(text, str) for text in texts) else []  # type: ignore[return-value]
