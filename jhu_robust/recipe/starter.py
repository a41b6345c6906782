"""The recipe that `init` writes, and generated files to try it on."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from jhu_robust.corpus.demo import Register, Split, generate
from jhu_robust.errors import InputError
from jhu_robust.files import require_unused, stored_lines, write_lines
from jhu_robust.languages import Pair, is_japanese, uses_spaces
from jhu_robust.metrics.settings import usual_tokenizer
from jhu_robust.recipe.load.locating import DATA_FOLDER
from jhu_robust.system import System
from jhu_robust.system.kinds import has_a_command
from jhu_robust.system.outside import is_from_outside

SCHEMA = Path(__file__).with_name("recipe.schema.json")

_SCHEMA_COPY = "jhu-robust.schema.json"
_PRACTICE: dict[str, tuple[Register, Split, int]] = {
    "train": ("plain", "train", 10_000),
    "valid": ("plain", "valid", 200),
    "test": ("plain", "test", 300),
    "noisy-train": ("chat", "train", 3000),
    "noisy-valid": ("chat", "valid", 200),
    "noisy-test": ("chat", "test", 300),
    "blind": ("chat", "blind", 100),
}


def write_starter(
    pair: Pair, output: Path, start: str | None = None, settings: Mapping[str, str] = {}
) -> None:
    """Writes the recipe, and beside it the schema from which editors complete and check its keys.

    A pretrained model as `start` is trained further. Any other system becomes the teacher of a Sockeye model.
    """
    require_unused(output)
    template, facts = _starting_from(start, pair, settings, output.parent) if start else ("starter", {})
    environment = Environment(loader=PackageLoader("jhu_robust.recipe", "."), undefined=StrictUndefined)
    source, target = pair if pair.source != pair.target else ("source", "target")
    text = environment.get_template(f"{template}.yaml.jinja").render(
        facts,
        pair=pair,
        source=source,
        target=target,
        file=output.name,
        folder="" if any(output.parent.glob(f"train.{source}*")) else f"{DATA_FOLDER}/",
        schema=_SCHEMA_COPY,
        spaced=all(map(uses_spaces, pair)) and "ko" not in pair,
        tokenize="char" if is_japanese(pair.target) else usual_tokenizer(pair.target),
    )
    write_lines(output.with_name(_SCHEMA_COPY), stored_lines(SCHEMA))
    write_lines(output, [text])


def _starting_from(
    start: str, pair: Pair, settings: Mapping[str, str], folder: Path
) -> tuple[str, dict[str, Any]]:
    """Gives the name of the template, and what it says of the system. Paths become relative to `folder`."""
    system = System(start, pair=pair, settings=settings)
    translator, description = system.translator, system.description
    section: dict[str, Any] = {"folder": os.path.relpath(start, folder)}
    if is_from_outside(start):
        if "examples" in {key.partition(".")[0] for key in settings}:
            raise InputError(
                "In a recipe, examples come from one of its corpora. Add `examples` to the file."
            )
        if "arguments" in (description.options or {}):
            raise InputError(
                "A command's arguments may be secret, so write its system into the recipe yourself."
            )
        options = translator.options.model_dump(mode="json", exclude_defaults=True)
        if "folder" in options:
            options["folder"] = section["folder"]
        decoding = {key: value for key, value in description.decoding if key in settings}
        section = {description.kind or "": options, "decoding": decoding, "stages": list(description.stages)}
    written = {key: value for key, value in section.items() if value}
    facts = {
        "origin": yaml.safe_dump(written, default_flow_style=True, width=math.inf, sort_keys=False).strip(),
        "is_chat": translator.is_a_chat_model,
        "runs_commands": has_a_command(translator),
    }
    return "starter-pretrained" if description.kind == "pretrained" else "starter-student", facts


def write_practice_files(pair: Pair, folder: Path) -> list[Path]:
    """A blind set has no target."""
    texts: dict[Path, tuple[str, ...]] = {}
    for name, drawn in _PRACTICE.items():
        sides = zip(*generate(pair, *drawn), strict=True)
        languages = pair[:1] if name == "blind" else pair
        texts |= {folder / f"{name}.{code}": lines for code, lines in zip(languages, sides, strict=False)}
    for file in filter(Path.exists, texts):
        raise InputError(f"{file} exists already. Choose another folder.")
    for file, lines in texts.items():
        write_lines(file, lines)
    return list(texts)
