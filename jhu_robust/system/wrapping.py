"""Makes a system of a model that stock Sockeye 1.18 or 3 has trained."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import AdoptJob, ExportJob, TokenFiles
from jhu_robust.engines.model_files import CONFIG, VERSION, VOCABULARIES, WEIGHTS, Vocabularies
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.engines.stock_config import read_stock_config
from jhu_robust.engines.streaming import RESERVED
from jhu_robust.errors import InputError, suggestion
from jhu_robust.files import require_unused, written_aside
from jhu_robust.languages import Pair, is_japanese
from jhu_robust.notices import LOGGER
from jhu_robust.system.description import EXPORTED, TEXT, Description, model_folder
from jhu_robust.system.system import System
from jhu_robust.text.importing import SubwordFile, import_pipeline, refuse_larger_subwords
from jhu_robust.text.settings import TokenizerName


def wrap_model(
    model: Path | str,
    subwords: Sequence[Path | str],
    pair: Pair | str,
    output: Path | str,
    *,
    tokenizer: TokenizerName | None = None,
    kytea: Path | str | None = None,
    weights: Path | str | None = None,
    escaped: bool | None = None,
    lower_case: bool | None = None,
    check_subwords: bool = True,
    announce: Callable[[str], None] = LOGGER.warning,
) -> System:
    """Makes a system in the folder `output` of a model that stock Sockeye has trained. `model` is only read.

    `subwords` is one file of BPE codes or one SentencePiece model, or the source's and the target's.
    `tokenizer` is what came before them. By default that is nothing before SentencePiece, and before BPE it
    is Moses, or for Japanese the model `kytea`. `escaped` and `lower_case` are by default read off the
    vocabularies. With `check_subwords`, a SentencePiece model is refused if the model lacks many of its
    pieces.
    """
    model, output, languages = Path(model), Path(output), Pair.parse(str(pair))
    kytea, weights = (Path(each) if each else None for each in (kytea, weights))
    require_unused(output)
    if isinstance(subwords, str | Path) or len(subwords) not in (1, 2):
        raise InputError("Give a list of one subword file for both languages, or of one for each.")
    _require_files(model, [VERSION, CONFIG, *VOCABULARIES, *([] if weights else [WEIGHTS])])
    if weights and not weights.is_file():
        raise InputError(f"There is no file {weights}.")
    stock = read_stock_config(model)
    vocabularies = [list(side)[len(RESERVED) :] for side in Vocabularies.of_model(model)]
    files = [SubwordFile.read(Path(subwords[side])) for side in (0, -1)]
    tokenizer = _checked_tokenizer(tokenizer, files[0], languages, kytea)
    engine = get_engine(stock.engine)
    given = {"escaped": escaped, "lower_case": lower_case}
    stated = {name: value for name, value in given.items() if value is not None}
    with written_aside(output) as folder:
        text = import_pipeline(folder / TEXT, languages, files, vocabularies, tokenizer, kytea, stated)
        if check_subwords:
            refuse_larger_subwords(files, vocabularies)
        engine.ensure_installed(announce)
        adoption = AdoptJob(
            weights=weights or model / WEIGHTS,
            model=stock.model,
            statistics=stock.statistics,
            vocabularies=TokenFiles(text.source.vocabulary_file, text.target.vocabulary_file),
            output=folder / model_folder(0),
        )
        engine.adopt(adoption)
        if exported := "export" in engine.abilities:
            engine.export(ExportJob(model=adoption.output, output=folder / EXPORTED))
        Description(
            name=output.resolve().name,
            engine=engine.name,
            models=(stock.model,),
            decoding=DecodingSettings(),
            exported=exported,
        ).write(folder)
    return System(output)


def _require_files(model: Path, names: Sequence[str]) -> None:
    for file in (model / name for name in names):
        remedy = " Name the checkpoint with --weights." if file.name == WEIGHTS else ""
        if not Path(os.path.realpath(file)).is_relative_to(model.resolve()):
            raise InputError(f"{file} is a link that leads out of the model's folder.{remedy}")
        if not file.is_file():
            raise InputError(f"{model} is not a Sockeye model: it has no {file.name}.{remedy}")


def _checked_tokenizer(
    given: TokenizerName | None, subwords: SubwordFile, pair: Pair, kytea: Path | None
) -> TokenizerName:
    if given not in (None, *get_args(TokenizerName)):
        raise InputError(
            f"There is no tokenizer '{given}'. {suggestion(str(given), get_args(TokenizerName))}"
        )
    has_japanese = any(map(is_japanese, pair))
    usual: TokenizerName = "none" if subwords.method == "sentencepiece" else "moses"
    tokenizer = given or ("kytea" if kytea or (has_japanese and usual == "moses") else usual)
    if tokenizer == "kytea" and not has_japanese:
        raise InputError(f"KyTea is for Japanese, but neither language of {pair} is Japanese.")
    if tokenizer == "kytea" and not kytea:
        raise InputError("Give --kytea the model that segmented the Japanese, or choose another --tokenizer.")
    if tokenizer != "kytea" and kytea:
        raise InputError(f"A KyTea model is of no use to the tokenizer '{tokenizer}'.")
    return tokenizer
