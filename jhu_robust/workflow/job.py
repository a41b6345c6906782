"""One step, ready to run in a worker's process."""

import pickle
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from jhu_robust.files import make_private, written_aside
from jhu_robust.workflow import fingerprint
from jhu_robust.workflow.budget import Allocation
from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.step import Step
from jhu_robust.workflow.store import Store
from jhu_robust.workflow.survey import Node

JOB_FILE = "job.pickle"
USERS_PATH_VARIABLE = "JHU_ROBUST_USERS_PYTHONPATH"
"""Tells a worker the PYTHONPATH that the driver was started with."""


@dataclass(frozen=True)
class Job:
    step: Step
    """The step, with a `Content` in place of each input."""
    key: str
    state_key: str
    """The key without the limits of a training, which names its mutable folder."""
    fingerprint: Fingerprint
    store: Store
    allocation: Allocation
    mailbox: Path
    """The folder in which the worker finds the job, and leaves its `Report`."""

    @classmethod
    def prepare(cls, node: Node, store: Store, allocation: Allocation) -> Self:
        assert node.key
        step, digests = node.step, node.input_digests
        states = [
            key
            for each in (step, *step.equivalents())
            for key in fingerprint.keys(each, digests, without=each.budget_fields)
        ]
        return cls(
            step.with_inputs(lambda label, _: node.known[label]),
            node.key,
            next((key for key in states if store.state(key).exists()), states[0]),
            node.fingerprint,
            store,
            allocation,
            store.scratch(f"job-{uuid.uuid4().hex}"),
        )

    @property
    def log(self) -> Path:
        return self.store.log(self.key)

    def post(self) -> None:
        """Puts the job into its mailbox."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with written_aside(self.mailbox / JOB_FILE) as aside:
            # A step may hold a command's arguments.
            make_private(aside)
            aside.write_bytes(pickle.dumps(self))

    def is_done(self) -> bool:
        manifest = self.store.manifest(self.key)
        return bool(manifest and self.store.is_intact(self.key, manifest))
