"""Reads the files that `score` and `compare` are given, and lines up their segments."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeVar

from jhu_robust.corpus import CorpusFormat
from jhu_robust.corpus.alignment import is_padding
from jhu_robust.corpus.corpus_file import RECORD_FORMATS, CorpusFile
from jhu_robust.corpus.documents.paragraphs import by_paragraph
from jhu_robust.corpus.escapes import is_escaped, is_moses_output, unescaped_line
from jhu_robust.corpus.labels import CANARY, declared_domains, read_domains, read_noise
from jhu_robust.corpus.language_check import warn_about_language
from jhu_robust.corpus.reading import as_paths, one_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.translations import References, merged_references, read_hypotheses, read_references
from jhu_robust.errors import InputError
from jhu_robust.files import COMPRESSION_SUFFIXES
from jhu_robust.languages import Pair
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.groups import Group, domain_groups, length_groups, noise_groups
from jhu_robust.notices import LOGGER
from jhu_robust.text.kytea import KyTea
from jhu_robust.wording import count_of

_Label = TypeVar("_Label")


@dataclass(frozen=True)
class ScoredText:
    """A test set with the translations of some systems. All its lists have one item for each segment."""

    pair: Pair
    translations: dict[str, list[str]]
    references: list[str]
    """The reference of each segment. The list is empty if none of the wanted metrics needs references."""
    extra_references: Sequence[Sequence[str | None]] = ()
    sources: list[str] | None = None
    domains: list[str] | None = None
    noise: list[list[str]] | None = None
    lines: list[int] | None = None
    """Where each segment stands in the test set, counted from 1, if that is not simply its place here."""

    def metric_setup(self, settings: ScoringSettings, kytea: KyTea | None = None) -> MetricSetup:
        """Gives what `Evaluation` needs in order to score translations of this test set."""
        return MetricSetup(self.references, settings, self.extra_references, self.sources, kytea)

    def groups(self, kinds: Iterable[str]) -> list[Group]:
        """Groups the segments by each of `kinds` (`domain`, `length`, `noise`) that it has labels for."""
        measured = (self.sources, self.pair.source) if self.sources else (self.references, self.pair.target)
        by_kind = {
            "domain": domain_groups(self.domains or ()),
            "length": length_groups(*measured),
            "noise": noise_groups(self.noise or ()),
        }
        return [group for kind in dict.fromkeys(kinds) for group in by_kind[kind]]


class ScoredFiles(NamedTuple):
    """A test set and some systems' translations, with the files that they were read from."""

    text: ScoredText
    files: dict[str, Path]
    """The file that each system's translations came from."""

    @property
    def short_names(self) -> dict[str, str]:
        """The name of each system in tables, which is the shortest part of its path that is distinct."""
        suffixes = {*COMPRESSION_SUFFIXES, ".txt", ".hyp", ".out", f".{self.text.pair.target}"}

        def stem(file: Path) -> str:
            return stem(file.with_suffix("")) if file.suffix.lower() in suffixes else file.name

        for shorten in (stem, lambda file: file.name, lambda file: file.absolute().parent.name):
            names = {name: shorten(file) if name == str(file) else name for name, file in self.files.items()}
            if len(set(names.values())) == len(names):
                return names
        return {name: name for name in self.files}

    def system_in(self, name: str | None) -> str | None:
        """Gives the system that a user means by `name`, which may also be its short name or its file."""
        if name is None or name in self.files:
            return name
        found = [system for system, file in self.files.items() if file.resolve() == Path(name).resolve()]
        found = found or [system for system, short in self.short_names.items() if short == name]
        return found[0] if len(found) == 1 else name


def read_scored_files(
    hypotheses: Sequence[Path | str],
    references: Sequence[Path | str],
    pair: Pair | str,
    *,
    source: Path | str | None = None,
    domains: Path | str | None = None,
    noise: Path | str | None = None,
    systems: Sequence[str] = (),
    translator: str | None = None,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> ScoredFiles:
    """Reads translations, references and a source in any format. Documents are cut into their paragraphs.

    `domains` and `noise` are lists of labels. `systems` and `translator` choose among those that the files
    name. `format` and `columns` describe the references. Doubts about the files are logged as warnings.
    """
    pair = Pair.parse(str(pair))
    source, domains, noise = (Path(each) if each else None for each in (source, domains, noise))
    files = [
        read_references(each, pair, format=format, columns=columns, translator=translator)
        for each in as_paths(references)
    ]
    source_segments = list(one_side(CorpusFile(source), pair, "source", None)) if source else []
    if not (files or source):
        raise InputError("Give a reference. For a metric that needs no reference, give the source instead.")
    test = merged_references(files) if files else _without_references(source or Path(), source_segments)
    found = _read_systems(as_paths(hypotheses), pair, systems)
    translations = {name: test.match(own.segments, own.described) for name, own in found.items()}
    sources = test.match(source_segments, str(source)) if source else None
    for file in files:
        warn_about_language(file.path, (text for texts in file.texts for text in texts), pair, "target")
    for name, texts in translations.items():
        warn_about_language(name, texts, pair, "target")
    if source and sources:
        warn_about_language(source, sources, pair, "source")
    if files and test.unscored:
        LOGGER.warning("%d segments have no reference and are not scored.", test.unscored)

    scored = [place for place, texts in enumerate(test.texts) if texts]

    def of_scored(read: Callable[[Path, int], list[_Label]], file: Path) -> list[_Label]:
        labels = _labels_of(test, read, file)
        return [labels[place] for place in scored]

    with_ids = [
        *(each.segments for each in files),
        source_segments,
        *(own.segments for own in found.values()),
    ]
    text = ScoredText(
        pair,
        translations,
        *test.streams(),
        sources,
        of_scored(read_domains, domains) if domains else _declared(test, with_ids),
        of_scored(read_noise, noise) if noise else None,
        [place + 1 for place in scored],
    )
    text = _by_paragraph(text) if test.are_documents else _without_escapes(text, test.path)
    if CANARY in (text.domains or ()):
        LOGGER.info("WMT's canary line is scored with the whole test set, but belongs to no domain.")
    return ScoredFiles(
        text if files else replace(text, references=[]), {name: own.file for name, own in found.items()}
    )


class _System(NamedTuple):
    file: Path
    described: str
    segments: list[Segment]


def _read_systems(paths: Sequence[Path], pair: Pair, wanted: Sequence[str]) -> dict[str, _System]:
    found = [(path, *system) for path in paths for system in read_hypotheses(path, pair).items()]
    authors = Counter(author for _, author, _ in found if author)
    if unknown := [name for name in wanted if name not in authors]:
        raise InputError(
            f"No file holds a system '{unknown[0]}'. "
            f"The files name these systems: {', '.join(authors) or 'none'}."
        )
    systems: dict[str, _System] = {}
    for path, author, segments in found:
        if wanted and author and author not in wanted:
            continue
        name = author if authors[author] == 1 else f"{path}:{author}" if author else str(path)
        if name in systems:
            name = f"{name} ({len(systems) + 1})"
        systems[name] = _System(path, f"{path} ({author})" if author else str(path), segments)
    return systems


def _without_references(path: Path, sources: list[Segment]) -> References:
    """The source takes the reference's part in lining the translations up."""
    are_documents = CorpusFile(path).format in RECORD_FORMATS
    return References(path, sources, [[segment.whole_text] for segment in sources], are_documents)


def _labels_of(test: References, read: Callable[[Path, int], list[_Label]], file: Path) -> list[_Label]:
    """Blank lines at the end of the reference are not scored, so they may have a label or not."""
    blank_lines = sum(1 for _ in takewhile(is_padding, reversed(test.segments)))
    if blank_lines:
        with suppress(InputError):
            return read(file, len(test.texts))
    labels = read(file, len(test.texts) - blank_lines)
    return labels + labels[-1:] * blank_lines


def _declared(test: References, files: Iterable[Sequence[Segment]]) -> list[str] | None:
    """The domains of the scored segments, from the first file that declares any."""
    for segments in files:
        if domains := declared_domains(segments):
            labelled = [
                each._replace(text=own, with_breaks="") for each, own in zip(segments, domains, strict=True)
            ]
            return test.match(labelled, "the file that declares the domains")
    return None


def _by_paragraph(text: ScoredText) -> ScoredText:
    given = [text.references, *text.extra_references, *filter(None, [text.sources])]
    split = by_paragraph(given, text.translations)
    for name, count in split.cut_anew.items():
        if count:
            LOGGER.warning(
                "%s: %s did not have the same paragraphs as the reference, and had to be split again to "
                "match it.",
                name,
                count_of(count, "document"),
            )

    def spread(labels: list[_Label] | None) -> list[_Label] | None:
        return labels and [labels[document] for document in split.documents]

    left = iter(split.given)
    streams = next(left), [next(left) for _ in text.extra_references], next(left, None)
    return ScoredText(
        text.pair, split.translations, *streams, spread(text.domains), spread(text.noise), spread(text.lines)
    )


def _without_escapes(text: ScoredText, reference: Path) -> ScoredText:
    """Decodes a reference that is full of escapes, and with it the translations, which may have them too."""
    if not is_escaped(text.references):
        return text
    if is_moses_output(text.references) and not all(map(is_moses_output, text.translations.values())):
        raise InputError(
            f"{reference} was cut into tokens and escaped by Moses, as in `it &apos;s late .`, and the "
            "translations were not. Give the raw reference."
        )
    LOGGER.info("%s: escapes such as &apos; are read as their characters.", reference)
    return replace(
        text,
        translations={name: list(map(unescaped_line, own)) for name, own in text.translations.items()},
        references=list(map(unescaped_line, text.references)),
        extra_references=[[each and unescaped_line(each) for each in own] for own in text.extra_references],
    )
