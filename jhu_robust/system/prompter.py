"""Gathers what a chat model should know about each piece: its instruction, context, terms and examples."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from jhu_robust.corpus.reading import read_pairs
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.files import with_home
from jhu_robust.languages import Pair
from jhu_robust.system.description import EXAMPLES, Description
from jhu_robust.text.prompts.examples import Examples
from jhu_robust.text.prompts.messages import Request
from jhu_robust.text.prompts.settings import ChatSettings
from jhu_robust.text.stages.stage import Line


class Prompter:
    def __init__(self, settings: ChatSettings, pair: Pair, folder: Path) -> None:
        self._settings, self._pair, self._folder = settings, pair, folder

    def request(self, piece: str) -> Request:
        """A piece that does not know its line, such as a test sentence, gets only the examples."""
        text = str(piece)
        examples = self._examples.for_text(text) if self._examples else ()
        line: Line | None = getattr(piece, "line", None)
        if not line:
            return Request(text, examples=examples)
        terms = dict.fromkeys((term.source, " / ".join(term.targets)) for term in line.terms_in(text))
        context = line.earlier[-self._settings.context :] if self._settings.context else ()
        return Request(text, line.instruction, context, tuple(terms), examples, line.is_asked_again)

    def _example_corpus(self) -> Iterable[tuple[str, str]]:
        """A stored system has its own copy, and must not make us read any other file."""
        if not (corpus := self._settings.examples and self._settings.examples.corpus):
            return ()
        if Description.is_in(self._folder):
            return stored_pairs(self._folder / EXAMPLES)
        return read_pairs(with_home(corpus), self._pair)

    @cached_property
    def _examples(self) -> Examples | None:
        shown = self._settings.examples
        return Examples(shown, self._example_corpus()) if shown else None
