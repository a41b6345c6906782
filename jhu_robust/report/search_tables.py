"""Tables 5 and 6 of Post and Duh 2019 for a run's search, and what stage 2 cost on general text."""

from collections.abc import Iterator

from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.tables import ScoreTable
from jhu_robust.results.run import Results
from jhu_robust.results.scores import printed_change
from jhu_robust.results.training import Search, TrialRow

_ORDER = ("finished", "pruned", "failed")


def stage_1_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (search := results.get("search")):
        return

    def rank(trial: TrialRow) -> tuple[int, int, float]:
        reached = len(trial["curve"]) if trial["state"] == "pruned" else 0
        return _ORDER.index(trial["state"]), -reached, -(trial["bleu"] or 0)

    bleu, scored = _test_bleu(results), ScoreTable(results)
    columns = scored.columns
    keys = sorted({key for trial in search["trials"] for key in trial["settings"]})
    origins = [] if _has_one_origin(search) else ["origin"]
    table = [["trial", *origins, *map(_title, keys)]]
    table[0] += ["outcome\ncheckpoints", "validation\nranks the trials", "valid-ALL\nall sets"]
    table[0] += [f"{column.test}\n{column.label}" for column in columns]
    records: list[Record] = []
    for trial in sorted(search["trials"], key=rank):
        name, origin = trial["trial"], trial.get("origin") or search["sampler"]
        # Only a finished trial is given the test sets.
        scores = {"validation": trial["bleu"], "valid-ALL": trial["bleu_all"]}
        scores |= {f"test {column.test}": bleu.get((name, column.test)) for column in columns}
        outcome = "\n".join(filter(None, [f"{trial['state']} ({len(trial['curve'])})", trial["failure"]]))
        cells = [*(origin for _ in origins), *(str(trial["settings"].get(key, "")) for key in keys), outcome]
        table.append([name, *cells, *("" if each is None else f"{each:.1f}" for each in scores.values())])
        how = {"state": trial["state"], "checkpoints": len(trial["curve"]), "failure": trial["failure"]}
        records.append({"trial": name, "origin": origin, **trial["settings"], **how, **scores})
    caption = f"{_stage_1_caption(search)} In the end, {results['best']} was chosen."
    yield Exhibit("stage-1", caption, records, table, signatures=scored.signatures[:1])

    if shares := search["importances"].items():
        caption = (
            "The importance of each setting, which is how well it separates the best quarter of the trials "
            "from the rest (PED-ANOVA). With few trials this is mostly chance."
        )
        if _stops(search) and any(key.startswith("text.") for key, _ in shares):
            caption += (
                " The importance of the text settings is understated, because halving trains one trial of "
                "every vocabulary to its end."
            )
        table = [["setting", "importance"], *([key, f"{share:.2f}"] for key, share in shares)]
        yield Exhibit(
            "importances", caption, [{"setting": k, "importance": share} for k, share in shares], table
        )


def stage_2_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (search := results.get("search")):
        return
    bleu, scored = _test_bleu(results), ScoreTable(results)
    columns = scored.columns
    table = [["trial", *("stage 1", "stage 2", "change") * len(columns)]]
    records: list[Record] = []
    for trial, continued in (each for each in search["finalists"].items() if each[0] != each[1]):
        in_ensemble = continued in search["ensemble"]
        table.append([f"{trial} †" if in_ensemble else trial])
        for test, _ in columns:
            before, after = bleu[trial, test], bleu[continued, test]
            table[-1] += [f"{before:.1f}", f"{after:.1f}", f"{printed_change(before, after):+.1f}"]
            scores = {"test": test, "stage_1": before, "stage_2": after}
            records.append({"trial": trial, "in_ensemble": in_ensemble, **scores})
    failures = "".join(
        f" Stage 2 failed for {trial}. {cause}" for trial, cause in search["stage_2_failures"].items()
    )
    if records:
        caption = "BLEU before and after continued training, as in Table 6 of Post and Duh."
        if len({row["role"] for row in results["copy_source"]}) > 1:
            caption += " The general test sets show what any in-domain gain has cost."
        if any(record["in_ensemble"] for record in records):
            caption += " † marks the members of the ensemble."
        spans = [("", 1), *((f"{column.test}\n{column.label}", 3) for column in columns)]
        yield Exhibit(
            "stage-2", caption + failures, records, table, spans=spans, signatures=scored.signatures[:1]
        )
    if used := search.get("stage_2_settings"):
        table = [["trial", *map(_title, next(iter(used.values())))]]
        table += [[trial, *map(str, settings.values())] for trial, settings in used.items()]
        records = [{"trial": trial, **settings} for trial, settings in used.items()]
        yield Exhibit("stage-2-settings", "The training settings of stage 2 for each trial.", records, table)


def _stage_1_caption(search: Search) -> str:
    drawn = (
        f", drawn by the {search['sampler']} sampler with seed {search['seed']},"
        if _has_one_origin(search)
        else ""
    )
    checkpoints = sum(len(trial["curve"]) for trial in search["trials"])
    caption = (
        "The BLEU of each trial, as in Table 5 of Post and Duh, but ranked on validation data. "
        f"{len(search['trials'])} trials{drawn} took {checkpoints:,} checkpoints."
    )
    if rungs := " or ".join(map(str, _stops(search))):
        caption += f" Poor trials were stopped at checkpoint {rungs}, and their BLEU was measured there."
    return caption


def _stops(search: Search) -> list[int]:
    """Gives the checkpoints at which a trial was stopped, which need not be all the rungs."""
    return sorted({len(trial["curve"]) for trial in search["trials"] if trial["state"] == "pruned"})


def _has_one_origin(search: Search) -> bool:
    return all(trial.get("origin", search["sampler"]) == search["sampler"] for trial in search["trials"])


def _title(key: str) -> str:
    section, _, name = key.partition(".")
    return f"{name.replace('_', ' ')}\n{section}"


def _test_bleu(results: Results) -> dict[tuple[str, str], float]:
    return {(score["system"], score["test"]): score["bleu"] for score in results["scores"]}
