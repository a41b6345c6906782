"""Choosing the best system. Only validation sets reach these steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from jhu_robust.errors import InputError
from jhu_robust.evaluation.test_sets import Role
from jhu_robust.files import read_versioned, stored_lines, write_json
from jhu_robust.metrics import ScoringSettings, corpus_bleu
from jhu_robust.workflow import Context, Input, Step, Summary, package_versions, read_status

BEST = "best"
VALIDATION_FILE = "validation.json"

_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Validate(Step):
    """One system's BLEU on each validation set, and its merit: the mean over the sets that choose."""

    kind = "validate"

    references: dict[str, Input]
    hypotheses: dict[str, Input]
    roles: dict[str, Role]
    choose_on: tuple[str, ...]
    tokenize: str

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacrebleu")

    def run(self, context: Context) -> Summary:
        settings = ScoringSettings(tokenize=self.tokenize)
        bleu = {
            name: corpus_bleu(
                list(stored_lines(self.hypotheses[name].path)), list(stored_lines(file.path)), settings
            )
            for name, file in self.references.items()
        }
        summary = {
            "sets": [{"set": name, "role": self.roles[name], "bleu": value} for name, value in bleu.items()],
            "merit": fmean(bleu[name] for name in self.choose_on),
        }
        write_json(context.output / VALIDATION_FILE, {"format": _FORMAT, **summary})
        return summary


@dataclass(frozen=True, eq=False)
class ChooseBest(Step):
    kind = "choose"

    validations: dict[str, Input]

    def run(self, context: Context) -> Summary:
        return {"system": max(self.validations, key=lambda name: self.validations[name].summary["merit"])}


def best_finished_system(run: Path) -> Path:
    """The folder of the best system that a run has finished, even while the run goes on."""
    published = list(map(Path, read_status(run).published))
    if Path("systems", BEST) in published:
        return run / "systems" / BEST
    merits = {
        file.parent.name: read_versioned(run / file, _FORMAT)["merit"]
        for file in published
        if file.name == VALIDATION_FILE and Path("systems", file.parent.name) in published
    }
    if not merits:
        raise InputError(f"{run} has no finished system yet. See `jhu-robust status {run}`.")
    return run / "systems" / max(merits, key=merits.__getitem__)
