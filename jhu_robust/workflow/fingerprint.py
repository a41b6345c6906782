"""What a step's key is made of, and how two keys differ."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from pydantic import BaseModel

from jhu_robust import format_1
from jhu_robust.workflow.step import Input, Step

_INPUT = "<input>"


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@dataclass(frozen=True)
class Fingerprint:
    version: int
    settings: dict[str, Any]
    inputs: dict[str, str]
    tools: dict[str, str]

    @classmethod
    def of(cls, step: Step, input_digests: Mapping[str, str]) -> "Fingerprint":
        return cls(step.version, _settings(step), dict(input_digests), dict(step.tools()))

    def with_later_settings(self, step: Step) -> "Fingerprint":
        """Adds the settings of `step` that did not exist then, where they still give the same behaviour."""
        changed = _settings(step, in_format_1=True)
        later = {
            label: value
            for label, value in _settings(step).items()
            if label not in changed and not any(label.startswith(f"{own}.") for own in self.settings)
        }
        return replace(self, settings=later | self.settings)

    def changes_since(self, old: "Fingerprint") -> list[str]:
        """Describes each change since `old`. Inputs whose content is not known yet are passed over."""
        changes = self.own_changes_since(old) + [
            f"input {label} {'changed' if label in old.inputs else 'was added'}"
            for label, content in self.inputs.items()
            if old.inputs.get(label) != content
        ]
        return changes + [f"input {label} was removed" for label in old.inputs if label not in self.settings]

    def own_changes_since(self, old: "Fingerprint") -> list[str]:
        """Describes the changes of its code, its settings and its tools."""
        changes = ["an upgrade has corrected this step"] if self.version != old.version else []
        for before, after in ((old.settings, self.settings), (old.tools, self.tools)):
            changes += [
                f"{label}: {_shown(before.get(label))} -> {_shown(after.get(label))}"
                for label in {**before, **after}
                if before.get(label) != after.get(label)
                and _INPUT not in (before.get(label), after.get(label))
            ]
        return changes


def keys(step: Step, input_digests: Mapping[str, str], without: Collection[str] = ()) -> list[str]:
    """The step's key, and then the one under which format 1 stored the same work."""
    return [_key(step, _settings(step, without, is_old), input_digests) for is_old in (False, True)]


def _key(step: Step, settings: Mapping[str, Any], input_digests: Mapping[str, str]) -> str:
    parts = (settings, input_digests, step.tools())
    # Labels are sorted, but the order of a step's inputs can shape its result.
    content = [step.version, [sorted(part.items()) for part in parts], _order_within_fields(input_digests)]
    return f"{step.kind}-{digest(content)[:20]}"


def _order_within_fields(labels: Collection[str]) -> list[str]:
    return sorted(labels, key=lambda label: label.split(".")[0])


def _settings(step: Step, without: Collection[str] = (), in_format_1: bool = False) -> dict[str, Any]:
    flat: dict[str, Any] = {}

    def walk(label: str, value: Any) -> None:
        if isinstance(value, BaseModel):
            value = format_1.shortened(value) if in_format_1 else value.model_dump(mode="json")
        if isinstance(value, Input):
            flat[label] = _INPUT
        elif isinstance(value, dict) and value:
            for name, item in value.items():
                walk(f"{label}.{name}", item)
        elif isinstance(value, tuple) and not _is_plain(value):
            for index, item in enumerate(value, 1):
                walk(f"{label}.{index}", item)
        else:
            flat[label] = json.loads(json.dumps(value))

    for field in fields(step):
        value = getattr(step, field.name)
        is_left_out = in_format_1 and format_1.was_left_out_of_keys(step.kind, field.name, value)
        if field.name not in ("name", "role", *without) and not is_left_out:
            walk(field.name, value)
    return flat


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Input | BaseModel)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:37] + "..."
