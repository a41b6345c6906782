"""A language pair's learned text processing, stored as a folder."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from jhu_robust.files import link_or_copy, sha256, stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.settings import StoredSettings
from jhu_robust.text.casing import InlineCasing, mark_case
from jhu_robust.text.conventions import Conventions, WithConventions
from jhu_robust.text.kytea.segmenter import SUFFIX, KyTea
from jhu_robust.text.markers import TAG_SIGN, TERM_MARKERS
from jhu_robust.text.settings import SubwordMethod, TextSettings, TextStages
from jhu_robust.text.stages.choice import Model, Preparation, stage_list
from jhu_robust.text.stages.rare_words import read_lexicon, write_lexicon
from jhu_robust.text.stages.stage import Stage, training_text
from jhu_robust.text.subwords import Characters, Corpus, Segmenter, Subwords
from jhu_robust.text.tokenizers import Tokenizer, WithTerms, side_tokenizer

_FILE = "text.json"
_LEXICON = "source.words"


class _Description(StoredSettings):
    pair: str
    stages: TextStages
    conventions: tuple[Conventions, Conventions] | None = None
    """Of each side, if the subwords were learned elsewhere."""


class Side:
    """Raw text to tokens and back, for one language."""

    def __init__(
        self,
        language: str,
        stages: TextStages,
        stem: Path,
        is_source: bool,
        conventions: Conventions | None = None,
        of_terms: "Side | None" = None,
    ) -> None:
        """`of_terms` is the side in whose language the inline terms are, if there are any."""
        self._of_terms = of_terms
        self.language = language
        self.vocabulary_file = stem.with_suffix(".vocab")
        """The file that lists the vocabulary, one token a line, without the engine's reserved tokens."""
        self._stages = stages
        self._is_source = is_source
        self._stem = stem
        self.conventions = conventions

    @cached_property
    def tokenizer(self) -> Tokenizer:
        stages = self._stages
        own = side_tokenizer(
            stages.tokenizer,
            self.language,
            self._is_source,
            self._stem.parent,
            stages.protect,
            stages.faithful,
        )
        return (
            WithTerms(own, self._of_terms.tokenizer) if self._of_terms and stages.tokenizer != "none" else own
        )

    @cached_property
    def subwords(self) -> Segmenter:
        method = subword_class(self._stages.subwords)
        model = method(self._stem.with_suffix(method.suffix), list(stored_lines(self.vocabulary_file)))
        if self.conventions:
            return WithConventions(model, self.conventions)
        return InlineCasing(model, self._stages.marker_gap) if self._stages.inline_casing else model

    def encode(self, text: str) -> list[str]:
        """Turns a line of raw text into the tokens that the model is given in training."""
        (hidden,) = self._for_training([text])
        return self.encode_hidden(hidden)

    @cached_property
    def _for_training(self) -> Callable[[list[str]], list[str]]:
        return for_training(self.language, self._stages.protect, self._stages.faithful)

    def encode_hidden(self, text: str) -> list[str]:
        """Works like `encode`, for a line whose protected spans are placeholders already."""
        return self.subwords.split(self.tokenizer.tokenize(text))

    def decode(self, tokens: Sequence[str]) -> str:
        """Turns tokens back into text. Placeholders are left in it."""
        of_sources = (TAG_SIGN, *TERM_MARKERS * self._stages.inline_terms)
        tokens = [token for token in tokens if not token.startswith(of_sources)]
        # A model can spell a line break in bytes, which would shift every later line.
        return " ".join(self.tokenizer.detokenize(self.subwords.join(tokens)).splitlines()).strip()


class TextPipeline:
    """The tokenizers and subword models of both languages, opened from the folder that a run has learned."""

    def __init__(self, folder: Path) -> None:
        stored = _Description.read_file(folder / _FILE)
        self.folder, self.pair, self.stages = folder, Pair.parse(stored.pair), stored.stages
        source, target = side_stems(folder, self.stages)
        of_source, of_target = stored.conventions or (None, None)
        self.target = Side(self.pair.target, self.stages, target, is_source=False, conventions=of_target)
        of_terms = self.target if self.stages.inline_terms else None
        self.source = Side(self.pair.source, self.stages, source, True, of_source, of_terms)

    @cached_property
    def preparation(self) -> Preparation:
        stages, lexicon = self.stages, None
        if stages.rare_below:
            lexicon = read_lexicon(self.folder / _LEXICON, stages.rare_below, stages.copy_numbers)
        return Preparation(
            stages.protect, stages.inline_casing, lexicon, True, stages.faithful, stages.inline_terms
        )

    @cached_property
    def stage_list(self) -> list[Stage]:
        """The stages that its training text goes through."""
        return stage_list(Model(self.pair, self.preparation), harden=False)

    def copy_knowing(self, sources: Iterable[str], folder: Path) -> None:
        """Copies it into `folder`, with the words of these tokenised lines added to its lexicon."""
        for name in self.checksums():
            link_or_copy(self.folder / name, folder / name)
        write_lexicon(folder / _LEXICON, sources, self.folder / _LEXICON)

    def checksums(self) -> dict[str, str]:
        """Gives the SHA-256 of each file by name, but for the lexicon, which a second stage extends."""
        return {path.name: sha256(path) for path in self.folder.glob("[!.]*") if path.name != _LEXICON}

    @classmethod
    def learn(
        cls,
        folder: Path,
        pair: Pair,
        settings: TextSettings,
        source: Corpus,
        target: Corpus,
        kytea: Path | None = None,
    ) -> "TextPipeline":
        """Learns subwords and vocabularies into `folder`, and opens it.

        `source` and `target` must be tokenised already. If KyTea did that, `kytea` is its model.
        """
        folder.mkdir(parents=True, exist_ok=True)
        corpora: dict[str, Corpus] = {"source": source, "target": target}
        if settings.shared:
            corpora = {"shared": lambda: chain(source(), target())}
        method = subword_class(settings.subwords)
        for stem, corpus in corpora.items():
            own = settings.of_target if stem == "target" else settings
            vocabulary = method.learn(_as_marked(corpus, settings), own, folder / (stem + method.suffix))
            tags = [TAG_SIGN + tag for tag in dict.fromkeys(settings.tags) if stem != "target"]
            write_lines(folder / f"{stem}.vocab", vocabulary + tags)
        if settings.rare_below:
            write_lexicon(folder / _LEXICON, source())
        # How it was learned is left out: settings that give the same subwords must not force retraining.
        stages = TextStages(**settings.model_dump(include=set(TextStages.model_fields)))
        return cls.around(folder, pair, stages, kytea)

    @classmethod
    def around(
        cls,
        folder: Path,
        pair: Pair,
        stages: TextStages,
        kytea: Path | None,
        conventions: tuple[Conventions, Conventions] | None = None,
    ) -> "TextPipeline":
        """Makes a pipeline of a folder that already holds subword models and vocabularies."""
        if kytea:
            shutil.copyfile(kytea, folder / f"{KyTea(kytea).label}{SUFFIX}")
        _Description(pair=str(pair), stages=stages, conventions=conventions).write_file(folder / _FILE)
        return cls(folder)


def for_training(language: str, protect: bool, faithful: bool) -> Callable[[list[str]], list[str]]:
    """Gives what takes one side of a corpus through its stages, before there is a lexicon."""
    preparation = Preparation(protect, is_tokenized=True, is_faithful=faithful)
    stages = stage_list(Model(Pair(language, language), preparation), harden=False)
    return lambda lines: [line for line, _ in training_text(stages, ((line, "") for line in lines))]


def side_stems(folder: Path, stages: TextStages) -> tuple[Path, Path]:
    """Of the source's and the target's files."""
    return (folder / "shared",) * 2 if stages.shared else (folder / "source", folder / "target")


def tag_tokens(tag: str | None) -> list[str]:
    """What goes before a source sentence."""
    return [TAG_SIGN + tag] if tag else []


def _as_marked(corpus: Corpus, stages: TextStages) -> Corpus:
    if not stages.inline_casing:
        return corpus
    return lambda: (mark_case(line, stages.marker_gap) for line in corpus())


def subword_class(method: SubwordMethod) -> type[Subwords]:
    """The libraries behind BPE and SentencePiece are slow to import, so each waits until it is needed."""
    if method == "bpe":
        from jhu_robust.text.bpe import BytePairEncoding

        return BytePairEncoding
    if method == "characters":
        return Characters
    from jhu_robust.text.sentence_piece import SentencePiece

    return SentencePiece
