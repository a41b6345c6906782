"""The page of every command, from the program's own help."""

import inspect
from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

import typer

from jhu_robust.cli.main import app

_OPENING = """\
# Commands

Results go to standard output, and progress and warnings to standard error. A mistake gives a message
and a non-zero exit. This page is made from `--help` by `make docs`.

| variable | meaning |
|---|---|
| `JHU_ROBUST_HOME` | Holds engines and downloads. Default: the user's data folder. |
| `JHU_ROBUST_DATA` | The default of `--data`. |
| `JHU_ROBUST_SITE` | The default of `--site`. |

Further variables redirect the downloads of [corpora](../data.md) and of [KyTea's model](../text.md#japanese).
"""


def page() -> str:
    return "\n".join([_OPENING, *_sections(typer.main.get_command(app), [])])


def _sections(command: Any, names: list[str]) -> Iterator[str]:
    for name, inner in getattr(command, "commands", {}).items():
        yield from _sections(inner, [*names, name])
    if hasattr(command, "commands"):
        return
    kinds = get_type_hints(inspect.unwrap(command.callback))
    spelled = {each: _spelled(each, kinds[each.name]) for each in command.params}
    needed = [spelled[each] for each in command.params if each.required or not _is_option(each)]
    yield f"## {' '.join(names)}\n\n{' '.join(command.help.split())}\n"
    yield f"```\n{' '.join(['jhu-robust', *names, *needed])}\n```\n"
    rows = (f"| `{spelled[each]}` | {_meaning(each)} |" for each in command.params)
    yield "\n".join(["| argument | meaning |", "|---|---|", *rows, ""])


def _is_option(parameter: Any) -> bool:
    return bool(parameter.opts[0].startswith("-"))


def _spelled(parameter: Any, kind: Any) -> str:
    if not _is_option(parameter):
        return str(parameter.metavar)
    flags = "/".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or '/'.join(_choices(kind))}"


def _choices(kind: Any) -> list[str]:
    return [kind] if isinstance(kind, str) else [word for inner in get_args(kind) for word in _choices(inner)]


def _meaning(parameter: Any) -> str:
    default = parameter.default
    is_shown = not (parameter.required or default is None or default is False)
    return f"{parameter.help} Default: {_word(default)}." if is_shown else str(parameter.help)


def _word(default: object) -> str:
    return "on" if default is True else str(default)
