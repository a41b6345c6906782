"""The step that makes a system's folder."""

import shutil
from dataclasses import replace
from typing import Any

from jhu_robust.files import link_or_copy
from jhu_robust.system.description import DICTIONARY, TERMS, Description
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step


class StoreSystem(Step):
    """Puts the parts of a system of any kind into one folder, with a description of what they are."""

    kind = "system"
    needs = BESIDE_DRIVER

    description: Description
    parts: dict[str, Input]
    """Its models, its text processing, its files and its members, by their place in the folder."""
    copied: tuple[str, ...] = ()
    """The places of the parts that the user may edit. A link to those would change with them."""
    chosen: Input | None = None
    """A step whose summary has further settings of its decoding."""

    def with_changes(self, name: str, changes: dict[str, Any]) -> "StoreSystem":
        """Gives the step for the same parts, with other values for these fields of the description."""
        return replace(self, name=name, description=self.description.model_copy(update=changes), chosen=None)

    def with_words(
        self, terms: Input | None, dictionary: Input | None, looks_up_below: int | None
    ) -> "StoreSystem":
        """Gives the step for the same system, with these terms and this dictionary in place of its own."""
        parts = {
            place: part
            for place, part in (self.parts | {TERMS: terms, DICTIONARY: dictionary}).items()
            if part
        }
        changes = {"has_terms": bool(terms), "looks_up_below": looks_up_below if dictionary else None}
        return replace(self, parts=parts, description=self.description.model_copy(update=changes))

    def run(self, context: Context) -> None:
        for place, part in self.parts.items():
            (destination := context.output / place).parent.mkdir(parents=True, exist_ok=True)
            if place in self.copied:
                (shutil.copytree if part.path.is_dir() else shutil.copyfile)(part.path, destination)
            else:
                link_or_copy(part.path, destination)
        decoding = self.description.decoding.model_copy(update=self.chosen.summary if self.chosen else {})
        self.description.model_copy(update={"decoding": decoding}).write(context.output)
