"""The JSON Schema of a recipe's file.

A file is one layer of a recipe, so no key is required, and `null` may remove any.
"""

import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from docs.generate.source import Key, alternatives, is_section, keys_of
from jhu_robust.recipe.load.layering import SHORT_FORMS
from jhu_robust.recipe.schema import WITH_PRESETS, RecipeFile
from jhu_robust.search.space import Space

Schema = dict[str, Any]

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", Path: "string"}
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
# Each of these keys also takes `true` or `false`.
_SWITCHES = ("filter", "harden", "sampling", "fresh_noise", "interpolate", "max_length", "max_ratio")
_PRESET = {"type": "string", "description": "Start this section afresh from a preset: its name, or a file."}


def text() -> str:
    definitions: Schema = {}
    _reference(RecipeFile, definitions)
    layering = {
        "extends": {"type": "string", "description": "The recipe to start from: a built-in name, or a file."},
        "scale": {"type": "string", "description": "The scale to use if --scale names none."},
        "scales": {
            "type": "object",
            "description": "For each scale, the keys that it overrides.",
            "additionalProperties": {"anyOf": [{"$ref": "#/definitions/RecipeFile"}, {"type": "null"}]},
        },
    }
    top = definitions["RecipeFile"]
    for name in WITH_PRESETS:
        definitions[RecipeFile.model_fields[name].default.__class__.__qualname__]["properties"]["preset"] = (
            _PRESET
        )
    definitions[Space.__qualname__]["properties"]["preset"] = _PRESET
    shared = {name: {"$ref": f"#/definitions/RecipeFile/properties/{name}"} for name in top["properties"]}
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A recipe of jhu-robust"}
    return (
        json.dumps(schema | top | {"properties": layering | shared, "definitions": definitions}, indent=1)
        + "\n"
    )


def _reference(section: type[BaseModel], definitions: Schema) -> Schema:
    if (name := section.__qualname__) not in definitions:
        properties = {key.name: _of_key(key, definitions) for key in keys_of(section)}
        # Another package may add a kind of system, whose options are a section of their own.
        others = {"type": "object"} if section.model_config.get("extra") == "allow" else False
        definitions[name] = {"type": "object", "properties": properties, "additionalProperties": others}
    return {"$ref": f"#/definitions/{name}"}


def _of_key(key: Key, definitions: Schema) -> Schema:
    options = [option for kind in key.kinds for option in _options(kind, definitions)]
    for option in (each for each in options if each.get("type") in ("integer", "number")):
        for bound in key.field.metadata:
            option |= {word: getattr(bound, name) for name, word in _BOUNDS.items() if hasattr(bound, name)}
    if key.name in _SWITCHES:
        options.append({"type": "boolean"})
    if key.name in SHORT_FORMS:
        options.append({"type": ["string", "array"]})
    unit = f" Unit: {key.unit}." if key.unit else ""
    schema = {"description": key.meaning + unit, "anyOf": [*options, {"type": "null"}]}
    is_plain = isinstance(key.field.default, bool | int | float | str)
    return schema | ({"default": key.field.default} if is_plain else {})


def _options(kind: Any, definitions: Schema) -> list[Schema]:
    def inside(inner: Any) -> list[Schema]:
        return [option for each in alternatives(inner) for option in _options(each, definitions)]

    if is_section(kind):
        return [_reference(kind, definitions)]
    if get_origin(kind) is Literal:
        return [{"enum": list(get_args(kind))}]
    if get_origin(kind) is tuple:
        items = inside(get_args(kind)[0])
        # A vocabulary's size is a name that YAML takes for a number.
        items += [{"type": "integer"}] if items == [{"type": "string"}] else []
        return [{"type": "array", "items": {"anyOf": items}}, *(items if ... in get_args(kind) else ())]
    if get_origin(kind) is dict:
        return [
            {
                "type": "object",
                "additionalProperties": {"anyOf": [*inside(get_args(kind)[1]), {"type": "null"}]},
            }
        ]
    return [{"type": _TYPES[kind]} if kind in _TYPES else {}]
