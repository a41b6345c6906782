"""Why a step has to run."""

from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.store import Manifest
from jhu_robust.workflow.survey import Node

_MOST_NAMED = 3


def reason_to_run(node: Node, earlier: Manifest | None) -> str:
    """`earlier` is the last result that this run had for a step of the same name."""
    if node.manifest:
        return "its files are missing or damaged"
    if earlier is None:
        return "has not run before"
    changes = Fingerprint.of(node.step, node.input_digests).changes_since(earlier.fingerprint)
    if changes:
        return _first_few(changes)
    if node.key is None:
        return f"if the result of {_first_few(list(dict.fromkeys(s.name for s in node.waits_for)))} changes"
    return "its inputs are in another order"


def _first_few(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
