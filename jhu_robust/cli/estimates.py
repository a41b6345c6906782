"""A dry run's sizes and hours, in words."""

import typer

from jhu_robust.corpus.catalogue import Archive
from jhu_robust.engines import get_engine
from jhu_robust.recipe import estimates
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.system.probe import seconds_per_update
from jhu_robust.wording import aligned, count_of, duration, size
from jhu_robust.workflow import RunStatus
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.gpus import find_gpus


def sizes_text(graph: Graph, plan: RunStatus) -> str:
    is_fetching = plan.subjects("fetch a corpus", "waiting")
    archives = estimates.archives_to_get(graph.recipe) if is_fetching else []
    disk = estimates.disk_needed(graph)
    downloads = sum(archive.megabytes or 0 for archive in archives)
    lines = ["Download: nothing."]
    if archives:
        unknown = sum(archive.megabytes is None for archive in archives)
        parts = [size(downloads)] if downloads else []
        if unknown:
            parts.append(f"{count_of(unknown, 'archive')} of unknown size")
        lines = [f"Download: {', and '.join(parts)}.", aligned(list(map(_row, archives)))]
    if models := plan.subjects("download a model", "waiting"):
        lines = [
            *(lines if archives else []),
            f"Download, unless Hugging Face's cache has it: {', '.join(models)}.",
        ]
    return "\n".join(
        [
            *lines,
            f"Disk, roughly: {size(downloads + sum(disk))} for the whole run, "
            f"of which corpora {size(disk.corpora)} and models {size(disk.models)}.",
        ]
    )


def hours_text(graph: Graph, plan: RunStatus) -> str:
    done = plan.subjects("train", "cached")
    trainings = [each for each in estimates.trainings(graph) if each.name not in done]
    if not trainings:
        return "Every training is finished already."
    engine, budget = get_engine(graph.recipe.engine), graph.recipe.resources
    engine.ensure_installed(lambda line: typer.echo(line, err=True))
    threads = budget.threads or budget.cores or available_cores()
    timed = sorted(trainings, key=lambda each: each.shape.work)[len(trainings) // 2]
    typer.echo(f"Timing a few updates of {timed.name}...", err=True)
    pace = seconds_per_update(engine, timed.shape, threads)
    seconds = [each.times * each.updates * pace * each.shape.work / timed.shape.work for each in trainings]
    rows = [
        [
            "",
            each.name,
            f"{each.updates:,} updates{'?' * each.is_guess}" + f", {each.times:.0f} times" * (each.times > 1),
            duration(taken),
        ]
        for each, taken in zip(trainings, seconds, strict=True)
    ]
    device = "one GPU" if find_gpus().free else f"{threads} CPU thread{'s' * (threads > 1)}"
    notes = []
    if any(each.is_guess for each in trainings):
        notes.append("? marks a guess: that training has no fixed length, and ends when `patience` runs out.")
    return "\n".join(
        [
            f"Training, one after another on {device}: about {sum(seconds) / 3600:,.1f} hours.",
            aligned(rows),
            f"An update of {timed.name} took {pace:.3g} s; the other times are estimated from the "
            "computation that each update needs. Scoring and decoding are not included.",
            *notes,
        ]
    )


def _row(archive: Archive) -> list[str]:
    weight = size(archive.megabytes) if archive.megabytes else "?"
    return ["", archive.name, weight, archive.url or f"no address: see `jhu-robust data list {archive.name}`"]
