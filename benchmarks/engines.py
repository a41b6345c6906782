"""One model on both engines and on stock Sockeye 1.18. Run it as `python -m benchmarks.engines`.

engines.yaml has the model and the data. Stock Sockeye is told only the settings that the paper states, keeps
its other defaults, and is then wrapped. Speeds are of one thread. One seed takes an hour.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from jhu_robust.corpus.stored import SIDES, stored_pairs
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import Job
from jhu_robust.files import remove
from jhu_robust.metrics import ScoringSettings, score_systems
from jhu_robust.recipe import Recipe, load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.system import System, wrap_model
from jhu_robust.workflow import Input, Workflow

_STOCK = "stock"
_TRAINERS = ("sockeye", "mxnet", _STOCK)
# Speed is taken from the difference between two trainings, which leaves out starting and reading.
_TIMED_UPDATES = (20, 220)


@dataclass(frozen=True)
class Comparison:
    data: Path
    work: Path

    def recipe(self, *overrides: str) -> Recipe:
        return load_recipe(Path(__file__).with_name("engines.yaml"), overrides=overrides, data=self.data)

    def made(self, name: str, step: Input) -> Path:
        workflow = Workflow({Path("result"): step}, self.work, f"engines-{name}")
        workflow.run(self.recipe().resources)
        return workflow.folder / "result"

    def system(self, trainer: str, seed: int, *overrides: str) -> Path:
        name, overrides = f"{trainer}-{seed}", (f"training.seed={seed}", *overrides)
        if trainer != _STOCK:
            get_engine(trainer).ensure_installed(print)
            return self.made(
                name,
                SystemPlans(graph_of(self.recipe(f"engine={trainer}", *overrides))).named("general").folder,
            )
        folder = self.work / name
        if not (folder / "system").exists():
            remove(folder)
            codes = self._train_stock(self.recipe(*overrides), folder / "model")
            wrap_model(folder / "model", [codes], "fr-en", folder / "system")
        return folder / "system"

    def _train_stock(self, recipe: Recipe, output: Path) -> Path:
        """It is told only what the paper states. The rest are its own defaults. Returns the BPE codes."""
        plans, engine = SystemPlans(graph_of(recipe)), get_engine("mxnet")
        general = plans.named("general")
        model, training, text = general.node.section.model, general.node.section.training, general.text
        assert text
        corpora = plans.texts(False, None).training_data(general.node, text)
        train, valid = (self.made(role, corpora[role][0]) for role in ("corpora", "validation"))
        options = {
            "source": train / SIDES[0],
            "target": train / SIDES[1],
            "validation-source": valid / SIDES[0],
            "validation-target": valid / SIDES[1],
            "output": output,
            "num-layers": f"{model.encoder_layers}:{model.decoder_layers}",
            "num-embed": model.size,
            "transformer-model-size": model.size,
            "transformer-feed-forward-num-hidden": model.feed_forward,
            "transformer-attention-heads": model.heads,
            "weight-tying-type": "src_trg_softmax",
            "batch-size": training.batch_tokens,
            "initial-learning-rate": training.learning_rate,
            "checkpoint-interval": training.checkpoint_every,
            "max-updates": training.max_updates,
            "seed": training.seed,
            "decode-and-evaluate": 0,
        }
        engine.ensure_installed(print)
        command = [engine.launcher(Job())[0], "-m", "sockeye.train", "--quiet", "--weight-tying"]
        command += ["--use-cpu", "--disable-device-locking", *(f"--{k}={v}" for k, v in options.items())]
        subprocess.run(command, env=engine.environment(threads=1), check=True)
        return self.made("text", text.folder) / "shared.bpe"

    def test_set(self, name: str) -> tuple[list[str], list[str]]:
        pairs = list(stored_pairs(self.made(name, SystemPlans(graph_of(self.recipe())).corpora.ready(name))))
        return [source for source, _ in pairs], [target for _, target in pairs]


def print_quality(comparison: Comparison, trainers: list[str], seeds: list[int], test: str) -> None:
    sources, references = comparison.test_set(test)

    def scores(lines: list[str]) -> str:
        (score,) = score_systems({"": lines}, references, ScoringSettings()).values()
        return f"{score.bleu:.1f} BLEU, {score.chrf:.1f} chrF"

    print(f"| copying {test} | {scores(sources)} |", flush=True)
    for trainer in trainers:
        cells = []
        for seed in seeds:
            system = System(comparison.system(trainer, seed), threads=1)
            loss = fmean(filter(None, system.score(zip(sources, references, strict=True))))
            cells.append(f"{scores(list(system.translate(sources)))}, loss {loss:.3f}")
        print(f"| {trainer} |", *(f"{cell} |" for cell in cells), flush=True)


def print_speed(comparison: Comparison, trainers: list[str], seed: int) -> None:
    sources, _ = comparison.test_set("test")
    for trainer in trainers:
        system = System(comparison.system(trainer, seed), threads=1)
        # A seed that nothing has used, since a cached training takes no time.
        short, long = (
            _seconds(partial(comparison.system, trainer, int(time.time()), f"training.max_updates={updates}"))
            for updates in _TIMED_UPDATES
        )
        decoding = _seconds(partial(list, system.translate(sources)))
        pace = 60 * (_TIMED_UPDATES[1] - _TIMED_UPDATES[0]) / (long - short)
        print(f"| {trainer} | {pace:.0f} updates a minute | {len(sources) / decoding:.0f} lines a second |")


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("JHU_ROBUST_DATA"))
    parser.add_argument("--work", type=Path, default=Path("work"))
    parser.add_argument("--trainers", nargs="+", choices=_TRAINERS, default=_TRAINERS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", choices=["quality", "speed"])
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("Tatoeba is needed: give --data, or set JHU_ROBUST_DATA")
    comparison = Comparison(arguments.data, arguments.work)
    if arguments.only != "speed":
        for test in comparison.recipe().tests.roles:
            print_quality(comparison, arguments.trainers, arguments.seeds, test)
    if arguments.only != "quality":
        print_speed(comparison, arguments.trainers, arguments.seeds[0])


if __name__ == "__main__":
    main()
