"""`jhu-robust measure`: the studies' measurements, for any system and any text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jhu_robust.cli.options import ColumnsOption, parse_columns
from jhu_robust.cli.wording import aligned
from jhu_robust.files import with_home

if TYPE_CHECKING:
    from jhu_robust.metrics import ScoringSettings
    from jhu_robust.system import System
    from jhu_robust.text.kytea import KyTea

app = typer.Typer(
    help="Measure a system under noise or domain shift.", no_args_is_help=True, rich_markup_mode=None
)

SystemArgument = Annotated[
    Path, typer.Argument(metavar="SYSTEM", help="Such as work/de-en-demo/systems/best.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print every figure, unrounded.")]
BITEXT = "One file with both sides, or SOURCE,TARGET."


@app.command()
def noise(
    system: SystemArgument,
    test: Annotated[str, typer.Option(metavar="BITEXT", help=BITEXT)],
    natural: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A word list, for natural noise.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 1,
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
) -> None:
    """BLEU at ten levels of each noise, and the fitted sensitivity."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import read_pairs
    from jhu_robust.evaluation.noise_sensitivity import noise_sensitivity
    from jhu_robust.studies.settings import NoiseStudy
    from jhu_robust.system import System
    from jhu_robust.text.noise import read_word_list

    translator, words = System(system), read_word_list(natural) if natural else None
    pairs = list(read_pairs(bitext_files(test), translator.pair, columns=parse_columns(columns)))
    levels, (scoring, kytea) = NoiseStudy().levels_by_kind(bool(words)), scoring_for(translator)
    with display() as progress:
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
    legend = f"Clean BLEU is {found['clean']:.1f}. A beta of -100 is one BLEU for each percentage point."
    typer.echo(json.dumps(found, indent=1) if as_json else f"{aligned(rows)}\n\n{legend}")


@app.command()
def domains(
    system: SystemArgument,
    train: Annotated[list[str], typer.Option(metavar="BITEXT", help=f"What it learned from. {BITEXT}")],
    test: Annotated[list[str], typer.Option(metavar="BITEXT", help="Once for each domain.")],
    estimator: Annotated[Literal["auto", "kenlm", "built-in"], typer.Option()] = "auto",
    columns: ColumnsOption = None,
    as_json: JsonOption = False,
) -> None:
    """BLEU in each test domain, with the share of unseen words and the perplexity of its source."""
    from jhu_robust.cli.progress import display
    from jhu_robust.corpus import read_pairs
    from jhu_robust.evaluation.domain_distance import choose_estimator, domain_distance
    from jhu_robust.metrics import corpus_bleu
    from jhu_robust.system import System
    from jhu_robust.text.tokenizers import side_tokenizer

    translator = System(system)
    pair, (scoring, kytea) = translator.pair, scoring_for(translator)
    name: Literal["kytea", "moses"] = "kytea" if translator.text.stages.tokenizer == "kytea" else "moses"
    tokenize = side_tokenizer(name, pair.source, True, translator.text.folder).tokenize

    def read(bitext: str) -> Iterator[tuple[str, str]]:
        files = bitext_files(bitext)
        return read_pairs(files, pair, columns=parse_columns(columns) if len(files) == 1 else None)

    tests = {bitext: list(read(bitext)) for bitext in test}
    found = domain_distance(
        lambda: (tokenize(source) for bitext in train for source, _ in read(bitext)),
        {bitext: [tokenize(source) for source, _ in pairs] for bitext, pairs in tests.items()},
        choose_estimator(estimator),
    )
    with display() as progress:
        translator.ensure_installed(progress.say)
        for row, pairs in zip(found, tests.values(), strict=True):
            sources, references = zip(*pairs, strict=True)
            translations = list(translator.translate(sources, listener=progress))
            row["bleu"] = corpus_bleu(translations, references, scoring, kytea=kytea)
    rows = [["BLEU", "% unseen", "perplexity", "test set"]] + [
        [f"{row['bleu']:.1f}", f"{row['unseen']:.1f}", f"{row['perplexity']:,.0f}", row["test"]]
        for row in found
    ]
    typer.echo(json.dumps(found, indent=1) if as_json else aligned(rows))


def bitext_files(bitext: str) -> list[Path]:
    return [Path(bitext)] if Path(bitext).exists() else list(map(with_home, bitext.split(",")))


def scoring_for(system: "System") -> tuple["ScoringSettings", "KyTea | None"]:
    """Japanese is segmented by the system's own KyTea model, or else into characters."""
    from jhu_robust.metrics import ScoringSettings
    from jhu_robust.text.kytea import KyTea, model_in

    settings = ScoringSettings()
    if not settings.needs_kytea(system.pair.target):
        return settings, None
    if system.text.stages.tokenizer == "kytea":
        return settings, KyTea(model_in(system.text.folder))
    return ScoringSettings(tokenize="char"), None
