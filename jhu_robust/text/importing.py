"""Makes a text pipeline of subword files that were learned elsewhere."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jhu_robust.corpus import read_lines
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.text.conventions import Conventions, is_text
from jhu_robust.text.pipeline import TextPipeline, side_stems, subword_class
from jhu_robust.text.settings import SubwordMethod, TextStages, TokenizerName

# A vocabulary may hold a few tokens of its own, such as tags.
_LEAST_SHARE_KNOWN = 0.9
_LARGEST_SHARE_UNKNOWN = 0.2
_NEWEST_CODES = "#version: 0.2"
_VERSION = re.compile(r"#version: 0\.[12]")


class SubwordFile(NamedTuple):
    path: Path
    method: SubwordMethod
    content: bytes
    units: frozenset[str]
    """Without BPE's marks."""

    @classmethod
    def read(cls, path: Path) -> "SubwordFile":
        # Each SentencePiece model starts with its first piece, and names its unknown one.
        if (content := path.read_bytes()).startswith(b"\n") and b"\x18\x02" in content:
            return cls(path, "sentencepiece", content, _pieces(path, content))
        return cls(path, "bpe", *_codes(path))


def _pieces(path: Path, content: bytes) -> frozenset[str]:
    import sentencepiece

    try:
        model = sentencepiece.SentencePieceProcessor(model_proto=content)
    except RuntimeError as error:
        raise InputError(f"{path} is not a complete SentencePiece model.") from error
    return frozenset(map(model.id_to_piece, range(len(model))))


def _codes(path: Path) -> tuple[bytes, frozenset[str]]:
    """As subword-nmt writes them, or fastBPE, which adds each merge's count."""
    lines = [line.strip(" ") for line in read_lines(path)]
    header = lines[:1] if lines and _VERSION.fullmatch(lines[0]) else []
    merges = []
    for number, line in enumerate(lines[len(header) :], len(header) + 1):
        fields = line.split(" ")
        if len(fields) == 3 and fields[2].isdecimal():
            header = [_NEWEST_CODES]
        elif len(fields) != 2 and line:
            raise InputError(
                f"{path}, line {number}, is not a merge of two units. "
                "Give the codes of subword-nmt or fastBPE, or a SentencePiece .model file."
            )
        merges += [fields[:2]] * bool(line)
    if not merges:
        raise InputError(f"{path} holds no merges.")
    content = "".join(f"{line}\n" for line in [*header, *map(" ".join, merges)])
    return content.encode(), frozenset("".join(merge).removesuffix("</w>") for merge in merges)


def import_pipeline(
    folder: Path,
    pair: Pair,
    files: Sequence[SubwordFile],
    vocabularies: Sequence[Sequence[str]],
    tokenizer: TokenizerName,
    kytea: Path | None,
    stated: Mapping[str, bool] | None = None,
) -> TextPipeline:
    """`files` and `vocabularies` have one entry for each side. `stated` are conventions not to guess."""
    source, target = files
    if source.method != target.method:
        raise InputError(f"{source.path} is for {source.method}, but {target.path} for {target.method}.")
    one_vocabulary = vocabularies[0] == vocabularies[1]
    shared = one_vocabulary and source.content == target.content
    stages = TextStages(tokenizer=tokenizer, subwords=source.method, shared=shared)
    sides = zip(pair, files, vocabularies, side_stems(folder, stages), strict=True)
    for language, file, vocabulary, stem in sides:
        units = source.units | target.units if one_vocabulary else file.units
        _refuse_another_models(file, units, vocabulary, language)
        write_lines(stem.with_suffix(".vocab"), vocabulary)
        stem.with_suffix(subword_class(file.method).suffix).write_bytes(file.content)
    first, second = (
        Conventions.of(vocabulary, tokenizer != "none").model_copy(update=stated)
        for vocabulary in vocabularies
    )
    return TextPipeline.around(folder, pair, stages, kytea, (first, second))


def refuse_larger_subwords(files: Sequence[SubwordFile], vocabularies: Sequence[Sequence[str]]) -> None:
    """A larger SentencePiece model of the same text gives all of the model's tokens, and many more."""
    known = {token for vocabulary in vocabularies for token in vocabulary}
    for file in dict.fromkeys(each for each in files if each.method == "sentencepiece"):
        pieces = set(filter(is_text, file.units))
        if len(unknown := pieces - known) > _LARGEST_SHARE_UNKNOWN * len(pieces):
            raise InputError(
                f"The model does not know {len(unknown):,} of the {len(pieces):,} pieces of {file.path}. "
                "Was it trained with a smaller SentencePiece model? If this is the right file, "
                "add --no-check-subwords."
            )


def _refuse_another_models(
    file: SubwordFile, units: frozenset[str], vocabulary: Sequence[str], language: str
) -> None:
    """They would give fluent nonsense."""
    longer = [unit for token in filter(is_text, vocabulary) if len(unit := token.removesuffix("@@")) > 1]
    if file.method == "sentencepiece":
        # It makes one token of a run of characters that it does not know.
        characters = set("".join(filter(is_text, units)))
        longer = [unit for unit in longer if not characters.isdisjoint(unit)]
    unknown = [unit for unit in longer if unit not in units]
    if len(unknown) > (1 - _LEAST_SHARE_KNOWN) * len(longer):
        raise InputError(
            f"{file.path} does not match the model's {language} vocabulary: it cannot produce "
            f"{len(unknown):,} of that side's {len(longer):,} tokens, such as '{unknown[0]}'. If each "
            "language has its own file, give the source's file first."
        )
