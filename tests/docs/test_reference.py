"""The manual names all that exists, and leads nowhere else."""

import importlib
import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from docs import generate_commands
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.workflow.slurm import Site

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def keys_of(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield field.alias or name
            yield from keys_of(field.annotation)
    for inner in get_args(kind):
        yield from keys_of(inner)


def test_the_command_reference_is_that_of_the_program():
    assert generate_commands.PAGE.read_text() == generate_commands.page(), "run `make docs`"
    assert "None" not in generate_commands.page(), "an argument lacks its help"


def test_every_key_of_a_recipe_and_a_site_file_is_documented():
    quoted = " ".join(
        code for page in PAGES for code in re.findall(r"`([^`]+)`", page.read_text().replace("```", "`"))
    )
    assert {*keys_of(RecipeFile), *keys_of(Site)} - set(re.findall(r"[\w-]+", quoted)) == set()


@pytest.mark.parametrize(
    "package", ["recipe", "report", "system", "corpus", "metrics", "filtering", "submission"]
)
def test_every_public_name_is_in_the_python_reference(package):
    names = importlib.import_module(f"jhu_robust.{package}").__all__
    assert set(names) - set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text())) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / (name or page.name)
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", prose(target)) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
