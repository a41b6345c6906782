"""How each family of models is told which languages to translate between."""

import json
import math
import re
import unicodedata
from functools import cached_property
from itertools import takewhile
from typing import Any

from jhu_robust.corpus.declared_languages import closest, same_language
from jhu_robust.engines.pretrained.chat_template import ChatTemplate
from jhu_robust.engines.pretrained.jobs import Prompting
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.text.markers import GAP, SPACE
from jhu_robust.text.prompts.answers import REASONING_TOKEN
from jhu_robust.text.prompts.language_names import language_name
from jhu_robust.text.prompts.messages import Request
from jhu_robust.wording import first_few

_WITH_A_PREFIX = ("t5", "mt5", "umt5")
_WITH_CODES = ("m2m_100", "mbart", "nllb-moe")
_CODE = re.compile(
    r"__(?P<m2m>[a-z]{2,3})__|>>(?P<marian>\w+)<<|<2(?P<madlad>\w+)>"
    r"|(?P<mbart>[a-z]{2})_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}"
)
# Such as `<2en>` and `<2zh_Hant>`. `<2NL>` is a region, and `<2Latn>` a script.
_MADLAD_LANGUAGE = re.compile(r"<2[a-z]{2,3}(_\w+)?>")
_CODES_SHOWN = 8
_ZIPF = 10


class Framing:
    """Turns a source into the ids that a model reads, and says with which ids its answer begins."""

    def __init__(self, tokenizer: Any, config: Any, pair: Pair, asked: Prompting) -> None:
        self.tokenizer, self.is_chat = tokenizer, not config.is_encoder_decoder
        self._prefix = asked.prefix or ""
        self._code = ""
        """The token that stands first in a source, and names the target language."""
        self._chat = ChatTemplate(tokenizer, config, pair, asked) if self.is_chat else None
        self._fixed_examples = asked.examples.pairs if asked.examples else ()
        self._special = set(tokenizer.all_special_ids) | {
            number for number, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        self._special |= set(getattr(tokenizer, "id_to_lang_token", ()))
        self._controls = self._special - {tokenizer.unk_token_id}
        """The ids that instruct the model, which no text may turn into."""
        self.start: list[int] = []
        """The decoder is given these ids, and writes the rest."""
        if self.is_chat:
            return
        asked.refuse_chat_settings()
        self.start = [config.decoder_start_token_id]
        if config.model_type in _WITH_CODES:
            self._use_codes(pair, asked)
        elif config.model_type == "marian":
            self._code = self._marian_code(pair, asked)
        elif config.model_type in _WITH_A_PREFIX:
            self._use_a_prefix(pair, asked)
        elif asked.prefix is None:
            raise InputError(
                f"jhu-robust does not know how to tell a model of the type '{config.model_type}' which "
                "languages to translate. Set `prefix` to the text that goes before each source, which may "
                "be empty."
            )

    def model_input(self, text: str) -> Any:
        """The text after its code and prefix. For a chat model, it is the list of messages."""
        if self._chat:
            return self._chat.messages(Request(self._prefix + text, examples=self._fixed_examples))
        return (self._code and f"{self._code} ") + self._prefix + text

    def source_ids(self, source: str | Request) -> list[int]:
        """All that the model reads in order to translate the text."""
        request = source if isinstance(source, Request) else Request(source)
        if self._chat:
            return self._chat.ids(request._replace(text=self._prefix + request.text))
        before, after = self._around_a_source
        return [*before, *self.text_ids(request.text, self._prefix), *after]

    def target_ids(self, text: str) -> list[int]:
        """What follows `start`, with the end of the sentence."""
        return [*self.text_ids(text, side="text_target"), self.end]

    @property
    def end(self) -> int:
        return self._chat.end_of_answer if self._chat else int(self.tokenizer.eos_token_id)

    def answer(self, ids: list[int]) -> str:
        """All that a chat model has written, with its line breaks and the tags around any reasoning."""
        return str(self.tokenizer.decode([each for each in ids if each not in self._left_out_of_answers]))

    @cached_property
    def _left_out_of_answers(self) -> set[int]:
        token_of = self.tokenizer.convert_ids_to_tokens
        return {each for each in self._special if not re.fullmatch(REASONING_TOKEN, token_of(each))}

    def text_ids(self, text: str, prefix: str = "", side: str = "text") -> list[int]:
        """The ids of a user's text. A literal `</s>` or `<2de>` in it is spelt out, as other text would be.

        `split_special_tokens` is not enough, because a SentencePiece vocabulary has these as pieces too.
        """
        tokenizer, options = self.tokenizer, {"add_special_tokens": False, "split_special_tokens": True}
        whole = prefix + text
        if not prefix and text.startswith(">>") and not self.is_chat:
            whole = f" {text}"  # Marian's tokenizer would take all up to `<<` for a language code.
        encoded = tokenizer(**{side: whole}, **options)
        of_prefix = tokenizer(prefix, **options)["input_ids"] if prefix else []
        ids = _shared_start(of_prefix, encoded["input_ids"])
        for place, each in list(enumerate(encoded["input_ids"]))[len(ids) :]:
            literal = tokenizer.convert_ids_to_tokens(each) if each in self._controls else ""
            if each == tokenizer.unk_token_id and encoded.is_fast:
                unknown = whole[slice(*encoded.token_to_chars(place))].strip()
                literal = unknown if tokenizer.unk_token in unknown else ""
            ids += tokenizer.convert_tokens_to_ids(list(literal)) if literal else [each]
        return ids

    def text(self, ids: list[int]) -> str:
        """It has a `GAP` where the model wrote its unknown token, for a character that it cannot spell."""
        unknown = self.tokenizer.unk_token_id
        kept = [each for each in ids if each == unknown or each not in self._special]
        if unknown not in kept:
            return " ".join(self.tokenizer.decode(kept).split())
        pieces = self.tokenizer.convert_ids_to_tokens(kept)
        marked = (GAP if each == unknown else piece for each, piece in zip(kept, pieces, strict=True))
        return " ".join("".join(marked).replace(SPACE, " ").split())

    def word_cost(self, word: str) -> float | None:
        """In the middle of a sentence. It is None if the model cannot read one of the word's characters."""
        # SentencePiece adds the space before a word itself, and a chat model's tokenizer does not.
        ids = self.text_ids(f" {word}" if self.is_chat else word)
        raised = [each for each in word if unicodedata.category(each) == "No"]
        if raised and not set(raised) <= set(self.tokenizer.decode(ids)):
            return None  # it would read `10⁶` as `106`
        if self.tokenizer.unk_token_id in ids:
            return None
        return sum(map(self._token_cost, self.tokenizer.convert_ids_to_tokens(ids)))

    def _token_cost(self, token: str) -> float:
        return self._token_costs.get(token, self._usual_token_cost)

    @cached_property
    def _usual_token_cost(self) -> float:
        return math.log(len(self.tokenizer))

    @cached_property
    def _token_costs(self) -> dict[str, float]:
        """A token's id says nothing of its frequency: some vocabularies are in alphabetical order.

        A unigram model has each token's probability. BPE has the order in which it learned its tokens, the
        commonest first, from which Zipf's law gives a probability.
        """
        tokenizer = self.tokenizer
        if pieces := getattr(tokenizer, "spm_source", None) or getattr(tokenizer, "sp_model", None):
            scores = {pieces.id_to_piece(n): pieces.get_score(n) for n in range(len(pieces))}
        else:
            model = json.loads(tokenizer.backend_tokenizer.to_str())["model"] if tokenizer.is_fast else {}
            scores = dict(model["vocab"]) if model.get("type") == "Unigram" else {}
            for rank, merge in enumerate(model.get("merges", ())):
                scores.setdefault("".join(merge), -float(rank))
        # SentencePiece's BPE also gives ranks as its scores.
        if all(score.is_integer() for score in scores.values()):
            return {token: math.log(_ZIPF * (1 + abs(rank))) for token, rank in scores.items()}
        return {token: -score for token, score in scores.items()}

    @cached_property
    def _around_a_source(self) -> tuple[list[int], list[int]]:
        """The ids before and after every source, such as a language's code and the end of the sentence."""
        empty, filled = (self.tokenizer(text)["input_ids"] for text in ("", "a"))
        before = _shared_start(empty, filled)
        code = self.tokenizer(self._code, add_special_tokens=False)["input_ids"]
        return before + code, empty[len(before) :]

    def _use_a_prefix(self, pair: Pair, asked: Prompting) -> None:
        """T5 is asked in words. MADLAD is of the same type, but has codes such as `<2en>` for the target."""
        vocabulary = self.tokenizer.get_vocab()
        if codes := list(filter(_MADLAD_LANGUAGE.fullmatch, vocabulary)):
            self._controls |= {n for token, n in vocabulary.items() if re.fullmatch(r"<2\w*>", token)}
        if codes and (asked.prefix is None or asked.target_code):
            self._code = _code_for(pair.target, codes, asked.target_code, "target_code")
        elif asked.prefix is None:
            self._prefix = "translate {} to {}: ".format(*map(language_name, pair))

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
        return _code_for(pair.target, codes, asked.target_code, "target_code")


def _shared_start(one: list[int], other: list[int]) -> list[int]:
    return [each for each, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def _code_for(language: str, codes: list[str], given: str | None, option: str) -> str:
    if given:
        found = [code for code in codes if given in (code, _bare(code))]
    else:
        # MADLAD has both `<2sr>` and `<2sh>`, which both count as Serbian.
        languages = list(map(_language_in, codes))
        best = [language] if language in languages else closest(languages, language)
        found = [code for code in codes if _language_in(code) in best]
    if len(found) == 1:
        return found[0]
    if found:
        listing = first_few(sorted(found), _CODES_SHOWN)
        raise InputError(f"The model has several codes for {language}: {listing}. Set `{option}` to one.")
    nearest = sorted(codes, key=lambda code: (_bare(code)[0] != language[0], code))
    raise InputError(
        f"The model has no code for {given or language}. If one of its codes fits, set `{option}`: "
        f"{first_few(nearest, _CODES_SHOWN)}"
    )


def _bare(code: str) -> str:
    return code.removeprefix("<2").strip("_<>")


def _language_in(code: str) -> str:
    """mBART's regions, as in `pt_XX` and `de_DE`, do not name a variety."""
    match = _CODE.fullmatch(code)
    return (match and (match["m2m"] or match["marian"] or match["madlad"] or match["mbart"])) or code
