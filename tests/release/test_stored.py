"""What a release has stored opens whole and translates the same, and its trainings are found again."""

import importlib.metadata
import json
import re
import shutil
from pathlib import Path
from typing import get_args

import optuna
import pytest
import yaml
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from jhu_robust.files import remove, sha256, stored_lines, write_lines
from jhu_robust.report import read_results, score_table_text
from jhu_robust.submission.problems import Refusal
from jhu_robust.system import System
from jhu_robust.text.stages.retry import loops, units_of
from jhu_robust.tools import compare_runs
from jhu_robust.workflow import read_status
from tests.end_to_end.searching import studies
from tests.engines.stock import installed
from tests.release import stored

FIRST, LATEST = stored.RELEASES[0], stored.RELEASES[-1]
ARCHIVES = [(release, name) for release in stored.RELEASES for name in stored.recorded(release, "behaviour")]

# Running these again writes every published JSON file anew, from the stored translations.
WRITERS_OF_JSON = (
    "system|combination|validate|score|choose|conclude|gather|cards|scores|select|results|package"
)

# The steps of CHANGELOG.md with which a recipe keeps the settings that were defaults in these releases.
EARLIER_DEFAULTS = {
    "text": {"protect": False, "faithful": False, "inline_casing": False, "copy_numbers": False},
    "decoding": {"patience": 1, "rare_words": ["mend", "copy"]},
    "search": {"stage_2_inherits": True},
}

WITH_SPANS = stored.LINES["fr"][2:4]
WEIGHTS = ("params.best", "model.safetensors")

# A corrected fault: these lines hold two sentences, and the release's translations lost the second.
CORRECTED_LINES = {("noisy-test", 4), ("noisy-test", 5)}


# These releases compared each pair of a pool by chrF, where the pool's mean counts now choose.
CHOOSES_ANEW = "mbr"

# The trainings that a correction repeats, each with the cause that the run gives.
CORRECTED_TRAININGS = {
    ("ed3ae0a", "systems"): {"adapted": "clean posts"},
    ("ed3ae0a", "robust"): {"adapted": "clean noisy"},
    ("ed3ae0a", "outside"): {"tuned": "an upgrade has corrected this step"},
}


def for_each(archives):
    cases = [
        pytest.param(
            release, name, id=f"{release.name}-{name}", marks=[pytest.mark.mxnet] * (name == "mxnet")
        )
        for release, name in archives
    ]
    return pytest.mark.parametrize(("release", "name"), cases)


def for_releases(*releases):
    return pytest.mark.parametrize("release", releases, ids=lambda release: release.name)


@pytest.fixture
def released_tools(release, tmp_path_factory, monkeypatch):
    """A library's upgrade rightly reruns steps, so the unpinned ones report their versions of that day."""
    # Each import path needs fork servers of its own, so the tests name one folder, and only if they must.
    folder = tmp_path_factory.getbasetemp() / f"tools-{release.name}"
    for name, version in stored.recorded(release, "tools").items():
        if version != importlib.metadata.version(name):
            metadata = folder / f"{name.replace('-', '_')}-{version}.dist-info/METADATA"
            write_lines(metadata, ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"])
    if folder.exists():
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=":")


def unpack_run(release, name, folder, keeps_its_settings=True):
    file = stored.unpack(release, name, folder) / f"{name}.yaml"
    recipe = yaml.safe_load(file.read_text())
    for submission in recipe.get("submissions", {}).values():
        # The models are too small to translate.
        submission["allow"] = list(get_args(Refusal))
    if keeps_its_settings:
        for section, defaults in EARLIER_DEFAULTS.items():
            recipe[section] = defaults | recipe.get(section, {})
        for system in recipe["systems"].values():
            if not {"harden", "continue_from", "based_on", "combine", "ensemble", "outputs"} & set(system):
                system["harden"] = False
            if "combine" in system:
                system.setdefault("method", "mbr")
    file.write_text(yaml.safe_dump(recipe, sort_keys=False))
    return folder / f"work/{name}-demo"


def trainings_in(log):
    return re.findall(r"start +train (?!a KyTea)(.*)", log)


def weights_in(folder):
    return [file for file in folder.rglob("*") if file.name in WEIGHTS]


def translations_in(run):
    return {
        (file.parent.name, file.stem, number): line
        for file in run.glob("outputs/*/*.en")
        for number, line in enumerate(stored_lines(file), 1)
        if (file.stem, number) not in CORRECTED_LINES and file.parent.name != CHOOSES_ANEW
    }


def uncorrected_scores(results):
    rows = (each for each in results["scores"] if each["system"] != CHOOSES_ANEW)
    return [each["bleu"] for each in rows if each["test"] not in dict(CORRECTED_LINES)]


@for_each(ARCHIVES)
def test_each_kind_of_system_translates_and_scores_as_it_did(release, name, tmp_path):
    installed("mxnet" if name == "mxnet" else "sockeye")
    stored.unpack(release, name, tmp_path)
    systems = stored.recorded(release, "behaviour")[name]
    assert systems
    for folder, then in systems.items():
        described = [json.loads(file.read_text()) for file in (tmp_path / folder).rglob("system.json")]
        is_hardened = any(each.get("harden") is not None for each in described)
        has_sockeye_models = any(each.get("models") for each in described)
        # The release mended the links that a command wrote, which a bare command no longer has done.
        is_bare = not is_hardened and not any(each.get("kind") == "command" for each in described)
        now = stored.behaviour(tmp_path / folder, False if is_bare else None)
        # int8 weights have 8 bits on a processor with VNNI, and 7 on any other.
        rounding = 0.02 if any(each.get("int8") for each in described) else 1e-3
        assert now.pop("loss", None) == pytest.approx(then.pop("loss", None), abs=rounding)
        if name == "outside":
            # The release showed a character that a pretrained model lacks as itself, not as <unk>.
            now["pieces"], then["pieces"] = (
                [list(map(len, line)) for line in e["pieces"]] for e in (now, then)
            )
        if not is_bare:
            # Spans now go through the model in another form, so only the lines without any must be equal.
            for place, span in ((2, "😂"), (3, "https://example.org/a")):
                assert (span in now["translations"][place]) >= (span in then["translations"][place]), folder
            for each in (now, then):
                each["translations"][2:4] = each["pieces"][2:4] = [None, None]
        if is_hardened and has_sockeye_models:
            # The release showed these pieces as they were before their rare words became placeholders.
            del now["pieces"], then["pieces"]
        if then["name"] == CHOOSES_ANEW and name == "systems":
            with System(tmp_path / folder, threads=1, harden=False) as system:
                pools = system.nbest(stored.LINES["fr"], 10)
                for ranked, earlier in zip(pools, then["translations"], strict=True):
                    assert earlier in dict(ranked)
            assert now["pieces"] == then["pieces"]
            continue
        assert now == then, folder
        # By default, clean text changes only where the release's translation looped or lost a character.
        system = System(tmp_path / folder, threads=1, allow_commands=True)
        records = system.explain(stored.LINES[system.pair.source])
        for record, earlier in zip(records, then["translations"], strict=True):
            if record["translation"] != earlier and record["source"] not in WITH_SPANS:
                lacks_a_character = any(each["stage"] == "characters" for each in record["before"])
                assert lacks_a_character or loops(earlier, units_of(earlier)), (folder, earlier, record)


@for_each((release, name) for release, name in ARCHIVES if name in stored.RUNS)
def test_a_run_opens_whole_trains_only_what_was_corrected_and_keeps_its_json_fields(
    release, name, released_tools, cli, tmp_path
):
    run = unpack_run(release, name, tmp_path)
    results, fields = read_results(run), stored.published_fields(tmp_path)
    weights = {file: sha256(file) for file in weights_in(run / "systems")}
    translations = translations_in(run)
    assert results["best"] in score_table_text(results)
    assert read_status(run).state == "finished"

    for manifest in tmp_path.glob("work/cache/manifests/*"):
        if re.fullmatch(WRITERS_OF_JSON, manifest.stem.rpartition("-")[0]):
            manifest.unlink()
    remove(run / "results.json")
    log = cli("run", f"{name}.yaml", "--verbose", "--allow-commands", cwd=tmp_path).stderr
    assert "collect the results" in log
    corrected = CORRECTED_TRAININGS.get((release.name, name), {})
    assert trainings_in(log) == list(corrected)
    for system, cause in corrected.items():
        assert re.search(rf"train {system} runs again \(.*{cause}", log), log
    assert weights and set(weights.values()) <= set(map(sha256, weights_in(tmp_path / "work/cache")))
    # Whether a system that was trained again has a trade-off depends on its scores.
    due = {field for field in fields if not (corrected and "trade_offs" in field)}
    assert due - stored.published_fields(tmp_path) == set()
    if corrected:
        return
    assert {file: sha256(file) for file in weights} == weights
    assert translations and translations_in(run) == translations
    assert uncorrected_scores(read_results(run)) == pytest.approx(uncorrected_scores(results))


@for_each([(FIRST, "systems"), (LATEST, "robust")])
def test_a_raised_limit_resumes_the_stored_training(release, name, released_tools, cli, tmp_path):
    """These are trainings with Adam and with Muon."""
    run = unpack_run(release, name, tmp_path)
    system, limit = "general", 251
    (state,) = tmp_path.glob("work/cache/trainings/*")
    (before,) = [each for each in read_results(run)["trainings"] if each["system"] == system]
    options = [
        f"only=[{system}]",
        "card=null",
        "studies=null",
        f"systems.{system}.training.max_updates={limit}",
    ]
    log = cli("run", f"{name}.yaml", *(f"--set={each}" for each in options), cwd=tmp_path).stderr
    (after,) = read_results(run)["trainings"]
    assert "damaged" not in log
    assert list(tmp_path.glob("work/cache/trainings/*")) == [state]
    assert (after["checkpoints"][0], after["checkpoints"][-1]["updates"]) == (before["checkpoints"][0], limit)


@for_releases(LATEST)
def test_a_changed_default_trains_again_says_why_and_keeps_the_old_training(
    release, released_tools, cli, tmp_path
):
    run = unpack_run(release, "robust", tmp_path, keeps_its_settings=False)
    weights = sha256(run / "systems/general/models/1/params.best")
    shutil.copytree(run, tmp_path / "before")
    log = cli("run", "robust.yaml", "--set=only=[general]", "--set=card=null", cwd=tmp_path).stderr
    notice = re.search(r"train general runs again.*faithful: false -> true.* stays in (.*)\.\n", log)
    assert notice and notice.start() < log.index("start  train general")
    assert sha256(Path(notice[1], "model/params.best")) == weights
    changed = {each["key"]: each["values"] for each in compare_runs(tmp_path / "before", run)["settings"]}
    assert changed["systems.general.text.faithful"] == [False, True]
    assert changed["systems.general.decoding.patience"] == [1, 2]
    assert "systems.general.text.protect" not in changed


@for_releases(FIRST)
def test_a_study_keeps_its_trials(release, released_tools, cli, tmp_path):
    def trials():
        storage = JournalStorage(JournalFileBackend(str(run / "study.journal")))
        (name,) = optuna.get_all_study_names(storage)
        study = optuna.load_study(study_name=name, storage=storage)
        return [(each.params, each.state.name, each.value) for each in study.trials]

    run = unpack_run(release, "search", tmp_path)
    before, sizes = trials(), json.loads((run / "study.json").read_text())["chains"]
    assert sorted(state for _, state, _ in before) == ["COMPLETE", "COMPLETE", "PRUNED"]
    assert trainings_in(cli("run", "search.yaml", "--verbose", cwd=tmp_path).stderr) == []
    assert trials() == before
    assert json.loads((run / "study.json").read_text())["chains"] == sizes


@for_releases(LATEST)
def test_a_grown_search_keeps_its_history_and_grows_again(release, released_tools, cli, tmp_path):
    def trials():
        return [
            [(each.params, each.state, each.value, each.datetime_complete) for each in study.trials]
            for study in studies(run)
        ]

    run = unpack_run(release, "search", tmp_path)
    earlier, grown = trials()
    set_aside = read_results(run / "earlier-studies/1")
    assert (len(earlier), len(grown)) == (3, 4)
    wider = ["search.space.training.learning_rate=[0.005, 0.02]", "search.sampler=tpe", "search.trials=5"]
    log = cli("run", "search.yaml", "--verbose", *(f"--set={each}" for each in wider), cwd=tmp_path).stderr
    assert {name[:8] for name in trainings_in(log)} == {"trial-04"}
    still_earlier, (*kept, new) = trials()
    assert (still_earlier, kept, new[0]) == (earlier, grown, {"training.learning_rate": 0.005})
    assert read_results(run / "earlier-studies/1") == set_aside
    assert stored.behaviour(run / "earlier-studies/1/systems/best")["translations"][0]


@for_releases(FIRST)
def test_a_study_can_be_grown(release, released_tools, cli, tmp_path):
    run = unpack_run(release, "search", tmp_path)
    before = [
        (each.params, each.state, each.value, each.datetime_complete) for each in studies(run)[0].trials
    ]
    wider = ["search.space.training.learning_rate=[0.005, 0.02]", "search.sampler=tpe", "search.trials=4"]
    log = cli("run", "search.yaml", "--verbose", *(f"--set={each}" for each in wider), cwd=tmp_path).stderr
    assert {name[:8] for name in trainings_in(log)} == {"trial-03"}
    (study,) = studies(run)
    assert [
        (each.params, each.state, each.value, each.datetime_complete) for each in study.trials[:3]
    ] == before
    assert study.trials[3].params == {"training.learning_rate": 0.005}


@for_releases(*stored.RELEASES)
def test_a_manifest_still_vouches_for_its_submission(release, cli, tmp_path):
    stored.unpack(release, "systems", tmp_path)
    submission = tmp_path / "submissions/systems-demo.blind.txt"
    check = [
        "check",
        submission,
        "--source",
        tmp_path / "work/systems-demo/sources/blind.fr",
        "--pair",
        "fr-en",
    ]
    assert "OK" in cli(*check).stdout
    submission.write_text(f"Edited. {submission.read_text()}")
    assert "checksum differs" in cli(*check, fails=True).stderr


@for_releases(LATEST)
@pytest.mark.parametrize("command", stored.JSON_COMMANDS)
def test_a_command_prints_the_same_json_fields(release, command, cli, tmp_path):
    printed = cli(*stored.JSON_COMMANDS[command], cwd=stored.unpack(release, "systems", tmp_path)).stdout
    for each in stored.RELEASES:
        assert set(stored.recorded(each, "printed")[command]) <= set(stored.printed_fields(printed))
