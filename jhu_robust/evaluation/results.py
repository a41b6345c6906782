"""Gathers all that a run found into results.json."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from typing import Any, cast

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.evaluation.selection import validation_in
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.files import stored_lines, write_json
from jhu_robust.records import require_shape
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import RESULTS_FILE, RESULTS_FORMAT, CorpusRow, Results, Sample
from jhu_robust.results.scores import MetricInfo, PublishedScore, Role, ScoreRow, TradeOff, printed_change
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step

_SAMPLES = 5


class CollectResults(Step):
    kind = "results"
    needs = BESIDE_DRIVER
    version = 3

    heading: dict[str, str]
    """The recipe, scale, pair and baseline."""
    systems: dict[str, str]
    """What each system is, in words."""
    uses: dict[str, str]
    """What each corpus is used for."""
    generated: tuple[str, ...]
    roles: dict[str, Role]
    """Whether each test set is in-domain or general."""
    corpora: dict[str, Input]
    cleaned: dict[str, Input]
    trainings: dict[str, Input]
    validations: dict[str, Input]
    choice: Input
    tests: dict[str, Input]
    scores: dict[str, Input]
    translations: dict[str, Input]
    search: Input | None = None
    kytea: Input | None = None
    filters: dict[str, dict[str, Input]] = field(default_factory=dict)
    """For each filtered corpus, its `scores` and its `selection`."""
    labels: dict[str, str] = field(default_factory=dict)
    against: dict[str, str] = field(default_factory=dict)
    published: dict[str, Any] | None = None
    studies: Input | None = None
    interpolations: dict[str, Input] | None = None
    cards: Input | None = None
    metrics: tuple[MetricInfo, ...] = ()
    """The metrics beside BLEU and chrF."""
    by_metric: Input | None = None
    speeds: dict[str, Input] | None = None
    seeds: tuple[tuple[str, ...], ...] = ()
    distilled: dict[str, Input] | None = None
    """The cleaning of each corpus that a teacher has translated, by a name such as `posts by teacher`."""

    def run(self, context: Context) -> None:
        scores = [self._score(system, test) for system in self.systems for test in self.roles]
        copied = [self._score(COPY_SOURCE, test) for test in self.roles]
        shares = {name: step.summary["share"] for name, step in (self.interpolations or {}).items()}
        results: Results = {
            "format": RESULTS_FORMAT,
            "recipe": self.heading["recipe"],
            "scale": self.heading["scale"],
            "pair": self.heading["pair"],
            "baseline": self.heading["baseline"],
            "best": self.choice.summary["system"],
            "systems": [
                {
                    "system": name,
                    "label": self.labels.get(name),
                    "description": text + share_in_words(shares.get(name, 1)),
                }
                for name, text in self.systems.items()
            ],
            "scores": scores,
            "copy_source": copied,
            "trade_offs": trade_offs(scores + copied, self.against),
            "published": self._published(),
            "validation": [
                {"system": system, **row}
                for system, validation in self.validations.items()
                for row in validation_in(validation)["sets"]
            ],
            "trainings": _by_system(self.trainings),
            "corpora": [*map(self._corpus, self.corpora), *self._distilled()],
            "filters": list(map(self._filter, self.filters)),
            "samples": [sample for test in self.roles for sample in self._samples(test)],
        }
        metrics = [each for each in self.metrics if any(each["name"] in row for row in copied)]
        for metric in (each for each in self.metrics if each not in metrics):
            context.warn(f"the metric {metric['name']} found nothing to score in any test set.")
        optional = {
            "search": self.search and self.search.summary,
            "kytea": self.kytea and self.kytea.summary,
            "studies": self.studies and self.studies.summary["studies"],
            "interpolations": _by_system(self.interpolations),
            "card": self.cards and self.cards.summary,
            "metrics": metrics,
            "choice": self.by_metric and self.by_metric.summary,
            "speeds": _by_system(self.speeds),
            "seeds": list(map(list, self.seeds)),
        }
        content = {**results, **{key: value for key, value in optional.items() if value}}
        # The summaries have been through the cache as JSON, so here their types are checked again.
        require_shape(content, Results, context.output / RESULTS_FILE)
        write_json(context.output / RESULTS_FILE, content)

    def _score(self, system: str, test: str) -> ScoreRow:
        place = {
            "system": system,
            "test": test,
            "role": self.roles[test],
            "generated": test in self.generated,
        }
        return cast(ScoreRow, place | self.scores[test].summary[system])

    def _filter(self, corpus: str) -> FilteredCorpus:
        selection, scores = (self.filters[corpus][part].summary for part in ("selection", "scores"))
        return cast(FilteredCorpus, {"corpus": corpus, **selection, **scores})

    def _published(self) -> list[PublishedScore]:
        """They are kept apart from `scores`, which holds only what was measured."""
        published = self.published or {"bleu": {}}
        return [
            {"system": system, "test": test, "bleu": bleu, "source": published["source"]}
            for system, tests in published["bleu"].items()
            for test, bleu in tests.items()
            if system in self.systems and test in self.roles
        ]

    def _corpus(self, name: str) -> CorpusRow:
        read = self.corpora[name].summary["pairs"]
        cleaned = self.cleaned[name].summary if name in self.cleaned else {"pairs": read, "dropped": {}}
        kept, dropped = cleaned["pairs"], cleaned["dropped"]
        if name in self.filters:
            selected = self.filters[name]["selection"].summary["pairs"]
            kept, dropped = selected, dropped | {"filter": kept - selected}
        return {
            "corpus": name,
            "use": self.uses[name],
            "generated": name in self.generated,
            "read": read,
            "kept": kept,
            "dropped": dropped,
        }

    def _distilled(self) -> Iterator[CorpusRow]:
        for title, cleaning in (self.distilled or {}).items():
            kept, dropped = cleaning.summary["pairs"], cleaning.summary["dropped"]
            yield {
                "corpus": title,
                "use": "training",
                "generated": title.partition(" by ")[0] in self.generated,
                "read": kept + sum(dropped.values()),
                "kept": kept,
                "dropped": dropped,
            }

    def _samples(self, test: str) -> list[Sample]:
        """The samples are evenly spaced, so that they are no better than the rest."""
        pairs = list(stored_pairs(self.tests[test].path))
        outputs = {name: list(stored_lines(folder.path / test)) for name, folder in self.translations.items()}
        return [
            {
                "test": test,
                "line": line + 1,
                "source": pairs[line][0],
                "reference": pairs[line][1],
                "translations": {name: lines[line] for name, lines in outputs.items()},
            }
            for line in sorted({len(pairs) * index // _SAMPLES for index in range(_SAMPLES)})
        ]


def _by_system(steps: Mapping[str, Input] | None) -> list[Any]:
    return [{"system": name, **step.summary} for name, step in (steps or {}).items()]


def share_in_words(share: float) -> str:
    """Says how much of stage 2 a system has, if validation chose less than all of it."""
    if share == 1:
        return ""
    return f"; interpolated, with {share:.0%} of stage 2" if share else "; it kept the weights of stage 1"


def trade_offs(scores: Sequence[ScoreRow], against: Mapping[str, str]) -> list[TradeOff]:
    """Finds the systems whose in-domain gain was paid for on general text.

    `against` names what each system is an attempt to improve.
    """
    bleu = {(score["system"], score["test"]): score["bleu"] for score in scores}
    roles = {score["test"]: score["role"] for score in scores}
    found: list[TradeOff] = []
    for system, other in against.items():
        changes = {test: printed_change(bleu[other, test], bleu[system, test]) for test in roles}
        gains = {
            test: change for test, change in changes.items() if roles[test] == "in-domain" and change > 0
        }
        losses = {test: change for test, change in changes.items() if roles[test] == "general" and change < 0}
        if gains and losses:
            found.append({"system": system, "against": other, "gains": gains, "losses": losses})
    return found
