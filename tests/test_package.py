import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_is_whole_and_plans_the_demo_outside_the_checkout(tmp_path):
    shipped = {"jhu_robust": "jhu_robust", "recipes": "jhu_robust/_recipes", "hparams": "jhu_robust/_hparams"}
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in shipped:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in "setup.cfg", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / file, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(installed)
    for folder, inside in shipped.items():
        for file in (source / folder).rglob("*.*"):
            assert (installed / inside / file.relative_to(source / folder)).is_file()

    script = "from jhu_robust.cli import main; print(main.__file__); main.main()"
    command = [sys.executable, "-c", script, "run", "fr-en", "--dry-run"]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    plan = subprocess.run(
        command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
    ).stdout
    assert plan.startswith(str(installed))
    assert "would run train general" in plan


def test_planning_loads_no_heavy_library(tmp_path):
    script = (
        "import sys; import jhu_robust.cli.main; light = set(sys.modules)\n"
        "from jhu_robust.recipe import Run, load_recipe\n"
        "for name in 'fr-en', 'en-ja': Run(load_recipe(name)).dry_run()\n"
        "heavy = {'torch', 'sockeye', 'ctranslate2', 'matplotlib', 'sacremoses', 'numpy', 'optuna'}\n"
        "print(light & {'pydantic', 'rich', 'yaml'}, set(sys.modules) & heavy)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set() set()\n"
