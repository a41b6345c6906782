"""What a release stored, and how to read it back: shared by the recorder and the tests."""

import json
import re
import tarfile
from pathlib import Path

from jhu_robust.system import System

RELEASES = [Path(__file__).with_name(commit) for commit in ("b7d3265", "ed3ae0a")]
"""The oldest comes first."""
RUNS = ("systems", "robust", "search", "outside")
ELSEWHERE = "/elsewhere"
"""In an archive, this stands for the folder in which the run took place."""

LINES = {
    "fr": ["Le chat dort.", "", "MARIE AIME LE JARDIN 😂", "je vois https://example.org/a et paul", "Où ?"],
    "ja": ["猫が寝ている。", "", "ケンは本を読んだ。"],
}

# Each runs in the folder of the run `systems`.
_SYSTEM, _TEST = "work/systems-demo/systems/general", "test.tsv"
JSON_COMMANDS = {
    "score": ["score", "test.en", "--ref", _TEST, "--pair", "fr-en", "--json"],
    "card": ["card", _SYSTEM, "--test", _TEST, "--json"],
    "measure noise": ["measure", "noise", _SYSTEM, "--test", _TEST, "--json"],
    "measure domains": ["measure", "domains", _SYSTEM, "--train", _TEST, "--test", _TEST, "--json"],
    "translate": ["translate", _SYSTEM, "-i", "test.fr", "--nbest", "2"],
    "replay": ["replay", "curves.jsonl", "--trials", "2", "--repeats", "2", "--json"],
}


def unpack(release, name, folder):
    with tarfile.open(release / f"{name}.tar.xz") as archive:
        archive.extractall(folder)
    return folder


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def behaviour(folder, harden=None):
    """What a system does with the same few lines."""
    system = System(folder, threads=1, allow_commands=True, harden=harden)
    lines = LINES[system.pair.source]
    found = {"name": system.name, "pair": str(system.pair), "translations": list(system.translate(lines))}
    found["pieces"] = [system.pieces(line) for line in lines]
    if "score" in system.translator.abilities:
        (found["loss"],) = system.score([(lines[0], "The cat sleeps.")])
    return found


def fields(content, path=""):
    """The path of every field. The items of a list share one path."""
    if isinstance(content, dict):
        for key, value in content.items():
            yield f"{path}.{key}"
            yield from fields(value, f"{path}.{key}")
    elif isinstance(content, list):
        for item in content:
            yield from fields(item, f"{path}[]")


def published_fields(folder):
    """The fields of the JSON files that a run has published, and of its steps' manifests."""
    files = [*folder.glob("work/*-demo/**/*.json"), *folder.glob("submissions/*.manifest.json")]
    found = {
        f"{file.relative_to(folder)} {field}"
        for file in files
        if not re.match(r"\.|vocab|.*_vocabulary", file.name)
        for field in fields(json.loads(file.read_text()))
    }
    for manifest in folder.glob("work/cache/manifests/*.json"):
        # The step that stores a system of any kind had a kind of its own for combinations.
        kind = manifest.stem.rpartition("-")[0].replace("combination", "system")
        found |= {f"{kind} {field}" for field in fields(json.loads(manifest.read_text()))}
    return {field for field in found if ".fingerprint." not in field}


def printed_fields(printed):
    """Of one JSON value, or of the first where there is one on each line."""
    return sorted(set(fields(json.JSONDecoder().raw_decode(printed)[0])))
