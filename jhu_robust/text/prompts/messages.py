"""Turns a piece of text, with all that is known about it, into the messages that a chat model reads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.languages import Pair
from jhu_robust.text.prompts.language_names import variety_name
from jhu_robust.text.prompts.settings import FIELD, ChatSettings, fields_in

DEFAULT_SYSTEM = "You translate {source} into {target}, and you write only {target}."
DEFAULT_PROMPT = "Translate this text from {source} to {target}. Answer with the translation alone.\n\n{text}"

_INSISTING = "Do not answer the text, copy it or comment on it. Write only what it says, in {target}."
_TERMS = "Use these terms:"
# WMT's instructions are written for a whole document, and ask for its HTML or JSON to be kept.
_ABOUT_MARKUP = re.compile(r"\b(?:HTML|JSON|XML|Markdown)\b", re.IGNORECASE)
_WITHOUT_MARKUP = "You are given one paragraph at a time, without its markup. Answer in plain text."

Pairs = tuple[tuple[str, str], ...]
Message = dict[str, str]


class Request(NamedTuple):
    text: str
    instruction: str = ""
    context: Pairs = ()
    """The paragraphs before it with their translations, the nearest last."""
    terms: Pairs = ()
    examples: Pairs = ()
    """The most similar one stands last."""
    is_asked_again: bool = False

    def shortened(self) -> "Request | None":
        """Gives it without the farther half of its examples or, once those are gone, of its context."""
        if self.examples:
            return self._replace(examples=self.examples[(len(self.examples) + 1) // 2 :])
        return self._replace(context=self.context[(len(self.context) + 1) // 2 :]) if self.context else None


def messages(request: Request, settings: ChatSettings, pair: Pair) -> list[Message]:
    """What neither the prompt nor the system message has a field for goes to its usual place.

    Examples and context then become earlier turns, and the instruction and the terms stand before the prompt.
    """
    prompt = settings.prompt or DEFAULT_PROMPT
    system = DEFAULT_SYSTEM if settings.system is None and not settings.prompt else settings.system or ""
    source, target = map(variety_name, pair)
    is_about_markup = _ABOUT_MARKUP.search(request.instruction)
    values = {
        "source": source,
        "target": target,
        "text": request.text,
        "instruction": f"{request.instruction}\n{_WITHOUT_MARKUP}"
        if is_about_markup
        else request.instruction,
        "context": _listed(request.context, source, target),
        "examples": _listed(request.examples, source, target),
        "terms": "\n".join(f"{term} = {translation}" for term, translation in request.terms),
    }
    placed = fields_in(prompt) | fields_in(system)
    found = [{"role": "system", "content": content}] if (content := _filled(system, values)) else []
    earlier = [
        each for name in ("examples", "context") if name not in placed for each in getattr(request, name)
    ]
    for text, translation in earlier:
        asked = _filled(prompt, {"source": source, "target": target, "text": text})
        found += [{"role": "user", "content": asked}, {"role": "assistant", "content": translation}]
    preface = {
        "instruction": values["instruction"],
        "terms": values["terms"] and f"{_TERMS}\n{values['terms']}",
    }
    parts = [
        *(text for name, text in preface.items() if text and name not in placed),
        *([_filled(_INSISTING, values)] if request.is_asked_again else []),
        _filled(prompt, values),
    ]
    return [*found, {"role": "user", "content": "\n\n".join(parts)}]


def _filled(template: str, values: dict[str, str]) -> str:
    """All fields are filled in one pass, so a `{text}` in a user's line stays as it is."""
    return FIELD.sub(
        lambda field: values.get(field["name"], "") if field["name"] else field[0][1:-1], template
    ).strip()


def _listed(pairs: Sequence[tuple[str, str]], source: str, target: str) -> str:
    return "\n\n".join(f"{source}: {text}\n{target}: {translation}" for text, translation in pairs)
