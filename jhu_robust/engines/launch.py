"""`python launch.py MODULE ...` runs a module of this package, without the packages that lie beside it."""

import importlib.util
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("jhu_robust", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
