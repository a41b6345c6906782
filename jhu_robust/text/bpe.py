"""Byte-pair encoding (Sennrich et al. 2016), by subword-nmt."""

import io
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stderr
from functools import lru_cache
from pathlib import Path

from subword_nmt.apply_bpe import BPE

from jhu_robust.errors import InputError
from jhu_robust.text.settings import SamplingSettings, TextSettings
from jhu_robust.text.subwords import Corpus, Subwords, escape, unescape

_CONTINUES = "@@"
_CACHED_WORDS = 500_000


class BytePairEncoding(Subwords):
    suffix = ".bpe"

    def __init__(self, model: Path, vocabulary: Sequence[str]) -> None:
        # Given the vocabulary, a unit that only ever occurred inside longer ones is split again, not unknown.
        self._bpe = BPE(io.StringIO(model.read_bytes().decode()), vocab=set(vocabulary))
        if self._bpe.version == (0, 1):  # it would split the end of a word off as an empty unit
            self._bpe.vocab = None
        self._split_word = lru_cache(_CACHED_WORDS)(self._segment_word)

    @classmethod
    def learn(cls, corpus: Corpus, settings: TextSettings, model: Path) -> list[str]:
        from subword_nmt.learn_bpe import learn_bpe

        words = Counter(word for line in corpus() for word in escape(line).split())
        codes = io.StringIO()
        if any(len(word) > 1 for word in words):
            with redirect_stderr(io.StringIO()):
                learn_bpe(
                    (f"{word} {count}" for word, count in words.items()), codes, settings.size, is_dict=True
                )
        if codes.getvalue().count("\n") < 2:
            raise InputError(
                "The training text is too small to learn BPE from: no two characters recur together."
            )
        model.write_bytes(codes.getvalue().encode())

        unrestricted = cls(model, ())
        tokens: Counter[str] = Counter()
        for word, count in words.items():
            for token in unrestricted._segment_word(word):
                tokens[token] += count
        for character in {*"".join(words), *settings.markers}:
            tokens.update({character: 0, character + _CONTINUES: 0})
        return sorted(tokens, key=lambda token: (-tokens[token], token))

    def split(self, text: str) -> list[str]:
        return [token for word in escape(text).split() for token in self._split_word(word)]

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        state = random.getstate()
        random.seed(seed)  # subword-nmt draws from the global generator
        try:
            return [self._bpe.segment_tokens(escape(text).split(), settings.dropout) for text in texts]
        finally:
            random.setstate(state)
            self._bpe.cache.clear()

    def join(self, tokens: Sequence[str]) -> str:
        pieces = (t.removesuffix(_CONTINUES) if t.endswith(_CONTINUES) else t + " " for t in tokens)
        return unescape("".join(pieces).removesuffix(" "))

    def _segment_word(self, word: str) -> list[str]:
        # subword-nmt's own cache has no bound, and it stores sampled segmentations as if they were the best.
        self._bpe.cache.clear()
        return list(self._bpe.segment_tokens([word]))
