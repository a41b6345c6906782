"""One walk over a plan: what is done, what can start, and what has to wait."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from jhu_robust.errors import WorkflowError
from jhu_robust.workflow import fingerprint
from jhu_robust.workflow.step import Bundle, Decision, EarlierWarnings, File, Input, Part, Step, Summary
from jhu_robust.workflow.store import Manifest, Store, files_under


@dataclass(frozen=True, eq=False)
class Content(Input):
    """An input whose content is known. This is what a running step holds."""

    location: Path
    checksums: Mapping[str, str]
    result: Summary

    @property
    def path(self) -> Path:
        return self.location

    @property
    def summary(self) -> Summary:
        return self.result

    @cached_property
    def digest(self) -> str:
        return fingerprint.digest([sorted(self.checksums.items()), self.result])

    def part(self, name: str | None) -> "Content":
        if name is None:
            return Content(self.location, {}, self.result)
        inside = {
            PurePosixPath(file).relative_to(name).as_posix(): checksum
            for file, checksum in self.checksums.items()
            if PurePosixPath(file).is_relative_to(name)
        }
        if not inside:
            raise WorkflowError(f"{self.location / name} does not exist.")
        return Content(self.location / name, inside, {})


@dataclass
class Memory:
    """What stays true from one survey to the next."""

    store: Store
    files: dict[Path, Content] = field(default_factory=dict)
    expansions: dict[tuple[Decision, str], Input] = field(default_factory=dict)
    manifests: dict[str, Manifest | None] = field(default_factory=dict)
    keys: dict[tuple[Step, tuple[str, ...]], str] = field(default_factory=dict)
    intact: dict[str, bool] = field(default_factory=dict)

    def forget(self, key: str) -> None:
        self.manifests.pop(key, None)
        self.intact.pop(key, None)


@dataclass
class Node:
    step: Step
    known: dict[str, Content]
    key: str | None = None
    """None until the content of every input is known."""
    manifest: Manifest | None = None
    must_run: bool = True
    waits_for: list[Step] = field(default_factory=list)

    @property
    def input_digests(self) -> dict[str, str]:
        return {label: content.digest for label, content in self.known.items()}


class Survey:
    """Demand-driven: a step whose files were deleted runs again only if something is about to read them."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.nodes: dict[Step, Node] = {}
        """Each after the steps it depends on."""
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
            return self._file(source.location)
        if isinstance(source, Part):
            whole = self.content(source.whole)
            return whole and whole.part(source.name)
        if isinstance(source, Step):
            node = self._node(source)
            if node.key and node.manifest:
                checksums = {name: record.sha256 for name, record in node.manifest.files.items()}
                return Content(self._memory.store.output(node.key), checksums, node.manifest.summary)
        return None

    def require(self, source: Input) -> Step | None:
        """Ask for the files of `source`. Returns the step to wait for, or None if they are there."""
        source = self._decided(source)
        if isinstance(source, Decision):
            return source.choice
        if isinstance(source, Part):
            return None if source.name is None and self.content(source) else self.require(source.whole)
        if not isinstance(source, Step):
            return None
        node = self._node(source)
        if not node.must_run and not self._is_intact(node):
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
        slot = (step, tuple(node.input_digests.values()))
        if slot not in self._memory.keys:
            self._memory.keys[slot] = self._key(step, node.input_digests)
        node.key = self._memory.keys[slot]
        if node.key not in self._memory.manifests:
            self._memory.manifests[node.key] = self._memory.store.manifest(node.key)
        node.manifest = self._memory.manifests[node.key]
        node.must_run = node.manifest is None
        if node.must_run:
            self._require_inputs(node)
        return node

    def _warnings_before(self, step: Step) -> Content | None:
        """None until all of the step's other inputs are known."""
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
                if not (manifest := self._node(source).manifest):
                    return None
                found |= {source.name: manifest.warnings} if manifest.warnings else {}
                waiting += source.inputs.values()
        return Content(Path(), {}, dict(sorted(found.items())))

    def _key(self, step: Step, digests: Mapping[str, str]) -> str:
        """The first key under which the work is done already, or else the step's own."""
        for each in (step, *step.equivalents()):
            for key in fingerprint.keys(each, digests):
                done = self._memory.store.manifest(key)
                if done and (each is step or each.has_succeeded(done.summary)):
                    return key
        return fingerprint.keys(step, digests)[0]

    def _require_inputs(self, node: Node) -> None:
        node.waits_for = [
            awaited for source in node.step.inputs.values() if (awaited := self.require(source))
        ]

    def _is_intact(self, node: Node) -> bool:
        assert node.key and node.manifest
        if node.key not in self._memory.intact:
            self._memory.intact[node.key] = self._memory.store.is_intact(node.key, node.manifest)
        return self._memory.intact[node.key]

    def _file(self, location: Path) -> Content:
        if location not in self._memory.files:
            path = location.absolute()
            checksums = {name: self._memory.store.input_digest(file) for name, file in files_under(path)}
            self._memory.files[location] = Content(path, checksums, {})
        return self._memory.files[location]
