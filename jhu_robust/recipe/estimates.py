"""What a run will download, store and train, worked out before any corpus is read."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from jhu_robust.corpus.catalogue import Archive, Listing, load_catalogue
from jhu_robust.corpus.catalogue.fetching import downloaded_archive, own_archive, unpacked_members
from jhu_robust.engines import history
from jhu_robust.engines.pretrained.jobs import BLANK_MODEL, BLANK_VOCABULARY
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds import model_config
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.studies import studied_systems
from jhu_robust.recipe.graph.trials import PATIENCES_IN_A_TRAINING, rungs
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.system.probe import Shape

# For a corpus of which only the lines or only the bytes are known.
_BYTES_IN_A_PAIR = 250
_PACKING = {".gz": 3, ".bz2": 4, ".xz": 4, ".zst": 3}
_BYTES_IN_A_TOKEN = 4
_GROWTH_BY_SEGMENTING = 1.3
# Beside the kept checkpoints: the last weights and Adam's two moments, the export, and both published.
_FURTHER_COPIES_OF_A_MODEL = 6
# Where Transformers' configurations say how large a model is.
_SIZE_KEYS = {
    "size": ("d_model", "hidden_size"),
    "feed_forward": ("decoder_ffn_dim", "d_ff"),
    "encoder_layers": ("encoder_layers", "num_layers"),
    "decoder_layers": ("decoder_layers", "num_decoder_layers", "num_layers"),
}


class Text(NamedTuple):
    pairs: float
    megabytes: float

    def at_most(self, pairs: float | None) -> "Text":
        share = min(1.0, pairs / self.pairs) if pairs and self.pairs else 1.0
        return Text(self.pairs * share, self.megabytes * share)


class Training(NamedTuple):
    name: str
    node: SystemNode
    shape: Shape
    updates: int
    is_guess: bool
    """Whether only patience will end it."""
    times: float = 1
    """How many trainings this one stands for. Trials that are stopped early count in part."""


class Disk(NamedTuple):
    """In megabytes."""

    corpora: float
    models: float


def archives_to_get(recipe: Recipe) -> list[Archive]:
    archives = {
        listing.archive.name: listing.archive
        for listing in _listings(recipe)
        if not (unpacked_members(listing, recipe.data) or own_archive(listing.archive, recipe.data))
    }
    return [archive for archive in archives.values() if not downloaded_archive(archive).is_file()]


def disk_needed(graph: Graph) -> Disk:
    """Gives the size of the work folder, once the whole run is in it."""
    recipe, planned = graph.recipe, list(trainings(graph))
    # As unpacked, as read and as cleaned.
    corpora = sum(_whole(recipe, name).megabytes + 2 * _read(recipe, name).megabytes for name in recipe.uses)
    copies = {(name, "filtered") for name in recipe.filtered}
    for node in (each.node for each in planned):
        section, tokenizer = node.section, node.vocabulary and node.vocabulary.stages.tokenizer
        teacher = section.distil_from
        copies |= {(name, f"{node.pair} {teacher} {tokenizer}") for name in section.train}
        if teacher:
            copies |= {(name, f"{how} {teacher}") for name in section.train for how in ("shards", "cleaned")}
        if not section.training.sampling:
            tokens = node.vocabulary.identity if node.vocabulary else node.pretrained
            copies |= {(name, f"{node.pair} {tokens} {section.training.noise}") for name in section.train}
    corpora += sum(_GROWTH_BY_SEGMENTING * training_text(recipe, name).megabytes for name, _ in copies)
    models = sum(
        math.ceil(each.times)
        * each.shape.megabytes
        * (each.shape.training.keep_best + _FURTHER_COPIES_OF_A_MODEL)
        for each in planned
    )
    return Disk(corpora, models)


def trainings(graph: Graph) -> Iterator[Training]:
    """Gives every training that a run plans. A search's trials are taken to be the size of their template."""
    recipe = graph.recipe
    yield from (_training(recipe, node) for node in graph.made() if node.section.train)
    if (search := recipe.search).enabled:
        finished, (first, second) = min(search.top, search.size), recipe.stages
        whole, trial = max(finished, len(search.enqueue)), _training(recipe, graph.systems[first])
        every, stops = trial.shape.training.checkpoint_every, rungs(recipe)
        share = stops[0] * every / trial.updates if stops and every != "epoch" else 1
        yield trial._replace(name="the trials", times=whole + (search.size - whole) * min(1, 2 * share))
        if second:
            yield _training(recipe, graph.systems[second])._replace(name="their second stage", times=finished)
        later = (graph.systems[name] for name in graph.built_on_trials)
        yield from (_training(recipe, node) for node in later if node.section.train)
    for template in recipe.studies:
        for name, named in groupby(studied_systems(recipe, template), lambda each: each[0]):
            candidates = [system for _, system in named]
            yield _training(recipe, graph.variant(name, candidates[0]))._replace(times=len(candidates))


def _training(recipe: Recipe, node: SystemNode) -> Training:
    system, settings = node.section, node.section.training
    megabytes = sum(
        system.weight(corpus) * training_text(recipe, corpus).megabytes for corpus in system.train
    )
    target_bytes = (1 + system.mix) * megabytes * 10**6 / 2
    is_of_characters = node.vocabulary and node.vocabulary.stages.subwords == "characters"
    token_bytes = 1 if is_of_characters else _BYTES_IN_A_TOKEN
    per_epoch = math.ceil(target_bytes / token_bytes / (settings.batch_tokens * settings.accumulate))
    interval = history.checkpoint_interval(settings, per_epoch)
    limit = history.nearest_limit(settings, settings, per_epoch)
    updates = limit or PATIENCES_IN_A_TRAINING * (settings.patience or 1) * interval
    return Training(node.step_name, node, _shape(node), max(1, updates), limit is None)


def _shape(node: SystemNode) -> Shape:
    """A pretrained model counts as a Sockeye model and a vocabulary of about the same cost."""
    if node.vocabulary:
        return Shape(node.models[0], node.section.training, *node.vocabulary.sizes)
    model, tokens = BLANK_MODEL, BLANK_VOCABULARY
    if config := node.pretrained and model_config(node.pretrained):
        sizes = {
            name: config[key] for name, keys in _SIZE_KEYS.items() for key in keys[::-1] if config.get(key)
        }
        model, tokens = ModelSettings(**sizes, heads=2, tying="all"), config.get("vocab_size", 32_000)
    return Shape(model, node.section.training, tokens, tokens)


def _listings(recipe: Recipe) -> Iterator[Listing]:
    named = [recipe.corpora[name].catalogue for name in recipe.uses]
    named += [recipe.misspellings.catalogue] if recipe.misspellings and recipe.reads_misspellings else []
    named += [study.noise.natural_catalogue for study in recipe.studies.values() if study.noise]
    for name in filter(None, named + [submission.catalogue for submission in recipe.submissions.values()]):
        yield _listing(recipe, name)


def _listing(recipe: Recipe, name: str) -> Listing:
    catalogue = load_catalogue()
    return catalogue.listing(name, recipe.languages if catalogue.entry(name).pairs else None)


def _whole(recipe: Recipe, name: str) -> Text:
    corpus = recipe.corpora[name]
    lines, megabytes = corpus.generate and corpus.generate.size, None
    if corpus.catalogue:
        extent = _listing(recipe, corpus.catalogue).extent
        lines, megabytes = extent.lines, extent.megabytes
    elif corpus.paths:
        megabytes = sum(path.stat().st_size * _PACKING.get(path.suffix, 1) for path in corpus.paths) / 10**6
    megabytes = megabytes or (lines or 0) * _BYTES_IN_A_PAIR / 10**6
    return Text(lines or megabytes * 10**6 / _BYTES_IN_A_PAIR, megabytes)


def _read(recipe: Recipe, name: str) -> Text:
    corpus = recipe.corpora[name]
    text = _whole(recipe, name).at_most(corpus.lines.first if corpus.lines else None)
    return text.at_most(corpus.sample.size if corpus.sample else None)


def training_text(recipe: Recipe, name: str) -> Text:
    text = _read(recipe, name)
    if recipe.has_only_sources(name):
        # A teacher writes the other side.
        return Text(text.pairs, 2 * text.megabytes)
    if name not in recipe.filtered:
        return text
    selection = recipe.selection(name)
    return text.at_most(text.pairs * (selection.keep or 1)).at_most(selection.sample)
