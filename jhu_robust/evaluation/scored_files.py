"""Reads the files that `score` and `compare` are given, and lines up their segments."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeVar

from jhu_robust.corpus import CorpusFormat
from jhu_robust.corpus.alignment import is_padding
from jhu_robust.corpus.corpus_file import RECORD_FORMATS, CorpusFile
from jhu_robust.corpus.documents.paragraphs import by_paragraph
from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.corpus.escapes import is_escaped, is_moses_output, unescaped_line
from jhu_robust.corpus.labels import CANARY, declared_domains, read_domains, read_noise
from jhu_robust.corpus.language_check import warn_about_language
from jhu_robust.corpus.reading import as_paths, one_side
from jhu_robust.corpus.segment import Segment
from jhu_robust.corpus.term_lists import NO_TERMS, Terms, terms_of_records
from jhu_robust.corpus.translations import References, merged_references, read_hypotheses, read_references
from jhu_robust.errors import InputError
from jhu_robust.files import COMPRESSION_SUFFIXES
from jhu_robust.languages import Pair
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.groups import Group, domain_groups, length_groups, noise_groups
from jhu_robust.metrics.terms import TERMS
from jhu_robust.notices import LOGGER
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.terms.finding import with_terms
from jhu_robust.text.terms.table import Term, read_terms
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
        return MetricSetup(
            self.references, settings, self.extra_references, self.sources, kytea, pair=self.pair
        )

    def with_term_metric(self, metrics: Iterable[str]) -> list[str]:
        """Gives the metrics with `terms` if a source has a term, and without it if none has."""
        if any(map(terms_of, self.sources or ())):
            return list(dict.fromkeys([*metrics, TERMS]))
        return [name for name in metrics if name != TERMS]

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
    terms: Path | str | None = None,
    term_list: str | None = None,
    needs_terms: bool = False,
    systems: Sequence[str] = (),
    translator: str | None = None,
    format: CorpusFormat | None = None,
    columns: tuple[int, int] | None = None,
) -> ScoredFiles:
    """Reads translations, references and a source in any format. Documents are cut into their paragraphs.

    `domains` and `noise` are lists of labels. `systems` and `translator` choose among those that the files
    name. `format` and `columns` describe the references. Doubts about the files are logged as warnings.

    Each source segment carries its terms: those of the file `terms`, and those of its record. `term_list`
    chooses among a record's lists. With `needs_terms`, it is an error if no terms are given.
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
    needs_terms = needs_terms or bool(terms) or term_list not in (None, NO_TERMS)
    if needs_terms and not source:
        raise InputError("Terms are looked for in the source text. Give it as --source FILE.")
    listed = read_terms(Path(terms), pair) if terms else []
    of_records = _terms_of_source(source, source_segments, term_list, needs_terms) if source else []
    if needs_terms and not (listed or any(of_records)):
        raise InputError(f"The metric '{TERMS}' needs terms, and {source} gives none. Add --terms FILE.")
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
    if listed or any(of_records):
        numbered = [each._replace(text=str(n), with_breaks="") for n, each in enumerate(source_segments)]
        own = (
            [of_records[int(n)] if n else () for n in test.match(numbered, str(source))]
            if any(of_records)
            else []
        )
        text = _with_terms(text, listed, dict(zip((place + 1 for place in scored), own, strict=False)))
    if CANARY in (text.domains or ()):
        LOGGER.info("WMT's canary line is scored with the whole test set, but belongs to no domain.")
    return ScoredFiles(
        text if files else replace(text, references=[]), {name: own.file for name, own in found.items()}
    )


def _terms_of_source(path: Path, segments: list[Segment], name: str | None, are_needed: bool) -> list[Terms]:
    """Terms that nobody has asked to score are no reason to refuse a source."""
    try:
        return terms_of_records(segments, path, name)
    except InputError as error:
        if are_needed:
            raise
        LOGGER.info("Terms are not scored. %s", error)
        return []


def _with_terms(text: ScoredText, listed: Sequence[Term], by_line: Mapping[int, Terms]) -> ScoredText:
    """`by_line` has the terms of each record, which hold for all its paragraphs."""
    lines = zip(text.sources or (), text.lines or (), strict=True)
    sources = with_terms(
        (carrying(each, by_line.get(line, ())) for each, line in lines), listed, text.pair.source
    )
    if counts := [len(dict(terms)) for terms in map(terms_of, sources) if terms]:
        LOGGER.info(
            "The source has %s, in %d of its %d segments.",
            count_of(sum(counts), "term"),
            len(counts),
            len(sources),
        )
    else:
        LOGGER.warning(
            "No term is in the source, so terms are not scored. Check that each row has the %s term first.",
            text.pair.source,
        )
    return replace(text, sources=sources)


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
