"""`jhu-robust measure`: the studies' measurements, for any system and any text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli import options
from jhu_robust.files import with_home
from jhu_robust.languages import Pair
from jhu_robust.wording import aligned

BITEXT = "Give one file with both sides, or two files as SOURCE,TARGET."
NaturalOption = Annotated[
    Path | None,
    typer.Option(
        "--natural",
        metavar="FILE",
        help="A list of words and their misspellings, from which natural noise is drawn.",
    ),
]

app = typer.Typer(
    help="Measure a system under noise or domain shift.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def noise(
    system: options.SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
    natural: NaturalOption = None,
    seed: options.SeedOption = 1,
    columns: options.ColumnsOption = None,
    as_json: options.JsonOption = False,
    pair: options.SystemPairOption = None,
    allow_commands: options.AllowCommandsOption = False,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
    settings: options.SettingsOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Measure BLEU at ten levels of each kind of noise, and fit how fast it falls."""
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.measurement import Measurement
    from jhu_robust.evaluation.noise_sensitivity import noise_sensitivity
    from jhu_robust.studies.settings import NoiseStudy

    asked = options.parse_hardening(harden, without, word_lists)
    opened = options.open_system(system, pair, allow_commands, asked, settings, threads)
    pairs = list(read_bitext(test, opened.pair, columns))
    with opened, display() as progress:
        measurement = Measurement.of(opened, progress, natural, seed)
        opened.ensure_installed(progress.say)
        found = noise_sensitivity(measurement, pairs, NoiseStudy().levels_by_kind(bool(measurement.words)))
    rows = [["noise", "beta", "95% interval", "BLEU at the highest level"]]
    for each in found["kinds"]:
        low, high = each["beta_ci"]
        rows.append(
            [each["kind"], f"{each['beta']:.1f}", f"{low:.1f} to {high:.1f}", f"{each['bleu'][-1]:.1f}"]
        )
    legend = (
        f"Clean BLEU is {found['clean']:.1f}. "
        "A beta of -100 means that each percentage point of noise costs one BLEU point."
    )
    typer.echo(json.dumps(found, indent=1) if as_json else f"{aligned(rows)}\n\n{legend}")


@app.command()
def domains(
    system: options.SystemArgument,
    train: Annotated[
        list[str], typer.Option(metavar="BITEXT", help=f"The corpus that the system was trained on. {BITEXT}")
    ],
    test: Annotated[
        list[str], typer.Option(metavar="BITEXT", help="A test set. Give this option once for each domain.")
    ],
    estimator: Annotated[
        Literal["auto", "kenlm", "built-in"],
        typer.Option(help="What estimates the language model for the perplexities."),
    ] = "auto",
    columns: options.ColumnsOption = None,
    as_json: options.JsonOption = False,
    pair: options.SystemPairOption = None,
    allow_commands: options.AllowCommandsOption = False,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
    settings: options.SettingsOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Measure BLEU in each test domain, with the share of unseen words and the perplexity of its source."""
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.domain_distance import choose_estimator, domain_distance
    from jhu_robust.evaluation.measurement import Measurement, own_kytea_folder, sides
    from jhu_robust.text.tokenizers import side_tokenizer

    asked = options.parse_hardening(harden, without, word_lists)
    opened = options.open_system(system, pair, allow_commands, asked, settings, threads)
    languages, kytea = opened.pair, own_kytea_folder(opened)
    tokenize = side_tokenizer("kytea" if kytea else "moses", languages.source, True, kytea).tokenize
    tests = {bitext: list(read_bitext(bitext, languages, columns)) for bitext in test}
    found = domain_distance(
        lambda: (
            tokenize(source) for bitext in train for source, _ in read_bitext(bitext, languages, columns)
        ),
        {bitext: [tokenize(source) for source, _ in pairs] for bitext, pairs in tests.items()},
        choose_estimator(estimator),
    )
    with opened, display() as progress:
        measurement, bleu = Measurement.of(opened, progress), dict[str, float]()
        opened.ensure_installed(progress.say)
        for bitext, pairs in tests.items():
            sources, references = sides(pairs)
            bleu |= measurement.scored(measurement.translated({bitext: sources}), references).values("bleu")
    rows = [["BLEU", "% unseen", "perplexity", "test set"]] + [
        [f"{bleu[row['test']]:.1f}", f"{row['unseen']:.1f}", f"{row['perplexity']:,.0f}", row["test"]]
        for row in found
    ]
    scored = [{**row, "bleu": bleu[row["test"]]} for row in found]
    typer.echo(json.dumps(scored, indent=1) if as_json else aligned(rows))


def read_bitext(bitext: str, pair: Pair, columns: str | None) -> Iterator[tuple[str, str]]:
    """Reads pairs, and warns at the end if a side seems wrong. `columns` apply only to a single table."""
    from jhu_robust.corpus import read_pairs
    from jhu_robust.corpus.language_check import with_language_warnings

    files = bitext_files(bitext)
    pairs = read_pairs(files, pair, columns=options.parse_columns(columns) if len(files) == 1 else None)
    return with_language_warnings(bitext, pairs, pair)


def bitext_files(bitext: str) -> list[Path]:
    return [Path(bitext)] if Path(bitext).exists() else list(map(with_home, bitext.split(",")))
