"""Lists the public interface, one fact a line, so that a release's list can be compared with today's."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import re
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer
import yaml
from pydantic import BaseModel

import jhu_robust
from jhu_robust import errors
from jhu_robust.cli.main import app
from jhu_robust.languages import Pair
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.load.entries import nested
from jhu_robust.recipe.load.layering import layered
from jhu_robust.workflow.fingerprint import digest
from jhu_robust.workflow.slurm import Site

ROOT = Path(jhu_robust.__file__).parents[1]
REQUIRES = " requires "
"""Marks what a caller must supply. Such a fact may go, but a released name may not gain one."""

_PROTOCOL_METHODS = {"__call__", "__enter__", "__getitem__", "__iter__", "__len__", "__truediv__"}


def facts():
    return {*_python(), *_commands(typer.main.get_command(app), "jhu-robust"), *_recipes()}


def broken_promises(released, present):
    owners = {fact.partition(" has ")[0] for fact in released if " has " in fact}
    lost = [f"lost: {fact}" for fact in released - present if REQUIRES not in fact]
    demands = [fact for fact in present - released if REQUIRES in fact and fact.split(REQUIRES)[0] in owners]
    return sorted(lost + [f"new: {fact}" for fact in demands])


def _python():
    found = pkgutil.walk_packages(jhu_robust.__path__, "jhu_robust.")
    for package in (importlib.import_module(each.name) for each in found if each.ispkg):
        for name in getattr(package, "__all__", ()):
            yield from describe(f"{package.__name__}.{name}", getattr(package, name))
    yield from describe("jhu_robust.languages.Pair", Pair)
    for name, error in inspect.getmembers(errors, inspect.isclass):
        if issubclass(error, Exception):
            yield from (f"jhu_robust.errors.{name} is a {base.__name__}" for base in error.__mro__[:-2])


def describe(name, value):
    yield name
    if get_origin(value):
        yield from (f"{name} allows {choice!r}" for choice in _choices(value))
    elif inspect.isclass(value):
        yield from _class(name, value)
    elif inspect.isroutine(value):
        yield from _parameters(name, value)


def _class(name, cls):
    yield f"{name} has a constructor"
    if issubclass(cls, BaseModel):
        yield from _keys(name, cls)
    elif not (issubclass(cls, dict) or getattr(cls, "_is_protocol", False)):
        yield from _parameters(name, cls)
    yield from (f"{name}{REQUIRES}the method {each}" for each in getattr(cls, "__abstractmethods__", ()))
    attributes = {field.name for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
    for base in (base for base in cls.__mro__ if base.__module__.startswith("jhu_robust")):
        attributes |= {each for each in vars(base) if not each.startswith("model_")}
        attributes |= set(re.findall(r"\bself\.(\w+)(?=(?:, self\.\w+)*(?::[^=\n]+)? = )", _source(base)))
    for attribute in attributes:
        if not attribute.startswith("_") or attribute in _PROTOCOL_METHODS:
            yield f"{name}.{attribute}"
            if inspect.isroutine(method := inspect.getattr_static(cls, attribute, None)) and callable(
                method := getattr(cls, attribute)
            ):
                yield from _parameters(f"{name}.{attribute}", method)


def _source(cls):
    initialiser = vars(cls).get("__init__")
    is_written = inspect.isfunction(initialiser) and Path(initialiser.__code__.co_filename).is_file()
    return inspect.getsource(initialiser) if is_written else ""


def _parameters(name, function):
    yield f"{name} has a signature"
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name} has {each.kind.description} arguments"
            continue
        yield f"{name} has {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name} has {each.name} at position {position}"
        if each.default is each.empty:
            yield f"{name}{REQUIRES}{each.name}"
        else:
            yield f"{name} has {each.name}={_shown(each.default)}"


def _keys(name, model):
    for attribute, field in model.model_fields.items():
        key = field.alias or attribute
        yield f"{name} has {key}"
        if field.is_required():
            yield f"{name}{REQUIRES}{key}"
        else:
            yield f"{name} has {key}={_shown(field.get_default(call_default_factory=True))}"
        yield from (f"{name}.{key} allows {choice!r}" for choice in _choices(field.annotation))
        for section in _sections(field.annotation):
            yield from _keys(f"{name}.{key}", section)


def _sections(annotation):
    if not get_origin(annotation) and inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _shown(default):
    if isinstance(default, BaseModel):
        return default.model_dump_json(exclude_defaults=True)
    return f"<{default.__name__}>" if inspect.isroutine(default) else repr(default)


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
            yield f"{name}{REQUIRES}{flag}" if each.required else f"{name} has {flag}={each.default}"
            yield from (f"{name} {flag} allows {choice}" for choice in _choices(types[each.name]))
            if each.multiple or each.nargs != 1:
                yield f"{name} {flag} may be repeated"
    for subcommand, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {subcommand}")


def _recipes():
    yield from _keys("site file", Site)
    for preset in ROOT.glob("hparams/*/*.yaml"):
        settings = json.dumps(yaml.safe_load(preset.read_text()), sort_keys=True)
        yield f"preset {preset.parent.name}/{preset.stem} is {settings}"
    for file in ROOT.glob("recipes/*.yaml"):
        for scale in ("demo", "small", "paper"):
            if file.stem.endswith("-pretrained"):
                # Loading it would fetch its model.
                settings = json.dumps(nested(layered(file, scale, ())[0]), sort_keys=True)
            else:
                settings = json.dumps(load_recipe(file.stem, scale).portable(), sort_keys=True)
            yield f"recipe {file.stem} at {scale} scale keeps the settings {digest(settings)[:16]}"
