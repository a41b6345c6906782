"""`jhu-robust measure`: the studies' measurements, for any system and any text."""

import json
from typing import Annotated, Literal

import typer

from jhu_robust.cli.measuring import (
    BITEXT,
    JsonOption,
    NaturalOption,
    read_bitext,
)
from jhu_robust.cli.options import (
    AllowCommandsOption,
    ColumnsOption,
    HardenOption,
    SeedOption,
    SettingsOption,
    SystemArgument,
    SystemPairOption,
    ThreadsOption,
    WithoutOption,
    parse_hardening,
    parse_settings,
)
from jhu_robust.cli.wording import aligned

app = typer.Typer(
    help="Measure a system under noise or domain shift.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def noise(
    system: SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
    natural: NaturalOption = None,
    seed: SeedOption = 1,
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
    pair: SystemPairOption = None,
    allow_commands: AllowCommandsOption = False,
    harden: HardenOption = None,
    without: WithoutOption = None,
    settings: SettingsOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Measure BLEU at ten levels of each kind of noise, and fit how fast it falls."""
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.noise_sensitivity import noise_sensitivity
    from jhu_robust.evaluation.system_scoring import scoring_for
    from jhu_robust.studies.settings import NoiseStudy
    from jhu_robust.system import System
    from jhu_robust.text.noise import read_word_list

    translator, words = (
        System(
            system,
            threads=threads,
            pair=pair,
            allow_commands=allow_commands,
            harden=parse_hardening(harden, without),
            settings=parse_settings(settings),
        ),
        read_word_list(natural) if natural else None,
    )
    pairs = list(read_bitext(test, translator.pair, columns))
    levels, (scoring, kytea) = NoiseStudy().levels_by_kind(bool(words)), scoring_for(translator)
    with translator, display() as progress:
        translator.ensure_installed(progress.say)
        found = noise_sensitivity(
            translator, pairs, levels, scoring, seed=seed, words=words, kytea=kytea, listener=progress
        )
    rows = [["noise", "beta", "95% interval", "BLEU at the highest level"]] + [
        [
            each["kind"],
            f"{each['beta']:.1f}",
            "{:.1f} to {:.1f}".format(*each["beta_ci"]),
            f"{each['bleu'][-1]:.1f}",
        ]
        for each in found["kinds"]
    ]
    legend = (
        f"Clean BLEU is {found['clean']:.1f}. "
        "A beta of -100 means that each percentage point of noise costs one BLEU point."
    )
    typer.echo(json.dumps(found, indent=1) if as_json else f"{aligned(rows)}\n\n{legend}")


@app.command()
def domains(
    system: SystemArgument,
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
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
    pair: SystemPairOption = None,
    allow_commands: AllowCommandsOption = False,
    harden: HardenOption = None,
    without: WithoutOption = None,
    settings: SettingsOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Measure BLEU in each test domain, with the share of unseen words and the perplexity of its source."""
    from jhu_robust.cli.progress import display
    from jhu_robust.evaluation.domain_distance import choose_estimator, domain_distance
    from jhu_robust.evaluation.system_scoring import own_kytea_folder, scoring_for
    from jhu_robust.metrics import corpus_bleu
    from jhu_robust.system import System
    from jhu_robust.text.tokenizers import side_tokenizer

    translator = System(
        system,
        threads=threads,
        pair=pair,
        allow_commands=allow_commands,
        harden=parse_hardening(harden, without),
        settings=parse_settings(settings),
    )
    languages, (scoring, kytea) = translator.pair, scoring_for(translator)
    kytea_folder = own_kytea_folder(translator)
    tokenize = side_tokenizer(
        "kytea" if kytea_folder else "moses", languages.source, True, kytea_folder
    ).tokenize

    tests = {bitext: list(read_bitext(bitext, languages, columns)) for bitext in test}
    found = domain_distance(
        lambda: (
            tokenize(source) for bitext in train for source, _ in read_bitext(bitext, languages, columns)
        ),
        {bitext: [tokenize(source) for source, _ in pairs] for bitext, pairs in tests.items()},
        choose_estimator(estimator),
    )
    with translator, display() as progress:
        translator.ensure_installed(progress.say)
        bleu = {}
        for bitext, pairs in tests.items():
            sources, references = zip(*pairs, strict=True)
            translations = list(translator.translate(sources, listener=progress))
            bleu[bitext] = corpus_bleu(translations, references, scoring, kytea=kytea)
    rows = [["BLEU", "% unseen", "perplexity", "test set"]] + [
        [f"{bleu[row['test']]:.1f}", f"{row['unseen']:.1f}", f"{row['perplexity']:,.0f}", row["test"]]
        for row in found
    ]
    scored = [{**row, "bleu": bleu[row["test"]]} for row in found]
    typer.echo(json.dumps(scored, indent=1) if as_json else aligned(rows))
