"""The step that reads a corpus with the domain and the noise of each pair, and can keep only some domains."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.labels import declared_domains, read_domains, read_noise, standard_domain
from jhu_robust.corpus.reading import DOCUMENT_FORMATS, SGML_FORMATS, all_segments
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import ReadCorpus
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import write_json
from jhu_robust.records import read_record
from jhu_robust.workflow import Context, File, Input

LABELS_FILE = "labels.json"

_FORMAT = 1


@dataclass(frozen=True)
class Labels:
    """A list is empty if the corpus has no such labels."""

    domains: list[str]
    noise: list[list[str]]
    places: list[int] = field(default_factory=list)
    """Where each pair stands in the corpus's files, counted from 0."""
    pairs_in_files: int = 0

    @classmethod
    def read(cls, file: Path) -> "Labels":
        return read_record(file, _FORMAT, cls)


class _Row(NamedTuple):
    place: int
    pair: tuple[str, str]
    domain: str
    noise: list[str] | None


class ReadLabelled(ReadCorpus):
    kind = "read-labelled"

    kept_domains: tuple[str, ...] = ()
    domains: Input | None = None
    noise: Input | None = None
    list_names: tuple[str, ...] = ()
    """In the key, because the name of a list declares its format."""

    @classmethod
    def instead_of(cls, plain: ReadCorpus, settings: CorpusSettings, name: str) -> "ReadLabelled":
        lists = (settings.domains, settings.noise)
        domains, noise = (File(path) if path else None for path in lists)
        inherited = {each.name: getattr(plain, each.name) for each in fields(plain) if each.name != "name"}
        return cls(
            name,
            **inherited,
            kept_domains=tuple(map(standard_domain, settings.domain)),
            domains=domains,
            noise=noise,
            list_names=tuple(path.name for path in lists if path),
        )

    def _store(self, context: Context) -> tuple[int, list[tuple[str, str]]]:
        stored = super()._store(context)
        # `lines` and `sample` have chosen among the pairs, and have kept their order.
        rows = self._labelled([file.path for file in self.files])
        waiting: dict[tuple[str, str], deque[_Row]] = defaultdict(deque)
        for row in filter(self._is_wanted, rows):
            waiting[row.pair].append(row)
        kept = [waiting[pair].popleft() for pair in stored_pairs(context.output)]
        labels = Labels(
            [row.domain for row in kept if row.domain],
            [row.noise for row in kept if row.noise is not None],
            [row.place for row in kept],
            len(rows),
        )
        write_json(context.output / LABELS_FILE, {"format": _FORMAT, **asdict(labels)})
        return stored

    def _pairs(self, paths: list[Path]) -> Iterable[tuple[str, str]]:
        return (row.pair for row in filter(self._is_wanted, self._labelled(paths)))

    def _is_wanted(self, row: _Row) -> bool:
        return not self.kept_domains or row.domain in self.kept_domains

    def _labelled(self, paths: list[Path]) -> list[_Row]:
        pairs = list(super()._pairs(paths))
        domains = (
            read_domains(self.domains.path, len(pairs)) if self.domains else self._declared(paths, pairs)
        )
        noise: Sequence[list[str] | None] = [None] * len(pairs)
        if self.noise:
            noise = read_noise(self.noise.path, len(pairs))
        for wanted in self.kept_domains:
            if not domains:
                raise InputError(f"{paths[0]} declares no domains. Name a list of them as `domains`.")
            if wanted not in domains:
                raise InputError(f"{paths[0]} has no domain '{wanted}'. {suggestion(wanted, set(domains))}")
        rows = zip(pairs, domains or [""] * len(pairs), noise, strict=True)
        return [_Row(place, *row) for place, row in enumerate(rows)]

    def _declared(self, paths: list[Path], pairs: list[tuple[str, str]]) -> list[str] | None:
        per_set = len(paths) // self.sets
        for side_paths in (paths[first::per_set] for first in range(per_set)):
            files = (CorpusFile(path, self.format) for path in side_paths)
            segments = [
                segment
                for file in files
                if file.format in DOCUMENT_FORMATS
                for segment in all_segments(file, self.pair, self.columns)
                if segment.role == "source" or file.format in SGML_FORMATS
            ]
            for texts in zip(*pairs, strict=True):
                if (found := _segments_with(texts, segments)) and (domains := declared_domains(found)):
                    return domains
        return None


def _segments_with(texts: Sequence[str], segments: Iterable[Segment]) -> list[Segment] | None:
    """The segments that have these texts, in order. A file may hold more, such as test suites."""
    left = iter(segments)
    found = [next((each for each in left if each.text == text), None) for text in texts]
    return [each for each in found if each] if all(found) else None
