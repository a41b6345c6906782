"""Compares two finished runs: the settings that differ, and the scores that moved."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.corpus.steps import ReadCorpus
from jhu_robust.errors import InputError
from jhu_robust.evaluation.test_sets import TESTS
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.metrics import MetricScore, MetricSetup, ScoringSettings
from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.metrics.registry import METRICS, STANDARD_METRICS, metric_info
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.metrics.terms import TERMS
from jhu_robust.recipe.stored import SETTINGS_FILE, recipe_of
from jhu_robust.results.comparison import ChangedSetting, MovedScore, RunComparison
from jhu_robust.results.run import RESULTS_FILE, read_results
from jhu_robust.results.scores import MetricInfo, ScoreRow
from jhu_robust.settings import listed
from jhu_robust.submission.steps import ReadSource
from jhu_robust.system.outputs import ReadOutputs
from jhu_robust.text.kytea import KyTea, model_in
from jhu_robust.text.kytea.steps import AdoptKyTea
from jhu_robust.workflow import read_status
from jhu_robust.workflow.step import step_kinds

_Key = tuple[str, ...]

_ORIGIN_KEYS = ("continue_from", "distil_from", "based_on", "ensemble", "combine")
_TRAINING_KEYS = ("validate_on", "average", "text", "model", "training")
_NOT_RECORDED = "the release that made this run did not record its settings"


def compare_runs(first: Path | str, second: Path | str) -> RunComparison:
    """Finds the settings that differ between two finished run folders, and the scores that moved.

    Systems and test sets of the same name are compared, and so are the two systems that the runs chose. The
    settings are those that these systems had, which in a search are a trial's.
    """
    runs = one, other = _Run(Path(first)), _Run(Path(second))
    if one.results["pair"] != other.results["pair"]:
        raise InputError(
            f"The runs cannot be compared: {first} translates {one.results['pair']}, but {second} translates "
            f"{other.results['pair']}."
        )
    matched = [(name, name) for name in one.systems if name in other.systems]
    chosen = one.results["best"], other.results["best"]
    scores = [
        score
        for systems in dict.fromkeys([*matched, chosen])
        for test in one.tests
        if test in other.tests
        for score in _scores(one, other, systems, test)
    ]
    moved = [score for score in scores if score["values"][0] != score["values"][1]]
    return {
        "runs": [str(first), str(second)],
        "settings": [
            *_changed_sections(one, other),
            *_changed_systems(one, other, chosen),
            *_changed_files(one, other),
        ],
        "scores": moved,
        "unchanged": len(scores) - len(moved),
        "only_in": [
            [name for name in (*own.systems, *own.tests) if name not in (*rest.systems, *rest.tests)]
            for own, rest in (runs, runs[::-1])
        ],
    }


class _Run:
    def __init__(self, folder: Path) -> None:
        self.status = read_status(folder)
        if RESULTS_FILE not in self.status.published:
            raise InputError(
                f"{folder} has not finished, so its scores may not match its settings. Run it again."
            )
        self.folder, self.results, self.settings = folder, read_results(folder), recipe_of(folder)
        self.rows = {(row["system"], row["test"]): row for row in self.results["scores"]}
        self.systems, self.tests = (list(dict.fromkeys(names)) for names in zip(*self.rows, strict=True))
        self.metrics = [*map(metric_info, STANDARD_METRICS), *self.results.get("metrics", [])]
        self.lines = cache(self._lines)
        self.searches = bool(self.settings.get("search", {}).get("enabled"))
        self.sections = self._sections()

    def _sections(self) -> dict[str, dict[str, Any]]:
        """Gives the settings of each system that the run has made. A search makes none of its templates."""
        known = dict(self.settings.get("systems", {}))
        if not self.searches:
            return known
        for system in self.systems:
            if (self.folder / "outputs" / system / SETTINGS_FILE).is_file():
                known |= {
                    name: section
                    for name, section in recipe_of(self.folder, system)["systems"].items()
                    if section != self.settings["systems"].get(name)
                }
        helpers = [corpus.get("back_translate") for corpus in self.settings["corpora"].values()]
        pending = [*self.systems, *filter(None, [*helpers, self.settings["filtering"].get("scorer")])]
        made: dict[str, dict[str, Any]] = {}
        while pending:
            if (name := pending.pop(0)) not in made:
                made[name] = known.get(name, {})
                pending += _origins(made[name])
        return made

    def _lines(self, folder: str, test: str, side: str = "target") -> list[str] | None:
        """A run of the first release has not kept its test sets."""
        file = self.folder / folder / f"{test}.{getattr(Pair.parse(self.results['pair']), side)}"
        return list(stored_lines(file)) if file.is_file() else None


def _scores(one: _Run, other: _Run, systems: tuple[str, str], test: str) -> Iterator[MovedScore]:
    rows: list[ScoreRow] = [one.rows[systems[0], test], other.rows[systems[1], test]]
    references = [run.lines(TESTS, test) for run in (one, other)]
    for metric in (each for each in one.metrics if each in other.metrics):
        if not all(metric["name"] in row for row in rows):
            continue
        before, after = (MetricScore.in_row(row, metric["name"]) for row in rows)
        doubt = None
        if rows[0]["segments"] != rows[1]["segments"] or (all(references) and references[0] != references[1]):
            doubt = "the test sets differ"
        elif before.signature != after.signature:
            doubt = "the signatures differ"
        is_tested = not doubt and before.value != after.value and rows[0]["segments"] >= FEWEST_TO_TEST
        yield {
            "systems": list(systems),
            "test": test,
            "metric": metric,
            "values": [before.value, after.value],
            "p": _paired_test(one, other, systems, test, metric) if is_tested else None,
            "doubt": doubt,
        }


def _paired_test(
    one: _Run, other: _Run, systems: tuple[str, str], test: str, metric: MetricInfo
) -> float | None:
    """A metric with a model is not tested, because a run records only the name of that model.

    Nor is `terms`, because a run's folder does not keep them.
    """
    name, kept = metric["name"], one if one.lines(TESTS, test) else other
    references = kept.lines(TESTS, test)
    first, second = (
        run.lines(f"outputs/{own}", test) for run, own in zip((one, other), systems, strict=True)
    )
    can_score = name != TERMS and name in METRICS.names() and not METRICS[name].uses_a_model
    if not (references and first and second and can_score):
        return None
    written = one.settings.get("scoring", {})
    settings = ScoringSettings(
        **{key: written[key] for key in ScoringSettings.model_fields if key in written}
    )
    needs_kytea = settings.needs_kytea(Pair.parse(one.results["pair"]).target)
    kytea = KyTea(model_in(one.folder / "kytea")) if needs_kytea else None
    setup = MetricSetup(references, settings, (), kept.lines(TESTS, test, "source"), kytea)
    return (
        Evaluation({"first": first, "second": second}, setup, [name])
        .scores("first")["second"]
        .metrics[name]
        .p
    )


def _changed_sections(one: _Run, other: _Run) -> Iterator[ChangedSetting]:
    """Compares all but the systems. The keys of a search say nothing about a run that has none."""
    sections = [{key: each for key, each in run.settings.items() if key != "systems"} for run in (one, other)]
    if not (one.searches and other.searches):
        for own, run in zip(sections, (one, other), strict=True):
            own["search"] = {"enabled": run.searches}
    return _changed_settings((), *sections)


def _changed_systems(one: _Run, other: _Run, chosen: tuple[str, str]) -> Iterator[ChangedSetting]:
    namesakes = [(name, name) for name in one.sections if name in other.sections]
    for names in dict.fromkeys([*_counterparts(one, other, *chosen), *namesakes]):
        key = "systems", names[0] if names[0] == names[1] else f"({' / '.join(names)})"
        first, second = one.sections.get(names[0], {}), other.sections.get(names[1], {})
        if not (first and second):
            yield {"key": ".".join(key), "values": [each or _NOT_RECORDED for each in (first, second)]}
            continue
        # Where one of the two takes these from the system that it is built on, that system is compared.
        inherited = [name for name in _TRAINING_KEYS if (name in first) != (name in second)]
        own = ({name: value for name, value in s.items() if name not in inherited} for s in (first, second))
        yield from _changed_settings(key, *own)


def _counterparts(one: _Run, other: _Run, first: str, second: str) -> Iterator[tuple[str, str]]:
    """Pairs two systems, and then those that they are built on.

    For `trial-01-adapted` and `adapted`, the next pair is `trial-01` and `general`. Each member of an
    ensemble is paired with the other run's single model.
    """
    yield first, second
    sections = one.sections.get(first, {}), other.sections.get(second, {})
    left, right = map(_origins, sections)
    # A system that is not trained itself stands above one that is continued, and that above a first stage.
    left_height, right_height = (bool(_origins(each)) * (2 - bool(each.get("train"))) for each in sections)
    if left_height > right_height:
        right = [second] * len(left)
    elif right_height > left_height:
        left = [first] * len(right)
    for names in zip(left, right, strict=False):
        yield from _counterparts(one, other, *names)


def _origins(section: dict[str, Any]) -> list[str]:
    return [name for key in _ORIGIN_KEYS for name in listed(section.get(key))]


def _changed_settings(key: _Key, one: Any, other: Any) -> Iterator[ChangedSetting]:
    if isinstance(one, dict) and isinstance(other, dict):
        for name in {**one, **other}:
            yield from _changed_settings((*key, name), one.get(name), other.get(name))
    elif one != other:
        yield {"key": ".".join(key), "values": [one, other]}


def _changed_files(one: _Run, other: _Run) -> Iterator[ChangedSetting]:
    """The settings have only a file's name. The key of the step that reads it depends on its content."""
    keys = [{step.name: step.key for step in run.status.steps if step.key} for run in (one, other)]
    # A key starts with the kind of its step, also in runs of earlier releases.
    readers = {*step_kinds(ReadCorpus), *step_kinds(ReadSource), ReadOutputs.kind, AdoptKyTea.kind}
    for name, key in keys[0].items():
        if key.rpartition("-")[0] in readers and keys[1].get(name, key) != key:
            checksums = [own[name].rpartition("-")[2][:8] for own in keys]
            yield {"key": f"{name} (checksum of its files and settings)", "values": checksums}
    sizes = [{row["corpus"]: row["read"] for row in run.results["corpora"]} for run in (one, other)]
    for name, size in sizes[0].items():
        if sizes[1].get(name, size) != size:
            yield {"key": f"corpora.{name} (pairs read)", "values": [size, sizes[1][name]]}
