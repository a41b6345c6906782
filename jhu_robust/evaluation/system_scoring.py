"""How a system's translations are scored outside a run."""

from pathlib import Path

from jhu_robust.metrics import ScoringSettings
from jhu_robust.system import System
from jhu_robust.text.kytea import KyTea, model_in


def scoring_for(system: System, given: ScoringSettings | None = None) -> tuple[ScoringSettings, KyTea | None]:
    """The tokeniser follows the target language, unless `given` names one.

    Japanese is segmented by the system's own KyTea model, or else into characters.
    """
    settings = (given or ScoringSettings()).for_language(system.pair.target)
    if not settings.needs_kytea(system.pair.target):
        return settings, None
    if folder := own_kytea_folder(system):
        return settings, KyTea(model_in(folder))
    return settings.model_copy(update={"tokenize": "char"}), None


def own_kytea_folder(system: System) -> Path | None:
    """Where the system keeps its KyTea model, if it segments Japanese with one."""
    uses_kytea = system.has_sockeye_models and system.text.stages.tokenizer == "kytea"
    return system.text.folder if uses_kytea else None
