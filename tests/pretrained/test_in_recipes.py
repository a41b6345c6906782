"""A pretrained model wherever a recipe or a command takes a system."""

import json
import re

import pytest
import yaml

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.errors import DownloadError, InputError, RecipeError
from jhu_robust.files import write_lines
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.load.layering import layered
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.system import System
from jhu_robust.workflow import Workflow
from tests.pretrained.models import TEXT

T5 = "google-t5/t5-small"
CORPORA = {
    name: {"generate": {"domain": "plain", "split": split, "size": size, "seed": seed, "max_words": 6}}
    for seed, (name, split, size) in enumerate(
        [("general", "train", 20), ("noisy", "train", 12), ("valid", "valid", 3), ("test", "test", 3)]
    )
}
SHORT = {"lora_rank": 2, "max_updates": 8, "batch_tokens": 200, "learning_rate": 0.003, "dropout": 0}


@pytest.fixture
def recipe(tmp_path):
    def load(systems, *overrides, **more):
        content = {"pair": "fr-en", "corpora": CORPORA, "systems": systems, "decoding": {"beam": 1}}
        content |= {"validation": {"in-domain": "valid"}, "tests": {"in-domain": "test"}, **more}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return load_recipe(tmp_path / "mine.yaml", overrides=overrides)

    return load


def test_mix_takes_the_corpora_that_are_not_held_out_and_hardening_is_inherited(recipe, tiny):
    safe = {"pretrained": str(tiny("t5")), "harden": {"chat": False}}
    adapted = {"continue_from": "safe", "train": ["noisy"], "mix": 1}
    plans = SystemPlans(
        graph_of(recipe({"safe": safe, "adapted": adapted, "plain": adapted | {"harden": False}}))
    )
    training = plans.named("adapted").training
    assert [corpus.name for corpus in training.corpora] == ["clean noisy", "clean general"]
    assert training.harden.spelling and not training.harden.chat
    assert plans.named("plain").training.harden is False


@pytest.mark.parametrize(
    ("family", "adapted", "message"),
    [
        ("t5", {"continue_from": "base", "training": {"sampling": True}}, "keeps its tokenizer"),
        ("t5", {"training": {"lora_rank": 4}}, "is for pretrained models"),
    ],
)
def test_a_training_that_cannot_work_is_refused_at_once(recipe, tiny, family, adapted, message):
    with pytest.raises(RecipeError, match=message):
        recipe({"base": {"pretrained": str(tiny(family))}, "adapted": {"train": ["noisy"], **adapted}})


def test_a_multilingual_model_writes_sources_and_filters_in_both_directions(recipe, tiny, tmp_path):
    write_lines(tmp_path / "posts.en", ["The cat sleeps.", "Tom sees the dog."])
    corpora = CORPORA | {"posts": {"monolingual": "posts.en", "back_translate": "base"}}
    corpora["noisy"] = CORPORA["noisy"] | {"filter": {"keep": 0.5}}
    systems = {
        "base": {"pretrained": {"folder": str(tiny("nllb")), "target_code": "eng_Latn"}},
        "new": {"train": ["noisy", "posts"]},
    }
    plans = SystemPlans(graph_of(recipe(systems, corpora=corpora, filtering={"scorer": "base"})))
    targets = {
        tmp_path / "kept": plans.corpora.ready("noisy"),
        tmp_path / "written": plans.corpora.ready("posts").corpus,
    }
    Workflow(targets, tmp_path / "work", "mine").run(plans.graph.recipe.resources)
    sources, posts = zip(*stored_pairs(tmp_path / "written"), strict=True)
    with System(tiny("nllb"), pair="en-fr") as reverse:
        assert list(sources) == list(reverse.translate(posts, beam=1))
    assert len(list(stored_pairs(tmp_path / "kept"))) == 6


@pytest.mark.parametrize("pair", ["en-fr", "de-en", "fr-ja"])
def test_a_model_for_one_pair_refuses_any_other(tiny, pair):
    with pytest.raises(InputError, match=f"translates fr-en, not {pair}"):
        System(tiny("marian"), pair=pair).load()


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [("marian", {}, "translates fr-en, not en-fr"), ("t5", {"prefix": "a: "}, "one direction")],
)
def test_a_model_that_cannot_be_turned_round_needs_another_beside_it(
    recipe, tiny, tmp_path, family, options, message
):
    write_lines(tmp_path / "posts.en", ["The cat sleeps."])
    corpora = CORPORA | {"posts": {"monolingual": "posts.en", "back_translate": "base"}}
    systems = {"base": {"pretrained": {"folder": str(tiny(family)), **options}}, "new": {"train": ["posts"]}}
    with pytest.raises(RecipeError, match=f"{message}.*`reversed: true`"):
        recipe(systems, corpora=corpora)
    systems["back"] = {"command": "tr a-z A-Z", "reversed": True}
    loaded = recipe(systems, "corpora.posts.back_translate=back", corpora=corpora)
    written = SystemPlans(graph_of(loaded)).corpora.ready("posts").corpus
    Workflow({tmp_path / "written": written}, tmp_path / "work", "mine").run(loaded.resources)
    assert list(stored_pairs(tmp_path / "written")) == [("THE CAT SLEEPS.", "The cat sleeps.")]
    assert graph_of(loaded).fixed_systems == ["base", "new"]


def test_a_system_based_on_another_decodes_as_that_one_does(recipe):
    base = {"pretrained": "demo", "decoding": {"beam": 3, "int8": True}}
    safe = {"based_on": "base", "harden": True, "decoding": {"length_penalty": 0.5}}
    decoding = graph_of(recipe({"base": base, "safe": safe})).systems["safe"].decoding
    assert (decoding.beam, decoding.int8, decoding.length_penalty) == (3, True, (0.5,))


def test_an_option_can_be_set_beside_a_short_form(recipe, tiny):
    systems = {"a": {"pretrained": str(tiny("t5"))}, "b": {"command": ["cat", "-u"]}}
    loaded = recipe(systems, "systems.a.pretrained.decoder=transformers", "systems.b.command.seconds=5")
    model, command = (loaded.systems[name].options() for name in "ab")
    assert (model.folder, model.decoder) == (tiny("t5"), "transformers")
    assert (command.arguments, command.seconds) == (("cat", "-u"), 5)


def test_filter_takes_pretrained_models(cli, tiny, tmp_path):
    write_lines(tmp_path / "crawl.tsv", map("\t".join, zip(TEXT[:8:2], TEXT[1:8:2], strict=True)))
    models = ("--forward", tiny("nllb"), "--reverse", tiny("nllb"), "--no-language-id", "--threads", "1")
    said = cli("filter", "crawl.tsv", "--pair", "fr-en", *models, "--keep", "0.5", "-o", "out", cwd=tmp_path)
    assert "Kept 2 of 4" in said.stdout


def test_a_wrapped_model_is_trained_further_in_a_recipe(cli, recipe, tiny, tmp_path):
    cli("wrap", tiny("nllb"), "--pair", "fr-en", "--set", "target_code=eng_Latn", "-o", tmp_path / "system")
    adapted = {"continue_from": "base", "train": ["noisy"], "training": SHORT}
    run = Run(recipe({"base": {"folder": "system", "optional": True}, "adapted": adapted}), tmp_path / "work")
    (training,) = run.execute()["trainings"]
    options = System(run.folder / "systems/adapted").translator.options
    assert (
        training["checkpoints"][-1]["updates"] == 8 and options.is_tuned and options.target_code == "eng_Latn"
    )


def test_a_real_model_is_hardened_and_its_commit_is_in_the_manifest(cli, tmp_path):
    write_lines(tmp_path / "source.en", ["THE HOUSE IS BIG", "i dont know the adress of @ann 😂"])
    options = ("--pair", "en-fr", "--harden", "--set", "beam=1", "--source", tmp_path / "source.en")
    cli("submit", "--run", f"hf:{T5}", *options, "-o", tmp_path / "entry.txt")
    shout, post = (tmp_path / "entry.txt").read_text().splitlines()
    assert shout.startswith("LA MAISON EST") and re.fullmatch("Je ne .* l'adresse d.*@ann 😂", post)
    manifest = json.loads((tmp_path / "entry.txt.manifest.json").read_text())
    assert re.fullmatch("[0-9a-f]{40}", manifest["versions"][T5]) and manifest["recipe"]["harden"]["spelling"]


def test_a_recipe_pins_the_commit_in_its_cache_keys(recipe):
    plans = SystemPlans(graph_of(recipe({"base": {"pretrained": T5}})))
    (download,) = plans.named("base").folder.parts.values()
    assert download.commit == System(f"hf:{T5}@main", pair="en-fr").versions()[T5]
    assert plans.graph.systems["base"].pretrained.model_dump(exclude_defaults=True) == {
        "name": T5,
        "revision": download.commit,
    }


@pytest.mark.parametrize("pair", ["fr-en", "en-fr", "ja-en", "en-ja", "de-en", "en-de"])
@pytest.mark.parametrize("scale", ["demo", "small", "paper"])
def test_one_key_gives_a_built_in_recipe_another_model(pair, scale):
    recipe = load_recipe(f"{pair}-pretrained", scale, [f"systems.base.pretrained={T5}"])
    models = [node.pretrained for node in graph_of(recipe).systems.values()]
    assert [(each.name, each.allow_pickle) for each in models] == [(T5, False)] * 3 and not recipe.warnings


@pytest.mark.parametrize(
    ("overrides", "is_allowed"),
    [
        (["name=first/model"], True),
        (["decoder=transformers"], True),
        (["name=other/model"], False),
        (["folder=."], False),
        (["name=other/model", "allow_pickle=true"], True),
        (["allow_pickle=true", "name=other/model"], True),
    ],
)
def test_a_pickle_is_trusted_only_for_the_model_that_was_named(tmp_path, overrides, is_allowed):
    (tmp_path / "a.yaml").write_text("systems: {base: {pretrained: {name: first/model, allow_pickle: true}}}")
    entries, _ = layered(tmp_path / "a.yaml", None, [f"systems.base.pretrained.{each}" for each in overrides])
    assert (("systems", "base", "pretrained", "allow_pickle") in entries) == is_allowed


def test_a_pretrained_model_searches_with_a_patience_of_1_unless_another_is_set(recipe, tiny):
    systems = {
        "base": {"pretrained": str(tiny("t5"))},
        "adapted": {"continue_from": "base", "train": ["noisy"]},
        "own": {"train": ["noisy"]},
    }
    for overrides, expected in ([], [1, 1, 2]), (["decoding.patience=3"], [3, 3, 3]):
        nodes = graph_of(recipe(systems, *overrides)).systems
        assert [nodes[name].decoding.patience for name in systems] == expected
    assert System(tiny("t5"), pair="fr-en").description.decoding.patience == 1


def test_a_name_that_no_model_can_have_is_an_error():
    with pytest.raises(DownloadError, match="cannot be fetched"):
        System("hf:a/b/c", pair="en-fr")
