"""The recipe that `init` writes."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair, uses_spaces


def write_starter(pair: Pair, output: Path) -> None:
    if output.exists():
        raise InputError(f"{output} exists already. Choose another name, or delete it first.")
    environment = Environment(loader=PackageLoader("jhu_robust.recipe", "."), undefined=StrictUndefined)
    source, target = pair if pair.source != pair.target else ("source", "target")
    text = environment.get_template("starter.yaml.jinja").render(
        pair=pair,
        source=source,
        target=target,
        file=output.name,
        spaced=all(map(uses_spaces, pair)) and "ko" not in pair,
        target_spaced=uses_spaces(pair.target),
    )
    write_lines(output, [text])
