"""What a recipe can say of one system. docs/reference/keys.md is generated from it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from jhu_robust.engines import history
from jhu_robust.engines.settings import (
    BeamSettings,
    DecodingSettings,
    ModelSettings,
    StoppingSettings,
    TrainingSettings,
)
from jhu_robust.errors import InputError
from jhu_robust.limits import LARGEST_BEAM
from jhu_robust.metrics.registry import further_metrics
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.settings import Count, Names, Settings, listed, part, refused_by, switch
from jhu_robust.system import Backend
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.kinds import TRANSLATORS, file_options, recipe_kinds
from jhu_robust.text import SamplingSettings, TextSettings
from jhu_robust.text.dictionary.settings import DictionarySection, TermsSection
from jhu_robust.text.noise import NoiseSettings
from jhu_robust.text.noise.settings import Probability, RealisticNoise, SyntheticKind
from jhu_robust.text.prompts.settings import ChatSettings
from jhu_robust.text.settings import Hardening, HardenSettings, LineCase, RareWordTreatment
from jhu_robust.text.stages.choice import added_versions
from jhu_robust.text.word_lists import with_lists_read
from jhu_robust.training.translating import SHARD_LINES

INT8_OF_STUDENTS = " A student decodes in int8, unless its own section says `decoding: {int8: false}`."

_KINDS = ("train", "ensemble", "combine", "folder", "based_on", "outputs")
_NEEDS = {
    "weights": "train",
    "distil_from": "train",
    "shard_lines": "distil_from",
    "mix": "continue_from",
    "mix_from": "mix",
    "interpolate": "continue_from",
    "method": "combine",
    "sample": "combine",
    "metric": "combine",
}
MetricName = Annotated[str, refused_by(lambda name: further_metrics([name]))]
_Weight = Annotated[float, Field(gt=0, le=10**6)]


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _shares(value: Any) -> Any:
    return {"true": (0.25, 0.5, 0.75, 1.0), "false": ()}.get(str(value).lower(), listed(value))


def _level(value: Any) -> Any:
    """The parts are validated here, so that a wrong one is not also reported as not being `false`."""
    parts = switch(value)
    try:
        parts = with_lists_read(parts) if isinstance(parts, dict) else parts
    except (InputError, OSError) as error:
        raise ValueError(str(error)) from error
    return HardenSettings.model_validate(parts) if parts is not None else None if value is None else False


def _short_form(value: Any) -> Any:
    """Lets `false` stand for no section, and a name for the section that has only that name."""
    return {"name": value} if isinstance(switch(value), str) else switch(value)


class TextSection(TextSettings):
    protect: bool = True
    """Pass links, names, emoji and the like through the model as placeholders."""
    faithful: bool = True
    """Prepare training text as the input of a translation is prepared, and keep numbers and words whole in
    Moses.
    """
    inline_casing: bool = True
    """Lower-case each word, and write its case as a marker after it."""
    copy_numbers: bool = True
    """Under `rare_below`, every number counts as rare. Switch it off where a translation must reorder numbers
    or turn them into words, as with Japanese dates.
    """
    learn_from: Names = ()
    """The corpora that the subwords are learned from. The default is `train`. Include the in-domain text of a
    later stage.
    """

    @property
    def to_learn(self) -> TextSettings:
        """Gives the settings from which a pipeline is learned."""
        copies = self.copy_numbers and bool(self.rare_below)
        return part(self, TextSettings).model_copy(update={"copy_numbers": copies})


class TrainingNoise(NoiseSettings):
    """Added to the sources once."""

    kind: SyntheticKind = "all"
    """What happens to a character."""


class TrainingSection(StoppingSettings, TrainingSettings):
    sampling: Annotated[SamplingSettings | None, BeforeValidator(switch)] = None
    """Draw the subwords afresh for each epoch. `true` takes the defaults."""
    noise: TrainingNoise | None = None
    """Add synthetic noise to the sources, once. The subwords are learned from the clean text."""
    fresh_noise: Annotated[RealisticNoise | None, BeforeValidator(switch)] = None
    """Add realistic noise to the sources, afresh for each epoch. `true` takes the defaults."""
    placeholders: Probability = 0.05
    """Under `text.protect`, how many pairs are given a placeholder to learn from. Unit: share."""
    terms: Probability = 0.8
    """Under `text.inline_terms`, how many pairs are given terms to learn from. Unit: share."""
    lora_rank: int | None = Field(None, gt=0, le=4096)
    """For a pretrained model, train only additions of this rank to its matrices. Unit: dimensions."""


class DecodingSection(BeamSettings):
    """How a model searches for a translation."""

    # The limits stand here, so that a system that was stored with a larger value still opens.
    beam: int = Field(5, gt=0, le=LARGEST_BEAM)
    """The width of the beam search. 1 is greedy decoding. Unit: hypotheses."""
    length_penalty: Annotated[
        tuple[Annotated[float, Field(ge=0, le=10)], ...],
        BeforeValidator(_one_or_more),
        Field(min_length=1),
        PlainSerializer(lambda values: values[0] if len(values) == 1 else list(values)),
    ] = (1.0,)
    """The score of a hypothesis is divided by its length to this power. Of a list, the validation sets choose
    one for each first stage, which its later stages keep. Unit: exponent.
    """
    backend: Backend = "auto"
    """What decodes. `auto` is CTranslate2 wherever that can run the system."""
    int8: bool = False
    """Decode in int8 with CTranslate2, which is faster and slightly less exact."""
    tag: str | None = None
    """The tag that goes before every source, also of general test sets. The default is that of the system
    that it is built on.
    """
    keep_case: Annotated[tuple[LineCase, ...], BeforeValidator(listed)] = ("upper", "lower")
    """Under `text.inline_casing`, a line that is all in one of these cases is translated into that case."""
    rare_words: Annotated[tuple[RareWordTreatment, ...], BeforeValidator(listed)] = ("copy",)
    """Under `text.rare_below`, whether rare words are copied, and whether unseen ones are mended first."""

    def search(self, length_penalty: float | None = None) -> DecodingSettings:
        """Gives the settings of the beam search. The default penalty is the first of the list."""
        penalty = self.length_penalty[0] if length_penalty is None else length_penalty
        return DecodingSettings(**dict(part(self, BeamSettings)), length_penalty=penalty)


class SystemSection(CombinationSettings):
    """Beside these keys it may have the name of a registered translator, with that translator's options."""

    model_config = ConfigDict(extra="allow")

    label: str | None = None
    """What the report calls the system, beside its name."""
    optional: bool = False
    """Make the system only where `only` names it, or where another system needs it."""
    against: str | None = None
    """The system that this one should improve on. The default is the one that it continues, and otherwise the
    baseline.
    """
    train: Names = ()
    """The corpora to train on. One that is named twice counts twice."""
    weights: Annotated[dict[str, _Weight], BeforeValidator(lambda value: value or {})] = Field(
        default_factory=dict
    )
    """How often an epoch holds each pair, by corpus. A fraction is drawn afresh for each epoch. Unit: times.
    """
    continue_from: str | None = None
    """Start from the weights and vocabulary of this system, with a new optimiser and schedule."""
    distil_from: str | None = None
    """A teacher. It translates the sources of `train`, and this system is trained on those translations."""
    shard_lines: Count = SHARD_LINES
    """How much the teacher translates in one step. Unit: lines."""
    mix: float = Field(0.0, ge=0, le=10**6)
    """General text from the earlier stages, drawn afresh for each epoch. Unit: pairs for each pair of
    `train`.
    """
    mix_from: Names = ()
    """The corpora from which `mix` draws. For a pretrained model the default is every other corpus that is
    not held out.
    """
    interpolate: Annotated[tuple[Probability, ...], BeforeValidator(_shares)] = ()
    """Mixtures of this stage's weights with the first stage's to try. `true` is 0.25, 0.5, 0.75 and 1. Unit:
    share of the new weights.
    """
    ensemble: Names = ()
    """Systems with the same `text` section, which are decoded together."""
    combine: Names = ()
    """Systems of any kind, among whose translations one is chosen for each sentence."""
    method: Literal["mbr", "rescore"] = "rescore"
    """How `combine` chooses: by the members' mean log-probability per character, or by minimum Bayes risk.
    The default is `mbr` with `sample`, a `metric`, a single member, or one that gives no probabilities.
    """
    metric: MetricName = "chrf"
    """The metric by which `mbr` compares the translations."""
    folder: Path | None = None
    """The folder of a system from another run or from `wrap`. It stays on its own engine."""
    based_on: str | None = None
    """Another system. This one is the same, but has its own `decoding` and `harden`."""
    outputs: dict[str, Path] = Field(default_factory=dict)
    """Translations or n-best lists that were made elsewhere, by test set, validation set or submission."""
    reversed: bool = False
    """This system from outside translates in the other direction, and is there only for `back_translate`."""
    harden: Annotated[Hardening, BeforeValidator(_level)] = None
    """`true`, or a choice of parts, also repairs noisy words, and `false` gives the bare model. Without it,
    text is only carried through. The default is that of the system that it is built on.
    """
    stages: Annotated[Names, refused_by(added_versions)] = ()
    """The stages that other packages add. The default is those of the system that it is built on."""
    terms: Annotated[TermsSection | None, BeforeValidator(_short_form)] = None
    """The terms that its translations must use, or `false` for none. The default is those of the system that
    it is built on, or else the recipe's.
    """
    dictionary: Annotated[DictionarySection | None, BeforeValidator(_short_form)] = None
    """`jmdict`, or a `file`, translates the words that the model has hardly seen, and `false` switches that
    off. The default is that of the system that it is built on.
    """
    validate_on: Names = ()
    """The validation sets that stop the training. The default is all of them."""
    average: Count = 1
    """Use the mean of this many checkpoints, those with the lowest perplexity. Unit: checkpoints."""
    text: TextSection = TextSection()
    """This system's own `text`. Its keys override those at the top of the recipe."""
    model: ModelSettings = ModelSettings()
    """This system's own `model`."""
    training: TrainingSection = TrainingSection()
    """This system's own `training`."""
    decoding: DecodingSection = DecodingSection()
    """This system's own `decoding`. A student's default is a beam of 1 in int8."""

    @property
    def kind(self) -> str:
        """The key that says what kind of system this is."""
        return next(
            (key for key in ("continue_from", "distil_from") if getattr(self, key)), self._kind_keys[0]
        )

    def options(self) -> Settings:
        """The options of a registered translator. Raises ValidationError."""
        return TRANSLATORS[self.kind].Options.model_validate((self.model_extra or {})[self.kind])

    @property
    def origins(self) -> tuple[str, ...]:
        """The systems that it is built on or distilled from, which the key of its kind names."""
        if self.kind in (self.model_extra or ()):
            return tuple(TRANSLATORS[self.kind].member_names(self.options()))
        single = self.continue_from or self.distil_from or self.based_on
        return (single,) if single else self.ensemble + self.combine

    @property
    def example_corpora(self) -> tuple[str, ...]:
        """The corpus whose pairs a chat model is shown, if there is one."""
        options = self.options() if self.kind in (self.model_extra or ()) else None
        shown = options.examples if isinstance(options, ChatSettings) else None
        return (shown.corpus,) if shown and shown.corpus else ()

    @property
    def files(self) -> dict[Key, Path]:
        """The files and folders that it reads, by their key within this section."""
        tables = {"terms": self.terms, "dictionary": self.dictionary}
        words: dict[Key, Path] = {(key, "file"): own.file for key, own in tables.items() if own and own.file}
        if self.folder:
            return words | {("folder",): self.folder}
        named = file_options(self.options()) if self.kind in (self.model_extra or ()) else self.outputs
        return words | {(self.kind, name): file for name, file in named.items()}

    @property
    def _kind_keys(self) -> list[str]:
        registered = [key for key, options in (self.model_extra or {}).items() if options is not None]
        return [key for key in _KINDS if getattr(self, key)] + registered

    def written(self) -> dict[str, Any]:
        """The keys with which a recipe makes this system, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"optional"})

    def weight(self, corpus: str) -> float:
        return self.weights.get(corpus, 1.0)

    @model_validator(mode="before")
    @classmethod
    def _learns_from_its_dictionary(cls, keys: Any) -> Any:
        if not (isinstance(keys, dict) and keys.get("train") and not keys.get("continue_from")):
            return keys
        text = keys.get("text") or {}
        if (
            switch(keys.get("dictionary"))
            and isinstance(text, dict)
            and switch(text.get("shared", True)) is not None
        ):
            return keys | {"text": {"inline_terms": True} | text}
        return keys

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        for key in self.model_extra or ():
            if key not in recipe_kinds():
                raise ValueError(f"`{key}` is not a key of a system")
        if len(kinds := self._kind_keys) != 1:
            *others, last = (f"`{key}`" for key in (*_KINDS, *recipe_kinds()))
            raise ValueError(f"a system needs exactly one of {', '.join(others)} and {last}")
        given = {name for name in self.model_fields_set if getattr(self, name)}
        for key, needed in _NEEDS.items():
            if key in given and needed not in given:
                raise ValueError(f"`{key}` can be used only with `{needed}`")
        if self.candidates and not (self.combine or self.outputs):
            raise ValueError("`candidates` can be used only with `combine` or `outputs`")
        if self.reversed and kinds[0] in ("train", "ensemble", "combine", "based_on", "outputs"):
            raise ValueError(
                "`reversed` is for a system from outside, such as a pretrained model or a command"
            )
        if self.distil_from and self.continue_from:
            raise ValueError(
                "`distil_from` cannot go with `continue_from`: a student is trained from the start"
            )
        if self.outputs and (repairs := sorted({"harden", "stages", "terms", "dictionary"} & given)):
            raise ValueError(f"`{repairs[0]}` cannot go with `outputs`, which are translated already")
        kind = "continue_from" if self.train else kinds[0]
        if extra := sorted(_unused_keys(self.train, self.continue_from) & given):
            reason = (
                "takes it from the system it names"
                if kind in (*_KINDS, "continue_from")
                else "trains nothing"
            )
            raise ValueError(f"`{extra[0]}` cannot go with `{kind}`, which {reason}")
        return self


def keys_in_force(system: dict[str, Any]) -> dict[str, Any]:
    """Leaves out of a system's full settings those that its kind does not use."""
    unused = _unused_keys(system.get("train"), system.get("continue_from"))
    unused |= {key for key, needed in _NEEDS.items() if not system.get(needed)}
    unused |= set() if system.get("combine") or system.get("candidates") else {"candidates"}
    return {key: value for key, value in system.items() if key not in unused}


def _unused_keys(train: object, continue_from: object) -> set[str]:
    if not train:
        return {"continue_from", "validate_on", "average", "text", "model", "training"}
    return {"text", "model"} if continue_from else set()


def clashes(key: Key, system: SystemSection) -> Iterator[Problem]:
    """Finds the settings of a training that contradict each other."""
    yield from _length_problems(key, system)
    yield from _text_problems(key, system)


def with_noise(noise: NoiseSettings | None) -> str:
    return f" with {100 * noise.prob:g}% {noise.kind} noise" if noise else ""


def _length_problems(key: Key, system: SystemSection) -> Iterator[Problem]:
    training = system.training
    updates = history.update_limit(training, training)
    if not (updates or training.patience or training.max_epochs or training.max_checkpoints):
        yield Problem((*key, "training"), "would never end: set patience, max_updates or max_epochs.")
    for most, cause in (
        (training.keep_best, "training.keep_best keeps"),
        (training.max_checkpoints, "training.max_checkpoints allows"),
        (history.scheduled_checkpoints(training, training), "its training makes"),
    ):
        if most and system.average > most:
            cost = " Raising that limit trains the system again." if "keep_best" in cause else ""
            yield Problem(
                (*key, "average"),
                f"the system averages {system.average} checkpoints, but {cause} only {most}.{cost}",
            )


def _text_problems(key: Key, system: SystemSection) -> Iterator[Problem]:
    if system.model.tying == "all" and not system.text.shared:
        yield Problem(
            (*key, "model", "tying"), "`all` needs one vocabulary: use `target`, or text.shared: true."
        )
    if system.text.target_size and system.text.shared:
        yield Problem(
            (*key, "text", "target_size"), "needs `shared: false`, because a shared vocabulary has one size."
        )
    if system.text.inline_terms and not system.text.shared:
        yield Problem(
            (*key, "text", "inline_terms"),
            "needs `shared: true`, so that the model can copy a term's subwords.",
        )
    if system.text.rare_below and not system.text.protect:
        yield Problem(
            (*key, "text", "rare_below"),
            "needs `protect: true`, because rare words are copied by means of placeholders.",
        )
    if system.text.subwords == "characters" and system.training.sampling:
        yield Problem(
            (*key, "training", "sampling"),
            "a character model has only one segmentation, so there is nothing to sample.",
        )
    if system.model.transparent_attention and (
        system.decoding.backend == "ctranslate2" or system.decoding.int8
    ):
        note = INT8_OF_STUDENTS if system.distil_from and system.decoding.int8 else ""
        yield Problem((*key, "decoding"), f"needs CTranslate2, which has no transparent attention.{note}")
