"""`jhu-robust submit` and `check`: packaging translations for a shared task, and checking the result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from jhu_robust.cli import options
from jhu_robust.errors import InputError
from jhu_robust.files import sha256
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

    def translate(self, source: "Source") -> list[str]:
        from jhu_robust.cli.progress import display

        with self.system as system, display() as progress:
            progress.say(f"Translating {count_of(len(source.segments), 'segment')} with {system.name}.")
            system.ensure_installed(progress.say)
            return list(system.translate(source.lines, listener=progress))


def submit(
    source: options.SourceOption,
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
    columns: options.ColumnsOption = None,
    allow: options.AllowOption = None,
    terms: options.TermsOption = None,
    term_list: options.TermListOption = None,
    fill_missing: Annotated[
        bool,
        typer.Option(
            "--fill-missing",
            help="Write an empty translation for each JSONL record that no HYP or --run covers.",
        ),
    ] = False,
    allow_commands: options.AllowCommandsOption = False,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
    settings: options.SettingsOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Package translations as a checked submission, with a manifest beside it.

    For a WMT JSONL source of many language pairs, give several HYP and --run to build one file.
    """
    from jhu_robust.submission import check_submission, writing
    from jhu_robust.submission.records import WmtTestSet
    from jhu_robust.submission.source import Source
    from jhu_robust.text.terms.table import read_terms

    files, names, chosen, allowed = (
        hypothesis or [],
        run or [],
        options.parse_columns(columns),
        options.parse_allow(allow),
    )
    if not (files or names):
        raise InputError("Give either HYP with --pair and --system, or --run.")
    if files and not system:
        raise InputError("Give --system, the name under which HYP is submitted.")
    for file in filter(None, [*files, terms]):
        writing.refuse_to_overwrite(file, output)
    languages = Pair.parse(pair) if pair else None
    if not names and (harden or settings):
        raise InputError("--harden and --set are for --run. HYP is translated already.")
    flags = {
        "threads": threads,
        "allow_commands": allow_commands,
        "harden": options.parse_hardening(harden, without, word_lists),
        "settings": options.parse_settings(settings),
        "terms": terms,
    }
    runs = [_open(name, languages, flags) for name in names]
    if terms and len({each.system.pair for each in runs}) > 1:
        raise InputError("--terms is for one language pair. Submit each pair alone, and then join the files.")
    name = system or runs[0].system.name
    format = writing.refuse_unusable(source, name, output)
    if (
        len(files) + len(runs) > 1
        or fill_missing
        or not (runs or languages)
        or (files and format == "jsonl" and writing.names_blind_records(files[0], source))
    ):
        if terms and not runs:
            raise InputError(
                "A file of several pairs is checked for terms by `check`, with --pair and --terms."
            )
        whole_set = WmtTestSet.read(source)
        parts = [writing.part_from_file(file, whole_set, languages, name) for file in files]
        for each in runs:
            own = Source.read(source, each.system.pair, term_list=term_list)
            parts.append(writing.part_from_lines(each.place, own, each.translate, each.provenance))
        manifest = writing.write_entry(parts, whole_set, name, output, allowed, fill_missing)
        summary = check_submission(output, source, None, allow=[*allowed, "incomplete"])
    else:
        if runs and languages not in (None, runs[0].system.pair):
            raise InputError(f"{runs[0].place} translates {runs[0].system.pair}, not {languages}.")
        languages = languages or runs[0].system.pair
        if terms and not runs:
            read_terms(terms, languages)  # so that a faulty file leaves no submission behind
        own, provenance = (
            Source.read(source, languages, chosen, term_list),
            runs[0].provenance if runs else {},
        )
        reading: dict[str, Any] = {"columns": chosen, "allow": allowed, "term_list": term_list}
        translations = runs[0].translate(own) if runs else writing.read_translations(files[0], name, own)
        manifest = writing.write_submission(
            translations, source, languages, name, output, **provenance, **reading
        )
        with without_notes():
            summary = check_submission(output, source, languages, terms=terms, **reading)
    _print_summary(output, summary)
    typer.echo(f"manifest: {manifest}")


def _open(name: str, pair: Pair | None, flags: dict[str, Any]) -> _Opened:
    """`pair` is for a system that has none of its own."""
    from jhu_robust.evaluation.finished_systems import best_finished_system
    from jhu_robust.recipe.stored import recipe_of
    from jhu_robust.system import System
    from jhu_robust.system.arguments import shown_name
    from jhu_robust.system.description import Description
    from jhu_robust.system.outside import is_from_outside

    recipe: dict[str, Any] | None = None
    if is_from_outside(name):
        system = System(name, pair=pair, **flags)
        decoding = system.description.decoding.model_dump(mode="json")
        recipe = {
            "systems": {
                system.name: {system.description.kind: system.description.options, "decoding": decoding}
            }
        }
    elif Description.is_in(Path(name)):
        system = System(name, **flags)
    else:
        system = System(best_finished_system(Path(name)), **flags)
        recipe = recipe_of(system.folder.parent.parent, system.name)
    if flags["harden"] is not None:
        hardening = system.description.harden
        recipe = {**(recipe or {}), "harden": hardening.model_dump(mode="json") if hardening else False}
    if terms := flags["terms"]:
        recipe = {**(recipe or {}), "terms": {"file": terms.name, "sha256": sha256(terms)}}
    return _Opened(
        shown_name(name),
        system,
        {"recipe": recipe, "system_checksums": system.checksums(), "versions": system.versions()},
    )


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A submission: text, SGML, XML or JSONL.")],
    source: options.SourceOption,
    pair: Annotated[
        str | None,
        typer.Option(
            metavar="SRC-TGT",
            help="The language pair, such as fr-en. "
            "Without it, the file must cover every pair of a WMT JSONL source.",
        ),
    ] = None,
    columns: options.ColumnsOption = None,
    allow: options.AllowOption = None,
    terms: options.TermsOption = None,
    term_list: options.TermListOption = None,
) -> None:
    """Check a submission's counts, ids, languages, paragraphs, markup, terms and text against its source."""
    from jhu_robust.submission import check_submission

    summary = check_submission(
        file,
        source,
        pair,
        columns=options.parse_columns(columns),
        allow=options.parse_allow(allow),
        terms=terms,
        term_list=term_list,
    )
    _print_summary(file, summary)


def _print_summary(file: Path, summary: "Summary") -> None:
    for warning in summary.warnings:
        typer.echo(f"warning: {file}: {warning}", err=True)
    author = f" by {summary.system}" if summary.system else ""
    missing = summary.missing_records
    lack = f"; it lacks {count_of(missing, 'record')} of the source" if missing else ""
    typer.echo(f"{file}: OK, {count_of(summary.segments, 'translation')}{author}{lack}")
