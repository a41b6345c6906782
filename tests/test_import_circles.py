"""No module imports itself by way of others, not even inside a function or only for type checking.

import-linter's contract `acyclic_siblings` would miss a circle through a package's `__init__.py`.
"""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def require_no_circle(package):
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()


def test_the_package_has_no_circle_of_imports():
    require_no_circle("jhu_robust")


@pytest.mark.parametrize("place", ["if TYPE_CHECKING:", "def late():"])
def test_a_hidden_circle_is_found(place, tmp_path, monkeypatch):
    (package := tmp_path / "circular").mkdir()
    (package / "__init__.py").write_text("from circular.inner import part\n")
    (package / "inner.py").write_text(f"{place}\n    from circular import whole\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError, match=r"circular\.inner"):
        require_no_circle("circular")
