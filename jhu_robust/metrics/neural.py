"""The metrics that ask a model: BERTScore and COMET. A model is loaded once, and scores no segment twice."""

import hashlib
import json
import math
import sqlite3
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import fmean
from typing import ClassVar

from filelock import FileLock

from jhu_robust.engines import Engine
from jhu_robust.engines.comet import CometEngine, comet_model, encoder_files
from jhu_robust.engines.jobs import Judged, JudgeJob, Judgement, Judgements
from jhu_robust.engines.pretrained import PretrainedEngine, hub
from jhu_robust.engines.pretrained.hub import NamedModel
from jhu_robust.engines.session import Session
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import data_home
from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.notices import LOGGER
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.fingerprint import digest

# Their token vectors are in memory together, and a stopped command loses no more than these.
_SEGMENTS_AT_ONCE = 500

_SESSIONS: dict[tuple[str, int], Session] = {}

# The layers that Zhang et al. chose on WMT16.
_TUNED_LAYERS = {
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "bert-base-uncased": 9,
    "distilbert-base-multilingual-cased": 5,
    "roberta-base": 10,
    "roberta-large": 17,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


class SegmentCache:
    """Keeps what a model has said of each segment in the user's data folder.

    `scorer` is all that shapes a score beside the texts. The file holds only their checksums.
    """

    def __init__(self, scorer: object) -> None:
        self._file = data_home() / "segment-scores" / f"{digest(scorer)[:24]}.sqlite"

    def known(self, segments: Iterable[Judged]) -> dict[Judged, Judgement]:
        with self._opened() as database:
            query = "SELECT score, was_cut FROM scores WHERE segment = ?"
            rows = ((each, database.execute(query, [_key(each)]).fetchone()) for each in segments)
            return {each: Judgement(row[0], bool(row[1])) for each, row in rows if row}

    def add(self, judgements: Mapping[Judged, Judgement]) -> None:
        with self._opened() as database:
            rows = ((_key(segment), *judgement) for segment, judgement in judgements.items())
            database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        try:
            # SQLite's own locks are unreliable on the shared disks of a cluster.
            with FileLock(f"{self._file}.lock"), closing(sqlite3.connect(self._file)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS scores (segment BLOB PRIMARY KEY, score, was_cut)"
                )
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"The stored scores in {self._file} cannot be used: {error}. It is safe to delete that file."
            ) from error


def _key(segment: Judged) -> bytes:
    return hashlib.blake2b(json.dumps(segment).encode(), digest_size=16).digest()


def release_metric_models() -> None:
    """Frees the memory of the models that metrics have loaded. The next score loads its model again."""
    while _SESSIONS:
        _SESSIONS.popitem()[1].close()


class NeuralMetric(Metric):
    """Its score is the mean over the segments."""

    decimals = 3
    uses_a_model = True
    engine: ClassVar[Engine]
    action: ClassVar[str]

    @abstractmethod
    def over_references(self, scores: Iterable[float]) -> float:
        """Gives a segment's one score, from its scores against several references."""

    @classmethod
    @abstractmethod
    def model(cls, settings: ScoringSettings) -> NamedModel: ...

    @classmethod
    def encoder(cls, settings: ScoringSettings) -> Path | None:
        """Fetches the files of an encoder that the model names and does not hold."""
        return None

    @classmethod
    def layer(cls, settings: ScoringSettings) -> int:
        return 0

    @classmethod
    def tools(cls) -> dict[str, str]:
        return cls.engine.tools()

    @classmethod
    def model_versions(cls, settings: ScoringSettings) -> dict[str, str]:
        cls.layer(settings)  # refuses a model for which none is known
        return {f"{cls.label} model": cls.model(settings).version}

    @classmethod
    def obstacle(cls) -> str | None:
        return cls.engine.obstacle()

    @classmethod
    def prepare(cls, settings: ScoringSettings) -> None:
        """Only a score shows that the model loads. After the first time, the cache has it."""
        cls.model(settings).fetched()
        cls.encoder(settings)
        cls(MetricSetup(["A test."], settings, sources=["A test."])).statistics(["A test."])

    @property
    def signature(self) -> str:
        settings = self.setup.settings
        parts = {
            "nrefs": (self.setup.reference_count or "var") if self.needs_references else 0,
            "model": self.model(settings).signature,
            **({"layer": layer} if (layer := self.layer(settings)) else {}),
            **self.tools(),
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())

    def statistics(self, hypotheses: Sequence[str]) -> Sequence[Sequence[float]]:
        return self.statistics_of_each([hypotheses])[0]

    def statistics_of_each(self, systems: Sequence[Sequence[str]]) -> Sequence[Sequence[Sequence[float]]]:
        asked = [[self._questions(place, text) for place, text in enumerate(texts)] for texts in systems]
        # Segment by segment, so that the systems' shared source and reference meet in one request.
        answers = self._judged(each for row in zip(*asked, strict=True) for own in row for each in own)
        by_place = zip(*asked, strict=True)
        if cut := sum(any(answers[each].was_cut for own in row for each in own) for row in by_place):
            (self.setup.listener.warn if self.setup.listener else LOGGER.warning)(
                f"{self.label} saw only the start of {cut:,} of the {len(asked[0]):,} segments, "
                "which are longer than its model can read."
            )
        return [
            [[self.over_references(answers[each].score for each in own)] for own in system]
            for system in asked
        ]

    def _questions(self, place: int, translation: str) -> list[Judged]:
        source = self.setup.sources[place] if self.needs_sources and self.setup.sources else ""
        if not self.needs_references:
            return [Judged(source, translation, "")]
        streams = (self.setup.references, *self.setup.extra_references)
        return [Judged(source, translation, text) for stream in streams if (text := stream[place])]

    def _judged(self, segments: Iterable[Judged]) -> dict[Judged, Judgement]:
        settings, listener = self.setup.settings, self.setup.listener
        model, layer, distinct = self.model(settings), self.layer(settings), dict.fromkeys(segments)
        cache = SegmentCache([self.label, model.version, layer, self.tools()])
        answers = cache.known(distinct)
        missing = [each for each in distinct if each not in answers]
        threads = self.setup.threads or available_cores()
        session = _SESSIONS.setdefault((self.engine.name, threads), self.engine.open_session(threads))
        for start in range(0, len(missing), _SEGMENTS_AT_ONCE):
            if listener:
                listener.report(start, len(missing), "segments", self.label)
            part = missing[start : start + _SEGMENTS_AT_ONCE]
            job = JudgeJob(
                model=model.fetched(),
                encoder=self.encoder(settings),
                segments=part,
                layer=layer,
                uses_references=self.needs_references,
                threads=threads,
            )
            found = session.request(self.action, job, listener)
            if not all(isinstance(score, float) and math.isfinite(score) for score, _ in found):
                raise EngineError(f"The model {model.name} gave a {self.label} score that is not a number.")
            new = dict(zip(part, Judgements.model_validate(found).root, strict=True))
            cache.add(new)
            answers |= new
        return answers


class BertScore(NeuralMetric):
    """How well the tokens of a translation and a reference match, as an encoder sees them."""

    label = "BERTScore"
    engine = PretrainedEngine()
    action = "bertscore"

    def over_references(self, scores: Iterable[float]) -> float:
        return max(scores)

    @classmethod
    def model(cls, settings: ScoringSettings) -> NamedModel:
        return NamedModel(settings.bertscore_model, "a model of Transformers", hub.CONFIG, hub.SAFE_FILES)

    @classmethod
    def layer(cls, settings: ScoringSettings) -> int:
        name = cls.model(settings).name
        if not (layer := settings.bertscore_layer or _TUNED_LAYERS.get(name.rpartition("/")[2])):
            raise InputError(f"BERTScore has no default layer for {name}. Choose one with bertscore_layer.")
        return layer


class Comet(NeuralMetric):
    """A model that has learned to predict human ratings."""

    label = "COMET"
    needs_sources = True
    engine = CometEngine()
    action = "judge"

    def over_references(self, scores: Iterable[float]) -> float:
        return fmean(scores)

    @classmethod
    def model(cls, settings: ScoringSettings) -> NamedModel:
        return comet_model(settings.comet_model)

    @classmethod
    def encoder(cls, settings: ScoringSettings) -> Path:
        return encoder_files(cls.model(settings).fetched())


class ReferenceFreeComet(Comet):
    label = "COMET-QE"
    needs_references = False

    @classmethod
    def model(cls, settings: ScoringSettings) -> NamedModel:
        return comet_model(settings.comet_qe_model)
