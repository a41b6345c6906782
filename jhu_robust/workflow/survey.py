"""One walk over a plan: what is done, what can start, and what has to wait."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from jhu_robust.errors import WorkflowError
from jhu_robust.workflow.fingerprint import Fingerprint, digest, keys
from jhu_robust.workflow.step import Bundle, Decision, EarlierWarnings, File, Input, Part, Step, Summary
from jhu_robust.workflow.store import FileRecord, Manifest, Store, files_under


class Content(Input):
    """An input whose content is known. This is what a running step holds."""

    location: Path
    files: Mapping[str, FileRecord]
    result: Summary
    is_cached: bool = True
    """Whether a step made the files, rather than the user."""

    @property
    def path(self) -> Path:
        return self.location

    @property
    def summary(self) -> Summary:
        return self.result

    @cached_property
    def checksums(self) -> dict[str, str]:
        return {name: record.sha256 for name, record in self.files.items()}

    @cached_property
    def digest(self) -> str:
        return digest([sorted(self.checksums.items()), self.result])

    def part(self, name: str | None) -> "Content":
        if name is None:
            return Content(self.location, {}, self.result)
        inside = {
            PurePosixPath(file).relative_to(name).as_posix(): record
            for file, record in self.files.items()
            if PurePosixPath(file).is_relative_to(name)
        }
        if not inside:
            raise WorkflowError(f"{self.location / name} does not exist.")
        return Content(self.location / name, inside, {}, self.is_cached)


@dataclass(frozen=True)
class Result:
    """A finished step, as its manifest records it."""

    store: Store
    key: str
    manifest: Manifest

    @cached_property
    def content(self) -> Content:
        return Content(self.store.output(self.key), self.manifest.files, self.manifest.summary)

    @cached_property
    def is_intact(self) -> bool:
        return self.store.is_intact(self.key, self.manifest)


class Memory:
    """What stays true from one survey to the next. A run is surveyed after every step."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.file, self.part, self.key = cache(self._file), cache(Content.part), cache(self._key)
        self.expansions: dict[tuple[Decision, str], Input] = {}
        self._results: dict[str, Result | None] = {}

    def result(self, key: str) -> Result | None:
        if key not in self._results:
            manifest = self.store.manifest(key)
            self._results[key] = Result(self.store, key, manifest) if manifest else None
        return self._results[key]

    def forget(self, key: str) -> None:
        self._results.pop(key, None)

    def _file(self, location: Path) -> Content:
        path = location.absolute()
        files = {name: FileRecord.of(file, self.store.input_digest(file)) for name, file in files_under(path)}
        return Content(path, files, {}, is_cached=False)

    def _key(self, step: Step, digests: tuple[tuple[str, str], ...]) -> str:
        """Gives the first key under which the work is done already, or else the step's own."""
        candidates = [
            (each, key) for each in (step, *step.equivalents()) for key in keys(each, dict(digests))
        ]
        for each, key in candidates:
            if (done := self.result(key)) and (each is step or each.has_succeeded(done.manifest.summary)):
                return key
        return candidates[0][1]


@dataclass
class Node:
    step: Step
    known: dict[str, Content]
    key: str | None = None
    """None until the content of every input is known."""
    result: Result | None = None
    must_run: bool = True
    waits_for: list[Step] = field(default_factory=list)

    @property
    def input_digests(self) -> dict[str, str]:
        return {label: content.digest for label, content in self.known.items()}

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.step, self.input_digests)


class Survey:
    """It follows demand: a step whose files were deleted runs again only if something needs to read them."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.nodes: dict[Step, Node] = {}
        """Each node comes after those that it depends on."""
        self.undecided: dict[Decision, None] = {}

    def targets(self, source: Input, destination: Path = Path()) -> Iterator[tuple[Path, Input]]:
        """Opens bundles, as far as the decisions made so far allow."""
        source = self._decided(source)
        if not isinstance(source, Bundle):
            yield destination, source
            return
        for name, inner in source.targets.items():
            yield from self.targets(inner, destination / name)
        for inner in source.more:
            yield from self.targets(inner, destination)

    def content(self, source: Input) -> Content | None:
        """What `source` holds, or held before its files were deleted. None if it has yet to be made."""
        source = self._decided(source)
        if isinstance(source, File):
            return self._memory.file(source.location)
        if isinstance(source, Part):
            whole = self.content(source.whole)
            return whole and self._memory.part(whole, source.name)
        if isinstance(source, Step) and (result := self._node(source).result):
            return result.content
        return None

    def require(self, source: Input) -> Step | None:
        """Asks for the files of `source`. Gives the step to wait for, or None if they are there."""
        source = self._decided(source)
        if isinstance(source, Decision):
            return source.choice
        if isinstance(source, Part):
            return None if source.name is None and self.content(source) else self.require(source.whole)
        if not isinstance(source, Step):
            return None
        node = self._node(source)
        if node.result and not node.must_run and not node.result.is_intact:
            node.must_run = True
            self._require_inputs(node)
        return source if node.must_run else None

    def maker(self, source: Input) -> Node | None:
        """The step that `source` comes from. A user's file has none."""
        source = self._decided(source)
        if isinstance(source, Part):
            return self.maker(source.whole)
        if isinstance(source, Decision):
            return self._node(source.choice)
        return self._node(source) if isinstance(source, Step) else None

    def _decided(self, source: Input) -> Input:
        while isinstance(source, Decision):
            choice = self.content(source.choice)
            if choice is None:
                self.undecided[source] = None
                break
            slot = (source, choice.digest)
            if slot not in self._memory.expansions:
                self._memory.expansions[slot] = source.expand(choice.summary)
            source = self._memory.expansions[slot]
        return source

    def _node(self, step: Step) -> Node:
        if step in self.nodes:
            return self.nodes[step]
        contents = {
            label: self._warnings_before(step)
            if isinstance(source, EarlierWarnings)
            else self.content(source)
            for label, source in step.inputs.items()
        }
        node = self.nodes[step] = Node(step, {label: known for label, known in contents.items() if known})
        if len(node.known) < len(contents):
            # It may yet turn out to be cached, so its other inputs' files are not asked for.
            unknown = (self.require(step.inputs[label]) for label in contents if label not in node.known)
            node.waits_for = [awaited for awaited in unknown if awaited]
            return node
        node.key = self._memory.key(step, tuple(node.input_digests.items()))
        node.result = self._memory.result(node.key)
        node.must_run = node.result is None
        if node.must_run:
            self._require_inputs(node)
        return node

    def _warnings_before(self, step: Step) -> Content | None:
        """Gives the warnings of the steps behind this one, or None until they have all ended."""
        found: dict[str, list[str]] = {}
        seen, waiting = set[Input](), list(step.inputs.values())
        while waiting:
            if (source := waiting.pop()) in seen:
                continue
            seen.add(source)
            if isinstance(source, Part):
                waiting.append(source.whole)
            elif isinstance(source, Decision):
                waiting += [source.choice, self._decided(source)]
            elif isinstance(source, Step):
                if not (result := self._node(source).result):
                    return None
                found |= {source.name: result.manifest.warnings} if result.manifest.warnings else {}
                waiting += source.inputs.values()
        return Content(Path(), {}, dict(sorted(found.items())))

    def _require_inputs(self, node: Node) -> None:
        node.waits_for = [
            awaited for source in node.step.inputs.values() if (awaited := self.require(source))
        ]
