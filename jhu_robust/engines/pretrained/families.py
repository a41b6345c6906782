"""How each family of models is told which languages to translate between."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from langcodes import Language

from jhu_robust.corpus.declared_languages import closest, same_language, variety_of
from jhu_robust.engines.pretrained.jobs import Prompting
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.markers import GAP, SPACE

DEFAULT_PROMPT = "Translate this text from {source} to {target}. Answer with the translation alone.\n\n{text}"

_WITH_A_PREFIX = ("t5", "mt5", "umt5")
_WITH_CODES = ("m2m_100", "mbart", "nllb-moe")
_CODE = re.compile(
    r"__(?P<m2m>[a-z]{2,3})__|>>(?P<marian>\w+)<<|(?P<mbart>[a-z]{2})_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}"
)
_CODES_SHOWN = 8
_ZIPF = 10


class Framing:
    """Turns a source into the ids that a model reads, and says with which ids its answer begins."""

    def __init__(self, tokenizer: Any, config: Any, pair: Pair, asked: Prompting) -> None:
        self.tokenizer, self.is_chat = tokenizer, not config.is_encoder_decoder
        self._prefix, self._names = asked.prefix or "", [_english_name(language) for language in pair]
        self._prompt = asked.prompt or DEFAULT_PROMPT
        self._special = set(tokenizer.all_special_ids) | {
            number for number, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        self._special |= set(getattr(tokenizer, "id_to_lang_token", ()))
        self.start: list[int] = []
        """The decoder is given these ids, and writes the rest."""
        if self.is_chat:
            _require_a_chat_model(tokenizer, config, self._prompt)
            return
        if asked.prompt:
            raise InputError(
                "`prompt` is for chat models. This one is an encoder-decoder, which takes `prefix`."
            )
        self.start = [config.decoder_start_token_id]
        if config.model_type in _WITH_CODES:
            self._use_codes(pair, asked)
        elif config.model_type == "marian":
            self._prefix = self._marian_code(pair, asked) + self._prefix
        elif config.model_type in _WITH_A_PREFIX and asked.prefix is None:
            self._prefix = "translate {} to {}: ".format(*self._names)
        elif asked.prefix is None:
            raise InputError(
                f"jhu-robust does not know how to tell a model of the type '{config.model_type}' which "
                "languages to translate. Set `prefix` to the text that goes before each source, which may "
                "be empty."
            )

    def model_input(self, text: str) -> str:
        """The text with its prefix, or within the prompt."""
        if not self.is_chat:
            return self._prefix + text
        fields = dict(zip(("source", "target", "text"), [*self._names, self._prefix + text], strict=True))
        message = re.sub(r"\{(source|target|text)\}", lambda field: fields[field[1]], self._prompt)
        messages = [{"role": "user", "content": message}]
        # A model that can think aloud would do so before every translation.
        options = {"add_generation_prompt": True, "tokenize": False, "enable_thinking": False}
        return str(self.tokenizer.apply_chat_template(messages, **options))

    def source_ids(self, text: str) -> list[int]:
        # A literal `</s>` in a post is text.
        options = {"add_special_tokens": False} if self.is_chat else {"split_special_tokens": True}
        return list(self.tokenizer(self.model_input(text), **options)["input_ids"])

    def target_ids(self, text: str) -> list[int]:
        """What follows `start`, with the end of the sentence."""
        ids = self.tokenizer(text_target=text, add_special_tokens=False, split_special_tokens=True)[
            "input_ids"
        ]
        return [*ids, self.tokenizer.eos_token_id]

    def text(self, ids: list[int]) -> str:
        """It has a `GAP` where the model wrote its unknown token, for a character that it cannot spell."""
        unknown = None if self.is_chat else self.tokenizer.unk_token_id
        kept = [each for each in ids if each == unknown or each not in self._special]
        if unknown not in kept:
            return " ".join(self.tokenizer.decode(kept).split())
        pieces = self.tokenizer.convert_ids_to_tokens(kept)
        marked = (GAP if each == unknown else piece for each, piece in zip(kept, pieces, strict=True))
        return " ".join("".join(marked).replace(SPACE, " ").split())

    def word_cost(self, word: str) -> float | None:
        """In the middle of a sentence. It is None if the model cannot read one of the word's characters."""
        # SentencePiece adds the space before a word itself, and a chat model's tokenizer does not.
        ids = self.tokenizer(f" {word}" if self.is_chat else word, add_special_tokens=False)["input_ids"]
        raised = [each for each in word if unicodedata.category(each) == "No"]
        if raised and not set(raised) <= set(self.tokenizer.decode(ids)):
            return None  # it would read `10⁶` as `106`
        # Vocabularies are in order of frequency, so Zipf's law gives a token's probability from its id.
        return None if self.tokenizer.unk_token_id in ids else sum(math.log(_ZIPF * (n + 1)) for n in ids)

    def _use_codes(self, pair: Pair, asked: Prompting) -> None:
        # M2M100 keeps its codes apart from its vocabulary.
        tokens = [*self.tokenizer.get_vocab(), *getattr(self.tokenizer, "lang_token_to_id", ())]
        codes = list(dict.fromkeys(filter(_CODE.fullmatch, tokens)))
        source = _code_for(pair.source, codes, asked.source_code, "source_code")
        target = _code_for(pair.target, codes, asked.target_code, "target_code")
        self.tokenizer.src_lang, self.tokenizer.tgt_lang = source.strip("_"), target.strip("_")
        code = self.tokenizer.convert_tokens_to_ids(target)
        # The first mBART ends a sentence with its language, and its decoder starts from that.
        ends_with_its_code = self.tokenizer(text_target="a")["input_ids"][-1] == code
        self.start = [code] if ends_with_its_code else [*self.start, code]

    def _marian_code(self, pair: Pair, asked: Prompting) -> str:
        own_target = str(self.tokenizer.target_lang or "")
        codes = [
            token for token in self.tokenizer.get_vocab() if token.startswith(">>") and token.endswith("<<")
        ]
        if (
            not asked.target_code
            and (len(codes) < 2 or same_language(own_target, pair.target))
            and not closest(map(_language_in, codes), pair.target)
        ):
            return ""
        return f"{_code_for(pair.target, codes, asked.target_code, 'target_code')} "


def _code_for(language: str, codes: list[str], given: str | None, option: str) -> str:
    if given:
        found = [code for code in codes if given in (code, code.strip("_<>"))]
    else:
        best = closest(map(_language_in, codes), language)
        found = [code for code in codes if _language_in(code) in best]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"The model has several codes for {language}: {_listing(sorted(found))}. Set `{option}` to one."
        )
    raise InputError(
        f"The model has no code for {given or language}. If one of its codes fits, set `{option}`: "
        f"{_listing(sorted(codes, key=lambda code: (code.strip('_<>')[0] != language[0], code)))}"
    )


def _language_in(code: str) -> str:
    """mBART's regions, as in `pt_XX` and `de_DE`, do not name a variety."""
    match = _CODE.fullmatch(code)
    return (match and (match["m2m"] or match["marian"] or match["mbart"])) or code


def _listing(codes: Iterable[str]) -> str:
    codes = list(codes)
    return ", ".join(codes[:_CODES_SHOWN] + (["..."] if codes[_CODES_SHOWN:] else []))


def _english_name(language: str) -> str:
    variety = variety_of(language)
    return Language.get(variety.language if variety else language).language_name()


def _require_a_chat_model(tokenizer: Any, config: Any, prompt: str) -> None:
    if not tokenizer.chat_template:
        raise InputError(
            f"This model, of the type '{config.model_type}', is not an encoder-decoder and has no chat "
            "template, so it cannot be asked to translate."
        )
    if "{text}" not in prompt:
        raise InputError("`prompt` must have the field {text}, where the source goes.")
