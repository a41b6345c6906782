"""The conversation with a server that has OpenAI's chat interface: its key, its errors and its tokens."""

import json
import os
import re
import threading
from collections import Counter
from typing import Any, NamedTuple

from jhu_robust.errors import EngineError, InputError
from jhu_robust.wording import count_of

# The client would add headers from the variables OPENAI_*, which are meant for another address.
_HEADERS_SENT = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_ABOUT_THE_LENGTH = re.compile(
    r"(?i)context[ _](?:length|size|window)|maximum (?:\w+ )?length|too (?:long|large|many tokens)|"
    r"max_model_len"
)
_REFUSALS_OF_A_REQUEST = (400, 413, 422)
_LONGEST_MESSAGE = 300
_SECONDS_TO_CONNECT = 10
_SHORTEST_SECRET = 8


class Answer(NamedTuple):
    text: str
    is_cut: bool
    has_reasoned: bool
    """Whether the server has taken reasoning out of the text."""


class TooLongError(EngineError):
    """The request does not fit the model's context."""


class ChatClient:
    """Several threads may share it."""

    def __init__(self, url: str, key_variable: str | None, seconds: float, retries: int) -> None:
        import openai  # slow to import

        self._url, self._seconds, self._key = url, seconds, _key_in(key_variable)
        self._used, self._lock = Counter[str](), threading.Lock()
        # A redirect would lead to another address, and a proxy could read a request that is not encrypted.
        connection = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=url.startswith("https:"),
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.OpenAI(
            base_url=url,
            api_key="set with the headers",
            timeout=openai.Timeout(seconds, connect=min(seconds, _SECONDS_TO_CONNECT)),
            max_retries=retries,
            http_client=connection,
        )

    def ask(self, body: dict[str, Any]) -> Answer:
        """The client itself tries again after a 429, a server's error or a timeout, and obeys Retry-After."""
        import openai

        try:
            response = self._client.post("/chat/completions", body=body, cast_to=str)
        except openai.APITimeoutError:
            fault = f"did not answer within {self._seconds:g} seconds. If it needs longer, raise `seconds`."
        except openai.APIConnectionError as error:
            fault = f"cannot be reached ({self._quoted(error.__cause__ or error)}). Check that it is running."
        except openai.APIStatusError as error:
            said = self._quoted(error.response.text)
            fault = f"answered with the status {error.status_code}: {said} {self._advice(error.status_code)}"
            if error.status_code in _REFUSALS_OF_A_REQUEST and _ABOUT_THE_LENGTH.search(error.response.text):
                raise TooLongError(f"The server {self._url} {fault}Lower `longest_piece`.") from None
        else:
            return self._answer_in(response)
        # The original error holds the request, and with it the key.
        raise EngineError(f"The server {self._url} {fault}".strip())

    def close(self) -> str | None:
        """Gives a sentence about the tokens that were used, if any request was answered."""
        self._client.close()
        if not (requests := self._used["requests"]):
            return None
        read, written = (self._used[name] for name in ("prompt_tokens", "completion_tokens"))
        tokens = f"It read {read:,} tokens and wrote {written:,}." if read else "It did not count its tokens."
        return f"The server {self._url} answered {count_of(requests, 'request')}. {tokens}"

    def _answer_in(self, response: str) -> Answer:
        try:
            content = json.loads(response)
            choice, usage = content["choices"][0], content.get("usage") or {}
            message = choice["message"]
            text = (message.get("content") or message.get("refusal") or "").encode(errors="replace").decode()
            tokens = {name: int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise EngineError(
                f"The server {self._url} did not answer as OpenAI's chat interface does: "
                f"{self._quoted(response)} {self._advice(404)}"
            ) from None
        with self._lock:
            self._used.update(tokens, requests=1)
        has_reasoned = bool(message.get("reasoning_content") or message.get("reasoning")) or not text
        return Answer(self._masked(text), choice.get("finish_reason") == "length", has_reasoned)

    def _set_headers(self, request: Any) -> None:
        for name in [name for name in request.headers if name not in _HEADERS_SENT]:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _advice(self, status: int) -> str:
        if status in (401, 403):
            return "Check the key." if self._key else "Set `key_variable` to the variable that has its key."
        return {
            3: "A redirect is not followed, so give the address that it leads to.",
            404: "Check `model`, and the address, which mostly ends in /v1.",
            429: "Run the command again later, or lower `concurrency`. Finished answers are kept.",
        }.get(3 if status // 100 == 3 else status, "")

    def _quoted(self, said: object) -> str:
        """Some servers quote the first and the last characters of a wrong key."""
        text = " ".join(self._masked(str(said)).split())
        for end in (self._key[:_SHORTEST_SECRET], self._key[-4:]) if self._key else ():
            text = text.replace(end, "***")
        return text[:_LONGEST_MESSAGE]

    def _masked(self, text: str) -> str:
        """A short key, such as `none`, is a formality, and may well be a word of the text."""
        return text.replace(self._key, "***") if len(self._key) >= _SHORTEST_SECRET else text


def _key_in(variable: str | None) -> str:
    if not variable:
        return ""
    if not (key := os.environ.get(variable, "").strip()):
        raise InputError(f"The environment variable {variable}, which `key_variable` names, is not set.")
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"The key in {variable} has a space, a line break or a character outside ASCII.")
    return key
