"""A chat model behind a server with OpenAI's chat interface, such as vLLM or llama.cpp."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from jhu_robust.engines import Listener
from jhu_robust.engines.settings import Sampling
from jhu_robust.engines.streaming import cut_outputs
from jhu_robust.errors import InputError
from jhu_robust.notices import LOGGER, Reported
from jhu_robust.system.chat_client import Answer, ChatClient, TooLongError
from jhu_robust.system.description import DESCRIPTION_FILE
from jhu_robust.system.prompter import Prompter
from jhu_robust.system.translator import Translation, Translator, TranslatorSetup
from jhu_robust.text.prompts import answers
from jhu_robust.text.prompts.messages import Request, messages
from jhu_robust.text.prompts.settings import ChatSettings
from jhu_robust.text.stages.omissions import letters

_FURTHER_CANDIDATES = Sampling(temperature=0.7)
_LETTERS_IN_A_TOKEN, _SPARE_TOKENS, _MORE_ROOM = 2, 60, 4
_MOST_TOKENS_OF_AN_ANSWER = 8192


def _plain_address(url: str) -> str:
    """No message quotes the address, which may hold a secret."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url):
        raise ValueError("the address must be such as http://127.0.0.1:8000/v1")
    if "@" in url or parts.query or parts.fragment:
        raise ValueError(
            "the address is stored and printed, so it cannot have a password or a query. Put a key into an "
            "environment variable, and name that as `key_variable`"
        )
    try:
        parts.port  # noqa: B018
    except ValueError:
        raise ValueError("the address has a port that is not a number up to 65535") from None
    return url.rstrip("/").removesuffix("/chat/completions")


def _variable_name(name: str) -> str:
    """A key that was written here by mistake nearly always has a small letter."""
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("this is the name of an environment variable, such as MY_KEY, and not the key")
    return name


def _json_object(text: str) -> str:
    try:
        fields = json.loads(text)
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or {"model", "messages", "stream"} & set(fields):
        raise ValueError(
            """write a JSON object such as '{"top_p": 0.9}', without model, messages or stream"""
        )
    return text


class Server(Translator):
    class Options(ChatSettings):
        url: Annotated[str, AfterValidator(_plain_address)]
        """The address of the interface, which mostly ends in `/v1`."""
        model: str = Field(min_length=1)
        """The server's name for the model."""
        version: str | None = None
        """Any label. A run translates again when it changes, so change it when the served weights do."""
        key_variable: Annotated[str, AfterValidator(_variable_name)] | None = None
        """The environment variable that holds the key. Without it, no key is sent."""
        request: Annotated[str, AfterValidator(_json_object)] = "{}"
        """Further fields of each request, as JSON. A field that is `null` is left out."""
        concurrency: int = Field(16, gt=0, le=1000)
        """How much is under way at once. Unit: requests."""
        seconds: float = Field(300, gt=0, le=10**6)
        """How long a request may take before it is tried again. Unit: seconds."""
        retries: int = Field(5, ge=0, le=100)
        """How often a request is tried again after a timeout, a 429 or a server's error. Unit: times."""
        longest_piece: int = Field(3000, ge=20, le=10**6)
        """A longer paragraph is translated in parts. Unit: letters."""

        @model_validator(mode="before")
        @classmethod
        def _from_an_address(cls, content: Any) -> Any:
            content = {"url": content} if isinstance(content, str) else content
            if isinstance(content, dict) and not content.get("model"):
                raise ValueError("a server needs `model`, its name for the model, as in --set model=NAME")
            return content

    abilities = frozenset({"context", "instructions", "sample"})
    can_be_reversed = runs_commands = reads_casual_text = is_a_chat_model = True
    in_words = "a model behind a server"

    def __init__(self, setup: TranslatorSetup) -> None:
        super().__init__(setup)
        self.limit, self.earlier_lines = self.options.longest_piece, self.options.context
        self._prompter = Prompter(self.options, self.pair, setup.folder)
        self._client: ChatClient | None = None

    @classmethod
    def tools(cls, options: Any) -> dict[str, str]:
        return {"answers": str(answers.VERSION)}

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        options = self.options
        if not self.setup.runtime.allow_commands:
            key = f", with the key in {options.key_variable}" if options.key_variable else ""
            raise InputError(
                f"This system sends your text to {options.url}{key}, as "
                f"{self.setup.folder / DESCRIPTION_FILE} says. If you trust it, give --allow-commands."
            )
        self._client = self._client or ChatClient(
            options.url, options.key_variable, options.seconds, options.retries
        )

    def close(self) -> None:
        if self._client and (usage := self._client.close()):
            LOGGER.info(Reported(usage))
        self._client = None

    def length(self, piece: str) -> int:
        return letters(piece)

    def model_input(self, piece: str) -> list[str]:
        """The server's tokens are not known, so this gives each message whole."""
        asked = messages(self._prompter.request(piece), self.options, self.pair)
        return [f"{each['role']}: {each['content']}" for each in asked]

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        """The first candidate is the greedy one, unless samples are asked for. The others are drawn."""
        self.ensure_installed(print)
        requests, sampling = list(map(self._prompter.request, pieces)), self.setup.runtime.sampling
        drawn = sampling or _FURTHER_CANDIDATES
        draws = [(drawn.temperature, (drawn.seed + number) % 2**31) for number in range(size)]
        searches = draws if sampling and size > 1 else [(0.0, None), *draws[1:]]
        tasks = list(dict.fromkeys((request, *search) for request in requests for search in searches))
        found = self._answered(tasks, listener)
        if cut := sum(found[request, *searches[0]][1] for request in requests):
            (listener.warn if listener else LOGGER.warning)(cut_outputs(cut))
        for request in requests:
            yield [Translation(found[request, *search][0], 0.0) for search in searches]

    def _answered(
        self, tasks: list[tuple[Request, float, int | None]], listener: Listener | None
    ) -> dict[tuple[Request, float, int | None], tuple[str, bool]]:
        """After a failure, the requests that are under way may finish, so that their answers are kept."""
        found, failures = {}, list[Exception]()

        def answer(task: tuple[Request, float, int | None]) -> None:
            try:
                if not failures:
                    found[task] = self._translation(*task)
            except Exception as error:
                failures.append(error)

        # Unlike an executor's threads, these do not keep the program waiting after Ctrl-C.
        with ThreadPool(max(1, min(self.options.concurrency, len(tasks)))) as pool:
            for _ in pool.imap_unordered(answer, tasks):
                if listener:
                    listener.report(len(found), len(tasks), "requests", "")
        if failures:
            raise failures[0]
        return found

    def _translation(self, request: Request, temperature: float, seed: int | None) -> tuple[str, bool]:
        """Gives the translation, and whether it lacks its end. A low limit stops a runaway answer early."""
        source, fixed = request.text, json.loads(self.options.request)
        room, answer = len(source.encode()) // _LETTERS_IN_A_TOKEN + _SPARE_TOKENS, None
        may_grow = not {"max_tokens", "max_completion_tokens"} & set(fixed)
        while True:
            fields = {"temperature": temperature, "seed": seed, "max_tokens": room if may_grow else None}
            try:
                answer = self._answer(request, fields | fixed)
            except TooLongError:
                if shorter := request.shortened():
                    request = shorter
                    continue
                if answer is None:
                    raise
                may_grow = False
            is_cut = answer.is_cut and not answers.has_run_away(answer.text, source, self.pair)
            if not (is_cut and may_grow and room < _MOST_TOKENS_OF_AN_ANSWER):
                return answers.translation_in(answer.text, source, self.pair), is_cut
            reasons = answer.has_reasoned or answers.is_reasoning(answer.text, source)
            room = min(_MOST_TOKENS_OF_AN_ANSWER, _MORE_ROOM * (max(room, 256) if reasons else room))

    def _answer(self, request: Request, fields: dict[str, Any]) -> Answer:
        options, kept = self.options, self.setup.runtime.answers
        body = {"model": options.model, "messages": messages(request, options, self.pair)}
        body |= {name: value for name, value in fields.items() if value is not None}
        if earlier := kept.find(key := [options.url, options.version, body]):
            return Answer(*earlier)
        assert self._client
        kept.keep(key, answer := self._client.ask(body))
        return answer
