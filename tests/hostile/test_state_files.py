"""Our own JSON files, with each value in turn removed or of the wrong type."""

import json
from pathlib import Path

import pytest

from jhu_robust.engines.ctranslate2 import read_limits, write_limits
from jhu_robust.errors import InputError
from jhu_robust.files import write_json
from jhu_robust.metrics import ScoringSettings, score_systems
from jhu_robust.recipe.stored import recipe_of
from jhu_robust.report import read_results, score_table_text
from jhu_robust.search.history import Facts, History, TrialRecord
from jhu_robust.search.study import HISTORY_FILE, Studies
from jhu_robust.search.trial import Order, Trial
from jhu_robust.workflow import File, Workflow, read_status
from jhu_robust.workflow.store import Store
from tests.workflow.toy_steps import Join


def damaged(value):
    yield from (wrong for wrong in (None, "text", 0, [], {}) if type(wrong) is not type(value))
    if isinstance(value, dict):
        for key in value:
            yield {name: item for name, item in value.items() if name != key}
            yield from (value | {key: each} for each in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield value[1:]
        yield from ([each, *value[1:]] for each in damaged(value[0]))


def refusals(file, read):
    """Any error but our own fails the test."""
    whole, count = file.read_text(), 0
    read()
    for content in damaged(json.loads(whole)):
        file.write_text(json.dumps(content))
        try:
            read()
        except InputError as error:
            assert file.name in str(error) or "results are damaged" in str(error)
            count += 1
    file.write_text(whole)
    return count


@pytest.fixture(scope="module")
def workflow(tmp_path_factory):
    work = tmp_path_factory.mktemp("state")
    made = Workflow({work / "run/out": Join("join", (File(Path(json.__file__)),)) / "text"}, work, "run")
    made.run()
    return made


@pytest.mark.parametrize("name", ["run/status.json", "run/.published.json", "cache/digests.json"])
def test_no_bookkeeping_stops_a_run(workflow, name):
    assert refusals(workflow.work / name, workflow.dry_run) == 0


def test_a_manifest_is_whole_or_counts_as_none(workflow):
    def read():
        if manifest := store.manifest(file.stem):
            store.is_intact(file.stem, manifest)
            manifest.fingerprint.changes_since(manifest.fingerprint)

    store, (file,) = Store(workflow.work), workflow.work.glob("cache/manifests/*.json")
    assert refusals(file, read) == 0


def test_status(workflow):
    assert refusals(workflow.folder / "status.json", lambda: read_status(workflow.folder))


def test_study(tmp_path):
    studies, trials = Studies(tmp_path), [Trial(0, {"model.size": 8}, "")]
    studies.histories.append(History(Facts({}, {}), latest=[TrialRecord(trials[0], Order(0, 1))]))
    studies.record(trials, {}, print)
    assert refusals(tmp_path / HISTORY_FILE, lambda: Studies(tmp_path))


def test_results(tmp_path):
    (score,) = score_systems({"a": ["a cat"]}, ["a cat"], ScoringSettings()).values()
    row = {"system": "a", "test": "t", "role": "general", "generated": False, **score.to_json()}
    results = {
        "format": 1,
        "best": "a",
        "baseline": "a",
        "scores": [row, row | {"test": "u"}],
        "copy_source": [row | {"system": "copy", "test": test} for test in "tu"],
        "published": [{"system": "a", "test": "t", "bleu": 1.0, "source": "a paper"}],
        "trade_offs": [{"system": "a", "against": "copy", "gains": {"t": 1.0}, "losses": {"u": -1.0}}],
    }
    write_json(tmp_path / "results.json", results)
    assert refusals(tmp_path / "results.json", lambda: score_table_text(read_results(tmp_path)))


def test_recipe(tmp_path):
    write_json(tmp_path / "recipe.json", {"format": 1, "recipe": {}})
    assert refusals(tmp_path / "recipe.json", lambda: recipe_of(tmp_path))


def test_the_limits_of_an_exported_model(tmp_path):
    write_limits(tmp_path, 100, 2.0)
    assert refusals(tmp_path / "limits.json", lambda: read_limits(tmp_path))
