"""SentencePiece's unigram model (Kudo and Richardson 2018), without its normalisation."""

import io
import math
import random
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path

import sentencepiece

from jhu_robust.errors import InputError
from jhu_robust.text.markers import BYTE_TOKENS, SPACE
from jhu_robust.text.settings import SamplingSettings, TextSettings
from jhu_robust.text.subwords import Corpus, Subwords, escape, unescape

# The learned model depends on the number of threads, and a result must not depend on resources.
_TRAINING_THREADS = 4

_WORD = re.compile(f"{SPACE}[^{SPACE}]*")
_CACHED_WORDS = 50_000

_Choices = tuple[list[int], list[float]]
"""Where a piece that ends at some position can start, and the cumulative weights of those starts."""


class SentencePiece(Subwords):
    suffix = ".spm"

    def __init__(self, model: Path, vocabulary: Sequence[str]) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model.read_bytes())
        self._vocabulary = frozenset(vocabulary)
        self._samplers: dict[float, UnigramSampler] = {}

    @classmethod
    def learn(cls, corpus: Corpus, settings: TextSettings, model: Path) -> list[str]:
        lines = characters = 0
        for line in filter(None, corpus()):
            lines, characters = lines + 1, characters + len(line)
        if not lines:
            raise InputError("There is no training text to learn SentencePiece from.")
        stride = math.ceil(max(lines / settings.max_lines, characters / settings.max_characters))
        sample = islice(filter(None, corpus()), 0, None, stride)
        learned = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=map(escape, sample),
                model_writer=learned,
                vocab_size=settings.size,
                hard_vocab_limit=not settings.allow_smaller,
                character_coverage=settings.character_coverage,
                byte_fallback=True,
                normalization_rule_name="identity",
                remove_extra_whitespaces=False,
                bos_id=-1,
                eos_id=-1,
                num_threads=_TRAINING_THREADS,
                minloglevel=2,
                user_defined_symbols=settings.markers,
            )
        except (RuntimeError, ValueError) as error:
            setting = "target_size" if settings.target_size and model.stem == "target" else "size"
            raise InputError(_explain(str(error), setting, settings.size)) from error
        model.write_bytes(learned.getvalue())
        processor = cls(model, ())._processor
        return [processor.id_to_piece(i) for i in range(len(processor)) if not processor.is_unknown(i)]

    def split(self, text: str) -> list[str]:
        return list(self._processor.encode(escape(text), out_type=str))

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        if settings.alpha not in self._samplers:
            model = self._processor
            pieces = (i for i in range(len(model)) if not (model.is_unknown(i) or model.is_byte(i)))
            scores = {model.id_to_piece(i): model.get_score(i) for i in pieces}
            if all(score.is_integer() for score in scores.values()):
                raise InputError(
                    "training.sampling needs a SentencePiece model of the unigram type, not BPE."
                )
            # A model from elsewhere may never have seen some of the pieces.
            scores = {piece: score for piece, score in scores.items() if piece in self._vocabulary}
            self._samplers[settings.alpha] = UnigramSampler(scores, settings.alpha)
        draw = random.Random(seed)
        return [self._samplers[settings.alpha].sample(escape(text), draw) for text in texts]

    def join(self, tokens: Sequence[str]) -> str:
        # Bytes that spell no character decode to U+FFFD. A real U+FFFD is still escaped at this point.
        return unescape(self._processor.decode_pieces(list(tokens)).replace("\ufffd", "")) if tokens else ""


def _explain(message: str, setting: str, size: int) -> str:
    if most := re.search(r"Vocabulary size too high.*<= (\d+)", message):
        return (
            f"The text setting `{setting}` is {size}, but the training text supports at most {most[1]} "
            f"SentencePiece pieces. Lower `{setting}`, or set `allow_smaller: true`."
        )
    if least := re.search(r"smaller than required_chars. \d+ vs (\d+)", message):
        return (
            f"The text setting `{setting}` is {size}, but the training text's characters and the 256 bytes "
            f"need {least[1]} SentencePiece pieces. Raise `{setting}`, or lower `character_coverage`."
        )
    return f"SentencePiece could not learn from the training text: {message}"


class UnigramSampler:
    """Draws a segmentation x with probability proportional to P(x)^alpha, as in Kudo 2018.

    SentencePiece has such a sampler, but salts its seed in each process, so a training could not be resumed.
    """

    def __init__(self, log_probabilities: Mapping[str, float], alpha: float) -> None:
        self._weights = {piece: alpha * value for piece, value in log_probabilities.items()}
        self._unknown_weight = min(self._weights.values()) - 10 * alpha
        self._longest = max(map(len, self._weights))
        self._lattice = lru_cache(_CACHED_WORDS)(self._filter_forward)

    def sample(self, text: str, draw: random.Random) -> list[str]:
        """No piece spans two words, so each word is drawn alone, from its end to its start."""
        tokens: list[str] = []
        for word in _WORD.findall(SPACE + text.replace(" ", SPACE) if text else ""):
            lattice, end, position = self._lattice(word), len(word), len(tokens)
            while end:
                starts, weights = lattice[end - 1]
                start = draw.choices(starts, cum_weights=weights)[0] if len(starts) > 1 else starts[0]
                piece, end = word[start:end], start
                known = piece in self._weights
                tokens[position:position] = [piece] if known else [BYTE_TOKENS[b] for b in piece.encode()]
        return tokens

    def _filter_forward(self, word: str) -> list[_Choices]:
        lattice, totals = [], [0.0]
        for end in range(1, len(word) + 1):
            paths = {end - 1: totals[-1] + self._unknown_weight}
            for start in range(max(0, end - self._longest), end):
                if (weight := self._weights.get(word[start:end])) is not None:
                    paths[start] = totals[start] + weight
            highest = max(paths.values())
            weights = list(accumulate(math.exp(path - highest) for path in paths.values()))
            lattice.append((list(paths), weights))
            totals.append(highest + math.log(weights[-1]))
        return lattice
