"""The reference is that of the code, describes all that exists, and leads nowhere else."""

import json
import re
import subprocess
import sys
from typing import get_args

import jsonschema
import pytest
import yaml

import jhu_robust
from docs.generate import generated
from docs.generate.python import public_members, public_objects
from docs.generate.source import keys_of
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.recipe.starter import SCHEMA
from jhu_robust.workflow.slurm import Site
from tests.docs.following import PAGES, ROOT

pytestmark = pytest.mark.xdist_group("reference")


def all_keys(section):
    for key in keys_of(section):
        yield key
        yield from all_keys(key.section) if key.section else ()


def holds_numbers(kind):
    return kind in (int, float) or any(map(holds_numbers, get_args(kind)))


def test_the_generated_files_are_those_of_the_code():
    for file, text in generated().items():
        assert file.read_text() == text, "run `make docs`"
    assert "None" not in (ROOT / "docs/reference/commands.md").read_text(), "an argument lacks its help"


def test_every_key_has_a_description_and_every_number_a_unit():
    keys = [*all_keys(RecipeFile), *all_keys(Site)]
    assert [key.name for key in keys if not key.meaning.endswith(".")] == []
    assert {
        key.name for key in keys if holds_numbers(key.field.annotation) and not (key.unit or key.section)
    } == {"seed"}


def test_every_public_function_and_class_has_a_docstring():
    objects = [each for listed in public_objects().values() for each in listed]
    objects += [member for each in objects for member in public_members(each)]
    assert [each.path for each in objects if not (each.is_attribute or each.docstring)] == []


def test_the_examples_import_only_names_of_the_reference():
    public = {(module, each.name) for module, listed in public_objects().items() for each in listed}
    common = {("jhu_robust", name) for name in jhu_robust.__all__}
    imports = (
        found for page in PAGES for found in re.findall(r"from (jhu_robust\S*) import (.*)", page.read_text())
    )
    imported = {(module, name) for module, names in imports for name in names.split(", ")}
    assert imported and imported - public - common == set()
    assert set(jhu_robust.__all__) <= {name for _, name in public}


def test_the_commonest_names_are_imported_from_the_package_itself():
    assert all(getattr(jhu_robust, name).__name__ == name for name in jhu_robust.__all__)
    assert not hasattr(jhu_robust, "nothing")


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()))


def test_the_schema_accepts_every_recipe_of_ours(schema, cli, tmp_path):
    cli("init", "--pair", "cs-en", "-o", tmp_path / "new.yaml")
    (named,) = re.findall(r"\A# yaml-language-server: \$schema=(.*)", (tmp_path / "new.yaml").read_text())
    assert (tmp_path / named).read_text() == SCHEMA.read_text()
    for file in (tmp_path / "new.yaml", *ROOT.glob("recipes/*.yaml"), *ROOT.glob("benchmarks/**/*.yaml")):
        assert [
            (file.name, error.json_path) for error in schema.iter_errors(yaml.safe_load(file.read_text()))
        ] == []


@pytest.mark.parametrize(
    "mistake",
    [
        "trainig: {}",
        "training: {optimizer: sgd}",
        "training: {dropout: 1.5}",
        "systems: {a: {model: {size: large}}}",
        "systems: {a: {trian: [general]}}",
        "scales: {demo: {decoding: {baem: 2}}}",
    ],
)
def test_the_schema_refuses_a_mistake(schema, mistake):
    assert not schema.is_valid(yaml.safe_load(mistake))


def test_the_site_builds_without_a_broken_link_and_can_be_searched(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "label_smoothing" in (tmp_path / "search/search_index.json").read_text()


def test_the_readme_and_the_code_name_only_pages_that_exist():
    files = [
        PAGES[0],
        *(f for folder in ("jhu_robust", "recipes", "benchmarks") for f in ROOT.glob(f"{folder}/**/*")),
    ]
    texts = (file.read_text() for file in files if file.suffix in (".md", ".py", ".yaml", ".jinja"))
    for page, anchor in {
        found for text in texts for found in re.findall(r"\b(docs/[\w/-]+\.md)#?([\w-]*)", text)
    }:
        headings = re.findall(r"(?m)^#+ (.*)", (ROOT / page).read_text())
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_manual_is_short():
    written_by_hand = [page for page in PAGES if page.parent.name != "reference"]
    assert len(written_by_hand) <= 27
    assert sum(len(page.read_text().split()) for page in written_by_hand) <= 22_000
