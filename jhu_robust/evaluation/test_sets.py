"""The steps on validation and test sets: they keep them apart, and translate, score and time them."""

import time
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from jhu_robust.corpus.cleaning import HeldOutText
from jhu_robust.corpus.documents.splitting import DocumentLines
from jhu_robust.corpus.labelled import Labels
from jhu_robust.corpus.segment import on_one_line
from jhu_robust.corpus.stored import (
    has_whole_documents,
    store_pairs,
    stored_pairs,
    stored_segments,
    stored_sources,
)
from jhu_robust.errors import InputError
from jhu_robust.evaluation.scored_files import ScoredText
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.bootstrap import p_value
from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.metrics.registry import METRICS, STANDARD_METRICS, metric_versions
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.notices import ABOUT_THE_MACHINE
from jhu_robust.results.scores import SIGNIFICANT, Breakdown, Speed
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED
from jhu_robust.text.kytea import KyTea, model_in
from jhu_robust.text.tokenizers import tokenizer_imports
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Needs, Step, Summary

COPY_SOURCE = "copy-source"
"""The name under which the untranslated source is scored."""

TESTS = "tests"
"""The folder of a run that has the sources and references of its test sets."""

VALIDATION = "validation"
"""The folder of a run that has the sources and references of its validation sets."""

_MOST_LINES = 300


class Translate(Step):
    """Translates all sets in one call, which fills the batches best. Each output has the name of its set."""

    kind = "translate"
    version = 3
    needs = ENGINE_NEEDS

    system: Input
    sources: dict[str, Input]
    versions: dict[str, str]
    """The versions of the decoder and the text tools, which depend on the system."""
    only_chooses: bool = False
    """Its translations only take part in a choice, so their flaws are not worth a warning."""

    def slow_imports(self) -> Iterable[str]:
        return tokenizer_imports(self.versions)

    def run(self, context: Context) -> None:
        files = {name: source.path for name, source in self.sources.items()}
        with System(self.system.path, threads=context.cores, allow_commands=True) as system:
            # Outputs that were made elsewhere are those of the segments as they stand.
            is_live = system.translator.translates_any_text
            documents = {
                name: DocumentLines(list(stored_sources(file)))
                for name, file in files.items()
                if is_live and has_whole_documents(file)
            }

            def lines(name: str) -> Iterable[str]:
                if own := documents.get(name):
                    return own.lines + own.phrases
                return (stored_sources if is_live else stored_segments)(files[name])

            listener = _AboutTheMachine(context) if self.only_chooses else context
            translations = system.translate(chain.from_iterable(map(lines, files)), listener=listener)
            for name in files:
                own: Iterable[str] = islice(translations, sum(1 for _ in lines(name)))
                if name in documents:
                    own = map(on_one_line, documents[name].translated(list(own)))
                write_lines(context.output / name, own)


class _AboutTheMachine:
    def __init__(self, context: Context) -> None:
        self.report, self._warn = context.report, context.warn

    def warn(self, message: str) -> None:
        if message.startswith(ABOUT_THE_MACHINE):
            self._warn(message)


class ScoreTest(Step):
    """Every system on one test set, with the same resamples for all."""

    kind = "score"
    version = 5

    reference: Input
    hypotheses: dict[str, Input]
    baseline: str
    settings: ScoringSettings
    kytea: Input | None = None
    metrics: tuple[str, ...] = ()
    """The metrics beside BLEU and chrF."""
    source: Input | None = None
    pair: Pair | None = None
    """The metric `terms` needs it, and a `source` that has its terms."""
    by: tuple[Breakdown, ...] = ()
    """With any, it needs the `pair` and the `source`, and for domains and noise the `labels`."""
    labels: Input | None = None

    @property
    def needs(self) -> Needs:
        return scoring_needs(self.metrics)

    def tools(self) -> Mapping[str, str]:
        return metric_versions([*STANDARD_METRICS, *self.metrics], self.settings)

    def slow_imports(self) -> Iterable[str]:
        return ["sacrebleu"]

    def run(self, context: Context) -> Summary:
        hypotheses = {name: list(stored_lines(file.path)) for name, file in self.hypotheses.items()}
        references = list(stored_lines(self.reference.path))
        sources = list(stored_segments(self.source.path)) if self.source else None
        groups = []
        if self.pair:
            labels = Labels.read(self.labels.path) if self.labels else Labels([], [])
            if "domain" in self.by and not labels.domains:
                context.warn("this test set has no domains, so it is not scored by domain.")
            if "noise" in self.by and not labels.noise:
                context.warn("this test set has no list under `noise`, so it is not scored by kind of noise.")
            text = ScoredText(self.pair, hypotheses, references, (), sources, labels.domains, labels.noise)
            # A group that is the whole test set would only repeat it.
            groups = [group for group in text.groups(self.by) if len(group.segments) < len(references)]
        setup = MetricSetup(
            references, self.settings, (), sources, segmenter(self.kytea), context.cores, context, self.pair
        )
        evaluation = Evaluation(hypotheses, setup, [*STANDARD_METRICS, *self.metrics])
        rows, resamples = evaluation.to_json(self.baseline, groups), evaluation.resamples("bleu")
        for system, row in rows.items():
            leads = {other: theirs["bleu"] - row["bleu"] for other, theirs in rows.items()}
            row["bleu_below"] = [
                other
                for other, lead in leads.items()
                if lead > 0
                and row["segments"] >= FEWEST_TO_TEST
                and p_value(resamples[other], resamples[system], lead) < SIGNIFICANT
            ]
        return rows


def scoring_needs(metrics: Iterable[str]) -> Needs:
    return ENGINE_NEEDS if any(METRICS[name].uses_a_model for name in metrics) else BESIDE_DRIVER


def segmenter(folder: Input | None) -> KyTea | None:
    return KyTea(model_in(folder.path)) if folder else None


class TimeTranslation(Step):
    """Its summary is a time, which differs from run to run. So only the results may depend on it."""

    kind = "time-translation"
    needs = Needs(cores=1, gpu=True)

    system: Input
    sources: Input
    versions: dict[str, str]

    def run(self, context: Context) -> Speed:
        lines = list(islice(stored_lines(self.sources.path), _MOST_LINES))
        with System(self.system.path, threads=1, allow_commands=True) as system:
            system.load()
            start = time.perf_counter()
            list(system.translate(lines))
            seconds = time.perf_counter() - start
        # The copy for CTranslate2 would count a single model twice, and an ensemble's models once.
        files = (file for file in self.system.path.rglob("*") if file.parent.name != EXPORTED)
        size = sum(file.stat().st_size for file in files if file.is_file())
        return {"lines": len(lines), "lines_a_second": len(lines) / seconds, "megabytes": size / 10**6}


class SeparateValidation(Step):
    """Its output is the validation set without the segments that a test set has too."""

    kind = "separate"
    needs = BESIDE_DRIVER
    disposable = True
    precedes_training = True

    corpus: Input
    tests: dict[str, Input]

    def run(self, context: Context) -> Summary:
        kept = list(stored_pairs(self.corpus.path))
        total, sharing = len(kept), []
        for name, test in self.tests.items():
            held_out = HeldOutText(stored_pairs(test.path))
            rest = [pair for pair in kept if pair not in held_out]
            sharing += [name] * (len(rest) < len(kept))
            kept = rest
        shared = (
            f"{total - len(kept)} of its {total} segments are also in the test set {' or '.join(sharing)}"
        )
        if len(kept) < total / 2:
            raise InputError(
                f"{shared}. A system that is chosen on its test set scores too well. "
                "Give the recipe a validation set of other text."
            )
        if sharing:
            context.warn(f"{shared}, and are left out of validation.")
        return {"pairs": store_pairs(context.output, kept)}
