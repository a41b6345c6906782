"""How a chat model is asked to translate, whether it runs here or behind a server."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from jhu_robust.settings import Settings

FIELDS = ("source", "target", "text", "instruction", "context", "terms", "examples")
# A brace that holds no bare name, as in a JSON example, is text. So is a name in double braces.
FIELD = re.compile(r"\{\{(?P<literal>\w+)\}\}|\{(?P<name>[A-Za-z_]\w*)\}")


def fields_in(template: str | None) -> set[str]:
    return {found["name"] for found in FIELD.finditer(template or "") if found["name"]}


def _with_known_fields(template: str) -> str:
    for name in sorted(fields_in(template).difference(FIELDS)):
        known = ", ".join(f"{{{each}}}" for each in FIELDS)
        raise ValueError(
            f"there is no field {{{name}}}. The fields are {known}. To keep it as text, write {{{{{name}}}}}"
        )
    return template


_Template = Annotated[str, AfterValidator(_with_known_fields)]


class ExampleSettings(Settings):
    """The translations that a chat model is shown before each text."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    corpus: str | None = Field(None, alias="from")
    """The corpus whose nearest pairs are shown. Outside a recipe, it is a file with both sides."""
    count: int = Field(5, gt=0, le=1000)
    """How many of the nearest pairs are shown. Unit: pairs."""
    pairs: tuple[tuple[str, str], ...] = ()
    """Fixed examples, each a source and its translation."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_short_form(cls, content: Any) -> Any:
        if isinstance(content, list | tuple):
            return {"pairs": content}
        return {"from": content} if isinstance(content, str) else content

    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        if not (self.corpus or self.pairs):
            raise ValueError("examples need `from`, the name of a corpus, or `pairs`")
        return self


class ChatSettings(Settings):
    prompt: _Template | None = None
    """The request to a chat model. It has the field `{text}`, and may have `{source}`, `{target}`,
    `{instruction}`, `{context}`, `{terms}` and `{examples}`.
    """
    system: _Template | None = None
    """The system message, with the same fields. With a `prompt` of your own, the default is none."""
    context: int = Field(20, ge=0, le=10_000)
    """How much of a document a chat model is shown before each paragraph, if it fits. Unit: paragraphs."""
    examples: ExampleSettings | None = None
    """Translations to show a chat model: a list of pairs, or `{from: CORPUS, count: N}`."""

    @property
    def is_for_one_direction(self) -> bool:
        names_no_target = self.prompt and "target" not in fields_in(self.prompt) | fields_in(self.system)
        return bool(names_no_target or (self.examples and self.examples.pairs))

    @model_validator(mode="after")
    def _has_a_place_for_the_text(self) -> Self:
        if self.prompt is not None and "text" not in fields_in(self.prompt):
            raise ValueError("`prompt` must have the field {text}, where the source goes")
        return self
