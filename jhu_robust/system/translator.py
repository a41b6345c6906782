"""The protocol under `System`: anything that turns pieces of text into their translations."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jhu_robust.engines import Engine, Listener
from jhu_robust.engines.session import Session
from jhu_robust.engines.settings import Sampling
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.settings import Settings
from jhu_robust.system.description import Backend, Description
from jhu_robust.system.kept_answers import KeptAnswers
from jhu_robust.text.stages.choice import Preparation as Preparation
from jhu_robust.text.stages.stage import Translation as Translation

TranslatorAbility = Literal["score", "rescore", "backends", "context", "sample", "instructions"]
"""With `score`, `losses` gives true probabilities. With only `rescore`, its values can still rank the
candidates of a combination. With `backends`, the translator obeys `backend` and `int8`. With
`context`, each piece has the attribute `line`, which knows its document and its place there. With
`instructions`, it also follows `line.instruction`. With `sample`, it obeys `Runtime.sampling`."""


class Loss(NamedTuple):
    """A target's negative log-probability per token, and its number of tokens."""

    per_token: float
    tokens: int


@dataclass(frozen=True)
class Runtime:
    """How the user wants a system to run. The members of a system share it."""

    threads: int = 1
    backend: Backend | None = None
    int8: bool | None = None
    allow_commands: bool = False
    sampling: Sampling | None = None
    """With this, several candidates of a piece are independent samples, which may repeat. A single candidate
    is still the best that the search finds.
    """
    answers: KeptAnswers = field(default_factory=KeptAnswers, repr=False)
    """The answers that cost money or much time, which an interrupted job finds again."""
    _sessions: dict[str, Session] = field(default_factory=dict, repr=False)

    def session(self, engine: Engine) -> Session:
        """One child process serves all the models of a system that run on this engine."""
        if engine.name not in self._sessions:
            self._sessions[engine.name] = engine.open_session(self.threads)
        return self._sessions[engine.name]


@dataclass(frozen=True)
class TranslatorSetup:
    """All that a translator is made from."""

    folder: Path
    description: Description
    options: Any
    """An instance of the translator's `Options`."""
    members: Sequence["Translator"]
    runtime: Runtime


class Translator(ABC):
    """Translates pieces of text. Only `candidates` must be written; see docs/python.md.

    A piece is a line or a part of one. It is never blank, and its `length` is at most `limit`.
    `System` never calls a translator from two threads at once. Making a translator should be cheap:
    load its model at the first call, and keep it until `close`.
    """

    class Options(Settings):
        """What a recipe says under this kind's key. A file that a `Path` field names is stored with it."""

    abilities: frozenset[TranslatorAbility] = frozenset()
    preparation = Preparation()
    limit = sys.maxsize
    """The greatest `length` of a piece. Longer lines are split."""
    can_be_reversed = False
    """Whether the same options also serve the opposite direction, as back-translation needs."""
    runs_commands = False
    """Whether its options name a program or a server, so that a recipe needs --allow-commands."""
    takes_whole_lines = False
    """Whether each piece is a line just as it was given, and each answer is passed on unchanged."""
    translates_any_text = True
    """Whether it can translate new text. It is false if it only looks up translations made elsewhere."""
    reads_casual_text = False
    """Whether it knows chat and run-on sentences, as a chat model does. Hardening then leaves those alone."""
    is_a_chat_model = False
    """Whether it may refuse or chatter. Its answers are then checked, and it gets no piece without words."""
    earlier_lines = 0
    """With `context`, how many lines before a piece it wants in `line.earlier`, with their translations."""

    def __init__(self, setup: TranslatorSetup) -> None:
        self.setup, self.options, self.members = setup, setup.options, setup.members

    @classmethod
    def member_names(cls, options: Any) -> Sequence[str]:
        """Names the systems of the recipe that it is built on. Their translators become `setup.members`."""
        return ()

    @classmethod
    def pinned(cls, options: Any) -> Any:
        """Gives the options to store, with whatever could change, such as a branch, fixed as it is now."""
        return options

    @classmethod
    def tools(cls, options: Any) -> dict[str, str]:
        """The versions of the libraries that shape its translations. A change makes a run translate again."""
        return {}

    @property
    def pair(self) -> Pair:
        return Pair.parse(self.setup.description.pair or "")

    @property
    def follows_instructions(self) -> bool:
        return "instructions" in self.abilities

    @property
    def in_words(self) -> str:
        """A phrase that describes the translator in messages, such as `a pretrained model`."""
        return f"a system of the kind '{self.setup.description.kind}'"

    @abstractmethod
    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterable[list[Translation]]:
        """Gives between 1 and `size` translations of each piece, best first, in the order of the pieces."""

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterable[Loss | None]:
        """Gives the target's loss for each pair, in order, or None where a side is empty or too long."""
        raise InputError(f"{self.setup.description.name} is {self.in_words}, which gives no probabilities.")

    def tokens(self, piece: str) -> list[str]:
        """Gives the tokens of a piece as the model sees them. By default, they are its words."""
        return piece.split()

    def model_input(self, piece: str) -> list[str]:
        """Gives all the tokens that the model reads for a piece, with any prompt, for `--explain`."""
        return self.tokens(piece)

    def length(self, piece: str) -> int:
        """Gives the length of a piece, which is compared with `limit`. By default, it is the number of
        tokens.
        """
        return len(self.tokens(piece))

    def word_costs(self, words: Sequence[str]) -> Sequence[float | None]:
        """How unusual each word is to its vocabulary, in nats, or None if that lacks one of its characters.

        The stages learn from it which words have a capital, and which characters the model cannot read.
        """
        return [0.0] * len(words)

    def versions(self) -> dict[str, str]:
        """The versions of the tools that made it and that it runs on, for a submission's manifest."""
        of_members = {name: version for each in self.members for name, version in each.versions().items()}
        return of_members | self.tools(self.options)

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        """Fetches whatever it needs and this machine lacks."""
        for member in self.members:
            member.ensure_installed(announce)

    def start_engine(self) -> None:
        """Starts its process without waiting for it, so that it gets ready while the stages prepare text."""
        for member in self.members:
            member.start_engine()

    def load(self, listener: Listener | None) -> None:
        """Loads its model now, so that the first piece is answered at once."""
        for member in self.members:
            member.load(listener)

    def close(self) -> None:
        """Frees its model. A later call loads it again."""
        for member in self.members:
            member.close()
