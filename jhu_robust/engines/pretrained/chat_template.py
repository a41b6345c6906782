"""Puts a request into a chat model's own template."""

from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from jhu_robust.corpus.declared_languages import variety_of
from jhu_robust.engines.pretrained.hub import takes_language_codes
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.prompts.messages import Request, messages
from jhu_robust.text.prompts.settings import ChatSettings

_MARKER = "Zzyzx"


class ChatTemplate:
    def __init__(self, tokenizer: Any, config: Any, pair: Pair, settings: ChatSettings) -> None:
        if not tokenizer.chat_template:
            raise InputError(
                f"This model, of the type '{config.model_type}', is not an encoder-decoder and has no chat "
                "template, so it cannot be asked to translate."
            )
        self._tokenizer, self._pair, self._settings = tokenizer, pair, settings
        self._takes_codes = takes_language_codes(str(tokenizer.chat_template))
        if self._takes_codes and (settings.prompt or settings.system):
            raise InputError(
                "This model's template writes the request itself. Leave out `prompt` and `system`."
            )

    def ids(self, request: Request) -> list[int]:
        """Only the template's own special tokens count, so that `<|im_end|>` in a line ends no turn."""
        options = {"add_generation_prompt": True, "sanitize_control_tokens": True}
        return list(self._applied(self.messages(request), **options)["input_ids"])

    def messages(self, request: Request) -> list[dict[str, Any]]:
        if self._takes_codes:
            return self._with_codes(request)
        first, *rest = found = messages(request, self._settings, self._pair)
        if first["role"] != "system" or self._takes_a_system_message:
            return list(found)
        return [{"role": "user", "content": f"{first['content']}\n\n{rest[0]['content']}"}, *rest[1:]]

    @cached_property
    def end_of_answer(self) -> int:
        """The token with which the template ends the model's turn, such as Gemma's `<end_of_turn>`."""
        answered = [*self.messages(Request("a")), {"role": "assistant", "content": _MARKER}]
        written = self._applied(answered, tokenize=False).rpartition(_MARKER)[2]
        after = self._tokenizer(written, add_special_tokens=False)["input_ids"]
        added = self._tokenizer.added_tokens_decoder
        is_special = (each for each in after if each in added and added[each].special)
        return int(next(is_special, self._tokenizer.eos_token_id))

    def _with_codes(self, request: Request) -> list[dict[str, Any]]:
        """TranslateGemma is given the two languages' codes, and has no place for an instruction or terms."""
        source, target = map(self._code_of, self._pair)

        def asking(text: str) -> dict[str, Any]:
            part = {"type": "text", "source_lang_code": source, "target_lang_code": target, "text": text}
            return {"role": "user", "content": [part]}

        turns = [
            (asking(text), {"role": "assistant", "content": answer}) for text, answer in request.examples
        ]
        return [*(message for turn in turns for message in turn), asking(request.text)]

    def _code_of(self, language: str) -> str:
        """Gives the most exact code that the template lists, such as `pt-BR`, or else `pt`."""
        template, variety = str(self._tokenizer.chat_template), variety_of(language)
        bare = variety.code.partition("_")[0] if variety else language
        parts = (variety.region.upper(), variety.likely_script.title()) if variety else ()
        codes = [language.replace("_", "-"), *(f"{bare}-{part}" for part in parts if part), bare]
        if listed := next(
            (code for code in codes if f'"{code}"' in template or f"'{code}'" in template), None
        ):
            return listed
        if "languages[" in template:
            raise InputError(f"The model's template does not list the language {language}.")
        return codes[0]

    @cached_property
    def _takes_a_system_message(self) -> bool:
        """Some templates refuse one, and some leave it out in silence."""
        probe = [{"role": "system", "content": _MARKER}, {"role": "user", "content": "a"}]
        try:
            return _MARKER in self._applied(probe, tokenize=False)
        except InputError:
            return False

    def _applied(self, conversation: list[dict[str, Any]], **options: Any) -> Any:
        try:
            # A model that can think aloud would do so before every translation.
            return self._tokenizer.apply_chat_template(conversation, enable_thinking=False, **options)
        except TemplateError as error:
            raise InputError(f"The model's chat template refuses the request: {error}") from error
        except ValueError as error:
            raise InputError(f"The model cannot be given a line as plain text. {error}.") from error
