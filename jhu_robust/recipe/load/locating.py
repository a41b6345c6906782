"""Finds the files and folders that a recipe names: beside the file that names them, or in the data folder."""

from collections.abc import Iterator
from pathlib import Path

from jhu_robust.engines.pretrained.hub import name_and_revision
from jhu_robust.errors import InputError
from jhu_robust.files import COMPRESSION_SUFFIXES, with_home
from jhu_robust.recipe.load.entries import Entries
from jhu_robust.recipe.load.refusals import annotation_at
from jhu_robust.recipe.problems import Key
from jhu_robust.recipe.schema import MODEL_KEYS
from jhu_robust.system.kinds import recipe_kinds
from jhu_robust.text.word_lists import LIST_KINDS

DATA_FOLDER = "data"
"""The folder in which `init`'s recipe looks for its files. `--data` can stand in for it."""

_PATH_KEYS = {
    "corpora": ("source", "target", "file", "monolingual", "domains", "noise"),
    "systems": ("folder",),
    "submissions": ("source",),
    "filtering": ("reverse_scorer",),
    "misspellings": ("file",),
    "terms": ("file",),
    "kytea": ("file", "train_on", "test_on"),
}


def locate_files(entries: Entries, data: Path | None) -> list[tuple[Key, Path, str]]:
    """Makes each path absolute. For each that leads nowhere, it gives the key, the path and a message."""
    _anchor_outside_systems(entries, data)
    _anchor_model_folders(entries, data)
    return list(_anchor_paths(entries, data))


def _anchor_outside_systems(entries: Entries, data: Path | None) -> None:
    """Writes out the short forms `pretrained: FOLDER` and `command: [...]`, each with its place."""
    for key, entry in list(entries.items()):
        if len(key) != 3 or key[0] != "systems" or entry.value is None:
            continue
        roots = [data] if data else []
        if key[2] == "pretrained":
            named = entries.get((*key, "name"), entry)
            if isinstance(named.value, str):
                is_there = any((root / with_home(named.value)).is_dir() for root in [named.folder, *roots])
                name, revision = name_and_revision(named.value)
                entries.pop((*key, "name"), None)
                entries[key] = entry._replace(value={})
                if named.value.startswith((".", "/", "~")) or is_there:
                    entries[*key, "folder"] = named
                else:
                    entries[*key, "name"] = named._replace(value=name)
                    entries |= {(*key, "revision"): named._replace(value=revision)} if revision else {}
        elif key[2] == "command":
            if entry.value != {}:
                entries[key], entries[*key, "arguments"] = entry._replace(value={}), entry
            given = entries.get((*key, "directory"))
            origin = given or entries.get((*key, "arguments"), entry)
            directory = (
                origin.folder / with_home(given.value)
                if given and isinstance(given.value, str)
                else origin.folder
            )
            entries[*key, "directory"] = origin._replace(value=str(directory))


def _anchor_model_folders(entries: Entries, data: Path | None) -> None:
    """The model of a metric or of the pair scorer is either a name on Hugging Face or a folder."""
    for key in MODEL_KEYS:
        if (entry := entries.get(key)) and isinstance(entry.value, str):
            places = [root / with_home(entry.value) for root in filter(None, [entry.folder, data])]
            is_a_path = entry.value.startswith((".", "/", "~"))
            if place := next(filter(Path.is_dir, places), places[0] if is_a_path else None):
                entries[key] = entry._replace(value=str(place.absolute()))


def _anchor_paths(entries: Entries, data: Path | None) -> Iterator[tuple[Key, Path, str]]:
    for key, entry in entries.items():
        names = entry.value if isinstance(entry.value, list) else [entry.value]
        is_a_word_list = key[:1] == ("systems",) and key[2:3] == ("harden",) and key[-1] in LIST_KINDS
        holds_paths = isinstance(entry.value, str) if is_a_word_list else _holds_paths(key)
        if not (holds_paths and all(isinstance(name, str) for name in names)):
            continue
        what, exists = (
            ("folder", Path.is_dir)
            if key[-1] in ("folder", "reverse_scorer") and len(key) < 4
            else ("file", Path.is_file)
        )
        if _is_file_option(key):
            what, exists = "file or folder", Path.exists
        roots, located = [entry.folder, *([data] if data else [])], []
        for written in map(with_home, names):
            places = list(dict.fromkeys(root / written for root in roots))
            if data and written.is_relative_to(DATA_FOLDER):
                places.append(data / written.relative_to(DATA_FOLDER))
            forms = (Path(f"{place}{suffix}") for place in places for suffix in ("", *COMPRESSION_SUFFIXES))
            found = next(filter(exists, forms), None)
            located.append(str(found or places[0]))
            if not found:
                hint = "" if data or written.is_absolute() else " If it is in a data folder, give --data."
                if key[0] == "kytea" and key[1] != "file":
                    hint += " With kytea.model=default it is not needed."
                yield key, places[0], f"there is no {what} {' or '.join(map(str, places))}.{hint}"
        entries[key] = entry._replace(value=located if isinstance(entry.value, list) else located[0])


def _is_file_option(key: Key) -> bool:
    """Whether a registered translator has an option of the type `Path` at this key."""
    if len(key) != 4 or key[0] != "systems" or key[2] not in recipe_kinds():
        return False
    try:
        annotation = annotation_at(key)
    except InputError:
        return False
    return annotation in (Path, Path | None)


def _holds_paths(key: Key) -> bool:
    if _is_file_option(key) or (len(key) == 4 and key[0] == "systems" and key[2] == "outputs"):
        return True
    if key[:1] == ("systems",) and key[2:] in (("terms", "file"), ("dictionary", "file")):
        return True
    if key[:1] == ("studies",):
        return key[2:] == ("noise", "natural")
    depth = 3 if key[:1] in [("corpora",), ("systems",), ("submissions",)] else 2
    return len(key) == depth and key[-1] in _PATH_KEYS.get(key[0], ())
