"""The one list of stages: which of them stand around a model, and in what order."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from jhu_robust.languages import Pair, standard_language
from jhu_robust.registry import Registry
from jhu_robust.text.prompts.answers import fault_of
from jhu_robust.text.settings import Hardening, HardenSettings, LineCase, RareWordTreatment
from jhu_robust.text.stages.case import Capitals, Case, Recaser
from jhu_robust.text.stages.characters import Characters, Normalizing, composed, without_invisible
from jhu_robust.text.stages.lexicon_spelling import LexiconSpelling
from jhu_robust.text.stages.literals import Literals
from jhu_robust.text.stages.markup import Markup
from jhu_robust.text.stages.messages import Messages
from jhu_robust.text.stages.placeholders import Placeholders, StandIns
from jhu_robust.text.stages.rare_words import Lexicon, RareWords
from jhu_robust.text.stages.retry import Recount, Retry
from jhu_robust.text.stages.sentences import Length, Sentences
from jhu_robust.text.stages.spans import Edges, Shown, Spans
from jhu_robust.text.stages.stage import Piece, Stage, prepared
from jhu_robust.text.stages.term_means import Means, TermStandIns
from jhu_robust.text.stages.terms import Terms
from jhu_robust.text.stages.usual_case import UsualCase, WordCosts
from jhu_robust.text.stages.wordless import Wordless
from jhu_robust.workflow import package_versions

VERSION = 5
"""Raise it when a stage changes what a system writes. Every step that translates then runs again."""

ADDED_STAGES: Registry[Stage] = Registry("stage", "jhu_robust.stages", Stage, {})

# Out of its line, a piece can have a span or a casing marker more than when it was measured.
_TOKENS_TO_SPARE = 4


class Preparation(NamedTuple):
    """The stages that a translator was trained with. It gets these even under `--no-harden`."""

    protect_spans: bool = False
    """Links, names and emoji become placeholders, which the translator must copy."""
    normalize_case: bool = False
    """A line that is all in upper or lower case is translated in sentence case."""
    lexicon: Lexicon | None = None
    """With a lexicon, misspelt words can be corrected and rare words copied."""
    is_tokenized: bool = False
    """Our own tokenizers are around it, so invisible characters and the spacing of numbers need care."""
    is_faithful: bool = True
    """Whether invisible characters were removed from its training text too."""
    follows_terms: bool = False
    """It was trained with target terms beside their source words."""


class Model(NamedTuple):
    """What the stages know of the translator. Training text needs only the first two fields."""

    pair: Pair
    preparation: Preparation
    keep_case: Sequence[LineCase] = ()
    rare_words: Sequence[RareWordTreatment] = ("copy",)
    length: Callable[[str], int] = len
    limit: int = sys.maxsize
    split_above: int | None = None
    word_costs: WordCosts = lambda words: [0.0] * len(words)
    probe: Callable[[list[str]], Iterable[str]] = list
    """Translates a few sentences greedily, with no stage around it."""
    has_own_stages: bool = False
    """Whether it takes whole lines through stages of its own, which then see to the terms."""
    is_a_chat_model: bool = False


def stage_list(model: Model, harden: Hardening, added: Sequence[Stage] = ()) -> list[Stage]:
    """Gives the stages in the order in which text meets them. `added` are those of other packages."""
    pair, (protects, evens_case, lexicon, is_tokenized, is_faithful, _) = model.pair, model.preparation
    is_bare, carries = harden is False, harden or HardenSettings()
    has_spans = protects or (not is_bare and carries.spans)
    characters = Characters(pair, model.word_costs) if not is_bare and carries.characters else None
    edges = Edges(pair, protects) if has_spans else None

    last: list[Stage] = [RareWords(pair, lexicon)] if lexicon and "copy" in model.rare_words else []
    if protects:
        last.append(Placeholders(pair))
    elif has_spans or characters:
        stand_ins = StandIns(pair, model.probe, characters.is_readable if characters else bool)
        last += (
            [stand_ins, Recount(pair, stand_ins.lost, model.is_a_chat_model)]
            if carries.retry
            else [stand_ins]
        )
    else:
        last.append(TermStandIns(pair, model.probe, bool))

    after_terms = tuple(last)

    def fits(piece: Piece) -> bool:
        return all(model.length(each.text) <= model.limit for each in prepared(after_terms, [piece]))

    def length(piece: Piece) -> int:
        return sum(model.length(each.text) for each in prepared(last, [piece]))

    if not model.has_own_stages:
        filled = characters.filled if characters else str
        last.insert(0, Terms(pair, _means_for_terms(model.preparation), fits, filled))
    limit = model.limit - _TOKENS_TO_SPARE * (protects and model.limit < sys.maxsize)
    stages = [
        (is_tokenized or not is_bare) and Normalizing(pair, without_invisible, is_faithful),
        *((Messages(pair), Markup(pair)) if not is_bare and carries.spans else ()),
        (has_spans or added) and Spans(pair, for_placeholders=protects),
        *added,
        added and not has_spans and Shown(pair),
        characters and not has_spans and Spans(pair, is_on=False),
        *(_rewriting(model, harden, edges) if harden else ()),
        evens_case and Case(pair, model.keep_case, with_sharp_s=lexicon.with_sharp_s if lexicon else str),
        lexicon and "mend" in model.rare_words and LexiconSpelling(pair, lexicon),
        (is_tokenized or not is_bare) and Literals(pair),
        characters,
        Length(pair, length, limit, model.split_above),
        not is_bare and carries.retry and _retry(model, rejects_copies=bool(harden)),
        not harden and edges,
        not harden and evens_case and protects and Capitals(pair),
        model.is_a_chat_model and Wordless(pair),
        *last,
    ]
    return [stage for stage in stages if isinstance(stage, Stage)]


def added_stages(pair: Pair, names: Sequence[str]) -> Iterator[Stage]:
    for name in names:
        stage = ADDED_STAGES[name](pair)
        stage.name = name
        yield stage


def stage_versions(harden: Hardening, added: Sequence[str] = ()) -> dict[str, str]:
    """Gives the versions of all that the stages depend on, for cache keys and manifests."""
    word_lists = {} if harden is False else package_versions("wordfreq", "simplemma", "pocketsphinx")
    return {"stages": str(VERSION), **word_lists, **added_versions(added)}


def added_versions(names: Sequence[str]) -> dict[str, str]:
    return {package: v for name in names for package, v in ADDED_STAGES.package_version(name).items()}


def _retry(model: Model, rejects_copies: bool) -> Stage:
    return Retry(
        model.pair, rejects_copies, partial(fault_of, pair=model.pair) if model.is_a_chat_model else None
    )


def _means_for_terms(preparation: Preparation) -> list[Means]:
    """A small model of our own cannot copy a word of the target language, unless it was trained to."""
    if preparation.follows_terms:
        return [Means.BESIDE, Means.HIDDEN]
    return [Means.HIDDEN] if preparation.is_tokenized else [Means.WRITTEN, Means.HIDDEN]


def _rewriting(model: Model, parts: HardenSettings, edges: Stage | None) -> list[object]:
    """The stages that only hardening adds. They work on whole sentences, without the spans around those."""
    # Their patterns take a tenth of a second to compile, which only a hardened system should pay.
    from jhu_robust.text.stages.chat import Chat
    from jhu_robust.text.stages.commas import Commas
    from jhu_robust.text.stages.emphasis import Emphasis
    from jhu_robust.text.stages.japanese_variants import JapaneseVariants
    from jhu_robust.text.stages.listed import Kept, Listed, settled_words
    from jhu_robust.text.stages.punctuation import Quotes, Spacing, Stop
    from jhu_robust.text.stages.spelling import Spelling
    from jhu_robust.text.stages.subject import Subject

    pair, language = model.pair, standard_language(model.pair.source)
    usual_case = UsualCase(language, model.word_costs)
    recaser = Recaser(language, usual_case)
    keep_case = [case for case in parts.keep_case if case in model.keep_case]
    settled = settled_words(parts)
    return [
        Normalizing(pair, composed, shapes_training=False),
        parts.punctuation and Spacing(pair),
        parts.sentences and Sentences(pair),
        edges,
        parts.case and Case(pair, keep_case, recaser),
        parts.case and Emphasis(pair, usual_case, is_kept="upper" in keep_case),
        (parts.abbreviations or parts.pairs) and Listed(pair, parts),
        language == "ja" and (parts.spelling or parts.chat) and JapaneseVariants(pair, parts, settled),
        parts.chat and Chat(pair, settled),
        parts.spelling and Spelling(pair, settled),
        parts.case and Capitals(pair, recaser),
        parts.keep and Kept(pair, parts.keep),
        parts.chat and Subject(pair),
        parts.punctuation and Commas(pair),
        parts.punctuation and Quotes(pair),
        parts.punctuation and Stop(pair, keep_case),
    ]
