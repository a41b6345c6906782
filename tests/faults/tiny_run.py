"""Both stages and a submission in some seconds, with a checkpoint every few updates."""

import signal
import subprocess
import sys

import psutil

from jhu_robust.files import sha256
from jhu_robust.processes import FOLDER_VARIABLE
from jhu_robust.report import read_results
from tests.warm_program import run_forked

RECIPE = """\
pair: fr-en
corpora:
  general: {generate: {domain: plain, split: train, size: 500, max_words: 6}}
  valid: {generate: {domain: plain, split: valid, size: 10, max_words: 6}}
  test: {generate: {domain: plain, split: test, size: 20, max_words: 6}}
validation: {general: [valid]}
tests: {general: [test]}
text: {preset: sentencepiece, size: 400}
model: {encoder_layers: 1, decoder_layers: 1, size: 32, feed_forward: 64, heads: 4, max_length: 40}
training:
  preset: cpu-minutes
  batch_tokens: 256
  dropout: 0.1
  learning_rate: 0.01
  warmup: 20
  decay_updates: 150
  checkpoint_every: 10
decoding: {beam: 2}
systems:
  general: {train: [general], training: {sampling: {alpha: 0.5}}}
  adapted: {continue_from: general, train: [general], average: 2, training: {decay_updates: 40}}
submissions:
  blind: {corpus: test, allow: [empty, copied, repeated, language]}
resources: {threads: 1}
"""


class TinyRun:
    def __init__(self, folder):
        self.folder, self.work = folder, folder / "work"
        self.run_folder = self.work / "tiny-demo"
        folder.mkdir(exist_ok=True)
        (folder / "tiny.yaml").write_text(RECIPE)

    def command(self, *options):
        """The run has fork servers of its own, which must end with it. It logs every step."""
        return [
            "env",
            "-u",
            FOLDER_VARIABLE,
            sys.executable,
            "-m",
            "jhu_robust",
            "run",
            "--verbose",
            "tiny.yaml",
            *map(str, options),
        ]

    def start(self, *options, stderr=subprocess.DEVNULL):
        return subprocess.Popen(
            self.command(*options),
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            # A shell starts its background jobs, and so perhaps these tests, deaf to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def finish(self, *options):
        """Nothing kills this run, so it can use the tests' fork servers."""
        ended = run_forked(["run", "--verbose", "tiny.yaml", *options], self.folder)
        assert ended.returncode == 0, ended.stderr
        return ended.stderr

    def outcome(self):
        """Every weight, translation, score and learning curve."""
        files = [*self.run_folder.glob("systems/*/**/*"), *self.run_folder.glob("outputs/*/*")]
        files += self.folder.glob("submissions/*.sgm")
        checksums = {
            str(file.relative_to(self.folder)): sha256(file)
            for file in files
            if file.is_file() and not file.name.startswith(".")
        }
        assert "work/tiny-demo/systems/adapted/models/1/params.best" in checksums
        results = read_results(self.run_folder)
        return checksums, results["scores"], results["trainings"]

    def processes(self):
        """All that were started from this folder, whoever their parent is by now."""
        return [
            process
            for process in psutil.process_iter(["cwd", "status"])
            if process.info["cwd"] == str(self.folder) and process.info["status"] != psutil.STATUS_ZOMBIE
        ]
