"""`jhu-robust score`: BLEU, chrF and other metrics for files of translations."""

import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, cast

import typer

from jhu_robust.cli.kytea import MODEL_HELP, open_model
from jhu_robust.cli.options import ColumnsOption, FormatOption, PairOption, parse_columns
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair, is_japanese
from jhu_robust.wording import count_of

if TYPE_CHECKING:
    from jhu_robust.corpus.translations import References
    from jhu_robust.metrics import MetricScore, Score, ScoringSettings
    from jhu_robust.text.kytea import KyTea

    _Streams = list[list[str | None]]


class _System(NamedTuple):
    file: Path
    translations: list[str]


def score(
    hypotheses: Annotated[
        list[Path], typer.Argument(metavar="HYP...", help="Translations: text, SGML, XML or JSONL.")
    ],
    ref: Annotated[
        list[Path], typer.Option("--ref", metavar="FILE", help="References in any format. May be repeated.")
    ],
    pair: PairOption,
    tokenize: Annotated[
        str, typer.Option(metavar="NAME", help="For BLEU: intl, 13a, char, zh, none, ja-mecab or ko-mecab.")
    ] = "intl",
    kytea: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help=f"Segments Japanese before BLEU; `none` if it is already. {MODEL_HELP}"
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The file or system that the others are tested against."),
    ] = None,
    system: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Score only this system. May be repeated.")
    ] = None,
    translator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use only this translator's references.")
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="Metrics to add to BLEU and chrF, with commas between."),
    ] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The source text, for metrics that need it.")
    ] = None,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list with an object per system.")] = False,
) -> None:
    """Score translations with sacreBLEU's BLEU and chrF, with 95% confidence intervals.

    --format and --columns describe the references.
    """
    from jhu_robust.corpus import CorpusFormat
    from jhu_robust.corpus.translations import merged_references, read_references
    from jhu_robust.metrics import score_systems
    from jhu_robust.metrics.registry import further_metrics

    languages, settings, chosen = Pair.parse(pair), _settings(tokenize), parse_columns(columns)
    further_names = further_metrics((metrics or "").replace(",", " ").split())
    known_format = cast(CorpusFormat | None, format)
    files = [
        read_references(path, languages, format=known_format, columns=chosen, translator=translator)
        for path in ref
    ]
    references = merged_references(files)
    first, further = references.streams()
    systems = _read_systems(hypotheses, references, languages, system or [])
    segmenter = _segmenter(kytea, settings, languages)
    _check_languages(files, systems, languages)
    _warn(references, systems, languages, tokenize, is_segmented=bool(segmenter or kytea))
    translations = {name: found.translations for name, found in systems.items()}
    sources = _read_sources(source, references, languages) if source else None
    if references.are_documents:
        first, further, translations, sources = _by_paragraph(first, further, translations, sources)
    scores = score_systems(
        translations,
        first,
        settings,
        _resolve(baseline, systems),
        extra_references=further,
        kytea=segmenter,
        metrics=further_names,
        sources=sources,
    )
    if as_json:
        rows = [{"system": name, "file": str(systems[name].file)} | scores[name].to_json() for name in scores]
        typer.echo(json.dumps(rows, indent=1))
    else:
        _print_table(scores, compared=baseline is not None)


def _by_paragraph(
    first: list[str], further: "_Streams", translations: dict[str, list[str]], sources: list[str] | None
) -> "tuple[list[str], _Streams, dict[str, list[str]], list[str] | None]":
    from jhu_robust.corpus.documents.paragraphs import by_paragraph

    split = by_paragraph([first, *further, *filter(None, [sources])], translations)
    for name, count in split.cut_anew.items():
        if count:
            typer.echo(
                f"warning: {name}: {count_of(count, 'document')} had other paragraphs than the reference, "
                "and had to be cut to fit.",
                err=True,
            )
    left = iter(split.given)
    return next(left), [list(next(left)) for _ in further], split.translations, next(left, None)


def _settings(tokenize: str) -> "ScoringSettings":
    from pydantic import ValidationError

    from jhu_robust.metrics import ScoringSettings

    try:
        return ScoringSettings(tokenize=tokenize)
    except ValidationError as error:
        raise InputError(f"--tokenize: {error.errors()[0]['ctx']['error']}") from error


def _segmenter(model: Path | None, settings: "ScoringSettings", pair: Pair) -> "KyTea | None":
    if str(model) == "none" or not (model or settings.needs_kytea(pair.target)):
        return None
    if not is_japanese(pair.target):
        raise InputError(f"--kytea segments Japanese output, but {pair} translates into {pair.target}.")
    return open_model(
        model,
        "Give --kytea a model or a run that has one, or `--kytea none` for text that is segmented already. "
        "`--tokenize char` needs no model.",
    )


def _read_systems(
    paths: list[Path], references: "References", pair: Pair, wanted: list[str]
) -> dict[str, _System]:
    from jhu_robust.corpus.translations import read_hypotheses

    found = [(path, *system) for path in paths for system in read_hypotheses(path, pair).items()]
    authors = Counter(author for _, author, _ in found if author)
    if unknown := [name for name in wanted if name not in authors]:
        raise InputError(f"No file holds a system '{unknown[0]}'. They name: {', '.join(authors) or 'none'}.")
    systems: dict[str, _System] = {}
    for path, author, segments in found:
        if wanted and author and author not in wanted:
            continue
        name = author if authors[author] == 1 else f"{path}:{author}" if author else str(path)
        if name in systems:
            name = f"{name} ({len(systems) + 1})"
        systems[name] = _System(
            path, references.match(segments, f"{path} ({author})" if author else str(path))
        )
    return systems


def _read_sources(path: Path, references: "References", pair: Pair) -> list[str]:
    from jhu_robust.corpus.corpus_file import CorpusFile
    from jhu_robust.corpus.language_check import warn_about_language
    from jhu_robust.corpus.reading import one_side

    sources = references.match(list(one_side(CorpusFile(path), pair, "source", None)), str(path))
    warn_about_language(path, sources, pair, "source")
    return sources


def _resolve(baseline: str | None, systems: dict[str, _System]) -> str | None:
    if baseline is None or baseline in systems:
        return baseline
    in_file = [name for name, system in systems.items() if system.file.resolve() == Path(baseline).resolve()]
    return in_file[0] if len(in_file) == 1 else baseline


def _check_languages(references: "list[References]", systems: dict[str, _System], pair: Pair) -> None:
    from jhu_robust.corpus.language_check import warn_about_language

    for file in references:
        warn_about_language(file.path, (text for texts in file.texts for text in texts), pair, "target")
    for name, system in systems.items():
        warn_about_language(name, system.translations, pair, "target")


def _warn(
    references: "References", systems: dict[str, _System], pair: Pair, tokenize: str, is_segmented: bool
) -> None:
    from jhu_robust.metrics.settings import blindness

    warnings = []
    if references.unscored:
        warnings.append(f"{references.unscored} segments have no reference and are not scored.")
    if not is_segmented and (blind := blindness(tokenize, pair.target, "add --tokenize")):
        warnings.append(f"{blind}.")
    # Not normalised here: the scores must stay the ones that sacreBLEU gives for these files.
    composed = _is_composed(references.streams()[0])
    for name, system in systems.items():
        if _is_composed(system.translations) != composed:
            warnings.append(
                f"{name if composed else references.path} has text that is not in Unicode NFC, such as "
                f"decomposed accents, and {references.path if composed else name} has none. "
                "The two spellings count as different words."
            )
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)


def _is_composed(texts: list[str]) -> bool:
    return all(unicodedata.is_normalized("NFC", text) for text in texts)


def _print_table(scores: "dict[str, Score]", compared: bool) -> None:
    from jhu_robust.metrics.registry import metric_info

    def cells(score: "MetricScore", decimals: int) -> list[str]:
        value, low, high = (f"{number:.{decimals}f}" for number in (score.value, *score.interval))
        test = ["baseline" if score.p is None else f"{score.p:.3f}"] if compared else []
        return [value, f"{low}-{high}", *test]

    any_score = next(iter(scores.values())).metrics
    infos = list(map(metric_info, any_score))
    titles = ["95% CI", "p"] if compared else ["95% CI"]
    rows = [["system", *(title for info in infos for title in (info["label"], *titles))]]
    for name, score in scores.items():
        rows.append(
            [name, *(c for info in infos for c in cells(score.metrics[info["name"]], info["decimals"] + 1))]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        typer.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]))
    typer.echo("".join(f"\n{info['label']}: {any_score[info['name']].signature}" for info in infos))
