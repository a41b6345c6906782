"""Steps whose output is a folder with one KyTea model."""

import shutil
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path

from jhu_robust.corpus import read_lines
from jhu_robust.corpus.catalogue import load_catalogue
from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.demo.generation import segmented_sentences
from jhu_robust.errors import InputError
from jhu_robust.text.kytea.segmenter import SUFFIX, KyTea, NoDefaultModelError, default_model, named_model
from jhu_robust.text.kytea.settings import KyTeaSettings
from jhu_robust.text.kytea.training import train_model, word_f1
from jhu_robust.workflow import BESIDE_DRIVER, Context, Decision, File, Input, Step, Summary, package_versions

_GENERATED_TEST_LINES = 300


def kytea_step(settings: KyTeaSettings, data: Path | None = None) -> Input:
    if file := settings.file or (named_model() if settings.model != "trained" else None):
        return AdoptKyTea("read the KyTea model", File(file), KyTea(file).label)
    name = "train a KyTea model"
    if settings.generate:
        trained = TrainKyTea(name, (), None, settings.generate)
    elif settings.catalogue and not settings.train_on:
        text, *held_out = member_files(load_catalogue().listing(settings.catalogue), data).values()
        trained = TrainKyTea(name, (text,), next(iter(held_out), None), settings.max_lines)
    else:
        test = File(settings.test_on) if settings.test_on else None
        trained = TrainKyTea(name, tuple(map(File, settings.train_on)), test, settings.max_lines)
    if settings.model == "trained":
        return trained
    found = FindKyTea("find KyTea's default model", settings.model == "auto" and settings.can_train)
    return Decision(found, lambda summary: found if summary else trained, f"{name}, if there is no default")


class AdoptKyTea(Step):
    kind = "kytea-file"
    needs = BESIDE_DRIVER

    model: Input
    label: str

    def run(self, context: Context) -> Summary:
        kytea = KyTea(self.model.path, self.label)
        kytea.check()
        return _keep(kytea, context)


class FindKyTea(Step):
    """That there is none is cached too, so a network that comes and goes never changes the segmenter."""

    kind = "kytea-default"
    needs = BESIDE_DRIVER

    is_optional: bool

    def run(self, context: Context) -> Summary:
        try:
            return _keep(default_model(print), context)
        except NoDefaultModelError as error:
            if not self.is_optional:
                raise InputError(
                    f"{error} Set kytea.file to a model, or kytea.train_on to segmented text."
                ) from error
            context.warn(
                f"{error} A model is trained in its place, and BLEU on Japanese is comparable only under "
                "that model. To try again, set kytea.model=default."
            )
            return {}


class TrainKyTea(Step):
    """With no `texts` it learns from the demo corpus."""

    kind = "kytea-train"

    texts: tuple[Input, ...]
    test: Input | None
    max_lines: int

    def tools(self) -> Mapping[str, str]:
        return package_versions("kytea")

    def run(self, context: Context) -> Summary:
        lines: Iterable[str] = chain.from_iterable(read_lines(text.path) for text in self.texts)
        test: Iterable[str] | None = read_lines(self.test.path) if self.test else None
        if not self.texts:
            lines = segmented_sentences("train", self.max_lines)
            test = segmented_sentences("test", _GENERATED_TEST_LINES)
        kytea = KyTea(context.output / f"{'trained' if self.texts else 'demo'}{SUFFIX}")
        sentences = train_model(islice(lines, self.max_lines), kytea.model)
        return {"model": kytea.name, "sentences": sentences, "word_f1": test and word_f1(kytea, test)}


def _keep(kytea: KyTea, context: Context) -> Summary:
    shutil.copyfile(kytea.model, context.output / f"{kytea.label}{SUFFIX}")
    return {"model": kytea.name}
