"""Steps that take a stored corpus to tokens."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from jhu_robust.corpus.escapes import unescaped_line
from jhu_robust.corpus.lines import in_chunks
from jhu_robust.corpus.stored import SIDES, SOURCE, TARGET, store_pairs, stored_pairs
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair, is_japanese
from jhu_robust.text.kytea import model_in
from jhu_robust.text.noise import NoiseSettings, add_noise
from jhu_robust.text.parallel import CHUNK_LINES, ChunkFunction, map_chunks
from jhu_robust.text.pipeline import TextPipeline, for_training, tag_tokens
from jhu_robust.text.settings import SubwordMethod, TextSettings, TokenizerName
from jhu_robust.text.stages.choice import added_stages, added_versions
from jhu_robust.text.stages.spans import Spans
from jhu_robust.text.stages.stage import training_text
from jhu_robust.text.subwords import Corpus, Segmenter, subword_packages
from jhu_robust.text.tokenizers import side_tokenizer, tokenizer_imports, tokenizer_packages
from jhu_robust.workflow import Context, Input, Needs, Step, Summary, package_versions

_EVERY_CORE = Needs(cores=64)


class _Rewrite(Step):
    """Rewrites each line of a corpus, by Moses's rules unless a subclass names other tools."""

    needs = _EVERY_CORE

    pair: Pair
    corpus: Input

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacremoses")

    def slow_imports(self) -> Iterable[str]:
        return tokenizer_imports(self.tools())


class Tokenize(_Rewrite):
    kind = "tokenize"
    disposable = True

    tokenizer: TokenizerName
    kytea: Input | None = None
    protect: bool = False
    faithful: bool = False

    def tools(self) -> Mapping[str, str]:
        return package_versions(*tokenizer_packages(self.tokenizer))

    def run(self, context: Context) -> Summary:
        def tokenizing(language: str, is_source: bool) -> ChunkFunction:
            kytea = self.kytea.path if self.kytea else None
            stages = self.protect, self.faithful
            tokenize = side_tokenizer(self.tokenizer, language, is_source, kytea, *stages).tokenize
            staged = for_training(language, *stages)
            return lambda _, lines: list(map(tokenize, staged(lines)))

        return _map_sides(list(map(tokenizing, self.pair, (True, False))), self.corpus, context)


class Detokenize(_Rewrite):
    """Makes raw text of a corpus that was published tokenised."""

    kind = "detokenize"
    version = 2
    disposable = True

    def run(self, context: Context) -> Summary:
        from jhu_robust.text.japanese import join_japanese
        from jhu_robust.text.moses import Moses

        def detokenizing(language: str) -> ChunkFunction:
            if is_japanese(language):
                return lambda _, lines: [join_japanese(unescaped_line(line)) for line in lines]
            join = Moses(language).detokenize_foreign
            return lambda _, lines: list(map(join, lines))

        return _map_sides(list(map(detokenizing, self.pair)), self.corpus, context)


class NormalizeTarget(_Rewrite):
    """A model takes on the typography of the text that it saw last, such as curly apostrophes."""

    kind = "normalize"
    disposable = True

    def run(self, context: Context) -> Summary:
        from jhu_robust.text.moses import Moses

        normalize = Moses(self.pair.target).normalize_punctuation
        return _map_sides(
            [lambda _, lines: lines, lambda _, lines: list(map(normalize, lines))], self.corpus, context
        )


class ApplyAddedStages(Step):
    """Takes a raw corpus through the stages that other packages add, with its spans hidden from them."""

    kind = "stages"
    disposable = True

    pair: Pair
    corpus: Input
    stages: tuple[str, ...]

    def tools(self) -> Mapping[str, str]:
        return added_versions(self.stages)

    def run(self, context: Context) -> Summary:
        stages = [Spans(self.pair), *added_stages(self.pair, self.stages)]
        chunks = map(partial(training_text, stages), in_chunks(stored_pairs(self.corpus.path), CHUNK_LINES))
        return {"pairs": store_pairs(context.output, chain.from_iterable(chunks))}


class NoiseSource(Step):
    kind = "noise"
    disposable = True
    needs = _EVERY_CORE

    corpus: Input
    settings: NoiseSettings

    def run(self, context: Context) -> Summary:
        def noising(chunk: int, lines: list[str]) -> list[str]:
            return list(add_noise(lines, self.settings, start=chunk * CHUNK_LINES))

        return _map_sides([noising, lambda _, lines: lines], self.corpus, context)


class LearnSubwords(Step):
    """Its output is a `TextPipeline`."""

    kind = "subwords"
    version = 2

    pair: Pair
    corpora: tuple[Input, ...]
    settings: TextSettings
    kytea: Input | None = None

    def tools(self) -> Mapping[str, str]:
        return package_versions(*subword_packages(self.settings.subwords))

    def run(self, context: Context) -> None:
        def side(name: str) -> Corpus:
            return lambda: chain.from_iterable(stored_lines(corpus.path / name) for corpus in self.corpora)

        kytea = model_in(self.kytea.path) if self.kytea else None
        TextPipeline.learn(context.output, self.pair, self.settings, side(SOURCE), side(TARGET), kytea)


class ExtendLexicon(Step):
    """Without it, the words that a second stage teaches would be copied or mended as if they were unknown."""

    kind = "lexicon"

    text: Input
    corpora: tuple[Input, ...]

    def run(self, context: Context) -> None:
        sources = chain.from_iterable(stored_lines(corpus.path / SOURCE) for corpus in self.corpora)
        TextPipeline(self.text.path).copy_knowing(sources, context.output)


class Segment(Step):
    kind = "segment"
    disposable = True
    needs = _EVERY_CORE

    text: Input
    corpus: Input
    method: SubwordMethod
    tag: str | None = None

    def tools(self) -> Mapping[str, str]:
        return package_versions(*subword_packages(self.method))

    def run(self, context: Context) -> Summary:
        def segmenting(subwords: Segmenter, start: list[str]) -> ChunkFunction:
            return lambda _, lines: [" ".join(start + subwords.split(line)) if line else "" for line in lines]

        text = TextPipeline(self.text.path)
        sides = [segmenting(text.source.subwords, tag_tokens(self.tag)), segmenting(text.target.subwords, [])]
        return _map_sides(sides, self.corpus, context)


def _map_sides(functions: list[ChunkFunction], corpus: Input, context: Context) -> Summary:
    pairs = corpus.summary["pairs"]

    def mapped(side: int) -> Iterator[str]:
        lines = map_chunks(functions[side], stored_lines(corpus.path / SIDES[side]), context.cores)
        for count, line in enumerate(lines, side * pairs + 1):
            context.report(count, 2 * pairs)
            yield line

    for side, name in enumerate(SIDES):
        write_lines(context.output / name, mapped(side))
    return {"pairs": pairs}
