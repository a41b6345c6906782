"""The test set that a submission translates."""

from dataclasses import dataclass
from pathlib import Path

from jhu_robust.corpus.corpus_file import CorpusFile, CorpusFormat
from jhu_robust.corpus.reading import one_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


@dataclass(frozen=True)
class Source:
    path: Path
    pair: Pair
    format: CorpusFormat
    segments: list[Segment]

    @classmethod
    def read(cls, path: Path, pair: Pair, columns: tuple[int, int] | None = None) -> "Source":
        file = CorpusFile(path)
        segments = list(one_side(file, pair, "source", columns))
        if not any(segment.text.strip() for segment in segments):
            raise file.error(None, "it is empty, so there is nothing to translate.")
        return cls(path, pair, file.format, segments)

    @property
    def declared_set_id(self) -> str:
        attributes = self.segments[0].document.attributes
        return str(attributes.get("setid") or attributes.get("dataset_id") or "")

    @property
    def set_id(self) -> str:
        return self.declared_set_id or self.path.name.split(".")[0] or "test"


def source_segments(source: Path, pair: Pair, *, columns: tuple[int, int] | None = None) -> list[str]:
    """The segments to translate, in the order in which `write_submission` expects their translations."""
    return [segment.text for segment in Source.read(source, pair, columns).segments]


def refuse_pipe(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file, and has to be read twice. Save it to a file first.")
