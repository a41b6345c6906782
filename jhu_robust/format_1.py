"""Reads what was stored in format 1, which left out every setting that was at its default.

format_1.json has the defaults of that time, by class and by kind of step. A setting that was added later
stands there with the value that gives the behaviour of that time. Nothing in that file may change.
"""

import json
from functools import cache
from importlib.resources import files
from inspect import isclass
from typing import Any, get_args, get_origin

from pydantic import BaseModel

FORMAT = 1

_TRANSLATOR_OPTIONS = {"pretrained": "Pretrained.Options", "command": "Command.Options"}
# A search's history names a section by its key in the recipe, such as `corpora.news.sample`.
_SECTIONS_IN_FACTS = {
    "fresh_noise": "RealisticNoise",
    "filter": "SelectionSettings",
    "generate": "GeneratedSettings",
    "harden": "HardenSettings",
    "lines": "LineSettings",
    "noise": "TrainingNoise",
    "pollute": "PollutionSettings",
    "sample": "SampleSettings",
    "sampling": "SamplingSettings",
}


def completed(section: type[BaseModel], stored: dict[str, Any]) -> dict[str, Any]:
    """Adds every setting that was left out, at any depth."""
    defaults, full = _defaults(section.__qualname__), dict(stored)
    for name, field in section.model_fields.items():
        key = field.alias or name
        if key in stored or name in defaults:
            full[key] = _completed_value(field.annotation, stored.get(key, defaults.get(name)))
    if isinstance(full.get("options"), dict) and isinstance(kind := full.get("kind"), str):
        full["options"] = _defaults(_TRANSLATOR_OPTIONS.get(kind, "")) | full["options"]
    return full


def completed_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """The same for the settings that the trials of a study have in common."""

    def complete(key: str, value: Any) -> Any:
        section = _SECTIONS_IN_FACTS.get(key.rpartition(".")[2])
        return _defaults(section) | value if section and isinstance(value, dict) else value

    added: dict[str, Any] = {}
    if "text.subwords" in facts:
        added = {"text.inline_terms": False, "model.head_start": False, "training.sampled_softmax": False}
    if "decoding.beam" in facts:
        added = {
            "decoding.patience": _defaults("DecodingSection")["patience"],
            "terms": False,
            "dictionary": False,
        }
    return {key: complete(key, value) for key, value in facts.items()} | added


def shortened(settings: BaseModel) -> dict[str, Any]:
    """The settings as format 1 wrote them, which is what its cache keys were made of."""
    defaults, short = _defaults(type(settings).__qualname__), {}
    for name, dumped in settings.model_dump(mode="json", by_alias=False).items():
        value = _shortened_value(getattr(settings, name), dumped)
        if name not in defaults or value != defaults[name]:
            short[name] = value
    return short


def was_left_out_of_keys(kind: str, field: str, value: object) -> bool:
    """Whether this field of a step has its default."""
    defaults = _table()["steps"].get(kind, {})
    return field in defaults and defaults[field] == (list(value) if isinstance(value, tuple) else value)


def _completed_value(annotation: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [_completed_value(annotation, item) for item in value]
    if not isinstance(value, dict):
        return value
    if get_origin(annotation) is dict:
        return {name: _completed_value(get_args(annotation)[1], item) for name, item in value.items()}
    for option in (annotation, *get_args(annotation)):
        if isclass(option) and not get_origin(option) and issubclass(option, BaseModel):
            return completed(option, value)
        if option is not annotation and get_args(option):
            return _completed_value(option, value)
    return value


def _shortened_value(value: Any, dumped: Any) -> Any:
    if isinstance(value, BaseModel):
        return shortened(value)
    if isinstance(value, tuple) and isinstance(dumped, list):
        return list(map(_shortened_value, value, dumped))
    return dumped


def _defaults(section: str) -> dict[str, Any]:
    return dict(_table()["settings"].get(section, {}))


@cache
def _table() -> Any:
    return json.loads(files("jhu_robust").joinpath("format_1.json").read_bytes())
