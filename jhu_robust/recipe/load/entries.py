"""A recipe as a flat table of values, each remembering where it was written."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from jhu_robust.corpus import read_lines
from jhu_robust.errors import RecipeError
from jhu_robust.recipe.problems import Key

# Aliases can make a short file unfold without end.
_MOST_VALUES = 20_000
_MOST_CHARACTERS = 200_000
_DEEPEST = 20
# Where YAML needs a plain space: in the indentation, and after a colon or comma.
_ODD_SPACE = re.compile(r"""^(?:[ -]*|[^#"'\n]*[:,] *)([\xa0\u2000-\u200b\u202f\u3000])""", re.MULTILINE)


class Entry(NamedTuple):
    value: Any
    """None, a string, a list of them, or {} for a mapping. The schema, not YAML, gives a string its type."""
    place: str
    """Such as `fr-en.yaml, line 3`."""
    written: Key
    folder: Path
    """Where a relative path is looked for first."""
    is_default: bool = False
    """Whether it comes from a preset or a shipped recipe, and so was not written by the user."""
    is_of_a_preset: bool = False
    is_for_muon: bool = False
    """Whether it comes from a preset that was made for Muon."""
    layer: int = 0
    """The number of its file, counted from the one that is extended first. The overrides come last."""

    @property
    def is_override(self) -> bool:
        return self.place.startswith("--set ")


Entries = dict[Key, Entry]


def read_entries(path: Path, prefix: Key = ()) -> Entries:
    text = ""
    for line in read_lines(path):
        text += f"{line}\n"
        if len(text) > _MOST_CHARACTERS:
            raise RecipeError(f"{path} has over {_MOST_CHARACTERS:,} characters, too many for settings.")
    entries = parse_entries(text.removesuffix("\n"), str(path), path.absolute().parent, prefix)
    if entries.get(prefix) is None or entries[prefix].value != {}:
        raise RecipeError(f"{path} must hold `key: value` lines. `jhu-robust init` writes an example.")
    return entries


def parse_entries(text: str, name: str, folder: Path, prefix: Key, numbered: bool = True) -> Entries:
    entries: Entries = {}
    seen = 0

    def place(mark: Any) -> str:
        return f"{name}, line {mark.line + 1}" if numbered and mark else name

    def count(depth: int) -> None:
        nonlocal seen
        seen += 1
        if seen > _MOST_VALUES or depth > _DEEPEST:
            raise RecipeError(
                f"{name} has over {_MOST_VALUES:,} values or over {_DEEPEST} levels of nesting, too many for "
                "settings."
            )

    def value(node: yaml.Node, depth: int, is_in_a_list: bool = False) -> Any:
        count(depth)
        if isinstance(node, yaml.SequenceNode):
            return [value(item, depth + 1, True) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            # Elsewhere each key of a mapping is an entry of its own.
            children = _children(node, place, count) if is_in_a_list else ()
            return {str(label.value): value(child, depth + 1, True) for label, child in children}
        return None if node.tag.endswith(":null") else node.value

    def walk(key: Key, node: yaml.Node, mark: Any) -> None:
        entries[key] = Entry(value(node, len(key)), place(mark), key, folder)
        if isinstance(node, yaml.MappingNode):
            for label, child in _children(node, place, count):
                walk((*key, str(label.value)), child, label.start_mark)

    if odd := _ODD_SPACE.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise RecipeError(
            f"{name}, line {line}: U+{ord(odd[1]):04X} {unicodedata.name(odd[1])} stands where YAML "
            "needs a plain space. It often comes with text copied from a web page."
        )
    try:
        root = _composed(text)
        walk(prefix, root or yaml.ScalarNode(":null", ""), None)
    except yaml.MarkedYAMLError as error:
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise RecipeError(
            f"{place(error.problem_mark)}: this is not valid YAML: {error.problem}.{hint}"
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise RecipeError(f"{name} is not valid YAML: {str(error).splitlines()[0]}") from error
    return entries


@lru_cache
def _composed(text: str) -> Any:
    """PyYAML is slow, and a recipe reads the same presets for each of its systems."""
    return yaml.compose(text, yaml.SafeLoader)


def _children(
    node: yaml.MappingNode, place: Callable[[Any], str], count: Callable[[int], None], depth: int = 0
) -> Iterable[tuple[yaml.Node, yaml.Node]]:
    """With `<<` merged in. YAML loaders keep the last of two equal keys without a word."""
    merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for label, child in node.value:
        if depth:
            count(depth)
        if not isinstance(label, yaml.ScalarNode):
            raise RecipeError(f"{place(label.start_mark)}: a key must be one name, not a list or a mapping.")
        sources = child.value if isinstance(child, yaml.SequenceNode) else [child]
        if label.tag.endswith(":merge") and all(isinstance(source, yaml.MappingNode) for source in sources):
            for source in reversed(sources):
                count(depth)
                merged |= {str(item[0].value): item for item in _children(source, place, count, depth + 1)}
        elif own.setdefault(str(label.value), (label, child))[0] is not label:
            raise RecipeError(f"{place(label.start_mark)}: the key '{label.value}' is given twice.")
    return (merged | own).values()


def as_defaults(entries: Entries) -> Entries:
    return {key: entry._replace(is_default=True) for key, entry in entries.items()}


def in_layer(entries: Entries, layer: int) -> Entries:
    return {key: entry._replace(layer=layer) for key, entry in entries.items()}


def under(entries: Entries, prefix: Key) -> Entries:
    return {key: entry for key, entry in entries.items() if key[: len(prefix)] == prefix}


def moved(entries: Entries, old: Key, new: Key) -> Entries:
    return {new + key[len(old) :]: entry for key, entry in under(entries, old).items()}


def drop(entries: Entries, prefix: Key) -> None:
    for key in under(entries, prefix):
        del entries[key]


def overlay(entries: Entries, layer: Entries) -> None:
    """Mappings merge. Anything else replaces what was there."""
    for key, entry in layer.items():
        if entry.value != {} and key in entries and entries[key].value == {}:
            drop(entries, key)
        entries[key] = entry


def nested(entries: Entries) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, entry in entries.items():
        if key:
            holder = root
            for name in key[:-1]:
                holder = holder.setdefault(name, {})
            holder.setdefault(key[-1], {} if entry.value == {} else entry.value)
    return root
