"""Table 1, and the tuning behind every study."""

from collections.abc import Iterator

from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.studies.results import StudyResults
from jhu_robust.results.studies import TuningRow


def vocabulary_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := study.found["vocabulary"]):
        return
    seeds, published = (
        len(rows[0]["bleu"]),
        [study.published.get((row["system"], study.test)) for row in rows],
    )
    table = [["vocabulary", "BLEU", *["published"] * any(published)]]
    records: list[Record] = []
    for row, theirs in zip(rows, published, strict=True):
        spread = "" if row["sd"] is None else f" ± {row['sd']:.1f}"
        table.append([study.label(row), f"{row['mean']:.1f}{spread}", *[str(theirs or "")] * any(published)])
        each_seed = {f"seed {number}": bleu for number, bleu in enumerate(row["bleu"], 1)}
        records.append({"vocabulary": study.label(row), "mean": row["mean"], "sd": row["sd"], **each_seed})
    over = f"Mean and standard deviation of {seeds} seeds." if seeds > 1 else "One seed."
    caption = f"BLEU by vocabulary ({study.where}), as in Table 1 of Gupta et al. {over}{study.generated}"
    yield Exhibit(f"{study.system}-vocabulary", caption, records, table)


def tuning_exhibits(study: StudyResults) -> Iterator[Exhibit]:
    if not (rows := [row for row in study.found["tuning"] if len(row["tried"]) > 1]):
        return
    table = [["system", "chosen", "validation BLEU", "lowest", "failed"], *map(_tuned, rows)]
    records: list[Record] = [
        {
            "system": row["system"],
            **each["settings"],
            "bleu": each["bleu"],
            "chosen": int(index == row["chosen"]),
        }
        for row in rows
        for index, each in enumerate(row["tried"])
    ]
    caption = f"The settings that were chosen on validation data for each variant of {study.system}."
    yield Exhibit(f"{study.system}-tuning", caption, records, table)


def _tuned(row: TuningRow) -> list[str]:
    scores = [each["bleu"] for each in row["tried"] if each["bleu"] is not None]
    failed = f"{len(row['tried']) - len(scores)} of {len(row['tried'])}"
    if row["chosen"] is None:
        return [row["system"], "none", "", "", failed]
    settings = row["tried"][row["chosen"]]["settings"]
    chosen = ", ".join(
        f"{key.partition('.')[2].replace('_', ' ')} {value}" for key, value in settings.items()
    )
    return [row["system"], chosen, f"{max(scores):.1f}", f"{min(scores):.1f}", failed]
