"""Records what the checked-out commit promises: `python -m tests.release.record tests/release/COMMIT`.

Run it once, on the released commit. Then add the commit to `stored.RELEASES`, and delete the `interface.txt`
of the release before. The models learn from generated text.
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
from tests.pretrained.models import build
from tests.release import interface, stored

# Their versions are in cache keys, but are not pinned.
UNPINNED = ("ctranslate2", "fastchrf", "kytea", "py3langid", "sacrebleu", "sacremoses", "sentencepiece")
UNPINNED += ("subword-nmt", "transformers", "wordfreq")
ONLY_GENERAL = ("--set=only=[general]", "--set=card=null", "--set=studies=null")


def program(folder, *arguments):
    command = [sys.executable, "-m", "jhu_robust", *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(folder, name, *options):
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name(f"{name}.yaml"), folder)
    program(folder, "run", f"{name}.yaml", "--allow-commands", *options)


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


def record_resumable(folder):
    """Only the training of the system `general` keeps its state."""
    run(folder, folder.name, *ONLY_GENERAL)
    resumable = list(folder.glob("work/cache/trainings/*"))
    remove(folder / f"work/{folder.name}-demo")
    remove(folder / "submissions")
    run(folder, folder.name)
    keep_trainings(folder, resumable)
    write_command_inputs(folder)


def record_search(folder):
    """The search begins a second study, and then grows."""
    narrower = "--set=search.space.training.learning_rate=[0.001, 0.02, 0.04]"
    run(folder, "search", narrower, "--set=decoding.beam=1")
    run(folder, "search", narrower)
    run(folder, "search")
    keep_trainings(folder)


def record_outside(folder):
    """The model is a random one that has learned a little, so that its translations end."""
    draft = folder.with_name("draft")
    for each in draft, folder:
        write_lines(each / "test.fr", filter(None, stored.LINES["fr"]))
        write_lines(each / "test.en", ["The cat sleeps.", "MARY LIKES THE GARDEN 😂", "i see paul", "Where?"])
        write_lines(each / "theirs.en", ["The cat is asleep.", "Mary likes it", "I see Paul.", "Where?"])
    build("marian", draft / "model")
    longer = ["--set=systems.tuned.training.lora_rank=null", "--set=systems.tuned.training.max_updates=400"]
    run(draft, "outside", "--set=only=[tuned]", *longer)
    (model,) = draft.glob("work/outside-demo/systems/tuned/files/folder/*")
    shutil.copytree(model, folder / "model")
    run(folder, "outside")


def record_wrapped(folder):
    general = folder.with_name("systems") / "work/systems-demo/systems/general"
    wrap_model(general / "models/1", [general / "text/shared.bpe"], "fr-en", folder / "wrapped")
    model = folder.with_name("outside") / "model"
    program(folder, "wrap", model, "--pair=fr-en", "--harden", "--set=beam=2", "-o", "pretrained")


def record_mxnet(folder):
    draft = folder.with_name("on-mxnet")
    run(draft, "systems", *ONLY_GENERAL, "--set=engine=mxnet")
    shutil.copytree(draft / "work/systems-demo/systems/general", folder / "general")


RECORDERS = {
    "systems": record_resumable,
    "robust": record_resumable,
    "search": record_search,
    "outside": record_outside,
    "wrapped": record_wrapped,
    "mxnet": record_mxnet,
}


def remove_local_paths(folder):
    for private in ("work/cache/logs", "work/cache/locks", "work/cache/digests.json"):
        remove(folder / private)
    for file in filter(Path.is_file, folder.rglob("*")):
        if bytes(folder) in (content := file.read_bytes()):
            file.write_bytes(content.replace(bytes(folder), stored.ELSEWHERE.encode()))


def pack(folder, archive):
    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive, "w:xz", preset=9) as packed:
        packed.add(folder, ".", filter=anonymous)


def record(output, scratch):
    write_lines(output / "interface.txt", sorted(interface.facts()))
    write_json(output / "tools.json", {name: version(name) for name in UNPINNED})
    behaviour = {}
    for name, recorder in RECORDERS.items():
        recorder(folder := scratch / name)
        found = sorted(folder.glob("work/*-demo/systems/*" if name in stored.RUNS else "*"))
        behaviour[name] = {str(each.relative_to(folder)): stored.behaviour(each) for each in found}
        remove_local_paths(folder)
        pack(folder, output / f"{name}.tar.xz")
    write_json(output / "behaviour.json", behaviour)
    printed = {name: program(scratch / "systems", *each) for name, each in stored.JSON_COMMANDS.items()}
    write_json(output / "printed.json", {name: stored.printed_fields(text) for name, text in printed.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).absolute(), Path(scratch))
