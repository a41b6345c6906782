"""A system's studies, as their tables and figures read them."""

from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps

from jhu_robust.report.drawing import GREEN
from jhu_robust.results.run import Results
from jhu_robust.results.studies import Findings, StudiedSystem
from jhu_robust.studies.settings import CHARACTERS


class StudyResults:
    """The studies of one system, with the run's scores."""

    def __init__(self, results: Results, study: Findings) -> None:
        self.found, self.system, self.test = study, study["system"], study["test"]
        self.bleu = {(s["system"], s["test"]): s["bleu"] for s in results["scores"] + results["copy_source"]}
        self.published = {(p["system"], p["test"]): p["bleu"] for p in results.get("published", [])}
        generated = {score["test"] for score in results["scores"] if score["generated"]}
        self.generated = " The text is generated." if self.test in generated else ""
        self.where = f"{results['pair']}, {self.system}, on {self.test}"

    def label(self, row: StudiedSystem) -> str:
        if row["vocabulary"] is None or row["vocabulary"] == CHARACTERS:
            return str(row["vocabulary"] or self.system)
        return f"{'BPE' if self.found['subwords'] == 'bpe' else 'SentencePiece'} {int(row['vocabulary']):,}"

    def colours(self, rows: Sequence[StudiedSystem]) -> dict[str, Any]:
        """Characters are green, as in the paper, and larger vocabularies darker."""
        sizes = [self.label(row) for row in rows if row["vocabulary"] != CHARACTERS]
        shades = colormaps["PuBu"]([0.45 + 0.55 * (index + 1) / len(sizes) for index in range(len(sizes))])
        return {CHARACTERS: GREEN, **dict(zip(sizes, map(tuple, shades), strict=True))}
