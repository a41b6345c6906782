"""The nodes of a plan: steps, the files they read, and decisions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, dataclass_transform

from jhu_robust.files import write_lines
from jhu_robust.workflow.budget import BESIDE_DRIVER, Needs
from jhu_robust.workflow.context import Context

Summary = dict[str, Any]
"""The small JSON result of a step. It counts as content, so it must not hold times or paths."""


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Input:
    """Something that a step reads. `path` and `summary` have values only inside `Step.run`."""

    def __init_subclass__(cls) -> None:
        """Makes each subclass a frozen dataclass, so that every setting of a step is part of its key."""
        dataclass(frozen=True, eq=False)(cls)

    @property
    def path(self) -> Path:
        raise RuntimeError("an input has a path only while its step runs")

    @property
    def summary(self) -> Summary:
        raise RuntimeError("an input has a summary only while its step runs")

    def __truediv__(self, name: str) -> "Input":
        return Part(self, name)

    def summary_only(self) -> "Input":
        """Gives an input that depends only on this one's summary, so that its files need not exist."""
        return Part(self, None)


class File(Input):
    """A user's file or folder, which counts by its content."""

    location: Path


class Part(Input):
    """One file or subfolder of an input, or with no name its summary. Changes elsewhere rerun nothing."""

    whole: Input
    name: str | None


class EarlierWarnings(Input):
    """The warnings of all the steps behind a step's other inputs. Its summary lists them by step name."""


Task = Literal["fetch a corpus", "download a model", "train"]


@dataclass(frozen=True)
class Role:
    """What a step does for a run. Code asks for this, since a step's name is only for people to read."""

    task: Task
    subject: str
    """The name of the corpus, the model or the system."""


class Step(Input, ABC):
    """Work whose result is cached. A subclass lists its fields as a dataclass does, and needs no decorator.

    Fields that hold an `Input`, alone or in tuples and dicts, are inputs. All others but `name` and
    `role` are settings. The key covers both, with `version` and `tools()`.
    """

    kind: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise this number when a change of code makes the same settings and inputs give another result."""
    disposable: ClassVar[bool] = False
    """Whether `clean` deletes its files. Set it for bulky files that are remade exactly without a model."""
    precedes_training: ClassVar[bool] = False
    """Whether every training waits until this step has succeeded. Set it if it checks a user's file."""
    budget_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that only limit how long a training runs. Naming any makes the step a training.

    Steps that differ only in these fields share `context.state`, so one resumes the other.
    """

    name: str
    role: Role | None = field(default=None, kw_only=True)

    @property
    def needs(self) -> Needs:
        """The cores and GPUs that the step can use. Most steps set it as a class attribute."""
        return Needs()

    @abstractmethod
    def run(self, context: Context) -> Mapping[str, Any] | None:
        """Writes the result into `context.output`, and returns its `Summary`, if it has one."""

    def tools(self) -> Mapping[str, str]:
        """Gives the versions of the libraries that shape the result. A change makes the step run again."""
        return {}

    def equivalents(self) -> Iterable["Step"]:
        """Steps of other kinds, with the same inputs, whose result or unfinished training serves this one."""
        return ()

    def has_succeeded(self, summary: Summary) -> bool:
        """Whether this summary records a success. A stored failure is not reused by an equivalent step."""
        return True

    def slow_imports(self) -> Iterable[str]:
        """The modules that `run` imports and that are slow to load. A local run loads each only once."""
        return ()

    @cached_property
    def inputs(self) -> dict[str, Input]:
        found: dict[str, Input] = {}
        self.with_inputs(found.setdefault)
        return found

    def with_inputs(self, substitute: Callable[[str, Input], Input]) -> Self:
        """A copy in which each input is replaced by `substitute(label, input)`."""

        def walk(label: str, value: Any) -> Any:
            if isinstance(value, Input):
                return substitute(label, value)
            if type(value) is tuple:
                return tuple(walk(f"{label}.{index}", item) for index, item in enumerate(value, 1))
            if type(value) is dict:
                return {key: walk(f"{label}.{key}", item) for key, item in value.items()}
            return value

        return replace(self, **{f.name: walk(f.name, getattr(self, f.name)) for f in fields(self)})


class Decision(Input):
    """Stands for steps that can be planned only once `choice` has run and stored its summary."""

    choice: Step
    expand: Callable[[Summary], Input]
    placeholder: str
    """What a dry run shows in place of those steps."""


class Bundle(Input):
    """Targets, by where each belongs. A target that is a decision can expand into one."""

    targets: Mapping[Path, Input]
    more: tuple[Input, ...] = ()
    """Further bundles, or decisions that give one."""

    @classmethod
    def of(cls, *bundles: Input) -> "Bundle":
        """Joins several bundles into one."""
        return cls({}, bundles)

    @classmethod
    def requiring(cls, *steps: Step) -> "Bundle":
        """Gives a bundle that publishes nothing, but runs these steps before their readers are planned."""
        return cls.of(*(Decision(step, lambda _: cls({}), "") for step in steps))


def step_kinds(base: type[Step] = Step) -> dict[str, type[Step]]:
    """Gives the class of each kind of step that has been imported."""
    found = {base.kind: base} if "kind" in vars(base) else {}
    for step in base.__subclasses__():
        found |= step_kinds(step)
    return found


_installed_version = cache(version)


def package_versions(*names: str) -> dict[str, str]:
    """Gives the installed version of each named package, for `Step.tools`."""
    return {name: _installed_version(name) for name in names}


class _WriteText(Step):
    kind = "text"
    needs = BESIDE_DRIVER

    text: str

    def run(self, context: Context) -> None:
        write_lines(context.output / "text", [self.text.removesuffix("\n")])


def text_file(what: str, text: str) -> Input:
    """Gives a file with text that the plan already holds, so that it can be published."""
    return _WriteText(f"write {what}", text) / "text"
