"""Raw text in, raw text out."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeVar

from jhu_robust.corpus.lines import text_lines, text_pairs
from jhu_robust.corpus.term_lists import terms_in
from jhu_robust.engines import Listener
from jhu_robust.engines.pretrained import hub
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, with_home
from jhu_robust.languages import Pair
from jhu_robust.limits import LARGEST_BEAM
from jhu_robust.notices import LOGGER
from jhu_robust.system.arguments import COMMAND, SERVER, shown_name
from jhu_robust.system.combination import among_samples, take_sampling
from jhu_robust.system.description import Backend
from jhu_robust.system.kinds import TRANSLATORS, open_translator
from jhu_robust.system.models import SockeyeModels
from jhu_robust.system.outside import describe, is_from_outside
from jhu_robust.system.staged import Staged
from jhu_robust.system.translator import Runtime, Translation, Translator, TranslatorSetup
from jhu_robust.text import TextPipeline
from jhu_robust.text.settings import hardening
from jhu_robust.text.stages.stage import Explanation, training_text
from jhu_robust.text.terms.table import read_terms
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.store import files_under

_Result = TypeVar("_Result")


class System:
    """Translates raw text with the model, ensemble, combination or other translator in a folder.

    The model is loaded at the first call and stays loaded until `close`, the end of a `with` block, or the
    end of the program. Several threads may share a system; their calls take turns. A long input is kept
    on disk, not in memory. `backend` and `int8` default to what the system's recipe said.

    In place of a folder of ours it takes `hf:NAME[@REVISION]`, a folder of Transformers, `api:URL` or
    `cmd:COMMAND`. These need `pair`, and take further `settings`. A stored system runs a command or calls a
    server only with `allow_commands`.

    By default, links, emoji, markup and characters that the model lacks are carried through it. With
    `harden=True`, noisy text is repaired too, and a mapping such as `{"spelling": False}` switches parts of
    that off. `harden=False` gives the bare model. Without `harden`, a stored system runs as it was stored.

    `terms` is a file of terms, or a mapping from source terms to the target terms that translations must use.

    With `samples`, it draws so many translations of each sentence, and gives the one of minimum Bayes risk by
    chrF. `settings` may then have their `temperature`, `epsilon` and `seed`.
    """

    def __init__(
        self,
        folder: Path | str,
        backend: Backend | None = None,
        int8: bool | None = None,
        threads: int | None = None,
        *,
        pair: Pair | str | None = None,
        settings: Mapping[str, Any] | None = None,
        allow_commands: bool = False,
        harden: bool | Mapping[str, Any] | None = None,
        terms: Path | str | Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
        samples: int | None = None,
    ) -> None:
        self.folder = Path(shown_name(folder))
        is_outside = is_from_outside(folder)
        sampling, settings = (None, settings) if samples is None else take_sampling(samples, settings or {})
        runtime = Runtime(threads or available_cores(), backend, int8, allow_commands or is_outside, sampling)
        if is_outside:
            description, options = describe(folder, pair, settings or {})
            description = description.model_copy(update={"harden": hardening(harden)})
            setup = TranslatorSetup(self.folder, description, options, [], runtime)
            self.translator = TRANSLATORS[description.kind or ""](setup)
        else:
            self.translator = open_translator(self.folder.absolute(), runtime, hardening(harden))
        if samples:
            self.translator = among_samples(self.translator, samples)
        self.description = self.translator.setup.description
        self.name, self.pair = self.description.name, self.translator.pair
        self._staged = Staged(self.translator, _checked_terms(terms, self.pair) if terms is not None else ())
        self._lock, self._answers = self._staged.lock, runtime.answers
        weakref.finalize(self, runtime.answers.end_job)
        if pair and Pair.parse(str(pair)) != self.pair:
            raise InputError(f"{self.folder} translates {self.pair}, not {pair}.")
        if settings and not is_outside:
            raise InputError(
                f"{folder} is a stored system, whose settings are fixed. "
                "--set is for a pretrained model, a server or a command."
            )
        if (int8 or backend not in (None, "auto")) and "backends" not in self.translator.abilities:
            raise InputError(
                f"{self.folder} is {self.translator.in_words}, which has no choice of backend or int8."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._answers.end_job(is_interrupted=error is not None)
        self.close()

    def load(self, listener: Listener | None = None) -> None:
        """Loads the model now, rather than at the first call."""
        with self._lock:
            self.translator.load(listener)

    def close(self) -> None:
        """Frees the model and ends its process. A later call loads it again."""
        with self._lock:
            self.translator.close()
            self._answers.end_job()

    def ensure_installed(self, announce: Callable[[str], None] = LOGGER.warning) -> None:
        """Installs any engine that the system needs and this machine lacks."""
        self.translator.ensure_installed(announce)

    def translate(
        self, lines: Iterable[str], beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[str]:
        """Gives exactly one translation for each line. A blank line gives a blank line.

        Many lines in one call are decoded in batches, which is faster than a call for each. If the model's
        process dies, the call raises EngineError, and the next call starts a new process.
        """
        return (best.text for (best,) in self.nbest(lines, 1, beam, listener))

    def nbest(
        self, lines: Iterable[str], size: int, beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[list[Translation]]:
        """Gives up to `size` translations of each line, best first. A long line's sentences are joined rank
        by rank.
        """
        yield from self._as_a_call(self._staged.candidates(_checked(lines, size, beam), size, beam, listener))

    def explain(
        self, lines: Iterable[str], beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[Explanation]:
        """Translates each line, and gives what each stage changed and what the model was given."""
        yield from self._as_a_call(self._staged.explained(_checked(lines, 1, beam), beam, listener))

    def _as_a_call(self, results: Iterator[_Result]) -> Iterator[_Result]:
        """All the work is done once there is a first result. Until then, its answers may be needed again."""
        try:
            first = list(islice(results, 1))
        except BaseException:
            self._answers.end_job(is_interrupted=True)
            raise
        yield from chain(first, results)

    def training_text(self, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Gives pairs as its model should learn them, apart from the stages that other packages add."""
        own = [stage for stage in self._staged.stages if stage not in self._staged.added]
        with self._lock:
            return training_text(own, pairs)

    def score(
        self, pairs: Iterable[tuple[str, str]], listener: Listener | None = None
    ) -> Iterator[float | None]:
        """Gives each target's negative log-probability per token, or None if a side is empty or too long.

        An ensemble or a combination cannot score.
        """
        self.require_scoring()
        for loss in self._staged.losses(text_pairs(pairs), listener):
            yield loss.per_token if loss else None

    def require_scoring(self) -> None:
        """Raises InputError if `score` cannot be used."""
        if "score" not in self.translator.abilities:
            raise InputError(
                f"{self.name} is {self.translator.in_words}. Sentence pairs are scored by a single model."
            )

    def pieces(self, line: str) -> list[list[str]]:
        """Gives the token sequences that the model, or a combination's first member, receives for a line."""
        return self._staged.pieces(line)

    def checksums(self) -> dict[str, str]:
        """Gives the SHA-256 of each of its files, by name. A system without a folder has none."""
        if str(self.folder).startswith((hub.PREFIX, COMMAND, SERVER)):
            return {}
        return {name: sha256(path) for name, path in files_under(self.folder)}

    def versions(self) -> dict[str, str]:
        """Gives the versions of the tools that trained the system and that decode with it."""
        kind = self.description.kind
        return self._staged.versions() | (TRANSLATORS.package_version(kind) if kind else {})

    @property
    def in_words(self) -> str:
        return self._staged.in_words

    @property
    def has_sockeye_models(self) -> bool:
        return any(_sockeye_models(self.translator))

    @property
    def text(self) -> TextPipeline:
        """The text processing of its Sockeye model; in a combination, of the first one."""
        for models in _sockeye_models(self.translator):
            return models.text
        raise InputError(f"{self.name} is {self.translator.in_words}, which has no Sockeye model.")


def _checked(lines: Iterable[str], size: int, beam: int | None) -> Iterator[str]:
    if isinstance(lines, str):
        raise InputError("Give a list of lines to translate, not one string.")
    for name, value in (("The beam", beam), ("nbest", size)):
        if value is not None and not 1 <= value <= LARGEST_BEAM:
            raise InputError(f"{name} must be 1 or more and at most {LARGEST_BEAM:,}, not {value}.")
    return text_lines(lines, "the text to translate")


def _checked_terms(terms: Any, pair: Pair) -> Sequence[tuple[str, str]]:
    if isinstance(terms, Path | str):
        return read_terms(with_home(str(terms)), pair)
    return terms_in(dict(terms) if isinstance(terms, Mapping) else terms, "terms")


def _sockeye_models(translator: Translator) -> Iterator[SockeyeModels]:
    if isinstance(translator, SockeyeModels):
        yield translator
    for member in translator.members:
        yield from _sockeye_models(member)
