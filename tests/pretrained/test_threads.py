"""Every command that computes takes --threads."""

import pytest

from jhu_robust.cli.options import with_threads
from jhu_robust.errors import InputError, RecipeError
from jhu_robust.tools.filtering import budget_of
from jhu_robust.workflow import Budget


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "translate",
        "export",
        "score",
        "compare",
        "submit",
        "filter",
        "card",
        "measure noise",
        "measure domains",
    ],
)
def test_a_command_takes_a_number_of_threads(command):
    from typer.testing import CliRunner

    from jhu_robust.cli.main import app

    said = CliRunner().invoke(app, [*command.split(), "--threads", "0"]).output
    assert "Invalid value for '--threads'" in said


def test_a_filter_that_trains_nothing_has_a_budget():
    assert budget_of([]) == Budget()
    assert budget_of(with_threads(["resources={gpus: 0, cores: 8}"], 3)) == Budget(cores=3, gpus=0)
    with pytest.raises(InputError, match=r"--set resources.cores=0: .* greater than 0"):
        budget_of(["resources.cores=0"])
    with pytest.raises(RecipeError, match="cores"):
        budget_of(["resources.core=1"])
