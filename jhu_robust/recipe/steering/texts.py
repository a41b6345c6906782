"""The text that trials read. A recipe does not show it all: cleaning also drops what a test set holds."""

from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.workflow import Step
from jhu_robust.workflow.fingerprint import digest
from jhu_robust.workflow.store import Store
from jhu_robust.workflow.survey import Memory, Survey

DIGITS_OF_A_CHECKSUM = 12


def text_steps(recipe: Recipe) -> dict[str, Step]:
    """By the name of their fact."""
    system, corpora = recipe.systems[recipe.stages[0]], SystemPlans(recipe).corpora
    learned = (*system.train, *system.mix_from, *system.text.learn_from)
    names = (*learned, *(system.validate_on or recipe.validation.roles))
    return {f"the text of {name}, after reading and cleaning,": corpora.ready(name) for name in names}


def known_texts(steps: dict[str, Step], store: Store) -> dict[str, str]:
    """The facts of those steps that the cache has."""
    survey = Survey(Memory(store))
    contents = {label: survey.content(step) for label, step in steps.items()}
    return {label: text_fact(dict(content.checksums)) for label, content in contents.items() if content}


def text_fact(checksums: dict[str, str]) -> str:
    return f"one with the checksum {digest(sorted(checksums.items()))[:DIGITS_OF_A_CHECKSUM]}"
