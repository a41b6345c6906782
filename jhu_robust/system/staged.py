"""A translator with its stages around it, which takes whole lines and gives whole lines."""

import pickle
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from jhu_robust.corpus.documents.splitting import LineInDocument, origin_of
from jhu_robust.corpus.lines import in_chunks
from jhu_robust.engines import Listener
from jhu_robust.errors import EngineError, InputError
from jhu_robust.languages import Pair
from jhu_robust.notices import LOGGER
from jhu_robust.system.asked_words import AskedWords
from jhu_robust.system.shortfalls import shortfalls
from jhu_robust.system.translator import Loss, Translation, Translator
from jhu_robust.system.turns import Turns
from jhu_robust.temporary import temporary_file
from jhu_robust.text.markers import GAP
from jhu_robust.text.stages.characters import Characters, without_invisible
from jhu_robust.text.stages.choice import Model, Preparation, added_stages, stage_list, stage_versions
from jhu_robust.text.stages.stage import (
    Explanation,
    Line,
    Piece,
    Ranked,
    Stage,
    joined_by_rank,
    piece_of,
    prepared,
    through,
    training_text,
)

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

_TEXTS_IN_A_BATCH = 10_000
# The indentation of the next line belongs to the break.
_LINE_BREAK = re.compile(r"(\r?\n[ \t]*)")


class Staged(Translator):
    """Several threads may share it. Its lock is held whenever the translator works."""

    takes_whole_lines = True

    def __init__(self, plain: Translator, terms: Sequence[tuple[str, str]] = ()) -> None:
        """`terms` outrank those that are stored with the system."""
        super().__init__(replace(plain.setup, members=[plain]))
        self._plain, self._description = plain, plain.setup.description
        self.abilities, self.translates_any_text = plain.abilities - {"context"}, plain.translates_any_text
        self.lock, self._translators = threading.RLock(), list(_with_members(plain))
        if not plain.translates_any_text and (self._description.harden or self._description.stages):
            raise InputError(f"{self._description.name} is {plain.in_words}, which cannot be hardened.")
        if terms and not plain.translates_any_text:
            raise InputError(f"{self._description.name} is {plain.in_words}, which cannot be given terms.")
        self._given_terms, self._passes_lines_on = terms, plain.takes_whole_lines and bool(plain.members)
        self.added = list(added_stages(plain.pair, self._description.stages))

    @property
    def pair(self) -> Pair:
        return self._plain.pair

    @property
    def in_words(self) -> str:
        return self._plain.in_words + ", hardened" * bool(self._description.harden)

    @cached_property
    def stages(self) -> list[Stage]:
        plain, description = self._plain, self._description
        model = Model(
            plain.pair,
            Translator.preparation,
            description.keep_case,
            probe=self._probe,
            has_own_stages=self._passes_lines_on,
        )
        if plain.takes_whole_lines:
            # Its members have stages of their own, or it has only outputs for whole lines.
            return stage_list(model, description.harden or False, self.added)
        model = model._replace(
            preparation=plain.preparation,
            rare_words=description.rare_words,
            length=plain.length,
            limit=plain.limit,
            split_above=description.decoding.split_above,
            word_costs=plain.word_costs,
            is_a_chat_model=plain.is_a_chat_model,
        )
        harden = description.harden
        return stage_list(
            model, harden.for_a_chat_model() if harden and plain.reads_casual_text else harden, self.added
        )

    @cached_property
    def _words(self) -> AskedWords:
        return AskedWords(self._plain, self._given_terms)

    def versions(self) -> dict[str, str]:
        of_stages = stage_versions(self._description.harden, self._description.stages)
        return self._plain.versions() | of_stages | self._words.versions()

    def pieces(self, line: str) -> list[list[str]]:
        with self.lock:
            pieces = prepared(self.stages, [piece_of(line)])
            return [self._plain.tokens(each.text) for each in pieces if not is_blank(each.text)]

    def tokens(self, piece: str) -> list[str]:
        return list(chain(*self.pieces(piece)))

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[Ranked]:
        translated = partial(self._translated, turns=self._turns(), size=size, beam=beam)
        return self._in_batches(pieces, translated, listener)

    def explained(
        self, texts: Iterable[str], beam: int | None, listener: Listener | None
    ) -> Iterator[Explanation]:
        turns = self._turns()

        def explain(batch: list[str], listener: Listener | None) -> list[Explanation]:
            records = [
                Explanation(source=each, before=[], model=[], after=[], translation="") for each in batch
            ]
            translated = self._translated(batch, listener, turns, 1, beam, records)
            for record, (best,) in zip(records, translated, strict=True):
                record["translation"] = best.text
            return records

        return self._in_batches(texts, explain, listener)

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterator[Loss | None]:
        """Pairs get only what the model was trained with, because a filter must see their noise."""
        protects = self._plain.preparation.protect_spans and not self._plain.takes_whole_lines
        stages = stage_list(Model(self.pair, Preparation(protect_spans=protects)), False, self.added)

        def score(batch: list[tuple[str, str]], listener: Listener | None) -> list[Loss | None]:
            return checked_losses(self._plain, training_text(stages, batch), listener)

        return self._in_batches(pairs, score, listener)

    def _translated(
        self,
        texts: list[str],
        listener: Listener | None,
        turns: Turns | None,
        size: int,
        beam: int | None,
        records: Sequence[Explanation] = (),
    ) -> list[Ranked]:
        """A text with line breaks is a document. Its lines are translated apart, and keep their breaks."""
        pieces, breaks = [], []
        for number, text in enumerate(texts):
            parts = _LINE_BREAK.split(text)
            # The lines of an open file each end in a break, which is no part of their text.
            parts = parts[:1] if parts[2:] == [""] else parts
            document, record = tuple(parts[::2]), records[number] if records else None
            asked = origin_of(text).instruction
            lines = [Line(line, document, n, record, instruction=asked) for n, line in enumerate(document)]
            if isinstance(text, _InContext):  # a combination has passed on one of its own lines
                lines = [text.line._replace(text=document[0])]
            elif isinstance(text, LineInDocument) and len(lines) == 1:
                lines = [Line(document[0], text.document, text.place, record, instruction=asked)]
            pieces += [Piece(line.text, self._words.for_line(line, text)) for line in lines]
            breaks.append(parts[1::2])

        def translate(part: list[Piece], done: int) -> list[Ranked]:
            is_all = len(part) == len(pieces)
            share = listener if is_all else listener and Share(listener, done, len(part), len(pieces))
            return through(self.stages, partial(self._ask, beam=beam, listener=share))(part, size)

        # The lines of a combination come with their context already.
        takes_turns = turns and not any(isinstance(text, _InContext) for text in texts)
        answers = iter(turns.translated(pieces, translate) if turns and takes_turns else translate(pieces, 0))
        translated = [
            joined_by_rank(list(islice(answers, len(own) + 1)), partial(_with_breaks, own))
            if own
            else next(answers)
            for own in breaks
        ]
        # Of a combination's members, none warns, because another one's translation may be chosen.
        own = [
            (text, ranked[0].text)
            for text, ranked in zip(texts, translated, strict=True)
            if not isinstance(text, _InContext)
        ]
        for warning in filter(None, [self._words.still_missing(own), *shortfalls(self._translators, own)]):
            (listener.warn if listener else LOGGER.warning)(warning)
        return translated

    def _turns(self) -> Turns | None:
        most = max(each.earlier_lines for each in self._translators)
        return Turns(most, self.pair) if most else None

    def _ask(
        self, pieces: Sequence[Piece], size: int, beam: int | None, listener: Listener | None
    ) -> list[Ranked]:
        """The end of the list, where the translator answers."""
        reads_context = "context" in self._plain.abilities
        passes_on = self._passes_lines_on
        # Single sentences often repeat, and need decoding only once, unless their context counts.
        is_shared = self._description.harden and all(
            "context" not in each.abilities for each in self._translators
        )
        keys = [piece.text if is_shared else number for number, piece in enumerate(pieces)]
        asked = {key: piece for key, piece in zip(keys, pieces, strict=True) if not is_blank(piece.text)}
        given = [_InContext(piece) if reads_context or passes_on else piece.text for piece in asked.values()]
        found = checked_candidates(self._plain, given, size, beam and max(beam, size), listener)
        if not any(isinstance(stage, Characters) for stage in self.stages):
            found = [[each._replace(text=_without_gaps(each.text)) for each in ranked] for ranked in found]
        answers = dict(zip(asked, found, strict=True))
        for key, piece in zip(keys, pieces, strict=True):
            if piece.line.explanation and key in answers and not passes_on:
                asked_of = {"system": self._description.name, "given": piece.text}
                tokens = self._plain.model_input(_InContext(piece) if reads_context else piece.text)
                exchange = {"tokens": tokens, "answer": answers[key][0].text}
                piece.line.explanation["model"].append({**asked_of, **exchange})
        return [answers.get(key) or [Translation("", 0.0)] for key in keys]

    def _probe(self, sentences: list[str]) -> list[str]:
        return [best.text for (best,) in checked_candidates(self._plain, sentences, 1, 1, _Unheard())]

    def _in_batches(
        self,
        items: Iterable[_Item],
        work: Callable[[list[_Item], Listener | None], list[_Answer]],
        listener: Listener | None,
    ) -> Iterator[_Answer]:
        """All the input is read, and all the work is done, before the first answer is given."""

        def done(batch: list[_Item], listener: Listener | None) -> list[_Answer]:
            with self.lock:
                if batch:
                    self._plain.start_engine()
                return work(batch, listener)

        left = iter(items)
        # Outputs that were made elsewhere are recognised by their whole set.
        first = list(islice(left, _TEXTS_IN_A_BATCH if self.translates_any_text else None))
        batches = in_chunks(left, _TEXTS_IN_A_BATCH)
        if not (second := next(batches, None)):
            yield from done(first, listener)
            return
        with _on_disk(chain([first, second], batches)) as (count, given):
            worked = (
                done(batch, listener and Share(listener, number * _TEXTS_IN_A_BATCH, len(batch), count))
                for number, batch in enumerate(given)
            )
            with _on_disk(worked) as (_, answers):
                yield from chain.from_iterable(answers)


def checked_candidates(
    translator: Translator, pieces: Sequence[str], size: int, beam: int | None, listener: Listener | None
) -> list[Ranked]:
    """Holds a translator to its contract, so that a faulty one can never shift a line."""
    name = translator.setup.description.name
    answers = (
        counted(translator.candidates(pieces, size, beam, listener), len(pieces), name) if pieces else []
    )
    for ranked in answers:
        if not (isinstance(ranked, list) and ranked and isinstance(ranked[0], Translation)):
            raise EngineError(
                f"{name} gave {ranked!r} where a list of one or more Translations was expected."
            )
        for text, _ in ranked:
            if "\n" in text:
                raise EngineError(f"{name} gave a translation with a line break: {text!r}")
    return [ranked[:size] for ranked in answers]


def checked_losses(
    translator: Translator, pairs: Sequence[tuple[str, str]], listener: Listener | None
) -> list[Loss | None]:
    return counted(translator.losses(pairs, listener), len(pairs), translator.setup.description.name)


def is_blank(text: str) -> bool:
    """A translator is never given such a text."""
    return not (text if text.isascii() else without_invisible(text)).strip()


class _InContext(str):
    """A piece's text, which also tells a translator with the ability `context` where it stands."""

    line: Line

    def __new__(cls, piece: Piece) -> "_InContext":
        text = super().__new__(cls, piece.text)
        text.line = piece.line
        return text


class Share(NamedTuple):
    """Reports the progress within one batch as progress through all of them."""

    listener: Listener
    before: int
    size: int
    whole: int

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        self.listener.report(
            self.before + self.size * done // max(total or self.size, done, 1), self.whole, "lines", note
        )

    def warn(self, message: str) -> None:
        self.listener.warn(message)


class _Unheard:
    """The user has not asked for the probes, so their progress and warnings would only confuse."""

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass


@contextmanager
def _on_disk(batches: Iterable[list[Any]]) -> Iterator[tuple[int, Iterator[list[Any]]]]:
    """Writes all the batches away. Gives the number of their items, and the batches one at a time."""
    with temporary_file() as file:
        with file.open("wb") as stream:
            sizes = []
            for batch in batches:
                pickle.dump(batch, stream)
                sizes.append(len(batch))
        with file.open("rb") as stream:
            yield sum(sizes), (pickle.load(stream) for _ in sizes)


def counted(answers: Iterable[_Answer], expected: int, name: str) -> list[_Answer]:
    found = list(islice(answers, expected + 1))
    if len(found) != expected:
        count = f"more than {expected}" if len(found) > expected else f"only {len(found)}"
        raise EngineError(f"{name} gave {count} answers for {expected} inputs.")
    return found


def _with_members(translator: Translator) -> Iterator[Translator]:
    yield translator
    for member in translator.members:
        yield from _with_members(member)


def _without_gaps(text: str) -> str:
    return " ".join(text.replace(GAP, "").split()) if GAP in text else text


def _with_breaks(breaks: list[str], *lines: str) -> str:
    return "".join(line + after for line, after in zip(lines, [*breaks, ""], strict=True))
