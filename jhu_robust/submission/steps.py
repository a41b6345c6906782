"""Steps around a submission's source and its translation."""

import json
from collections.abc import Iterable

from jhu_robust.corpus.language_check import warn_about_language
from jhu_robust.corpus.language_id import SLOW_IMPORTS
from jhu_robust.corpus.stored import SOURCE, store_in_context
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.languages import Pair
from jhu_robust.notices import without_notes
from jhu_robust.submission.checking import check_submission
from jhu_robust.submission.source import source_segments
from jhu_robust.submission.writing import write_submission
from jhu_robust.system import System
from jhu_robust.version import __version__
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary


class ReadSource(Step):
    """Needs no system, so a source that cannot be read is reported at the start of a run."""

    kind = "source"
    version = 6
    needs = BESIDE_DRIVER
    precedes_training = True

    pair: Pair
    source: Input
    file_name: str
    term_list: str | None

    def slow_imports(self) -> Iterable[str]:
        return SLOW_IMPORTS

    def run(self, context: Context) -> Summary:
        segments = source_segments(self.source.path, self.pair, term_list=self.term_list)
        warn_about_language(self.file_name, segments, self.pair, "source")
        store_in_context(context.output, segments)
        return {"segments": write_lines(context.output / SOURCE, segments)}


class Package(Step):
    kind = "package"
    version = 5

    system: Input
    source: Input
    source_name: str
    translation: Input
    file_names: tuple[str, ...]
    system_name: str | None
    recipe: str
    """As JSON, for the manifest."""
    allow: tuple[str, ...] = ()

    def tools(self) -> dict[str, str]:
        return {"jhu-robust": __version__}

    def slow_imports(self) -> Iterable[str]:
        return SLOW_IMPORTS

    def run(self, context: Context) -> None:
        self._package(context, None)

    def _package(self, context: Context, term_list: str | None) -> None:
        system = System(self.system.path)
        # A source that declares no name for its set is known by the name of its file.
        source = context.scratch / self.source_name
        link_or_copy(self.source.path, source)
        translations, name = list(stored_lines(self.translation.path)), self.system_name or system.name
        provenance = json.loads(self.recipe), system.checksums(), system.versions()
        for output in (context.output / file_name for file_name in self.file_names):
            write_submission(
                translations,
                source,
                system.pair,
                name,
                output,
                *provenance,
                allow=self.allow,
                term_list=term_list,
            )
        with without_notes():
            summary = check_submission(output, source, system.pair, term_list=term_list)
        for warning in summary.warnings:
            context.warn(warning)


class PackageWithTermList(Package):
    kind = "package-with-term-list"

    term_list: str | None = None

    def run(self, context: Context) -> None:
        self._package(context, self.term_list)
