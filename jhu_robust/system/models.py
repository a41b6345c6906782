"""Sockeye models that share one vocabulary: a single one, or an ensemble."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, lru_cache
from pathlib import Path
from statistics import fmean
from typing import TypeVar, get_args

from jhu_robust.engines import Engine, Listener, get_engine
from jhu_robust.engines.jobs import ScoreJob, TokenFiles, TranslateJob
from jhu_robust.errors import GpuUnusableError, InputError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.languages import Pair, uses_spaces
from jhu_robust.notices import ABOUT_THE_MACHINE, LOGGER
from jhu_robust.system.description import EXPORTED, TEXT, Backend, model_folder
from jhu_robust.system.translator import (
    Loss,
    Preparation,
    Translation,
    Translator,
    TranslatorAbility,
    TranslatorSetup,
)
from jhu_robust.temporary import temporary_file
from jhu_robust.text import TextPipeline
from jhu_robust.text.pipeline import tag_tokens

_CACHED_PIECES = 30_000
"""Enough for a batch of lines and their sentences, which are all measured before any is translated."""
_Result = TypeVar("_Result")


def abilities_of_models(engine: str, count: int) -> frozenset[TranslatorAbility]:
    """What so many models of this engine can do together."""
    abilities: frozenset[TranslatorAbility] = frozenset({"backends", "rescore" if count > 1 else "score"})
    return abilities | {"sample"} if "sample" in get_engine(engine).abilities else abilities


class SockeyeModels(Translator):
    def __init__(self, setup: TranslatorSetup) -> None:
        super().__init__(setup)
        self._folder, self.description = setup.folder, setup.description
        self._threads, backend, int8 = setup.runtime.threads, setup.runtime.backend, setup.runtime.int8
        self.text = TextPipeline(setup.folder / TEXT)
        self._tag = tag_tokens(self.description.tag)
        self.limit = min(
            limit for each in self.description.models for limit in (each.max_length, each.max_input) if limit
        ) - len(self._tag)
        self._encode = lru_cache(_CACHED_PIECES)(self.text.source.encode_hidden)
        self.abilities = abilities_of_models(self.description.engine, len(self.description.models))
        self._sampling = setup.runtime.sampling if "sample" in self.abilities else None
        # What is asked for now outranks a stored choice that it contradicts.
        keeps_int8 = self.description.int8 and backend != "sockeye" and not self._sampling
        self._int8 = keeps_int8 if int8 is None else int8
        self._backend = backend or ("auto" if int8 or self._sampling else self.description.backend)
        self.engine, self._models = self._choose(self._backend)
        self._session = setup.runtime.session(self.engine)

    @property
    def pair(self) -> Pair:
        return self.text.pair

    @property
    def in_words(self) -> str:
        return "an ensemble" if len(self._models) > 1 else "a Sockeye model"

    @cached_property
    def preparation(self) -> Preparation:  # type: ignore[override]
        return self.text.preparation

    def word_costs(self, words: Sequence[str]) -> Sequence[float | None]:
        """An unknown letter of Japanese or Chinese is no use in a translation, so it is not carried."""
        if not uses_spaces(self.pair.source):
            return super().word_costs(words)
        return [
            0.0 if all(self._letters >= set("".join(self._encode(c))) for c in word) else None
            for word in words
        ]

    @cached_property
    def _letters(self) -> set[str]:
        return set("".join(stored_lines(self.text.source.vocabulary_file)))

    def length(self, piece: str) -> int:
        return len(self._encode(piece))

    def tokens(self, piece: str) -> list[str]:
        return self._encode(piece) and self._tag + self._encode(piece)

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        decoding, decode = self.description.decoding, self.text.target.decode
        sampling = self._sampling if size > 1 else None
        width = size if sampling else beam or max(size, decoding.beam)
        with temporary_file() as source, ExitStack() as outputs:
            write_lines(source, (" ".join(self.tokens(piece)) for piece in pieces))

            def translate() -> TranslateJob:
                job = TranslateJob(
                    models=self._models,
                    source=source,
                    output=outputs.enter_context(temporary_file()),
                    decoding=decoding.model_copy(update={"beam": width}),
                    nbest=size,
                    sampling=sampling,
                    int8=self._int8,
                    threads=self._threads,
                )
                self.engine.translate(job, listener, self._session)
                return job

            for ranked in self._on_any_backend(translate, listener).results():
                yield [Translation(decode(each.tokens), each.score) for each in ranked]

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterator[Loss | None]:
        """An ensemble's loss is the mean of its models' losses."""
        encode_target = self.text.target.encode_hidden
        with temporary_file() as sources, temporary_file() as targets, ExitStack() as outputs:
            files = TokenFiles(sources, targets)
            with sources.open("w", encoding="utf-8") as left, targets.open("w", encoding="utf-8") as right:
                for source, target in pairs:
                    print(*self.tokens(source), file=left)
                    print(*encode_target(target), file=right)

            def score() -> list[ScoreJob]:
                jobs = [
                    ScoreJob(
                        model=model,
                        pairs=files,
                        output=outputs.enter_context(temporary_file()),
                        int8=self._int8,
                        threads=self._threads,
                    )
                    for model in self._models
                ]
                for job in jobs:
                    self.engine.score(job, listener, self._session)
                return jobs

            jobs = self._on_any_backend(score, listener)
            by_pair = zip(*(job.results() for job in jobs), strict=True)
            for target, losses in zip(stored_lines(files.target), by_pair, strict=True):
                known = [loss for loss in losses if loss is not None]
                yield Loss(fmean(known), target.count(" ") + 2) if len(known) == len(losses) else None

    def versions(self) -> dict[str, str]:
        return get_engine(self.description.engine).tools() | self.engine.tools()

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        self.engine.ensure_installed(announce)

    def start_engine(self) -> None:
        self._session.start()

    def load(self, listener: Listener | None) -> None:
        """Translating one word also loads both sides' tokenizers and subwords."""
        list(self.candidates(["a"], 1, 1, listener))

    def close(self) -> None:
        self._session.close()

    def _on_any_backend(self, work: Callable[[], _Result], listener: Listener | None) -> _Result:
        """Where CTranslate2 cannot start on the GPU, torch takes over on the same one."""
        try:
            return work()
        except GpuUnusableError as error:
            if self._backend == "ctranslate2":
                raise GpuUnusableError(
                    f"{error} With the backend `auto`, torch would decode instead."
                ) from None
            warn = listener.warn if listener else LOGGER.warning
            warn(f"{ABOUT_THE_MACHINE}{error} Decoding goes through torch instead.")
        self._session.close()
        self._int8 = False
        self.engine, self._models = self._choose("sockeye")
        self.engine.ensure_installed(warn)
        self._session = self.setup.runtime.session(self.engine)
        return work()

    def _choose(self, backend: Backend) -> tuple[Engine, tuple[Path, ...]]:
        if backend not in get_args(Backend):
            raise InputError(f"There is no backend '{backend}'. Use one of {', '.join(get_args(Backend))}.")
        models = tuple(self._folder / model_folder(index) for index in range(len(self.description.models)))
        if backend != "sockeye" and self.description.exported and not self._sampling:
            return get_engine("ctranslate2"), (self._folder / EXPORTED,)
        if backend == "ctranslate2" or self._int8:
            obstacle = "it is an ensemble" if len(models) > 1 else "its model was not exported"
            if self.description.models[0].transparent_attention:
                obstacle = "it has transparent attention"
            if self._sampling:
                obstacle = "CTranslate2 has no epsilon sampling"
            if "export" not in get_engine(self.description.engine).abilities:
                obstacle = f"the {self.description.engine} engine exports no model"
            obstacle = "the backend is sockeye" if backend == "sockeye" else obstacle
            wanted = "in int8, which needs CTranslate2" if self._int8 else "on CTranslate2"
            raise InputError(f"{self._folder} cannot run {wanted}: {obstacle}.")
        return get_engine(self.description.engine), models
