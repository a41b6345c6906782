"""Records what the checked-out commit promises: `python -m tests.release.record tests/release/COMMIT`.

Run it once, on the released commit. The models learn from generated text.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from jhu_robust.corpus.demo import generate
from jhu_robust.files import remove, write_json, write_lines
from jhu_robust.languages import Pair
from jhu_robust.system import wrap_model
from tests.release import interface, stored

# Their versions are in cache keys, but are not pinned.
UNPINNED = ("ctranslate2", "fastchrf", "kytea", "py3langid", "sacrebleu", "sacremoses", "sentencepiece")
ONLY_GENERAL = ("--set=only=[general]", "--set=card=null", "--set=studies=null")


def program(folder, *arguments):
    command = [sys.executable, "-m", "jhu_robust", *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(folder, name, *options):
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name(f"{name}.yaml"), folder)
    program(folder, "run", f"{name}.yaml", *options)
    # These name the folder in which the run took place.
    for private in ("work/cache/logs", "work/cache/locks", "work/cache/digests.json"):
        remove(folder / private)
    for file in folder.glob("work/*-demo/.*.json"), folder.glob("work/*-demo/status.json"):
        for each in file:
            each.write_text(each.read_text().replace(str(folder), "/elsewhere"))


def write_command_inputs(folder):
    pairs = list(generate(Pair("fr", "en"), "plain", "test", 5))
    write_lines(folder / "test.tsv", map("\t".join, pairs))
    for side, language in enumerate(("fr", "en")):
        write_lines(folder / f"test.{language}", (pair[side] for pair in pairs))
    curves = ({"bpe": 1, "perplexity_curve": [9 - n, 8 - n], "dev_bleu": 10 + n} for n in range(3))
    write_lines(folder / "curves.jsonl", map(json.dumps, curves))


def keep_trainings(folder, kept=()):
    """The optimiser's state is most of a run's size, and a finished training needs none."""
    for training in set(folder.glob("work/cache/trainings/*")) - set(kept):
        remove(training)


def pack(folder, archive):
    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive, "w:xz", preset=9) as packed:
        packed.add(folder, ".", filter=anonymous)


def record(output, scratch):
    write_lines(output / "interface.txt", sorted(interface.facts()))
    write_json(output / "tools.json", {name: version(name) for name in (*UNPINNED, "subword-nmt")})
    run(scratch / "systems", "systems", *ONLY_GENERAL)
    resumable = list(scratch.glob("systems/work/cache/trainings/*"))
    remove(scratch / "systems/work/systems-demo")
    for name in stored.RUNS:
        run(scratch / name, name)
        keep_trainings(scratch / name, resumable)
    write_command_inputs(scratch / "systems")

    systems = scratch / "systems/work/systems-demo/systems"
    subwords = [systems / "general/text/shared.bpe"]
    wrap_model(systems / "general/models/1", subwords, "fr-en", scratch / "wrapped/wrapped")
    run(scratch / "on-mxnet", "systems", *ONLY_GENERAL, "--set=engine=mxnet")
    shutil.copytree(scratch / "on-mxnet/work/systems-demo/systems/general", scratch / "mxnet/general")

    behaviour = {}
    for name in (*stored.RUNS, "wrapped", "mxnet"):
        folder = scratch / name
        found = folder.glob("work/*-demo/systems/*" if name in stored.RUNS else "*")
        behaviour[name] = {str(each.relative_to(folder)): stored.behaviour(each) for each in sorted(found)}
        pack(folder, output / f"{name}.tar.xz")
    write_json(output / "behaviour.json", behaviour)
    printed = {name: program(scratch / "systems", *each) for name, each in stored.JSON_COMMANDS.items()}
    write_json(output / "printed.json", {name: stored.printed_fields(text) for name, text in printed.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).absolute(), Path(scratch))
