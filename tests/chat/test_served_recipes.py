"""A server in a recipe: as a system, as a member of a combination, and as a teacher."""

import json

import pytest
import yaml

from jhu_robust.corpus.demo import generate
from jhu_robust.errors import JhuRobustError, RecipeError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.report import read_results
from tests.chat.mock_server import ENGLISH, text_of, translating

CAT, DREAM, DOG, HOME, _ = ENGLISH


@pytest.fixture
def recipe(server, records, tmp_path):
    fields = {"doc_id": "a", "src_lang": "fr", "tgt_lang": "en", "prompt_instruction": "Be formal."}
    records(fields | {"src_text": f"{CAT}\n\n{DREAM}", "refs": [f"{ENGLISH[CAT]}\n\n{ENGLISH[DREAM]}"]})
    for name, kind, texts in (("fr", "srcset", [DOG, HOME]), ("en", "refset", [ENGLISH[DOG], ENGLISH[HOME]])):
        segments = (f'<seg id="{number}">{text}</seg>' for number, text in enumerate(texts, 1))
        write_lines(
            tmp_path / f"valid.{name}.sgm",
            [f'<{kind} setid="v">', '<doc docid="d">', *segments, f"</doc></{kind}>"],
        )
    write_lines(
        tmp_path / "train.tsv", [f"{DOG}\t{ENGLISH[DOG]}", "Le chien dort ici.\tThe dog sleeps here."]
    )

    def load(systems=(), valid=("fr", "en"), **options):
        corpora = {"train": {"file": "train.tsv"}, "test": {"file": "source.jsonl"}}
        corpora["valid"] = {"source": f"valid.{valid[0]}.sgm", "target": f"valid.{valid[1]}.sgm"}
        content = {
            "pair": "fr-en",
            "corpora": corpora,
            "validation": {"general": "valid"},
            "tests": {"general": "test"},
        }
        content |= {
            "systems": {"served": {"api": {"url": server.url, "model": "m", **options}}, **dict(systems)}
        }
        content |= {"cleaning": {"drop_overlap": False}, "scoring": {"resamples": 10}}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return load_recipe(tmp_path / "mine.yaml")

    return load


def execute(recipe, folder, allow_commands=True):
    run = Run(recipe, folder / "work", folder / "submissions", allow_commands=allow_commands)
    run.execute()
    return folder / "work/mine-demo"


def test_held_out_sets_keep_their_documents_and_give_no_examples(recipe, server, tmp_path):
    server.answer = lambda body: "Odd." if body.get("seed") == 13 else translating(body)
    chosen = {"chosen": {"combine": ["served"], "candidates": 3, "sample": {"temperature": 0.5}}}
    run = execute(recipe(chosen, examples={"from": "train", "count": 2}), tmp_path)
    for temperature in (0, 0.5):
        asked = {
            text_of(each): each["messages"] for each in server.bodies if each["temperature"] == temperature
        }
        said = {text: [each["content"] for each in own[2::2]] for text, own in asked.items()}
        assert said[CAT] == said[DOG] == ["The dog sleeps here."]
        assert said[DREAM][1:] == [ENGLISH[CAT]] and said[HOME][1:] == [ENGLISH[DOG]]
        assert asked[DREAM][-1]["content"].startswith("Be formal.")
    assert {each["seed"] for each in server.bodies if each["temperature"] == 0.5} == {13, 14, 15}
    assert {round(row["bleu"]) for row in read_results(run)["scores"] if row["system"] != "copy-source"} == {
        100
    }


def test_two_files_in_the_other_order_keep_their_documents(recipe, server, tmp_path):
    execute(recipe(valid=("en", "fr")), tmp_path)
    (messages,) = (each["messages"] for each in server.bodies if text_of(each) == HOME)
    assert [each["content"] for each in messages[2::2]] == [ENGLISH[DOG]]


def test_a_recipe_is_refused_before_it_asks_anything(recipe, server, tmp_path):
    with pytest.raises(RecipeError, match=f"sends your text to {server.url}.*--allow-commands"):
        execute(recipe(), tmp_path, allow_commands=False)
    with pytest.raises(RecipeError, match="is a test set and is also training text"):
        recipe(examples={"from": "test"})
    with pytest.raises(RecipeError, match=r"served\.api\.examples.*train"):
        recipe(examples={"from": "trian"})
    with pytest.raises(RecipeError, match=r"mine\.yaml.*there is no field \{txt\}"):
        recipe(prompt="{txt}")
    with pytest.raises(RecipeError) as refusal:
        recipe(key_variable="sk-hush")
    assert "hush" not in str(refusal.value)
    with pytest.raises(JhuRobustError, match="is in a validation or test set"):
        execute(recipe(examples=[[HOME.lower(), "We remain."]]), tmp_path)
    assert not server.bodies


@pytest.mark.long_recipe
def test_the_recipe_of_init_distils_a_served_model_into_a_student(cli, server, tmp_path):
    pairs = list(generate(Pair("fr", "en"), "plain", "train", 240, max_words=4))
    for name, own in (("train", pairs[:200]), ("valid", pairs[200:220]), ("test", pairs[220:])):
        for language, lines in zip(("fr", "en"), zip(*own, strict=True), strict=True):
            write_lines(tmp_path / f"{name}.{language}", lines)
    server.answer = lambda body: f"Translation: Well, {dict(pairs).get(text_of(body), 'yes')}"
    cli(
        "init",
        "--pair",
        "fr-en",
        "--from",
        f"api:{server.url}",
        "--set",
        "model=m",
        "-o",
        "mine.yaml",
        cwd=tmp_path,
    )
    short = [
        "training.decay_updates=60",
        "training.checkpoint_every=60",
        "training.warmup=5",
        "submissions.test=null",
    ]
    options = [word for each in [*short, "decoding.length_penalty=1"] for word in ("--set", each)]
    done = cli("run", "mine.yaml", "--allow-commands", *options, cwd=tmp_path)
    student = list(stored_lines(tmp_path / "work/mine-demo/outputs/general/test.en"))
    assert sum(line.startswith("Well, ") for line in student) > len(student) / 2
    assert "tokens and wrote" in done.stderr and json.dumps(server.bodies).count("messages") >= 200
