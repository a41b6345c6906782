"""The models of metrics and of the pair scorer, each of which is a name on Hugging Face or a folder."""

from pathlib import Path

from jhu_robust.files import with_home
from jhu_robust.recipe.load.entries import Entries
from jhu_robust.recipe.schema import MODEL_KEYS


def anchor_model_folders(entries: Entries, data: Path | None) -> None:
    """A folder is looked for beside the file that names it, and then in the data folder."""
    for key in MODEL_KEYS:
        if (entry := entries.get(key)) and isinstance(entry.value, str):
            places = [root / with_home(entry.value) for root in filter(None, [entry.folder, data])]
            is_a_path = entry.value.startswith((".", "/", "~"))
            if place := next(filter(Path.is_dir, places), places[0] if is_a_path else None):
                entries[key] = entry._replace(value=str(place.absolute()))
