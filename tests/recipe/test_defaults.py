"""What a recipe does where its author has said nothing, and that what they do say takes effect."""

import re
import shutil

import pytest

from jhu_robust.errors import RecipeError, WorkflowError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.starter import write_starter

SCALES = ("demo", "small", "paper")
PAIRS = ("fr-en", "en-fr", "ja-en", "en-ja", "de-en", "en-de")
SETS = ("train", "valid", "test", "noisy-train", "noisy-valid", "noisy-test")


@pytest.fixture
def starter(tmp_path, monkeypatch):
    """Loads the recipe of `init`, with each (old, new) replaced in its text."""
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)
    for name in SETS:
        for language in "de", "en":
            write_lines(tmp_path / f"data/{name}.{language}", [f"{name} {language}"])
    write_starter(Pair("de", "en"), file := tmp_path / "mine.yaml")
    original = file.read_text()

    def load(*edits, scale=None, overrides=(), is_adapted=False):
        text = re.sub(r"(?m)^( +)# (?=[\w-]+: .*noisy)", r"\1", original) if is_adapted else original
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        file.write_text(text)
        return load_recipe(file, scale, overrides)

    return load


def safeguards(text):
    return text.protect, text.faithful, text.inline_casing


@pytest.mark.parametrize("scale", SCALES)
def test_a_key_that_is_added_beside_a_preset_holds_at_every_scale(starter, scale):
    edits = ("\ntraining:\n", "\ntraining:\n  seed: 7\n"), ("\nmodel:\n", "\nmodel:\n  encoder_layers: 3\n")
    system = starter(*edits, scale=scale).systems["general"]
    assert (system.training.seed, system.model.encoder_layers) == (7, 3)
    assert system.model.size == {"demo": 64, "small": 128, "paper": 512}[scale]
    assert system.training.optimizer == ("adam" if scale == "paper" else "muon")
    assert system.model.head_start == (scale != "paper")


def test_a_setting_that_no_system_would_get_is_refused_with_both_lines(starter):
    edits = [
        ("\ntraining:\n", "\ntraining:\n  seed: 7\n"),
        ("validate_on: [valid]}", "validate_on: [valid], training: {preset: cpu-minutes}}"),
    ]
    with pytest.raises(
        RecipeError, match=r"line \d+: training.seed has no effect.*training.preset .*line \d+"
    ):
        starter(*edits)


def test_an_override_reaches_a_shipped_row_that_has_a_preset_of_its_own():
    systems = load_recipe("fr-en", overrides=["only=[6-layers, adapted]", "training.warmup=7"]).systems
    assert (systems["6-layers"].training.warmup, systems["6-layers"].training.optimizer) == (7, "adam")
    assert (systems["general"].training.warmup, systems["adapted"].training.warmup) == (7, 15)


def test_a_users_preset_replaces_that_of_a_shipped_first_stage():
    systems = load_recipe("de-en-robust", "demo", ["training.preset=cpu-half-hour"]).systems
    assert (systems["robust"].training.optimizer, systems["robust"].training.decay_updates) == ("adam", 7000)


def test_a_written_key_that_a_shipped_value_hides_is_named(starter, tmp_path):
    edit = ("\nmodel:\n", "\nmodel:\n  encoder_layers: 3\n")
    warning = starter(edit, overrides=["search.enabled=true"]).warnings[1]
    assert re.search(r"line \d+: model.encoder_layers does not apply to the trials.*muon-tiny.yaml", warning)
    write_lines(tmp_path / "own.yaml", ["extends: de-en-robust", "text: {size: 2000}"])
    (warning,) = load_recipe(tmp_path / "own.yaml", "small").warnings
    assert re.search(r"line 2: text.size does not apply to .*: robust, robust-sp\. ", warning)


@pytest.mark.parametrize("pair", ["fr-en", "ja-en", "de-en"])
def test_a_system_that_a_user_adds_to_a_papers_recipe_has_the_safeguards(pair):
    corpus = "low-train" if pair == "de-en" else "general"
    recipe = load_recipe(pair, overrides=[f"systems.mine={{train: [{corpus}]}}"])
    assert all(safeguards(recipe.systems["mine"].text))


def test_an_ensemble_knows_the_words_of_every_members_second_stage(starter):
    recipe = starter(overrides=["systems.both={ensemble: [general, adapted]}"], is_adapted=True)
    plans = SystemPlans(graph_of(recipe))
    assert plans.named("both").text is plans.named("adapted").text is not plans.named("general").text


@pytest.mark.parametrize(("scale", "rate"), [("demo", 0.008), ("small", 0.0002), ("paper", 0.0002)])
def test_the_noisy_lines_leave_stage_1_as_it_is_and_add_one_that_does_not_forget(starter, scale, rate):
    before, after = starter(scale=scale), starter(scale=scale, is_adapted=True)
    adapted = after.systems["adapted"]
    assert after.systems["general"] == before.systems["general"]
    assert (adapted.mix, bool(adapted.interpolate), adapted.training.learning_rate) == (1, True, rate)
    assert after.scoring.max_general_loss == 0.5 and not after.search.stage_2_inherits


def test_characters_get_longer_limits_unless_the_user_has_set_them(starter):
    edit = ("preset: sentencepiece", "preset: characters")
    assert starter(edit).systems["general"].model.max_length == 495
    assert starter(edit, overrides=["model.max_length=200"]).systems["general"].model.max_length == 200
    shipped = load_recipe("fr-en", "small", ["text.preset=characters"]).systems["general"]
    assert (shipped.model.max_length, shipped.decoding.split_above) == (495, 150)


def test_the_recipe_finds_its_files_compressed_beside_it_or_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)
    (files := tmp_path / "files").mkdir()
    for name in "train.de.gz", "train.en.xz", "valid.de", "valid.en", "test.de", "test.en":
        (files / name).touch()
    for recipe, data in (tmp_path / "a.yaml", files), (files / "b.yaml", None):
        write_starter(Pair("de", "en"), recipe)
        found = load_recipe(recipe, data=data).corpora["train"].paths
        assert found == [files / "train.de.gz", files / "train.en.xz"]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("pair", PAIRS)
def test_our_rows_have_the_safeguards_and_the_papers_rows_do_not(pair, scale):
    robust = load_recipe(f"{pair}-robust", scale)
    nodes = graph_of(robust).systems
    first_stage = nodes["robust"].lineage[-1].section
    assert all(safeguards(first_stage.text)) and len(first_stage.decoding.length_penalty) > 1
    assert nodes["combined"].combination.method == "rescore" and robust.scoring.max_general_loss == 0.5
    is_small = scale != "paper"
    assert (first_stage.training.optimizer == "muon") == first_stage.training.cpu_bfloat16 == is_small
    assert bool(first_stage.text.rare_below) == is_small

    is_french = "fr" in pair
    paper = load_recipe(pair, scale, ["only=all"] * is_french)
    for name, system in paper.systems.items():
        if system.train and not system.continue_from:
            is_ours = is_french and name.startswith("general")
            assert safeguards(system.text) == (is_ours,) * 3, name
            # At small scale, Adam would not learn enough Japanese, or enough from characters, to compare.
            optimizer = "muon" if scale == "small" and not is_french else "adam"
            assert is_ours or (system.training.optimizer, system.decoding.length_penalty) == (optimizer, (1,))
            assert system.model.head_start == (scale == "small")
            assert is_ours or not system.text.rare_below
            assert bool(system.training.sampling) == name.startswith("sp")


@pytest.mark.parametrize(
    ("training", "expected"),
    [
        ("{preset: cpu-half-hour}", (0.003, 400, 0.95)),
        ("{preset: cpu-half-hour, optimizer: muon}", (0.009, 100, 0.9)),
        ("{preset: cpu-half-hour, optimizer: muon, warmup: 50, muon_momentum: 0.8}", (0.009, 50, 0.8)),
        ("{preset: cpu-half-hour, optimizer: muon, learning_rate: 0.003}", (0.003, 400, 0.95)),
        ("{preset: cpu-minutes, optimizer: muon}", (0.012, 38, 0.9)),
        ("{preset: muon-hour, optimizer: muon}", (0.008, 150, 0.95)),
    ],
)
def test_muon_changes_only_what_a_preset_chose_for_adam(starter, training, expected):
    found = starter(overrides=[f"training={training}"]).systems["general"].training
    assert (found.learning_rate, found.warmup, found.muon_momentum) == expected


def test_mxnet_takes_adam_where_only_a_preset_asked_for_muon(starter):
    training = starter(overrides=["engine=mxnet"]).systems["general"].training
    assert (training.optimizer, training.learning_rate) == ("adam", 0.006)
    with pytest.raises(RecipeError, match="does not offer 'muon'"):
        starter(overrides=["engine=mxnet", "training.optimizer=muon"])


@pytest.mark.parametrize(
    ("section", "method"),
    [
        ("{combine: [general, other]}", "rescore"),
        ("{combine: [general]}", "mbr"),
        ("{combine: [general, other], metric: ter}", "mbr"),
        ("{combine: [general, shell]}", "mbr"),
        ("{combine: [general, other], sample: true}", "mbr"),
        ("{combine: [general, other], sample: false}", "rescore"),
        ("{combine: [general, shell], sample: {epsilon: 0}, candidates: 1024}", "mbr"),
    ],
)
def test_a_combination_rescores_where_it_can(starter, section, method):
    systems = ["systems.other={train: [train]}", "systems.shell={command: [cat]}", f"systems.both={section}"]
    assert graph_of(starter(overrides=systems)).systems["both"].combination.method == method


@pytest.mark.parametrize(
    ("section", "engine", "message"),
    [
        ("{combine: [shell], sample: true}", "sockeye", "none of its members can draw samples"),
        ("{combine: [general], sample: true}", "mxnet", "none of its members can draw samples"),
        ("{combine: [general], sample: true, candidates: 1}", "sockeye", "must be 2 or more"),
        ("{combine: [general], sample: true, decoding: {int8: true}}", "sockeye", "cannot draw the samples"),
        ("{based_on: general, sample: true}", "sockeye", "`sample` can be used only with `combine`"),
        ("{based_on: general, candidates: 2}", "sockeye", "only with `combine` or `outputs`"),
    ],
)
def test_samples_that_cannot_be_drawn_are_refused_when_the_recipe_is_read(starter, section, engine, message):
    with pytest.raises(RecipeError, match=message):
        starter(overrides=[f"engine={engine}", "systems.shell={command: [cat]}", f"systems.both={section}"])


def test_a_stored_system_keeps_its_decoding_unless_the_recipe_states_another(starter, released_systems):
    stored = [f"systems={{general: null, old: {{folder: {released_systems / 'general'}}}}}", "pair=fr-en"]
    no_decoding = ("decoding:\n  beam: 5\n  length_penalty: [1, 0.6, 1.4, 1.8]", "")
    decoding = graph_of(starter(no_decoding, overrides=stored)).systems["old"].decoding
    assert (decoding.beam, decoding.patience) == (2, 1)
    assert graph_of(starter(overrides=stored)).systems["old"].decoding.beam == 5


COMMAND_RECIPE = """\
pair: fr-en
corpora:
  valid: {file: valid.tsv, check_languages: false}
  test: {file: test.tsv, check_languages: false}
validation: {general: [valid]}
tests: {general: [test]}
scoring: {resamples: 10}
systems: {shell: {command: [cat]}}
"""


def run_in(folder, work, valid, test):
    write_lines(folder / "valid.tsv", (f"il lit {word}\the reads {word}" for word in valid))
    write_lines(folder / "test.tsv", (f"Il lit {word} !\tHe reads {word}!" for word in test))
    write_lines(folder / "c.yaml", [COMMAND_RECIPE])
    return Run(load_recipe(folder / "c.yaml"), work, allow_commands=True)


def test_a_validation_set_that_is_mostly_the_test_set_is_refused(tmp_path):
    with pytest.raises(WorkflowError, match="3 of its 4 segments are also in the test set test"):
        run_in(tmp_path, tmp_path / "work", "abcd", "abce").execute()


def test_shared_segments_are_left_out_and_a_run_folder_belongs_to_one_recipe(tmp_path):
    first = run_in(tmp_path / "a", tmp_path / "work", "abcd", "cxyz")
    first.execute()
    warnings = [warning for step in first.dry_run().steps for warning in step.warnings]
    assert any(each.startswith("1 of its 4 segments are also in the test set test") for each in warnings)
    for file in "validation/valid.fr", "outputs/shell/valid.en":
        assert list(stored_lines(first.folder / file)) == ["il lit a", "il lit b", "il lit d"]

    with pytest.raises(RecipeError, match=r"holds the results of .*a/c\.yaml.*--name"):
        run_in(tmp_path / "b", tmp_path / "work", "abcd", "xyz")
    shutil.rmtree(tmp_path / "a")
    assert run_in(tmp_path / "b", tmp_path / "work", "abcd", "xyz").folder == first.folder
