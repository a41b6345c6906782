"""The steps that make a system's folder."""

import shutil
from dataclasses import dataclass
from typing import Any

from jhu_robust.files import link_or_copy
from jhu_robust.system.description import (
    DESCRIPTION_FILE,
    EXPORTED,
    TEXT,
    Description,
    member_folder,
    model_folder,
)
from jhu_robust.workflow import BESIDE_DRIVER, Context, File, Input, Step, Summary


@dataclass(frozen=True, eq=False)
class Assemble(Step):
    kind = "system"
    needs = BESIDE_DRIVER

    description: Description
    text: Input
    models: tuple[Input, ...]
    exported: Input | None = None

    def run(self, context: Context) -> Summary:
        parts = {model_folder(index): model for index, model in enumerate(self.models)}
        parts |= {TEXT: self.text} | ({EXPORTED: self.exported} if self.exported else {})
        for name, part in parts.items():
            link_or_copy(part.path, context.output / name)
        self.description.write(context.output)
        return {}


@dataclass(frozen=True, eq=False)
class Combine(Step):
    kind = "combination"
    needs = BESIDE_DRIVER

    description: Description
    members: tuple[Input, ...]

    def run(self, context: Context) -> Summary:
        for index, member in enumerate(self.members):
            link_or_copy(member.path, context.output / member_folder(index))
        self.description.write(context.output)
        return {}


@dataclass(frozen=True, eq=False)
class StoreTranslator(Step):
    """Makes the folder of a translator that is described by its options, and has no steps of its own."""

    kind = "translator"
    needs = BESIDE_DRIVER

    description: Description
    parts: dict[str, Input]
    """Its files and its members, by their place in the folder."""

    def run(self, context: Context) -> Summary:
        for place, part in self.parts.items():
            (context.output / place).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(part, File):
                # A link would change with the user's file.
                (shutil.copytree if part.path.is_dir() else shutil.copyfile)(
                    part.path, context.output / place
                )
            else:
                link_or_copy(part.path, context.output / place)
        self.description.write(context.output)
        return {}


@dataclass(frozen=True, eq=False)
class Redescribe(Step):
    """The same system under another name, with other settings for translating."""

    kind = "redescribe"
    needs = BESIDE_DRIVER

    system: Input
    changes: dict[str, Any]
    """Fields of its `Description`."""
    chosen: Input | None = None
    """A step whose summary has further settings of its decoding."""

    def run(self, context: Context) -> Summary:
        for part in self.system.path.iterdir():
            if part.name != DESCRIPTION_FILE:
                link_or_copy(part, context.output / part.name)
        description = Description.read(self.system.path).model_copy(update=self.changes)
        decoding = description.decoding.model_copy(update=self.chosen.summary if self.chosen else {})
        description.model_copy(update={"decoding": decoding}).write(context.output)
        return {}
