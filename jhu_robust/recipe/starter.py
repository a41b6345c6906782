"""The recipe that `init` writes, and generated files to try it on."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from jhu_robust.corpus.demo import Register, Split, generate
from jhu_robust.errors import InputError
from jhu_robust.files import require_unused, stored_lines, write_lines
from jhu_robust.languages import Pair, is_japanese, uses_spaces
from jhu_robust.metrics.settings import usual_tokenizer
from jhu_robust.recipe.load.locating import DATA_FOLDER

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


def write_starter(pair: Pair, output: Path) -> None:
    """Writes the recipe, and beside it the schema from which editors complete and check its keys."""
    require_unused(output)
    environment = Environment(loader=PackageLoader("jhu_robust.recipe", "."), undefined=StrictUndefined)
    source, target = pair if pair.source != pair.target else ("source", "target")
    text = environment.get_template("starter.yaml.jinja").render(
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
