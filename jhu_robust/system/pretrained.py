"""A pretrained model, from Hugging Face or from a folder in Transformers' layout."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.engines import Listener
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.direction import (
    look_like_the_target,
    require_direction,
    require_target_language,
)
from jhu_robust.engines.pretrained.jobs import MOST_TOKENS, Model, Prompting, TextJob
from jhu_robust.errors import InputError
from jhu_robust.settings import INTERNAL, part
from jhu_robust.system.description import Description
from jhu_robust.system.prompter import Prompter
from jhu_robust.system.translator import Loss, Translation, Translator, TranslatorAbility, TranslatorSetup
from jhu_robust.text.prompts import answers
from jhu_robust.text.prompts.messages import Request
from jhu_robust.workflow import package_versions

VERSION = 3
"""Raise it when the same model translates or scores differently, and runs do so again."""

ABILITIES: frozenset[TranslatorAbility] = frozenset({"score", "backends", "sample"})

_ENGINE = PretrainedEngine()
_PIECES_IN_A_REQUEST = 5000
_CACHED_PIECES = 256


class Pretrained(Translator):
    class Options(Prompting):
        name: str | None = None
        """The model's name on Hugging Face."""
        revision: str | None = None
        """A branch, tag or commit of it. A stored system has the commit."""
        folder: Path | None = None
        """A folder in Transformers' layout, in place of a name."""
        decoder: Literal["auto", "transformers"] = "auto"
        """What decodes. `auto` is CTranslate2 wherever that can run the model."""
        allow_pickle: bool = False
        """Load weights that exist only as `pytorch_model.bin`. Even then, torch reads only tensors."""
        check_language: bool = True
        """Stop if the model clearly does not write the target language."""
        origin: Annotated[str | None, INTERNAL] = None
        """A stored system records here the NAME@COMMIT that its folder came from."""
        is_tuned: Annotated[bool, INTERNAL] = False
        """A stored system records here that it has been trained further since."""

        @property
        def prompting(self) -> Prompting:
            return part(self, Prompting)

        def is_a_chat_model(self) -> bool:
            return hub.is_a_chat_model(
                hub.read_config(self.folder or hub.config_folder(self.name, self.revision))
            )

        @model_validator(mode="before")
        @classmethod
        def _from_a_name(cls, content: Any) -> Any:
            if not isinstance(content, str):
                return content
            name, revision = hub.name_and_revision(content)
            return {"name": name, "revision": revision}

        @model_validator(mode="after")
        def _has_one_origin(self) -> Self:
            if bool(self.name) == bool(self.folder) or (self.folder and self.revision):
                raise ValueError("a pretrained model needs either `name`, with any `revision`, or `folder`")
            return self

    can_be_reversed = True
    in_words = "a pretrained model"

    def __init__(self, setup: TranslatorSetup) -> None:
        super().__init__(setup)
        self._session = setup.runtime.session(_ENGINE)
        self._tokens = lru_cache(_CACHED_PIECES)(
            lambda piece: self._ask("tokenize", None, sources=[piece])[0]
        )
        self._prompter = Prompter(self.options, self.pair, setup.folder)
        self._must_test_language = self.options.check_language
        if self.options.allow_pickle and Description.is_in(setup.folder):
            # A system may come from anyone, so it cannot allow this itself.
            self.options = self.options.model_copy(update={"allow_pickle": False})
        if setup.runtime.int8 and self.options.decoder == "transformers":
            raise InputError("int8 needs CTranslate2, but the model's decoder is transformers.")
        if setup.runtime.backend == "sockeye":
            raise InputError(
                f"{setup.description.name} is a pretrained model, which Sockeye cannot run. "
                "To decode without CTranslate2, set its `decoder` to transformers."
            )

    @classmethod
    def pinned(cls, options: Any) -> Any:
        _require_transformers()
        if not options.name:
            return options
        return options.model_copy(update={"revision": hub.commit_of(options.name, options.revision)})

    @classmethod
    def tools(cls, options: Any) -> dict[str, str]:
        name, commit = hub.name_and_revision(options.origin or "")
        name, commit = options.name or name, options.revision or commit
        return cls.library_versions() | ({name: commit or ""} if name else {})

    @staticmethod
    def library_versions() -> dict[str, str]:
        _require_transformers()
        return (
            _ENGINE.tools() | package_versions("ctranslate2") | {"pretrained": f"{VERSION}.{answers.VERSION}"}
        )

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        name = self.options.name or str(self.files)
        hub.require_usable(self.files, name, self.options.allow_pickle)
        if not (self.options.source_code or self.options.target_code):
            require_direction(self.files, name, self.pair)

    @cached_property
    def is_a_chat_model(self) -> bool:  # type: ignore[override]
        return bool(self.options.is_a_chat_model())

    @property
    def reads_casual_text(self) -> bool:  # type: ignore[override]
        return self.is_a_chat_model

    @cached_property
    def follows_instructions(self) -> bool:
        return self.is_a_chat_model and not hub.takes_language_codes(hub.chat_template_in(self.files))

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:  # type: ignore[override]
        return ABILITIES | {"context"} if self.is_a_chat_model else ABILITIES

    @property
    def earlier_lines(self) -> int:  # type: ignore[override]
        return int(self.options.context) if self.follows_instructions else 0

    @cached_property
    def limit(self) -> int:  # type: ignore[override]
        return int(self._ask("longest", None, sources=[])[0]) if self.is_a_chat_model else MOST_TOKENS

    def load(self, listener: Listener | None) -> None:
        self._ask("translate", listener, sources=[])

    def close(self) -> None:
        self._session.close()

    def tokens(self, piece: str) -> list[str]:
        return list(self._tokens(piece))

    def model_input(self, piece: str) -> list[str]:
        return list(self._ask("frame", None, sources=self._requests([piece]))[0])

    def word_costs(self, words: Sequence[str]) -> Sequence[float | None]:
        return self._ask("costs", None, sources=words)

    def candidates(
        self, pieces: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        decoding = self.setup.description.decoding
        beam = beam or max(size, decoding.beam)
        sampling = self.setup.runtime.sampling if size > 1 else None
        if size > beam and not sampling:
            raise InputError(f"nbest ({size}) must be between 1 and the beam ({beam}).")
        options: dict[str, Any] = {"beam": 1 if sampling else beam, "nbest": size, "sampling": sampling}
        options |= {"length_penalty": decoding.length_penalty, "patience": decoding.patience}
        for sources in in_chunks(pieces, _PIECES_IN_A_REQUEST):
            found = self._ask("translate", listener, sources=self._requests(sources), **options)
            if self._must_test_language and not look_like_the_target([a[0][0] for a in found], self.pair):
                self._test_language()
            for ranked in found:
                yield [Translation(text, score) for text, score in ranked]

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterator[Loss | None]:
        for window in in_chunks(pairs, _PIECES_IN_A_REQUEST):
            sources, targets = zip(*window, strict=True)
            found = self._ask("score", listener, sources=self._requests(sources), targets=targets)
            if self._must_test_language:
                self._test_language()
            yield from (each and Loss(*each) for each in found)

    @cached_property
    def files(self) -> Path:
        """The model's folder. One on Hugging Face is fetched."""
        _require_transformers()
        options = self.options
        return Path(options.folder or hub.fetched(options.name, options.revision, options.allow_pickle))

    @cached_property
    def model(self) -> Model:
        self.ensure_installed(print)
        options, runtime = self.options, self.setup.runtime
        return Model(
            folder=self.files.absolute(),
            pair=str(self.pair),
            prompting=options.prompting,
            # CTranslate2 has no epsilon, and its samples depend on their batch.
            decoder="transformers" if runtime.sampling else options.decoder,
            int8=self.setup.description.int8 if runtime.int8 is None else runtime.int8,
            allow_pickle=options.allow_pickle,
            threads=runtime.threads,
        )

    def _test_language(self) -> None:
        def translate(sentences: Sequence[str]) -> list[str]:
            found = self._ask("translate", None, sources=self._requests(sentences), is_a_test=True)
            return [text for ((text, _),) in found]

        name = self.options.name or self.setup.description.name
        require_target_language(name, self.pair, translate)
        self._must_test_language = False

    def _requests(self, pieces: Sequence[str]) -> list[str | Request]:
        return [self._prompter.request(each) if self.is_a_chat_model else str(each) for each in pieces]

    def _ask(self, action: str, listener: Listener | None, **content: Any) -> list[Any]:
        return list(self._session.request(action, TextJob(model=self.model, **content), listener))


def _require_transformers() -> None:
    if obstacle := _ENGINE.obstacle():
        raise InputError(obstacle)
