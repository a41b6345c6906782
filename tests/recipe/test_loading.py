from pathlib import Path

import pytest

from jhu_robust.errors import JhuRobustError
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.starter import write_starter

ROOT = Path(__file__).parents[2]

BASE = """\
pair: no-en
corpora:
  train: {file: train.tsv}
  valid: {file: valid.tsv}
  test: {file: test.tsv}
validation: {in-domain: valid}
tests: {general: [test]}
model:
  size: 64
  heads: 4
training: {learning_rate: 3e-4}
systems:
  base: {train: train}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("JHU_ROBUST_DATA", raising=False)
    for name in "train", "valid", "test":
        (tmp_path / f"{name}.tsv").write_text("a\tb\n")
    (tmp_path / "base.yaml").write_text(BASE)

    def load(text="", *overrides, **options):
        (tmp_path / "mine.yaml").write_text(f"extends: base.yaml\n{text}")
        return load_recipe(tmp_path / "mine.yaml", overrides=overrides, **options)

    return load


def test_each_layer_overrides_the_one_before(load, tmp_path):
    scales = (
        "scales: {demo: {training: {warmup: 1, seed: 1, keep_best: 1}}, small: {training: {warmup: 9}}}\n"
    )
    (tmp_path / "base.yaml").write_text(BASE + scales)
    mine = "training: {seed: 2, accumulate: 2}\nscales: {demo: {training: {accumulate: 3}}}"
    training = load(mine, "training.keep_best=5").systems["base"].training
    assert (training.warmup, training.seed, training.accumulate, training.keep_best) == (1, 2, 3, 5)
    assert training.learning_rate == 0.0003
    assert load(scale="small").systems["base"].training.warmup == 9
    assert load("scale: small").run_name == "mine-small"


def test_a_preset_replaces_an_earlier_preset_but_no_written_key(load):
    system = load("systems: {base: {model: {preset: small, heads: 2}, training: {seed: 1}}}").systems["base"]
    assert (system.model.size, system.model.heads, system.training.learning_rate) == (128, 2, 0.0003)
    recipe = load("training: {preset: cpu-minutes, max_updates: 5}", "training.preset=jhu-fr-en")
    training = recipe.systems["base"].training
    assert (training.max_updates, training.checkpoint_every, training.decay_updates) == (5, 5000, None)


def test_a_preset_spares_learn_from_and_earlier_overrides(load):
    own_preset = "text: {learn_from: [train]}\nsystems: {b: {train: train, text: {preset: moses-bpe}}}"
    systems = load(own_preset, "text.size=700", "text.preset=sentencepiece").systems
    assert [(s.text.subwords, s.text.size, s.text.learn_from) for s in systems.values()] == [
        ("sentencepiece", 700, ("train",)),
        ("bpe", 32000, ("train",)),
    ]


def test_settings_without_effect_are_warned_about(load):
    others = (
        "systems: {a: {train: train, training: {preset: cpu-minutes}},"
        " b: {train: train, training: {seed: 1}}, e: {ensemble: [a, b]}}"
    )
    twin, unreached = load(others, "training.seed=5").warnings
    assert "no in-domain test set" in twin
    assert "--set training.seed=5 does not apply to" in unreached
    assert "own: a, b. " in unreached
    assert load(others, "decoding.beam=2", "model.heads=2").warnings == (twin,)
    assert (
        "a ends at training.decay_updates" in load(others, "systems.a.training.max_updates=9999").warnings[1]
    )


def test_a_run_cannot_read_what_it_would_replace(load, tmp_path):
    (tmp_path / "work/mine-demo").mkdir(parents=True)
    (tmp_path / "work/mine-demo/own.tsv").touch()
    with pytest.raises(JhuRobustError, match=r"own\.tsv is an input of the run"):
        Run(load("corpora: {train: {file: work/mine-demo/own.tsv}}"), tmp_path / "work")


def test_null_removes_an_entry_or_clears_a_setting(load):
    recipe = load(
        "systems: {other: {train: [train]}}", "systems.base=null", "training={patience: null, max_epochs: 1}"
    )
    assert list(recipe.systems) == ["other"]
    assert recipe.systems["other"].training.patience is None


def test_yaml_merges_and_words_that_look_like_other_types(load):
    recipe = load(
        "systems:\n  no: &a {train: [train], average: 2}\n  2019: {<<: *a, average: 3}\n"
        "scoring: {baseline: no}"
    )
    assert (recipe.scoring.baseline, recipe.systems["2019"].train, recipe.systems["2019"].average) == (
        "no",
        ("train",),
        3,
    )


def test_paths_are_found_beside_the_recipe_then_in_the_data_folder(load, tmp_path):
    (tmp_path / "data").mkdir()
    for name in "train.tsv", "a.no", "a.en":
        (tmp_path / "data" / name).touch()
    corpora = load(
        "corpora: {valid: {source: a.no, target: a.en}, unused: {file: x}}", data=tmp_path / "data"
    ).corpora
    assert corpora["train"].paths == [tmp_path / "train.tsv"]
    assert corpora["valid"].paths == [tmp_path / "data/a.no", tmp_path / "data/a.en"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows(load, tmp_path, encoding):
    expected = load()
    (tmp_path / "base.yaml").write_text(BASE, encoding=encoding, newline="\r\n")
    assert load() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "training:\n  learnig_rate: 1",
            r"mine.yaml, line 3: training.learnig_rate: unknown key. Did you mean 'learning_rate'\?$",
        ),
        ("sytems: {}", "Did you mean 'systems'"),
        ("tests: {in_domain: [test]}", "Did you mean 'in-domain'"),
        ("model: {prest: tiny}", "Did you mean 'preset'"),
        ("corpora: {train: {sample: {sise: 1}}}", "Did you mean 'size'"),
        ("systems: {base: {training: {sampling: {alfa: 1}}}}", "Did you mean 'alpha'"),
        ("scales: {demo: {}, paper: {model: {layers: 2}}}", "scales.paper.model.layers: unknown key"),
        ("model: {preset: tinny}", "no built-in model preset 'tinny'. Did you mean 'tiny'"),
        ("model: {size: 518, heads: 8}", r"model: size \(518\) must be a multiple of heads \(8\)\.$"),
        ("model: {size: 9, heads: 3}", "must be even"),
        ("model: {size: big}", "model.size: should be a valid integer, not 'big'"),
        ("model: tiny", "model: should hold `key: value` lines, not 'tiny'"),
        ("model: {tying: all}\ntext: {shared: false}", "`all` needs one vocabulary"),
        ("text: {target_size: 500, shared: true}", "target_size: needs `shared: false`"),
        ("training: {learning_rate: nan}", "finite number"),
        ("training: {schedule: linear}", "needs decay_updates"),
        ("training: {patience: null}", "would never end"),
        ("pair: French-English", "not a language pair"),
        ("corpora: {train: {file: gone.tsv}}", "line 2: corpora.train.file: there is no file .*gone.tsv"),
        ("corpora: {train: {source: train.tsv}}", "either `source` and `target`"),
        ("corpora: {train: {generate: {domain: chat, split: train, size: 9}}}", "no-en"),
        ("corpora: {test: {file: train.tsv}}", r"is a test set and is also training text \(as 'train'\)"),
        ("tests: {general: [valid]}", "is a test set and is also a validation set"),
        ("systems: {base: {validate_on: [test]}}", "there is no validation set 'test'"),
        ("scoring: {choose_on: [test]}", "there is no validation set 'test'"),
        ("systems: {base: {train: [trian]}}", "no corpus 'trian'. Did you mean 'train'"),
        ("systems: {base: {average: 5}}", "keep_best keeps only 4"),
        ("systems: {base: {average: 2, training: {max_updates: 9}}}", "its training makes only 1"),
        ("systems: {best: {train: [train]}}", "'best' is reserved"),
        ("systems: {../up: {train: [train]}}", "a name may hold only"),
        ("systems: {base: {continue_from: base}}", "depends on itself"),
        (
            "systems: {b: {continue_from: base, train: train, model: {size: 8}}}",
            "`model` cannot go with `continue_from`",
        ),
        (
            "systems: {b: {train: train, text: {size: 9}}, e: {ensemble: [base, b]}}",
            "'base' and 'b' have different vocabularies",
        ),
        ("systems: {e: {ensemble: [base, base], decoding: {int8: true}}}", "cannot run the ensemble"),
        ("systems: {e: {ensemble: [base, base]}, c: {continue_from: e, train: train}}", "is an ensemble"),
        ("systems: {old: {folder: .}}", "is not a system"),
        ("submissions: {s: {corpus: test, formats: [pdf]}}", r"'xml' or 'jsonl', not 'pdf'\.$"),
        ("model: {size: 8}\nmodel: {heads: 2}", "line 3: the key 'model' is given twice"),
        ("model:\n\tsize: 8", "line 3: this is not valid YAML.*spaces, not tabs"),
        ("model:\n\xa0\xa0size: 8", "line 3: U.00A0 NO-BREAK SPACE"),
        ("model:\xa0{size: 8}", "line 2: U.00A0 NO-BREAK SPACE"),
        ("corpora: {train: {file: ~no-such-user/a.tsv}}", "there is no file .*~no-such-user"),
        ("model: {preset: ~no-such-user/a.yaml}", "there is no model preset file"),
        ("a: &a [*a]", "over 20 levels"),
        ("pair: !!python/object/apply:os.getcwd []", "pair: should be a valid string"),
    ],
)
def test_a_fault_is_named_before_any_work(load, text, message):
    with pytest.raises(JhuRobustError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.heds=2", "^--set model.heds=2: model.heds: unknown key. Did you mean 'heads'"),
        ("model.heads=7", r"^--set model.heads=7: model: size \(64\)"),
        ("model.heads", "write KEY=VALUE"),
        ("systems.bsae.training.seed=1", "exactly one of `train`"),
        ("pair.source=fr", "should be a valid string"),
    ],
)
def test_a_faulty_override_is_quoted(load, override, message):
    with pytest.raises(JhuRobustError, match=message):
        load("", override)


def test_unknown_recipes_scales_and_circles(load, tmp_path):
    with pytest.raises(JhuRobustError, match="Did you mean 'fr-en'"):
        load_recipe("fr_en")
    with pytest.raises(JhuRobustError, match=r"no scale 'papr'. Did you mean 'paper'"):
        load_recipe("fr-en", "papr")
    (tmp_path / "base.yaml").write_text("extends: mine.yaml")
    with pytest.raises(JhuRobustError, match="extends itself"):
        load()


@pytest.mark.parametrize(
    "preset", sorted(ROOT.glob("hparams/*/*.yaml")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_every_preset_loads_and_changes_its_section(load, preset):
    section = preset.parent.name
    if section == "space":
        assert load(f"search: {{enabled: true, space: {{preset: {preset.stem}}}}}").search.space.choices
    elif preset.stem.startswith(("pretrained", "chat")):
        recipe = load_recipe("fr-en-pretrained", overrides=[f"systems.adapted.training.preset={preset.stem}"])
        assert recipe.systems["adapted"].training.clip_norm
    else:
        recipe = load(f"pair: ja-en\n{section}: {{preset: {preset.stem}}}")
        assert getattr(recipe.systems["base"], section).model_fields_set


@pytest.mark.parametrize("pair", ["cs-en", "en-ja", "no-pt_BR", "en-en"])
@pytest.mark.parametrize("noisy", [False, True])
def test_the_starter_recipe_loads_at_every_scale(tmp_path, pair, noisy):
    recipe = tmp_path / "mine.yaml"
    write_starter(Pair.parse(pair), recipe)
    lines = recipe.read_text().splitlines()
    if noisy:
        lines = [line.replace("# ", "", 1) if "noisy-" in line else line for line in lines]
        recipe.write_text("\n".join(lines))
    (tmp_path / "data").mkdir()
    for word in " ".join(lines).replace(",", " ").replace("}", " ").split():
        if word.startswith("data/"):
            (tmp_path / word).touch()
    for scale in "demo", "small", "paper":
        assert list(load_recipe(recipe, scale).systems) == ["general", "adapted"][: 1 + noisy]
    with pytest.raises(JhuRobustError, match="exists already"):
        write_starter(Pair.parse(pair), recipe)


@pytest.mark.parametrize("recipe", sorted(ROOT.glob("benchmarks/*.yaml")), ids=lambda path: path.stem)
def test_benchmark_recipes_find_their_data(data, recipe):
    roles = load_recipe(recipe, data=data).tests.roles
    one_role = {"en-de-muon": {"general"}, "de-en-brief": {"in-domain"}}
    assert set(roles.values()) == one_role.get(recipe.stem, {"in-domain", "general"})
