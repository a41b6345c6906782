"""How fast a system translates, and how large it is."""

import time
from dataclasses import dataclass
from itertools import islice

from jhu_robust.files import stored_lines
from jhu_robust.results.scores import Speed
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED
from jhu_robust.workflow import Context, Input, Needs, Step

_MOST_LINES = 300


@dataclass(frozen=True, eq=False)
class TimeTranslation(Step):
    """Its summary is a time, which differs from run to run. So only the results may depend on it."""

    kind = "time-translation"
    needs = Needs(cores=1, gpu=True)

    system: Input
    sources: Input
    versions: dict[str, str]

    def run(self, context: Context) -> Speed:
        lines = list(islice(stored_lines(self.sources.path), _MOST_LINES))
        with System(self.system.path, threads=1, allow_commands=True) as system:
            system.load()
            start = time.perf_counter()
            list(system.translate(lines))
            seconds = time.perf_counter() - start
        # The copy for CTranslate2 would count a single model twice, and an ensemble's models once.
        files = (file for file in self.system.path.rglob("*") if file.parent.name != EXPORTED)
        size = sum(file.stat().st_size for file in files if file.is_file())
        return {"lines": len(lines), "lines_a_second": len(lines) / seconds, "megabytes": size / 10**6}
