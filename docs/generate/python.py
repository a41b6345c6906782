"""The page of every public name: those in the `__all__` of a package."""

from collections.abc import Iterator
from typing import Any

from docs.generate.source import package

_OPENING = """\
# Python API

`make docs` writes this page from the docstrings. [Python](../python.md) has examples. These names can also be
imported from `jhu_robust` itself: {common}.
"""
# The commonest packages come first, and those that only extensions need last.
_FIRST = ("recipe", "system", "metrics", "evaluation", "filtering", "submission", "report", "corpus", "text")


def public_objects() -> dict[str, list[Any]]:
    """By the module to import them from. Each stands under one module only."""

    def packages(module: Any) -> Iterator[Any]:
        for inner in (each for each in module.modules.values() if not each.is_alias and each.is_init_module):
            yield inner
            yield from packages(inner)

    def rank(module: Any) -> tuple[int, str]:
        top = module.path.split(".")[1]
        return _FIRST.index(top) if top in _FIRST else len(_FIRST), module.path

    found: dict[str, list[Any]] = {}
    seen = set()
    for module in [*sorted(packages(package()), key=rank), package()]:
        for member in (module[str(name)] for name in module.exports or ()):
            target = member.final_target if member.is_alias else member
            # A function may have the name of its own module.
            target = target[target.name] if target.is_module else target
            if target.path not in seen:
                seen.add(target.path)
                found.setdefault(module.path, []).append(target)
    return found


def public_members(owner: Any) -> list[Any]:
    members = owner.members.values() if owner.is_class else ()
    return [each for each in members if not (each.is_alias or each.name.startswith("_") or each.is_class)]


def page() -> str:
    parts = [_OPENING.format(common=", ".join(f"`{name}`" for name in package().exports))]
    for module, objects in public_objects().items():
        parts.append(f"## `{module}`\n")
        for each in objects:
            parts += [f"### `{each.name}`\n", f"```text\n{_declaration(each)}\n```\n"]
            parts += [f"{each.docstring.value}\n"] if each.docstring else []
            members = (member for member in public_members(each) if member.docstring or _is_field(member))
            if lines := [
                f"- `{_declaration(member)}` {_one_paragraph(member)}".rstrip() for member in members
            ]:
                parts.append("\n".join([*lines, ""]))
    return "\n".join(parts)


def _is_field(member: Any) -> bool:
    return bool(member.is_attribute and member.annotation and "property" not in member.labels)


def _declaration(item: Any) -> str:
    if item.is_attribute:
        is_alias = item.parent.is_module and not item.annotation
        text = f"{item.name} = {item.value}" if is_alias else f"{item.name}: {item.annotation}"
        return text.removesuffix(": None") if len(text) < 200 else item.name
    function = item.members.get("__init__") if item.is_class else item
    if not function:
        return f"class {item.name}"
    parameters, has_star = [], False
    for each in (each for each in function.parameters if each.name not in ("self", "cls")):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not has_star:
            parameters.append("*")
        has_star |= each.kind.value in ("keyword-only", "variadic positional")
        default = f" = {each.default}" if each.default and not stars else ""
        parameters.append(f"{stars}{each.name}: {each.annotation}{default}")
    result = f" -> {item.returns}" if item.is_function else ""
    text = f"{item.name}({', '.join(parameters)}){result}"
    if len(text) > 100 and item.parent.is_module:
        return "\n    ".join([f"{item.name}(", *(f"{each}," for each in parameters)]) + f"\n){result}"
    return text


def _one_paragraph(member: Any) -> str:
    return " ".join(member.docstring.value.split()) if member.docstring else ""
