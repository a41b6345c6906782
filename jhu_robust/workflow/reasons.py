"""Why a step has to run."""

import re
from collections.abc import Mapping

from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.survey import Memory, Node, Survey

_MOST_NAMED = 3
# An earlier release recorded the arguments of a command, which may be secret.
_VALUES_OF_ARGUMENTS = re.compile(r"(?<=\.arguments): .*")


class Reasons:
    """Compares each step with the last result that its run had for a step of the same name."""

    def __init__(self, memory: Memory, earlier_keys: Mapping[str, str]) -> None:
        self._memory, self.earlier_keys = memory, earlier_keys
        self._known: dict[tuple[object, ...], tuple[str, list[str]]] = {}

    def of(self, node: Node, survey: Survey) -> tuple[str, list[str]]:
        """Gives the reason why a step runs, and any notes for the user."""
        # A status is made after every step, and a step's reasons change only with its inputs.
        slot = (node.step, node.result is None, *node.input_digests.values(), *node.waits_for)
        if slot not in self._known:
            self._known[slot] = self._reason(node), self._notes(node, survey)
        return self._known[slot]

    def _reason(self, node: Node) -> str:
        if node.result:
            return "its files are missing or damaged"
        if not (earlier := self._earlier(node)):
            return "has not run before"
        if changes := node.fingerprint.changes_since(earlier):
            return _first_few(changes)
        if node.key is None:
            return f"if the result of {_first_few([step.name for step in node.waits_for])} changes"
        return "its inputs are in another order"

    def _notes(self, node: Node, survey: Survey) -> list[str]:
        """A training takes hours, so one that has finished before is not repeated without a word."""
        if node.result or not node.step.budget_fields or not (earlier := self._earlier(node)):
            return []
        causes = self._first_causes(node, survey)
        if not causes and node.key:
            causes = [each for each in node.fingerprint.changes_since(earlier) if each.startswith("input ")]
        if not causes:
            return []
        what = "runs again" if node.key else "runs again if its inputs turn out to have changed"
        kept = self._memory.store.output(self.earlier_keys[node.step.name])
        return [
            f"{node.step.name} {what} ({_first_few(causes, '; ')}). The earlier training stays in {kept}."
        ]

    def _earlier(self, node: Node) -> Fingerprint | None:
        key = self.earlier_keys.get(node.step.name)
        result = self._memory.result(key) if key else None
        return result.manifest.fingerprint.with_later_settings(node.step) if result else None

    def _first_causes(self, training: Node, survey: Survey) -> list[str]:
        """Follows a training's changed inputs back to their causes. A raised limit only resumes it."""
        causes, seen, left = [], set(), [training]
        for node in left:
            old, new = self._earlier(node), node.fingerprint
            changes = new.own_changes_since(old) if old else []
            if node is training:
                causes += [change for change in changes if not change.startswith(node.step.budget_fields)]
            elif changes:
                causes.append(f"{node.step.name}: {_first_few(changes)}")
            for label, source in node.step.inputs.items():
                if old and label in new.inputs and new.inputs[label] == old.inputs.get(label):
                    continue
                if not (maker := survey.maker(source)):
                    causes += [f"{node.step.name}: its file has changed"] if old else []
                elif maker.step not in seen:
                    seen.add(maker.step)
                    left.append(maker)
        return causes


def _first_few(items: list[str], separator: str = ", ") -> str:
    items = list(dict.fromkeys(items))
    more = len(items) - _MOST_NAMED
    shown = (_VALUES_OF_ARGUMENTS.sub(" changed", item) for item in items[:_MOST_NAMED])
    return separator.join(shown) + (f" and {more} more" if more > 0 else "")
