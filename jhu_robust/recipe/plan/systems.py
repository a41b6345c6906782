"""Plans each node of a recipe's graph once, however many others need it."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.steps import ReverseCorpus
from jhu_robust.corpus.stored import SOURCE
from jhu_robust.evaluation.selection import ChooseLengthPenalty
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.kinds.trained import TrainingNode
from jhu_robust.recipe.graph.models import ModelsNode, PlannedModels
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.plan.corpora import CorpusPlans
from jhu_robust.recipe.plan.pretrained import model_files
from jhu_robust.recipe.plan.text import TextPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.submission.steps import ReadSource
from jhu_robust.text.kytea.steps import kytea_step
from jhu_robust.training.storing import Redescribe
from jhu_robust.workflow import File, Input, Step


class SystemPlans:
    """`validation` plans a system's validation, which chooses its length penalty and its interpolation."""

    def __init__(self, recipe: Recipe, validation: Callable[[str], Step] | None = None) -> None:
        self._recipe, self._validation = recipe, validation
        self.graph = Graph(recipe)
        self.corpora = CorpusPlans(self.graph, self.folder_of)
        self.texts = TextPlans(recipe, False, self.corpora.ready, lambda: self.kytea)
        self._reversed = cache(lambda name: ReverseCorpus(f"reverse {name}", self.corpora.ready(name)))
        self._reverse_texts = TextPlans(recipe, True, self._reversed, lambda: self.kytea)
        self._distilled, self._student_texts = cache(self._distil), cache(self._texts_of_a_student)
        self.pretrained_files = cache(model_files)
        self.submission_source = cache(self._submission_source)
        # By name, because a search adds the same trial again in each round.
        self._folders: dict[tuple[str, bool], Step] = {}
        self._length_penalties: dict[str, Step] = {}
        self._models: dict[tuple[str, bool], PlannedModels] = {}

    @cached_property
    def kytea(self) -> Input:
        return kytea_step(self._recipe.kytea, self._recipe.data)

    def system(self, name: str) -> Step:
        return self.folder_of(self.graph.systems[name])

    def models(self, name: str) -> PlannedModels:
        return self.models_of(self.graph.systems[name])

    def folder_of(self, node: SystemNode) -> Step:
        if (slot := (node.name, node.is_reverse)) not in self._folders:
            self._folders[slot] = self._with_chosen_length_penalty(node, node.plan(self))
        return self._folders[slot]

    def models_of(self, node: SystemNode) -> PlannedModels:
        assert isinstance(node, ModelsNode)
        if (slot := (node.name, node.is_reverse)) not in self._models:
            self._models[slot] = node.plan_models(self)
        return self._models[slot]

    def texts_of(self, node: SystemNode) -> TextPlans:
        if teacher := node.teacher:
            section = node.section
            return self._student_texts(
                teacher.name, node.is_reverse, frozenset(section.train), section.shard_lines
            )
        return self._reverse_texts if node.is_reverse else self.texts

    def sources(self, name: str) -> Input:
        """The source lines of a corpus, or of a submission."""
        return (
            self.corpora.read[name] / SOURCE if name in self.corpora.read else self.submission_source(name)[2]
        )

    def validation(self, name: str) -> Step:
        assert self._validation
        return self._validation(name)

    def add_trial(self, name: str, section: SystemSection, is_paused: bool) -> Step:
        """Adds a system that a search or a study tries, and returns its training."""
        node = self.graph.add(name, section)
        assert isinstance(node, TrainingNode)
        node.is_trial, node.is_paused = True, is_paused
        training = self.models_of(node).training
        assert training
        return training

    def add_with_models(self, name: str, section: SystemSection, models: PlannedModels) -> None:
        """Adds a system whose weights are planned already."""
        self.graph.add(name, section)
        self._models[name, False] = models

    def _with_chosen_length_penalty(self, node: SystemNode, assembled: Step) -> Step:
        """A reverse system has no validation sets, and keeps the first penalty of its list."""
        chooser = node.length_penalty_chooser
        if not (chooser and self._validation) or node.is_reverse or node.section.reversed:
            return assembled
        if chooser is node:
            self._length_penalties[node.name] = self._choose_a_length_penalty(node, assembled)
        else:
            self.folder_of(chooser)
        choice = self._length_penalties[chooser.name].summary_only()
        return Redescribe(f"give {node.name} its length penalty", assembled, {}, choice)

    def _choose_a_length_penalty(self, node: SystemNode, assembled: Step) -> Step:
        """Each penalty is validated as a system of its own."""
        penalties, validations = node.decoding.length_penalty, []
        for penalty in penalties:
            self.graph.add(name := f"{node.name} with length penalty {penalty:g}", node.section)
            changes = {"decoding": node.decoding.search(penalty)}
            self._folders[name, False] = Redescribe(f"assemble {name}", assembled, changes)
            validations.append(self.validation(name).summary_only())
        return ChooseLengthPenalty(f"choose a length penalty for {node.name}", penalties, tuple(validations))

    def _texts_of_a_student(
        self, teacher: str, is_reverse: bool, train: frozenset[str], shard_lines: int
    ) -> TextPlans:
        """It validates on the teacher's translations too.

        The better it imitates them, the less likely it finds the real references. Their perplexity would
        stop a healthy training, or keep one of its early checkpoints.
        """

        def corpus(name: str) -> Input:
            if name in train or name in self._recipe.validation.roles:
                return self._distilled(name, teacher, is_reverse, shard_lines)
            return self._ready(name, is_reverse)

        return TextPlans(self._recipe, is_reverse, corpus, lambda: self.kytea, f" for a student of {teacher}")

    def _distil(self, name: str, teacher: str, is_reverse: bool, shard_lines: int) -> Input:
        node = self.graph.system(teacher, is_reverse)
        return self.corpora.distilled(name, self._ready(name, is_reverse), node, shard_lines)

    def _ready(self, name: str, is_reverse: bool) -> Step:
        return self._reversed(name) if is_reverse else self.corpora.ready(name)

    def _submission_source(self, name: str) -> tuple[Input, str, Input]:
        """A submission's source file, that file's name, and its segments as plain text."""
        settings = self._recipe.submissions[name]
        if settings.corpus:
            text = self.corpora.read[settings.corpus] / SOURCE
            return text, f"{settings.corpus}.txt", text
        file: Input
        if settings.source:
            file, file_name = File(settings.source), settings.source.name
        else:
            listing = load_catalogue().listing(settings.catalogue or "", self._recipe.languages)
            member = listing.members[0]
            file, file_name = member_files(listing, self._recipe.data)[member], Path(member).name
        step = ReadSource(f"read the source of {name}", self._recipe.languages, file, file_name)
        return file, file_name, step / SOURCE
