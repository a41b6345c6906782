"""Why a step has to run."""

import re
from collections.abc import Callable

from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.survey import Node, Survey

_MOST_NAMED = 3
# An earlier release recorded the arguments of a command, which may be secret.
_VALUES_OF_ARGUMENTS = re.compile(r"(?<=\.arguments): .*")


def reason_to_run(node: Node, earlier: Fingerprint | None) -> str:
    """`earlier` is of the last result that this run had for a step of the same name."""
    if node.manifest:
        return "its files are missing or damaged"
    if earlier is None:
        return "has not run before"
    changes = Fingerprint.of(node.step, node.input_digests).changes_since(earlier)
    if changes:
        return _first_few(changes)
    if node.key is None:
        return f"if the result of {_first_few(list(dict.fromkeys(s.name for s in node.waits_for)))} changes"
    return "its inputs are in another order"


def why_it_trains_again(
    node: Node, survey: Survey, earlier: Callable[[Node], Fingerprint | None]
) -> str | None:
    """Follows a training's changed inputs back to their first causes. A raised limit only resumes it."""
    causes, seen, left = [], set(), [node]
    for each in left:
        old = earlier(each)
        new = Fingerprint.of(each.step, each.input_digests)
        changes = new.own_changes_since(old) if old else []
        if each is node:
            causes += [change for change in changes if not change.startswith(node.step.budget_fields)]
        elif changes:
            causes.append(f"{each.step.name}: {_first_few(changes)}")
        for label, source in each.step.inputs.items():
            if old and label in new.inputs and new.inputs[label] == old.inputs.get(label):
                continue
            if not (maker := survey.maker(source)):
                causes += [f"{each.step.name}: its file has changed"] if old else []
            elif maker.step not in seen:
                seen.add(maker.step)
                left.append(maker)
    if not causes and node.key and (old := earlier(node)):
        changes = Fingerprint.of(node.step, node.input_digests).changes_since(old)
        causes = [change for change in changes if change.startswith("input ")]
    return _first_few(list(dict.fromkeys(causes)), "; ") if causes else None


def _first_few(items: list[str], separator: str = ", ") -> str:
    more = len(items) - _MOST_NAMED
    shown = (_VALUES_OF_ARGUMENTS.sub(" changed", item) for item in items[:_MOST_NAMED])
    return separator.join(shown) + (f" and {more} more" if more > 0 else "")
