"""Training a KyTea model from segmented text, and measuring it."""

import ctypes
import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

import regex

from jhu_robust.errors import InputError
from jhu_robust.files import write_lines, written_aside
from jhu_robust.temporary import temporary_file
from jhu_robust.text.kytea.segmenter import KyTea

# The wheel has no train-kytea, but it exports the function that reads that program's arguments.
_PARSE_ARGUMENTS = "_ZN5kytea11KyteaConfig21parseTrainCommandLineEiPPKc"
_L1_LOGISTIC_REGRESSION = "6"
_JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"


def train_model(segmented: Iterable[str], model: Path) -> int:
    """Returns the number of sentences."""
    import Mykytea

    sentences = [words for line in segmented if (words := _words(line))]
    _refuse_unsegmented(sentences)
    with temporary_file() as corpus, written_aside(model) as aside:
        write_lines(corpus, (re.sub(r"[\\/&]", r"\\\g<0>", " ".join(words)) for words in sentences))
        options = ["-full", corpus, "-model", aside, "-notags", "-solver", _L1_LOGISTIC_REGRESSION]
        arguments = [os.fsencode(str(argument)) for argument in ("train-kytea", *options, "-debug", "0")]
        trainer = Mykytea.Kytea()
        parse = getattr(ctypes.CDLL(Mykytea._Mykytea.__file__), _PARSE_ARGUMENTS)
        configuration = ctypes.c_void_p(int(trainer.getConfig()))
        parse(configuration, len(arguments), (ctypes.c_char_p * len(arguments))(*arguments))
        # Its solver shuffles with the C library's generator, and the model's checksum is in every signature.
        ctypes.CDLL(None).srand(1)
        trainer.trainAll()
    return len(sentences)


def word_f1(kytea: KyTea, segmented: Iterable[str]) -> float:
    """In percent. A word is right if both of its ends are."""
    right = found = wanted = 0
    for words in filter(None, map(_words, segmented)):
        ours, theirs = _spans(kytea.words("".join(words))), _spans(words)
        right, found, wanted = right + len(ours & theirs), found + len(ours), wanted + len(theirs)
    if not wanted:
        raise InputError("The text to test KyTea on is empty.")
    return 200 * right / (found + wanted)


def _words(line: str) -> list[str]:
    """An ideographic space is a word to KyTea."""
    return re.findall(r"[^ \xa0\x00-\x1f]+", unicodedata.normalize("NFC", line))


def _spans(words: list[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


def _refuse_unsegmented(sentences: list[list[str]]) -> None:
    """KyTea would learn never to cut, or always to, without a word."""
    text = "\n".join(map(" ".join, sentences))
    cut, joined = (len(regex.findall(f"{_JAPANESE}(?={gap}{_JAPANESE})", text)) for gap in (" ", ""))
    if min(cut, joined) <= 0.05 * (cut + joined):
        raise InputError(
            "KyTea learns from Japanese with a space between words, such as `猫 が 寝 て い る`. "
            f"In this text {cut:,} of {cut + joined:,} pairs of neighbouring Japanese characters "
            "have a space between them."
        )
