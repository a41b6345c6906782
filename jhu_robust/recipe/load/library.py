"""The built-in recipes and presets."""

from pathlib import Path

from jhu_robust.errors import RecipeError, suggestion
from jhu_robust.files import with_home

_PACKAGE = Path(__file__).parents[2]
_SHIPPED_PAIRS = ("fr-en", "en-fr", "ja-en", "en-ja", "de-en", "en-de")


def find_recipe(name: str, near: Path, place: str = "") -> Path:
    return _find(name, _shipped("recipes"), near, place, "recipe")


def find_preset(section: str, name: str, near: Path, place: str) -> Path:
    return _find(name, _shipped("hparams") / section, near, place, f"{section} preset")


def is_shipped(recipe: Path) -> bool:
    """A user's own recipe may lie beside the shipped ones, since `make` finds it there."""
    pair = recipe.stem.removesuffix("-robust").removesuffix("-pretrained")
    return pair in _SHIPPED_PAIRS and recipe.resolve().parent == _shipped("recipes").resolve()


def _shipped(name: str) -> Path:
    """A wheel has these folders inside the package; a checkout has them beside it."""
    packaged = _PACKAGE / f"_{name}"
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def _find(name: str, library: Path, near: Path, place: str, what: str) -> Path:
    built_in = {path.stem: path for path in library.glob("*.yaml")}
    if name in built_in:
        return built_in[name]
    path = near / with_home(name)
    if path.is_file():
        return path
    prefix = f"{place}: " if place else ""
    if path.suffix or "/" in name:
        raise RecipeError(f"{prefix}there is no {what} file {path}.")
    raise RecipeError(f"{prefix}there is no built-in {what} '{name}'. {suggestion(name, built_in)}")
