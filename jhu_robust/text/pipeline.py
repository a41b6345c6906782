"""A language pair's learned text processing, stored as a folder."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from jhu_robust.files import read_versioned, sha256, stored_lines, write_json, write_lines
from jhu_robust.languages import Pair
from jhu_robust.text.settings import TextSettings
from jhu_robust.text.subwords import Corpus, Subwords, subword_class
from jhu_robust.text.tokenizers import Tokenizer, make_tokenizer

_FORMAT = 1


class Side:
    """Raw text to tokens and back, for one language."""

    def __init__(self, language: str, settings: TextSettings, stem: Path) -> None:
        self.language = language
        self.vocabulary_file = stem.with_suffix(".vocab")
        """One token a line, without the engine's reserved ones."""
        self._settings = settings
        self._stem = stem

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return make_tokenizer(self._settings.tokenizer, self.language)

    @cached_property
    def subwords(self) -> Subwords:
        method = subword_class(self._settings.subwords)
        return method(self._stem.with_suffix(method.suffix), list(stored_lines(self.vocabulary_file)))

    def encode(self, text: str) -> list[str]:
        return self.subwords.split(self.tokenizer.tokenize(text))

    def decode(self, tokens: Sequence[str]) -> str:
        # A model can spell a line break in bytes, which would shift every later line.
        return " ".join(self.tokenizer.detokenize(self.subwords.join(tokens)).splitlines()).strip()


class TextPipeline:
    def __init__(self, folder: Path) -> None:
        stored = read_versioned(folder / "text.json", _FORMAT)
        self.folder = folder
        self.pair = Pair.parse(stored["pair"])
        self.settings = TextSettings.model_validate(stored["settings"])
        source, target = ("shared", "shared") if self.settings.shared else ("source", "target")
        self.source = Side(self.pair.source, self.settings, folder / source)
        self.target = Side(self.pair.target, self.settings, folder / target)

    def checksums(self) -> dict[str, str]:
        return {path.name: sha256(path) for path in self.folder.glob("[!.]*")}

    @classmethod
    def learn(
        cls, folder: Path, pair: Pair, settings: TextSettings, source: Corpus, target: Corpus
    ) -> "TextPipeline":
        """`source` and `target` have been through the tokenizer already."""
        folder.mkdir(parents=True, exist_ok=True)
        corpora: dict[str, Corpus] = {"source": source, "target": target}
        if settings.shared:
            corpora = {"shared": lambda: chain(source(), target())}
        method = subword_class(settings.subwords)
        for stem, corpus in corpora.items():
            write_lines(
                folder / f"{stem}.vocab", method.learn(corpus, settings, folder / (stem + method.suffix))
            )
        stored = {
            "format": _FORMAT,
            "pair": str(pair),
            "settings": settings.model_dump(exclude_defaults=True),
        }
        write_json(folder / "text.json", stored)
        return cls(folder)
