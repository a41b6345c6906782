"""The example package of docs/python.md, and further classes that only the tests need."""

import re
import subprocess
import sys
from pathlib import Path

from jhu_robust.files import write_lines

PAGE = Path(__file__).parents[2] / "docs/python.md"


def blocks(language):
    return "\n".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE.read_text()))


def install_example(folder):
    """Builds and installs it with pip, and returns the folder to put on the import path."""
    write_lines(folder / "source/pyproject.toml", [blocks("toml")])
    write_lines(folder / "source/my_extensions.py", [blocks("py")])
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "installed"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, folder / "source"], check=True)
    return folder / "installed"


def declare(folder, group, version="1.0", **classes):
    """Writes the metadata of a package that has these entry points."""
    metadata = folder / "declared-1.dist-info"
    write_lines(metadata / "METADATA", ["Metadata-Version: 2.1", "Name: declared", f"Version: {version}"])
    write_lines(metadata / "entry_points.txt", [f"[{group}]", *(f"{n} = {c}" for n, c in classes.items())])
    return folder
