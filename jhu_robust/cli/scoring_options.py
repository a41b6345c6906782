"""What the commands that score have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jhu_robust.cli.kytea import MODEL_HELP, open_model
from jhu_robust.cli.options import parse_names
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import require_writable
from jhu_robust.languages import Pair, is_japanese

if TYPE_CHECKING:
    from jhu_robust.metrics import ScoringSettings
    from jhu_robust.text.kytea import KyTea

TokenizeOption = Annotated[
    str | None,
    typer.Option(
        "--tokenize",
        metavar="NAME",
        help="The tokeniser for BLEU: intl, 13a, char, zh, none, ja-mecab or ko-mecab. "
        "The default follows the target language.",
    ),
]
KyTeaOption = Annotated[
    Path | None,
    typer.Option(
        "--kytea",
        metavar="PATH",
        help="Segment Japanese with this model before BLEU, or give `none` if it is segmented already. "
        f"{MODEL_HELP}",
    ),
]
SystemsOption = Annotated[
    list[str] | None,
    typer.Option("--system", metavar="NAME", help="Score only this system. May be repeated."),
]
TranslatorOption = Annotated[
    str | None, typer.Option("--translator", metavar="NAME", help="Use only this translator's references.")
]
MetricsOption = Annotated[
    str | None,
    typer.Option(
        "--metrics",
        metavar="NAMES",
        help="Metrics to add to BLEU and chrF, with commas between: chrf++, ter, terms, bertscore, comet or "
        "comet-qe.",
    ),
]
ScoringOption = Annotated[
    list[str] | None,
    typer.Option(
        "--scoring",
        metavar="KEY=VALUE",
        help="A setting of the metrics, such as comet_model=NAME or resamples=10000.",
    ),
]
DomainsOption = Annotated[
    Path | None,
    typer.Option(
        "--domains", metavar="FILE", help="A list with the domain of each segment, such as WMT's en-de.docs."
    ),
]
NoiseOption = Annotated[
    Path | None,
    typer.Option(
        "--noise", metavar="FILE", help="The kinds of noise in each segment, such as RoCS-MT's annotations."
    ),
]


def parse_metrics(text: str | None) -> list[str]:
    """A metric may also be written as tables show it, such as `chrF++`."""
    from jhu_robust.metrics.registry import METRICS, further_metrics, require_usable

    names = list(
        dict.fromkeys(name if name in METRICS.names() else name.lower() for name in parse_names(text))
    )
    require_usable(further_metrics(names))
    return names


def parse_scoring(tokenize: str | None, written: list[str] | None) -> "ScoringSettings":
    from pydantic import ValidationError

    from jhu_robust.metrics import ScoringSettings

    given = {"tokenize": tokenize} if tokenize else {}
    for key, has_value, value in (each.partition("=") for each in written or ()):
        if key not in ScoringSettings.model_fields:
            raise InputError(f"--scoring has no key '{key}'. {suggestion(key, ScoringSettings.model_fields)}")
        if not (has_value and value):
            raise InputError(f"--scoring {key}: write KEY=VALUE, such as resamples=10000.")
        if key == "tokenize" and tokenize not in (None, value):
            raise InputError(f"--tokenize {tokenize} contradicts --scoring tokenize={value}. Give only one.")
        given[key] = value
    try:
        return ScoringSettings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        option = "--tokenize" if first["loc"] == ("tokenize",) else f"--scoring {first['loc'][0]}"
        raise InputError(f"{option}: {first.get('ctx', {}).get('error', first['msg'])}") from error


def segmenter(model: Path | None, settings: "ScoringSettings", pair: Pair) -> "KyTea | None":
    """The KyTea model for a Japanese target."""
    if str(model) == "none":
        return None
    if not (model or settings.needs_kytea(pair.target)):
        return None
    if not is_japanese(pair.target):
        raise InputError(f"--kytea segments Japanese output, but {pair} translates into {pair.target}.")
    return open_model(
        model,
        "Give --kytea a model or a run that has one, or `--kytea none` for text that is segmented already. "
        "`--tokenize char` needs no model.",
    )


def require_outputs(
    outputs: Sequence[Path], suffixes: Sequence[str], inputs: Sequence[Path | None] = ()
) -> None:
    """Checks the files to write before any work is done."""
    for output in outputs:
        if output.suffix.lower() not in suffixes or output.is_dir():
            raise InputError(f"{output} must be the name of a file that ends in {' or '.join(suffixes)}.")
        if any(each and each.resolve() == output.resolve() for each in inputs):
            raise InputError(f"{output} is one of the inputs, and would be replaced. Choose another name.")
    require_writable(*outputs)
