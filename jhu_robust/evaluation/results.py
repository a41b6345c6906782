"""Gathers all that a run found into results.json."""

from dataclasses import dataclass, field
from typing import Any

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.evaluation.test_sets import COPY_SOURCE, Role
from jhu_robust.evaluation.trade_offs import trade_offs
from jhu_robust.files import stored_lines, write_json
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary

RESULTS_FILE = "results.json"
RESULTS_FORMAT = 1

_SAMPLES = 5


@dataclass(frozen=True, eq=False)
class CollectResults(Step):
    kind = "results"
    needs = BESIDE_DRIVER
    version = 2

    heading: dict[str, str]
    """The recipe, scale, pair and baseline."""
    systems: dict[str, str]
    """What each is, in words."""
    uses: dict[str, str]
    """Of each corpus."""
    generated: tuple[str, ...]
    roles: dict[str, Role]
    """Of each test set."""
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

    def run(self, context: Context) -> Summary:
        scores = [self._score(system, test) for system in self.systems for test in self.roles]
        copied = [self._score(COPY_SOURCE, test) for test in self.roles]
        results = {
            "format": RESULTS_FORMAT,
            **self.heading,
            "best": self.choice.summary["system"],
            "systems": [
                {"system": name, "label": self.labels.get(name), "description": text}
                for name, text in self.systems.items()
            ],
            "scores": scores,
            "copy_source": copied,
            "trade_offs": trade_offs(scores + copied, self.against),
            "published": self._published(),
            "validation": [
                {"system": system, **row}
                for system, validation in self.validations.items()
                for row in validation.summary["sets"]
            ],
            "trainings": [{"system": name, **training.summary} for name, training in self.trainings.items()],
            "corpora": [self._corpus(name) for name in self.corpora],
            "filters": [
                {"corpus": name, **parts["selection"].summary, **parts["scores"].summary}
                for name, parts in self.filters.items()
            ],
            "samples": [sample for test in self.roles for sample in self._samples(test)],
        }
        results |= {
            key: part.summary for key, part in (("search", self.search), ("kytea", self.kytea)) if part
        }
        results |= self.studies.summary if self.studies else {}
        if self.interpolations:
            results["interpolations"] = [
                {"system": n, **each.summary} for n, each in self.interpolations.items()
            ]
        results |= {"card": self.cards.summary} if self.cards else {}
        write_json(context.output / RESULTS_FILE, results)
        return {}

    def _score(self, system: str, test: str) -> dict[str, Any]:
        labels = {
            "system": system,
            "test": test,
            "role": self.roles[test],
            "generated": test in self.generated,
        }
        return {**labels, **self.scores[test].summary[system]}

    def _published(self) -> list[dict[str, Any]]:
        """Apart from `scores`, which holds only what was measured."""
        published = self.published or {"bleu": {}}
        return [
            {"system": system, "test": test, "bleu": bleu, "source": published["source"]}
            for system, tests in published["bleu"].items()
            for test, bleu in tests.items()
            if system in self.systems and test in self.roles
        ]

    def _corpus(self, name: str) -> dict[str, Any]:
        read = self.corpora[name].summary["pairs"]
        cleaned = self.cleaned[name].summary if name in self.cleaned else {"pairs": read, "dropped": {}}
        labels = {"corpus": name, "use": self.uses[name], "generated": name in self.generated}
        kept, dropped = cleaned["pairs"], cleaned["dropped"]
        if name in self.filters:
            selected = self.filters[name]["selection"].summary["pairs"]
            kept, dropped = selected, dropped | {"filter": kept - selected}
        return {**labels, "read": read, "kept": kept, "dropped": dropped}

    def _samples(self, test: str) -> list[dict[str, Any]]:
        """Evenly spaced, so that they are no better than the rest."""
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
