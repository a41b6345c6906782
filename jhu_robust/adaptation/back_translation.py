"""Back-translation (Sennrich et al. 2016): sources for target-language text, written by a reverse system."""

from dataclasses import dataclass

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.system.training import ENGINE_NEEDS
from jhu_robust.workflow import Context, Input, Step, Summary


@dataclass(frozen=True, eq=False)
class BackTranslate(Step):
    kind = "back-translate"
    needs = ENGINE_NEEDS

    reverse_system: Input
    target: Input
    versions: dict[str, str]
    """The versions of the decoder and the text tools."""

    def run(self, context: Context) -> Summary:
        link_or_copy(self.target.path, context.output / TARGET)
        with System(self.reverse_system.path, threads=context.cores, allow_commands=True) as system:
            sources = system.translate(stored_lines(self.target.path), listener=context)
            return {"pairs": write_lines(context.output / SOURCE, sources)}
