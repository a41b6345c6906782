"""A step that publishes text which the plan already holds."""

from dataclasses import dataclass

from jhu_robust.files import write_lines
from jhu_robust.workflow.budget import BESIDE_DRIVER
from jhu_robust.workflow.context import Context
from jhu_robust.workflow.step import Input, Step, Summary

_FILE = "text"


@dataclass(frozen=True, eq=False)
class _WriteText(Step):
    kind = "text"
    needs = BESIDE_DRIVER

    text: str

    def run(self, context: Context) -> Summary:
        write_lines(context.output / _FILE, [self.text.removesuffix("\n")])
        return {}


def text_file(what: str, text: str) -> Input:
    return _WriteText(f"write {what}", text) / _FILE
