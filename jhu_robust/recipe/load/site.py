"""From a site file to checked settings."""

import os
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.files import with_home
from jhu_robust.recipe.load.entries import nested, read_entries
from jhu_robust.recipe.load.refusals import refusal, unknown_keys
from jhu_robust.recipe.problems import schema_problems, unknown_names
from jhu_robust.workflow.slurm import Site
from jhu_robust.workflow.step import step_kinds


def load_site(file: Path | str | None = None) -> Site:
    """Reads a site file for `Run.execute`. The default is JHU_ROBUST_SITE, and without that the cluster's
    defaults.
    """
    file = file or os.environ.get("JHU_ROBUST_SITE")
    if not file:
        return Site()
    entries = read_entries(with_home(str(file)))
    problems = list(unknown_keys(entries, Site))
    for key in entries:
        if key[:-1] == ("kinds",):
            problems += unknown_names(key, key[1:], step_kinds(), "kind of step")
    if problems:
        raise refusal(problems, entries)
    try:
        return Site.model_validate(nested(entries))
    except ValidationError as error:
        raise refusal(schema_problems(error), entries) from None
