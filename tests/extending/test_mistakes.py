"""What goes wrong with classes from other packages is named, in a recipe with its file and line."""

import json

import pytest

from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.errors import EngineError, InputError, RecipeError
from jhu_robust.files import write_lines
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.system import System
from jhu_robust.system.description import Description
from tests.extending.example import declare

pytestmark = pytest.mark.xdist_group("extending")

CLASSES = {
    "faulty": "tests.extending.translators:Faulty",
    "shouting": "tests.extending.translators:Shouting",
    "unfinished": "tests.extending.translators:Unfinished",
    "foreign": "json:JSONDecoder",
    "missing": "no_such_module:Class",
}


@pytest.fixture(autouse=True)
def installed(example_package, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(example_package)
    monkeypatch.syspath_prepend(declare(tmp_path / "declared", "jhu_robust.systems", **CLASSES))


def load(tmp_path, *lines):
    write_lines(tmp_path / "words.tsv", ["chat\tcat"])
    words = ["systems:", "  words: {glossary: {file: words.tsv}}"]
    write_lines(tmp_path / "mine.yaml", ["extends: fr-en", *words, *lines])
    return load_recipe(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("  new: {glosary: {file: words.tsv}}", "Did you mean 'glossary'"),
        ("  new: {glossary: {files: words.tsv}}", "Did you mean 'file'"),
        ("  new: {glossary: {}}", "`file` is missing"),
        ("  new: {glossary: {file: lost.tsv}}", "there is no file or folder"),
        ("  new: {glossary: {file: words.tsv}, train: [noisy]}", "exactly one of"),
        ("  new: {shouting: {of: word}}", "there is no system 'word'"),
        ("  new: {shouting: {of: new}}", "depends on itself"),
        ("  new: {ensemble: [general, words]}", "cannot be built on 'words', which has no weights"),
        ("  new: {continue_from: words, train: [noisy]}", "cannot be built on 'words'"),
        ("  new: {combine: [general, words], method: rescore}", "'words' does not give"),
        ("  new: {based_on: words, stages: [nickname]}", "Did you mean 'nicknames'"),
        ("  new: {unfinished: {}}", "must define candidates"),
        ("  new: {foreign: {}}", "must be a subclass of Translator"),
        ("  new: {missing: {a: 1}}", "cannot be imported: ModuleNotFoundError"),
        ("corpora: {noisy: {back_translate: words}}", "the kind 'glossary' cannot be reversed"),
        ("filtering: {scorer: words}", "must be a single model that gives probabilities"),
        ("filtering: {method: length}", "Did you mean 'length-ratio'"),
        ("scoring: {metrics: [bleu, copyed]}", "Did you mean 'copied'"),
    ],
)
def test_a_recipe_is_refused_at_its_line(tmp_path, line, message):
    with pytest.raises(RecipeError, match=rf"mine.yaml, line 4: .*{message}"):
        load(tmp_path, line)


def test_a_new_version_of_the_package_translates_again(tmp_path, monkeypatch):
    def versions():
        return SystemPlans(graph_of(load(tmp_path, "  new: {shouting: {of: words}}"))).named("new").versions

    assert versions().items() >= {"my-extensions": "1.0", "declared": "1.0"}.items()
    monkeypatch.syspath_prepend(declare(tmp_path / "newer", "jhu_robust.systems", "1.1", **CLASSES))
    assert versions()["declared"] == "1.1"


def stored(folder, kind, **options):
    Description(name="odd", decoding=DecodingSettings(), kind=kind, pair="fr-en", options=options).write(
        folder
    )
    return folder


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("loses", "only 1 answers for 2"),
        ("adds", "more than 2 answers"),
        ("breaks", "with a line break"),
        ("empty", "one or more Translations"),
        ("strings", "one or more Translations"),
    ],
)
def test_a_translator_cannot_shift_a_line(tmp_path, fault, message):
    translations = System(stored(tmp_path, "faulty", fault=fault)).translate(["un", "deux"])
    with pytest.raises(EngineError, match=f"odd gave .*{message}"):
        next(translations), next(translations)


@pytest.mark.parametrize("file", ["../secret.tsv", "{folder}/secret.tsv"])
def test_a_stored_system_cannot_name_a_file_outside_its_folder(tmp_path, file):
    write_lines(tmp_path / "secret.tsv", ["a\tb"])
    with pytest.raises(InputError, match="not in the system's folder"):
        System(stored(tmp_path / "system", "glossary", file=file.format(folder=tmp_path)))


@pytest.mark.parametrize("removed", ["engine", "models"])
def test_a_description_that_says_too_little_is_damaged(released_systems, tmp_path, removed):
    content = json.loads((released_systems / "general/system.json").read_text())
    write_lines(tmp_path / "system.json", [json.dumps({k: v for k, v in content.items() if k != removed})])
    with pytest.raises(InputError, match=r"is damaged.*`engine` and `models` are needed"):
        System(tmp_path)
