"""Steps that score a corpus shard by shard, and then select from it."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import compress, islice
from random import Random

from jhu_robust.corpus.language_id import SLOW_IMPORTS
from jhu_robust.corpus.shards import FindShards, shard_lines
from jhu_robust.corpus.stored import SIDES, store_pairs, stored_pairs
from jhu_robust.files import write_lines
from jhu_robust.filtering.embedding import encoder_model
from jhu_robust.filtering.scorer import PairScore, PairScorerSetup
from jhu_robust.filtering.scoring import PAIR_SCORERS, score_with
from jhu_robust.filtering.settings import DUAL_CROSS_ENTROPY, EncoderSettings, PassSettings, SelectionSettings
from jhu_robust.languages import Pair
from jhu_robust.results.filtering import ScoreDistribution, Selected
from jhu_robust.system import System
from jhu_robust.workflow import ENGINE_NEEDS, Context, Decision, Input, Step, Summary, package_versions

SHARD_PAIRS = 100_000
SCORES_TEXT = "scores.tsv"

_SCORES = "scores.bin"
_MISMATCHES = 1000
_MISMATCHES_BELOW = 0.9


def scores_of(
    name: str,
    corpus: Input,
    pair: Pair,
    method: str,
    systems: Sequence[Input],
    passes: PassSettings,
    shard_pairs: int,
    encoder: EncoderSettings | None = None,
) -> Input:
    """Each shard is a step, so shards run side by side, and a stopped run loses only those under way.

    `method` names the pair scorer, and `systems` are its forward and reverse system if it needs them.
    """
    forward, reverse = systems or (None, None)
    scorer = PAIR_SCORERS[method]

    def scoring(step: type[ScoreShard], title: str, start: Sequence[int], size: int) -> ScoreShard:
        return step(
            title,
            *(corpus, tuple(start), size, forward, reverse, passes),
            method=method,
            pair=None if systems else pair,
            encoder=(encoder or EncoderSettings()) if scorer.uses_an_encoder else None,
        )

    def gather(summary: Summary) -> Step:
        starts = summary["starts"]
        shards = tuple(
            scoring(ScoreShard, f"score {name}, shard {number} of {len(starts)}", start, shard_pairs)
            for number, start in enumerate(starts, 1)
        )
        chance = None
        if scorer.usual_threshold is None:
            chance = scoring(ScoreMismatches, f"score mismatched pairs of {name}", (), _MISMATCHES)
        return GatherScores(f"gather the scores of {name}", corpus, shards, method, chance)

    shards = FindShards(f"find the shards of {name}", corpus, shard_pairs)
    return Decision(shards, gather, f"score {name} in shards of {shard_pairs:,} pairs")


class ScoreShard(Step):
    kind = "dual-cross-entropy"
    needs = ENGINE_NEEDS

    corpus: Input
    start: tuple[int, ...]
    """The offset of the shard in each side's file, in bytes."""
    size: int
    forward: Input | None
    reverse: Input | None
    passes: PassSettings
    method: str = DUAL_CROSS_ENTROPY
    pair: Pair | None = None
    """It is given only where there is no system to tell it."""
    encoder: EncoderSettings | None = None

    def tools(self) -> Mapping[str, str]:
        versions = PAIR_SCORERS.package_version(self.method) | PAIR_SCORERS[self.method].tools()
        versions |= {"encoder": encoder_model(self.encoder).version} if self.encoder else {}
        return versions | package_versions("py3langid") if self.passes.language_id else versions

    def slow_imports(self) -> Iterable[str]:
        language_model = SLOW_IMPORTS if self.passes.language_id else ()
        return ["jhu_robust.filtering.score_table", *language_model]

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.score_table import write_scores  # numpy is too slow to import for planning

        sides = (
            shard_lines(self.corpus.path / side, at, self.size)
            for side, at in zip(SIDES, self.start, strict=True)
        )
        pairs = list(zip(*sides, strict=True))
        write_scores(context.output / _SCORES, pairs, self._scored(pairs, context))
        if any(self.start):
            context.warnings.clear()  # the first shard has given them
        return {}

    def _scored(self, pairs: Sequence[tuple[str, str]], context: Context) -> list[PairScore]:
        with ExitStack() as stack:
            folders = filter(None, (self.forward, self.reverse))
            systems = [stack.enter_context(System(each.path, threads=context.cores)) for each in folders]
            setup = PairScorerSetup(
                self.pair or systems[0].pair,
                systems,
                context.cores,
                self.encoder or EncoderSettings(),
                self.passes.same_numbers,
            )
            return score_with(PAIR_SCORERS[self.method](setup), pairs, self.passes, context)


class ScoreMismatches(ScoreShard):
    """Finds what a pair scores by chance, by giving sources from all over the corpus the wrong targets."""

    kind = "mismatches"

    def run(self, context: Context) -> Summary:
        stride = -(-self.corpus.summary["pairs"] // self.size)
        pairs = mismatched(list(islice(stored_pairs(self.corpus.path), 0, None, stride)), self.size)
        scores = sorted(each.score for each in self._scored(pairs, context) if not each.rejection)
        context.warnings.clear()  # the first shard gives them
        return {"chance": float(f"{scores[int(_MISMATCHES_BELOW * len(scores))]:.3g}") if scores else 0.0}


def mismatched(pairs: Sequence[tuple[str, str]], count: int) -> list[tuple[str, str]]:
    """Up to `count` distinct pairs, each of one pair's source and another pair's target."""
    draw = Random(1)
    drawn = ((draw.choice(pairs), draw.choice(pairs)) for _ in range(count))
    return sorted({(one[0], other[1]) for one, other in drawn} - set(pairs))


class GatherScores(Step):
    kind = "scores"

    corpus: Input
    shards: tuple[Input, ...]
    method: str = DUAL_CROSS_ENTROPY
    mismatches: Input | None = None

    def run(self, context: Context) -> ScoreDistribution:
        from jhu_robust.filtering.score_table import describe_levels, mark_duplicates

        with (context.output / _SCORES).open("wb") as whole:
            for shard in self.shards:
                with (shard.path / _SCORES).open("rb") as part:
                    shutil.copyfileobj(part, whole)
        mark_duplicates(context.output / _SCORES)
        distribution = describe_levels(
            context.output / _SCORES, stored_pairs(self.corpus.path), PAIR_SCORERS[self.method].levels
        )
        if self.method != DUAL_CROSS_ENTROPY:
            distribution["method"] = self.method
        if self.mismatches:
            distribution["chance"] = self.mismatches.summary["chance"]
        return distribution


class ListScores(Step):
    kind = "scores-text"

    scores: Input

    def run(self, context: Context) -> Summary:
        from jhu_robust.filtering.score_table import as_lines

        return {"lines": write_lines(context.output / SCORES_TEXT, as_lines(self.scores.path / _SCORES))}


class SelectPairs(Step):
    """Its output is a corpus."""

    kind = "select"
    version = 2
    disposable = True

    corpus: Input
    scores: Input
    settings: SelectionSettings

    def run(self, context: Context) -> Selected:
        from jhu_robust.filtering.selection import select

        settings = self.settings.with_usual_threshold(self.scores.summary.get("chance"))
        distinct, passed, cut, chosen = select(self.scores.path / _SCORES, settings)
        kept = store_pairs(context.output, compress(stored_pairs(self.corpus.path), chosen))
        if self.settings.keep and passed < round(self.settings.keep * distinct):
            context.warn(f"only {passed / distinct:.0%} of the pairs could be scored, and all of those pass.")
        elif not self.settings.keep and passed < distinct / 100:
            context.warn(f"only {passed:,} of {distinct:,} pairs score above {cut:g}. See the report.")
        control = self.settings.control
        return {"pairs": kept, "distinct": distinct, "passed": passed, "cut": cut, "control": control}
