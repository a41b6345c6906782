"""`jhu-robust wrap`: a model from stock Sockeye, as a system."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli.options import PairOption


def wrap(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder from Sockeye 1.18 or 3.")],
    subwords: Annotated[
        list[Path],
        typer.Argument(
            metavar="SUBWORDS [SUBWORDS]",
            help="BPE codes or a SentencePiece model: one for both languages, or one for each.",
        ),
    ],
    pair: PairOption,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SYSTEM", help="A new folder.")],
    tokenizer: Annotated[
        Literal["moses", "kytea", "none"] | None,
        typer.Option(help="What came before the subwords. Default: moses for BPE, or kytea in Japanese."),
    ] = None,
    kytea: Annotated[
        str | None, typer.Option(metavar="PATH", help="The KyTea model that was used, or `default`.")
    ] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: MODEL/params.best.")] = None,
    escaped: Annotated[
        bool | None,
        typer.Option(help="Whether its text had Moses's `&apos;`. Default: as its vocabulary shows."),
    ] = None,
    lower_case: Annotated[
        bool | None, typer.Option(help="Whether its text was lower-cased. Default: as its vocabulary shows.")
    ] = None,
) -> None:
    """Make a system of an existing Sockeye model and its subword files."""
    from jhu_robust.cli.kytea import open_model
    from jhu_robust.system.wrapping import wrap_model

    segmenter = kytea and open_model(None if kytea == "default" else Path(kytea), "Give --kytea its file.")
    system = wrap_model(
        model,
        subwords,
        pair,
        output,
        tokenizer=tokenizer,
        kytea=segmenter.model if segmenter else None,
        weights=weights,
        escaped=escaped,
        lower_case=lower_case,
        announce=partial(typer.echo, err=True),
    )
    shape, stages = system.description.models[0], system.text.stages
    typer.echo(
        f"{output}: {system.pair}, {shape.encoder_layers}+{shape.decoder_layers} layers of {shape.size}, "
        f"engine {system.description.engine}, tokenizer {stages.tokenizer}, subwords {stages.subwords}"
    )
    for side in (system.text.source, system.text.target):
        assert side.conventions
        escapes = "with" if side.conventions.escaped else "without"
        case = "in lower case" if side.conventions.lower_case else "cased"
        typer.echo(f"  {side.language}: {case}, {escapes} Moses's escapes")
