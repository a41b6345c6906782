"""Lists what the user docs show, one fact a line, so that a release's list can be compared with today's.

Defaults, and the content of presets and recipes, are free to change, and so are no facts.
"""

import inspect
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer

import jhu_robust
from docs.generate.python import public_function, public_members, public_objects
from docs.generate.source import keys_of
from jhu_robust.cli.main import app
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.workflow.slurm import Site

ROOT = Path(jhu_robust.__file__).parents[1]
REQUIRES = " requires "
"""Marks what a caller must supply. Such a fact may go, but a released name may not gain one."""


def facts():
    return {
        *_python(),
        *_commands(typer.main.get_command(app), "jhu-robust"),
        *_keys("recipe", RecipeFile),
        *_keys("site", Site),
        *(f"preset {file.parent.name}/{file.stem}" for file in ROOT.glob("hparams/*/*.yaml")),
        *(f"shipped recipe {file.stem}" for file in ROOT.glob("recipes/*.yaml")),
    }


def broken_promises(released, present):
    owners = {fact.partition(" has ")[0] for fact in released if " has " in fact}
    lost = [f"lost: {fact}" for fact in released - present if REQUIRES not in fact]
    demands = [fact for fact in present - released if REQUIRES in fact and fact.split(REQUIRES)[0] in owners]
    return sorted(lost + [f"new: {fact}" for fact in demands])


def _python():
    yield from (f"jhu_robust.{name}" for name in jhu_robust.__all__)
    for module, objects in public_objects().items():
        for each in objects:
            name, value = f"{module}.{each.name}", getattr(import_module(module), each.name)
            yield name
            if public_function(each):
                yield from parameters(name, value)
            for method in getattr(value, "__abstractmethods__", ()):
                yield f"{name}{REQUIRES}the method {method}"
            for member in public_members(each):
                yield f"{name} has .{member.name}"
                if member.is_function:
                    yield from parameters(f"{name}.{member.name}", getattr(value, member.name))


def parameters(name, function):
    yield f"{name} has a signature"
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(given, 1):
        yield f"{name} has {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name} has {each.name} at position {position}"
        if each.default is each.empty:
            yield f"{name}{REQUIRES}{each.name}"


def _keys(name, section):
    for key in keys_of(section):
        yield f"{name} has {key.name}"
        if key.field.is_required():
            yield f"{name}{REQUIRES}{key.name}"
        yield from (f"{name}.{key.name} allows {choice}" for choice in _choices(key.field.annotation))
        if key.section:
            yield from _keys(f"{name}.{key.name}", key.section)


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _commands(command, name):
    yield f"{name} has a command line"
    types = get_type_hints(inspect.unwrap(command.callback)) if command.params else {}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        is_argument = each in arguments
        for flag in (
            [f"argument {arguments.index(each) + 1}"] if is_argument else each.opts + each.secondary_opts
        ):
            yield f"{name} has {flag}"
            if each.required:
                yield f"{name}{REQUIRES}{flag}"
            yield from (f"{name} {flag} allows {choice}" for choice in _choices(types[each.name]))
            if each.multiple or each.nargs != 1:
                yield f"{name} {flag} may be repeated"
    for subcommand, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {subcommand}")
