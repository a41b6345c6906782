"""`jhu-robust submit` and `check`: packaging translations for a shared task, and checking the result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from jhu_robust.cli.options import (
    AllowCommandsOption,
    AllowOption,
    ColumnsOption,
    HardenOption,
    SettingsOption,
    SourceOption,
    ThreadsOption,
    WithoutOption,
    parse_allow,
    parse_columns,
    parse_hardening,
    parse_settings,
)
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.wording import count_of

if TYPE_CHECKING:
    from jhu_robust.submission import Summary
    from jhu_robust.submission.source import Source
    from jhu_robust.system import System


class _Opened(NamedTuple):
    place: str
    system: "System"
    provenance: dict[str, Any]
    """What a manifest records of it."""


def submit(
    source: SourceOption,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The submission to write. Its suffix chooses the format: .txt, .sgm, .xml or .jsonl.",
        ),
    ],
    hypothesis: Annotated[
        list[Path] | None, typer.Argument(metavar="[HYP]...", help="Translations: text, SGML, XML or JSONL.")
    ] = None,
    run: Annotated[
        list[str] | None,
        typer.Option(
            "--run",
            metavar="RUN",
            help="Translate the source with the best system of this run folder, or with this system.",
        ),
    ] = None,
    pair: Annotated[
        str | None,
        typer.Option(
            metavar="SRC-TGT",
            help="The language pair, such as fr-en. "
            "It is needed with HYP, unless HYP is in WMT's JSONL format.",
        ),
    ] = None,
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name to submit under. Needed with HYP.")
    ] = None,
    columns: ColumnsOption = None,
    allow: AllowOption = None,
    fill_missing: Annotated[
        bool,
        typer.Option(
            "--fill-missing",
            help="Write an empty translation for each JSONL record that no HYP or --run covers.",
        ),
    ] = False,
    allow_commands: AllowCommandsOption = False,
    harden: HardenOption = None,
    without: WithoutOption = None,
    settings: SettingsOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Package translations as a checked submission, with a manifest beside it.

    For a WMT JSONL source of many language pairs, give several HYP and --run to build one file.
    """
    from jhu_robust.submission import check_submission
    from jhu_robust.submission.writing import refuse_to_overwrite

    files, names, chosen, allowed = hypothesis or [], run or [], parse_columns(columns), parse_allow(allow)
    if not (files or names):
        raise InputError("Give either HYP with --pair and --system, or --run.")
    if files and not system:
        raise InputError("Give --system, the name under which HYP is submitted.")
    for file in files:
        refuse_to_overwrite(file, output)
    languages = Pair.parse(pair) if pair else None
    if not names and (harden or settings):
        raise InputError("--harden and --set are for --run. HYP is translated already.")
    options = {
        "threads": threads,
        "allow_commands": allow_commands,
        "harden": parse_hardening(harden, without),
        "settings": parse_settings(settings),
    }
    runs = [_open(name, languages, options) for name in names]
    if (
        len(files) + len(runs) > 1
        or fill_missing
        or not (runs or languages)
        or _names_blind_records(files, source, output)
    ):
        manifest = _submit_entry(files, runs, source, output, languages, system, allowed, fill_missing)
        summary = check_submission(output, source, None, allow=[*allowed, "incomplete"])
    else:
        languages, manifest = _submit_pair(files, runs, source, output, languages, system, chosen, allowed)
        with without_notes():
            summary = check_submission(output, source, languages, columns=chosen, allow=allowed)
    _print_summary(output, summary)
    typer.echo(f"manifest: {manifest}")


def _names_blind_records(files: list[Path], source: Path, output: Path) -> bool:
    """Where a source does not name its languages, a file's ids tell its records better than our guess."""
    from jhu_robust.corpus.corpus_file import CorpusFile
    from jhu_robust.submission.records import WmtTestSet

    if not (files and files[0].is_file() and source.is_file() and output.suffix == ".jsonl"):
        return False
    test_set = WmtTestSet.find(source)
    return bool(test_set and test_set.is_blind and CorpusFile(files[0]).format == "jsonl")


def _submit_pair(
    files: list[Path],
    runs: list["_Opened"],
    source: Path,
    output: Path,
    pair: Pair | None,
    name: str | None,
    columns: tuple[int, int] | None,
    allow: list[str],
) -> tuple[Pair, Path]:
    from jhu_robust.submission import write_submission
    from jhu_robust.submission.source import Source
    from jhu_robust.submission.writing import refuse_unusable

    provenance: dict[str, Any] = {}
    if runs:
        place, system, provenance = runs[0]
        if pair not in (None, system.pair):
            raise InputError(f"{place} translates {system.pair}, not {pair}.")
        pair, name = system.pair, name or system.name
    assert pair and name
    refuse_unusable(source, name, output)
    test_set = Source.read(source, pair, columns)
    translations = _translate(system, test_set) if runs else _read_translations(files[0], test_set, name)
    return pair, write_submission(
        translations, source, pair, name, output, **provenance, columns=columns, allow=allow
    )


def _submit_entry(
    files: list[Path],
    runs: list["_Opened"],
    source: Path,
    output: Path,
    pair: Pair | None,
    name: str | None,
    allow: list[str],
    fill: bool,
) -> Path:
    """`pair` is that of any file that is not JSONL."""
    from jhu_robust.corpus.corpus_file import CorpusFile
    from jhu_robust.corpus.documents.splitting import WholeTexts
    from jhu_robust.submission import writing
    from jhu_robust.submission.manifest import overruled_before, to_pass_on
    from jhu_robust.submission.records import WmtTestSet
    from jhu_robust.submission.source import Source

    test_set = WmtTestSet.read(source)
    name = name or runs[0].system.name
    writing.require_entry_name(test_set, name, output)
    parts = []
    for file in files:
        if CorpusFile(file).format == "jsonl":
            parts.append(writing.part_from_file(file, test_set, pair))
            allow = [*allow, *overruled_before(file) - {"incomplete", "empty"}]
        elif pair:
            own = Source.read(source, pair)
            parts.append(
                writing.part_from_lines(
                    str(file), _read_translations(file, own, name), own, {"file": file.name}
                )
            )
        else:
            raise InputError(f"{file} does not say which records it translates. Give its --pair.")
    sources = [Source.read(source, system.pair) for _, system, _ in runs]
    claims = [
        writing.part_from_lines(run.place, WholeTexts([""] * len(own.segments)), own, {})
        for run, own in zip(runs, sources, strict=True)
    ]
    # An overlap is refused before anything is translated.
    writing.owners_of_records(parts + claims, test_set)
    for (place, system, provenance), own in zip(runs, sources, strict=True):
        parts.append(writing.part_from_lines(place, _translate(system, own), own, to_pass_on(provenance)))
    return writing.write_entry(parts, test_set, name, output, allow, fill)


def _open(name: str, pair: Pair | None, options: dict[str, Any]) -> _Opened:
    """`pair` is for a system that has none of its own."""
    from jhu_robust.evaluation.finished_systems import best_finished_system
    from jhu_robust.recipe.stored import recipe_of
    from jhu_robust.system import System
    from jhu_robust.system.arguments import shown_name
    from jhu_robust.system.description import Description
    from jhu_robust.system.outside import is_from_outside

    recipe: dict[str, Any] | None = None
    if is_from_outside(name):
        system = System(name, pair=pair, **options)
        decoding = system.description.decoding.model_dump(mode="json")
        recipe = {
            "systems": {
                system.name: {system.description.kind: system.description.options, "decoding": decoding}
            }
        }
    elif Description.is_in(Path(name)):
        system = System(name, **options)
    else:
        system = System(best_finished_system(Path(name)), **options)
        recipe = recipe_of(system.folder.parent.parent, system.name)
    if options["harden"] is not None:
        hardening = system.description.harden
        recipe = {**(recipe or {}), "harden": hardening.model_dump(mode="json") if hardening else False}
    return _Opened(
        shown_name(name),
        system,
        {"recipe": recipe, "system_checksums": system.checksums(), "versions": system.versions()},
    )


def _translate(system: "System", source: "Source") -> list[str]:
    from jhu_robust.cli.progress import display

    with system, display() as progress:
        progress.say(f"Translating {count_of(len(source.segments), 'segment')} with {system.name}.")
        system.ensure_installed(progress.say)
        return list(system.translate(source.lines, listener=progress))


def _read_translations(hypothesis: Path, source: "Source", system: str) -> list[str]:
    from jhu_robust.corpus.alignment import aligned_to
    from jhu_robust.corpus.documents.splitting import WholeTexts
    from jhu_robust.corpus.translations import read_hypotheses

    systems = read_hypotheses(hypothesis, source.pair)
    if len(systems) > 1 and system not in systems:
        raise InputError(f"{hypothesis} holds several systems. Give --system one of {', '.join(systems)}.")
    segments = systems.get(system) or next(iter(systems.values()))
    if source.documents and not any(segment.role or any(segment.key) for segment in segments):
        # Plain text may have a line for each line of the documents.
        lines = [segment.text for segment in segments]
        while lines and not lines[-1].strip() and not source.documents.fits(len(lines)):
            lines.pop()
        return lines
    return WholeTexts(aligned_to(source.segments, segments, str(source.path), str(hypothesis), whole=True))


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A submission: text, SGML, XML or JSONL.")],
    source: SourceOption,
    pair: Annotated[
        str | None,
        typer.Option(
            metavar="SRC-TGT",
            help="The language pair, such as fr-en. "
            "Without it, the file must cover every pair of a WMT JSONL source.",
        ),
    ] = None,
    columns: ColumnsOption = None,
    allow: AllowOption = None,
) -> None:
    """Check a submission's counts, ids, languages, paragraphs, markup and text against its source."""
    from jhu_robust.submission import check_submission

    summary = check_submission(file, source, pair, columns=parse_columns(columns), allow=parse_allow(allow))
    _print_summary(file, summary)


def _print_summary(file: Path, summary: "Summary") -> None:
    for warning in summary.warnings:
        typer.echo(f"warning: {file}: {warning}", err=True)
    author = f" by {summary.system}" if summary.system else ""
    lack = (
        f"; it lacks {count_of(summary.missing_records, 'record')} of the source"
        if summary.missing_records
        else ""
    )
    typer.echo(f"{file}: OK, {count_of(summary.segments, 'translation')}{author}{lack}")
