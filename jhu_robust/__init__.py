"""Machine translation that survives noisy text.

The commonest names can be imported from here. Each is loaded at its first use, so importing this is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jhu_robust.version import __version__ as __version__

if TYPE_CHECKING:
    from jhu_robust.corpus import read_pairs
    from jhu_robust.errors import JhuRobustError
    from jhu_robust.evaluation import compare_files
    from jhu_robust.evaluation.card import robustness_card
    from jhu_robust.languages import Pair
    from jhu_robust.metrics import ScoringSettings, score_systems
    from jhu_robust.recipe import Run, load_recipe
    from jhu_robust.report import read_results
    from jhu_robust.submission import check_submission, write_submission
    from jhu_robust.system import System
    from jhu_robust.tools import compare_runs, diagnose, filter_bitext

__all__ = [
    "JhuRobustError",
    "Pair",
    "Run",
    "ScoringSettings",
    "System",
    "check_submission",
    "compare_files",
    "compare_runs",
    "diagnose",
    "filter_bitext",
    "load_recipe",
    "read_pairs",
    "read_results",
    "robustness_card",
    "score_systems",
    "write_submission",
]

_NAMES_IN = {
    "corpus": ["read_pairs"],
    "errors": ["JhuRobustError"],
    "evaluation": ["compare_files"],
    "evaluation.card": ["robustness_card"],
    "languages": ["Pair"],
    "metrics": ["ScoringSettings", "score_systems"],
    "recipe": ["Run", "load_recipe"],
    "report": ["read_results"],
    "submission": ["check_submission", "write_submission"],
    "system": ["System"],
    "tools": ["compare_runs", "diagnose", "filter_bitext"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _NAMES_IN.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
