"""Lays a recipe over those it extends, then its scale, then overrides, and fills in each system."""

from collections.abc import Sequence
from pathlib import Path

from jhu_robust.errors import RecipeError, suggestion
from jhu_robust.recipe.load.entries import (
    Entries,
    Entry,
    as_defaults,
    drop,
    in_layer,
    moved,
    overlay,
    parse_entries,
    read_entries,
    under,
)
from jhu_robust.recipe.load.library import find_preset, find_recipe, is_shipped
from jhu_robust.recipe.load.refusals import refusal, unknown_keys
from jhu_robust.recipe.problems import Key
from jhu_robust.recipe.schema import NAME, SPACE, WITH_PRESETS

DEFAULT_SCALE = "demo"

SHORT_FORMS = {"pretrained": "name", "command": "arguments", "dictionary": "name"}
"""For a key of a system, the option that a single value stands for."""

# These name the recipe's corpora, or say which safeguards a paper's row goes without.
_NOT_OF_A_PRESET = ("learn_from", "protect", "faithful", "inline_casing", "inline_terms", "copy_numbers")
_NAMED = ("corpora", "systems", "submissions", "studies")
_ORIGINS = {"source": "sides", "target": "sides"} | {
    k: k for k in ("file", "monolingual", "catalogue", "generate", "corpus")
}
_USES = {"filter", "tag", "back_translate"}
_OF_ONE_MODEL = ("allow_pickle", "check_language", "revision")
_RIVALS: dict[Key, str] = {
    (section, key): rival
    for section, keys in {
        "filtering": ("keep", "threshold"),
        "filter": ("keep", "threshold"),
        "pretrained": ("name", "folder"),
        "misspellings": ("file", "catalogue"),
        "dictionary": ("name", "file"),
    }.items()
    for key, rival in (keys, keys[::-1])
}


def layered(path: Path, scale: str | None, overrides: Sequence[str]) -> tuple[Entries, str]:
    files = [in_layer(file, number) for number, file in enumerate(_lineage(path, ()))]
    for file in files:
        _refuse_unknown_keys(file)
    scales = {key[1] for file in files for key in under(file, ("scales",)) if len(key) > 1} or {DEFAULT_SCALE}
    defaults = [_word(file[("scale",)]) for file in files if ("scale",) in file]
    scale = scale or (defaults or [DEFAULT_SCALE])[-1]
    if not NAME.fullmatch(scale):
        raise RecipeError(f"{path}: the scale '{scale}' must be a name of letters, digits, _, + and -.")
    if scale not in scales and not (defaults and scale == defaults[-1] and scales == {DEFAULT_SCALE}):
        raise RecipeError(f"{path} has no scale '{scale}'. {suggestion(scale, scales)}")
    entries: Entries = {}
    for file in files:
        _apply(
            entries,
            {key: e for key, e in file.items() if key[:1] not in [("extends",), ("scale",), ("scales",)]},
        )
        _apply(entries, {key: e for key, e in moved(file, ("scales", scale), ()).items() if key})
    for number, override in enumerate(overrides, len(files)):
        _apply(entries, in_layer(_parse_override(override), number))
    _fill_systems(entries)
    return {key: entry for key, entry in entries.items() if not _is_preset(key)}, scale


def _lineage(path: Path, descendants: tuple[Path, ...]) -> list[Entries]:
    if path.resolve() in descendants:
        raise RecipeError(f"{path} extends itself, by way of {descendants[-1]}.")
    file = as_defaults(read_entries(path)) if is_shipped(path) else read_entries(path)
    if ("extends",) not in file:
        return [file]
    extends = file[("extends",)]
    parent = find_recipe(_word(extends), extends.folder, extends.place)
    return [*_lineage(parent, (*descendants, path.resolve())), file]


def _parse_override(override: str) -> Entries:
    dotted, equals, value = override.partition("=")
    # A command's arguments may be secret, so no message repeats them.
    shown = f"{dotted}=..." if equals and "command" in override else override
    key, place = tuple(dotted.strip().split(".")), f"--set {shown}"
    if not equals or not all(key):
        raise RecipeError(f"{place}: write KEY=VALUE, such as training.max_updates=1000.")
    if key[0] in ("extends", "scale", "scales"):
        raise RecipeError(f"{place}: `{key[0]}` can be set only in a recipe file. For a scale, use --scale.")
    parents = {key[:depth]: Entry({}, place, key[:depth], Path.cwd()) for depth in range(1, len(key))}
    return _refuse_unknown_keys(parents | parse_entries(value, place, Path.cwd(), key, numbered=False))


def _refuse_unknown_keys(layer: Entries) -> Entries:
    """In every scale, so that a misspelling does not wait for the day of the long run."""
    if problems := list(unknown_keys(layer)):
        raise refusal(problems, layer)
    return layer


def _apply(entries: Entries, layer: Entries) -> None:
    """Lays one layer over the entries.

    A preset replaces what an earlier preset or a shipped recipe has put into its section. Another kind of
    origin starts a corpus or a submission afresh.
    Keys that are two ways to say one thing, such as a filter's `keep` and `threshold`, displace each other.
    """
    presets: Entries = {}
    for key, entry in layer.items():
        if entry.value == {} and _is_in_short_form(entries, key):
            entries[key], entries[*key, SHORT_FORMS[key[2]]] = entry, entries[key]
        if _names_another_model(entries, key, entry):
            for stale in ((*key[:-1], option) for option in _OF_ONE_MODEL):
                if stale in entries and not entries[stale].is_override:
                    del entries[stale]
        if _is_preset(key):
            kept = _outlasting_a_preset(under(entries, key[:-1]))
            drop(entries, key[:-1])
            preset = find_preset(key[-2], _word(entry), entry.folder, entry.place)
            values = as_defaults(_refuse_unknown_keys(read_entries(preset, key[:-1])))
            is_for_muon = any(k[-1:] == ("optimizer",) and e.value == "muon" for k, e in values.items())
            presets |= {
                k: e._replace(is_of_a_preset=True, is_for_muon=is_for_muon) for k, e in values.items()
            }
            presets |= kept
        elif entry.value is not None and _changes_origin(entries, key):
            # A corpus keeps its uses, and a submission its formats: they do not describe the old origin.
            own = [k for k in under(entries, key[:2]) if not _USES.intersection(k[2:3])]
            for stale in own if key[0] == "corpora" else [(*key[:2], name) for name in _ORIGINS]:
                entries.pop(stale, None)
        elif entry.value is not None and (rival := _RIVALS.get(key[-2:])):
            drop(entries, (*key[:-1], rival))
    # The layer's keys go first, so that systems keep the order in which they were written.
    overlay(entries, layer | presets | layer)
    for key, entry in layer.items():
        if entry.value is None and len(key) <= 2 and key[0] in _NAMED:
            drop(entries, key)


def _outlasting_a_preset(section: Entries) -> Entries:
    return {key: e for key, e in section.items() if not e.is_default or key[-1] in _NOT_OF_A_PRESET}


def _is_in_short_form(entries: Entries, key: Key) -> bool:
    is_outside = len(key) == 3 and key[0] == "systems" and key[2] in SHORT_FORMS
    return is_outside and key in entries and entries[key].value not in (None, {})


def _names_another_model(entries: Entries, key: Key, entry: Entry) -> bool:
    """What a recipe says of one pretrained model, such as that its pickle is trusted, holds for no other."""
    if key[-2:] not in (("pretrained", "name"), ("pretrained", "folder")):
        return False
    earlier = {own: entries[own] for kind in ("name", "folder") if _has(entries, *(own := (*key[:-1], kind)))}
    return any((own, old.value) != (key, entry.value) for own, old in earlier.items())


def _changes_origin(entries: Entries, key: Key) -> bool:
    if len(key) != 3 or key[0] not in _NAMED or key[2] not in _ORIGINS:
        return False
    return any((*key[:2], name) in entries for name, kind in _ORIGINS.items() if kind != _ORIGINS[key[2]])


def sections_of(entries: Entries, system: str) -> list[str]:
    """The top-level sections that a system of this kind can use."""
    if _has(entries, "systems", system, "based_on"):
        return []
    if not _has(entries, "systems", system, "train"):
        return ["decoding"]
    is_continued = _has(entries, "systems", system, "continue_from")
    return ["decoding", "training"] if is_continued else ["decoding", "training", "text", "model"]


def _fill_systems(entries: Entries) -> None:
    """The top-level sections are the defaults of each system that has no preset of its own for them."""
    passed_over: dict[Key, Entry] = {}
    for system in [key for key, entry in entries.items() if key[:-1] == ("systems",) and entry.value == {}]:
        for section in sections_of(entries, system[1]):
            own = (*system, section)
            top, stated = moved(entries, (section,), own), under(entries, own)
            preset = entries[*own, "preset"] if _has(entries, *own, "preset") else None
            if not preset:
                filled = top
            elif preset.is_default and not _has(entries, *system, "continue_from"):
                filled, stated = _over_a_shipped_preset(top, stated, top.get((*own, "preset"), preset))
            else:
                filled = {key: entry for key, entry in top.items() if key[-1] in _NOT_OF_A_PRESET}
                if not preset.is_default:
                    passed_over |= {e.written: preset for key, e in top.items() if key not in filled}
            overlay(filled, stated)
            drop(entries, own)
            entries.update(filled)
    _refuse_settings_without_effect(entries, passed_over)


def _over_a_shipped_preset(top: Entries, stated: Entries, preset: Entry) -> tuple[Entries, Entries]:
    """Gives what is left of the top-level section, and of a first stage's own.

    A user does not see the stage's preset, so what they write at the top wins over it. `preset` is the one
    at the top, if there is any. One that the user has chosen replaces the stage's whole preset.
    """
    if not preset.is_default:
        return top, {key: entry for key, entry in stated.items() if not entry.is_of_a_preset}
    written = _outlasting_a_preset(top)
    return written, {key: e for key, e in stated.items() if not (e.is_of_a_preset and key in written)}


def _refuse_settings_without_effect(entries: Entries, passed_over: dict[Key, Entry]) -> None:
    """`passed_over` has the preset that hides each top-level setting from some system.

    A recipe may override the one that it extends, so only the last file and the overrides are held to this.
    """
    in_effect = {entry.written for entry in under(entries, ("systems",)).values()}
    for entry in entries.values():
        is_setting = entry.value != {} and entry.written[-1:] != ("preset",) and not entry.is_default
        if is_setting and entry.written in passed_over and entry.written not in in_effect:
            preset = passed_over[entry.written]
            if entry.layer < max(preset.layer, entries[()].layer):
                continue
            raise RecipeError(
                f"{entry.place}: {'.'.join(entry.written)} has no effect, because every system has a preset "
                f"or a value of its own, such as {'.'.join(preset.written)} ({preset.place}). "
                "Write it beside that preset."
            )


def _has(entries: Entries, *key: str) -> bool:
    return key in entries and entries[key].value not in (None, [])


def _is_preset(key: Key) -> bool:
    in_place = len(key) == 2 or (len(key) == 4 and key[0] == "systems")
    return (in_place and key[-1] == "preset" and key[-2] in WITH_PRESETS) or key == (*SPACE, "preset")


def _word(entry: Entry) -> str:
    if not isinstance(entry.value, str):
        raise RecipeError(f"{entry.place}: {'.'.join(entry.written)} must be one name.")
    return entry.value
