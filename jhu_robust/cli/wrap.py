"""`jhu-robust wrap`: a model from stock Sockeye, a pretrained model or a command, as a system."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from jhu_robust.cli import options
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair


def wrap(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL",
            help="The folder of a model from Sockeye 1.18 or 3, or else hf:NAME, the folder of a "
            "Transformers model, api:URL, or cmd:COMMAND.",
        ),
    ],
    pair: options.PairOption,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="SYSTEM", help="The system's folder. It must not exist yet."),
    ],
    subwords: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SUBWORDS]...",
            help="For Sockeye, BPE codes or a SentencePiece model: one for both languages, or one for each.",
        ),
    ] = None,
    tokenizer: Annotated[
        Literal["moses", "kytea", "none"] | None,
        typer.Option(
            help="The tokenizer that was applied before the subwords. "
            "Default: moses for BPE, or kytea for BPE in Japanese."
        ),
    ] = None,
    kytea: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="The KyTea model that segmented the training text, or `default` for KyTea's own.",
        ),
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The checkpoint to use. Default: MODEL/params.best.")
    ] = None,
    escaped: Annotated[
        bool | None,
        typer.Option(
            help="Whether the training text had Moses's escapes, such as `&apos;`. "
            "Default: inferred from the vocabulary."
        ),
    ] = None,
    lower_case: Annotated[
        bool | None,
        typer.Option(
            help="Whether the training text was lower-cased. Default: inferred from the vocabulary."
        ),
    ] = None,
    check_subwords: Annotated[
        bool, typer.Option(help="Refuse a SentencePiece model if the model lacks over a fifth of its pieces.")
    ] = True,
    settings: options.SettingsOption = None,
    harden: options.HardenOption = None,
    without: options.WithoutOption = None,
    word_lists: options.WordListOption = None,
) -> None:
    """Turn a Sockeye model and its subword files, a pretrained model, a server or a command into a system.

    If MODEL is a system already, it is copied, with hardening as --harden, --without and --word-list say.
    """
    from jhu_robust.cli.kytea import open_model
    from jhu_robust.system import System
    from jhu_robust.system.arguments import shown_name
    from jhu_robust.system.description import Description
    from jhu_robust.system.outside import is_from_outside, store, store_again
    from jhu_robust.system.wrapping import wrap_model
    from jhu_robust.text.settings import hardening

    asked = options.parse_hardening(harden, without, word_lists)
    hardened = hardening(asked)
    if is_from_outside(model) or Description.is_in(Path(model)):
        if subwords or tokenizer or kytea or weights or escaped is not None or lower_case is not None:
            raise InputError(
                f"{shown_name(model)} has its own text processing. Give only --pair, --set, --harden and -o."
            )
        if is_from_outside(model):
            store(model, Pair.parse(pair), output, options.parse_settings(settings), hardened)
        else:
            opened = System(model, pair=pair, settings=options.parse_settings(settings), harden=asked)
            store_again(Path(model), output, opened.description.harden)
        typer.echo(f"{output}: {pair}, {System(output).in_words}")
        return
    if settings:
        raise InputError("--set is for a pretrained model, a server or a command.")
    segmenter = kytea and open_model(
        None if kytea == "default" else Path(kytea), "Name the model's file with --kytea."
    )
    system = wrap_model(
        model,
        subwords or [],
        pair,
        output,
        tokenizer=tokenizer,
        kytea=segmenter.model if segmenter else None,
        weights=weights,
        escaped=escaped,
        lower_case=lower_case,
        check_subwords=check_subwords,
        announce=partial(typer.echo, err=True),
    )
    if hardened is not None:
        system.description.model_copy(update={"harden": hardened}).write(output)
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
