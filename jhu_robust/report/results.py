"""Reading results.json. docs/runs.md lists its keys."""

from pathlib import Path
from typing import Any

from jhu_robust.evaluation.results import RESULTS_FILE, RESULTS_FORMAT
from jhu_robust.files import read_versioned

Results = dict[str, Any]


def read_results(path: Path) -> Results:
    """From the file, or from the folder that holds it."""
    return read_versioned(path / RESULTS_FILE if path.is_dir() else path, RESULTS_FORMAT)
