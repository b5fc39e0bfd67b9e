"""No module of the package imports itself through others."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

import lpp_gplvm


@pytest.fixture
def imports():
    """What each module imports: at its top, inside functions, and for type checkers alone."""
    graph = grimp.build_graph("lpp_gplvm", exclude_type_checking_imports=False, cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_there_is_no_import_circle(imports):
    TopologicalSorter(imports).prepare()


def test_the_names_that_the_root_loads_lazily_count_as_its_imports(imports):
    assert {getattr(lpp_gplvm, it).__module__ for it in lpp_gplvm.__all__} <= imports["lpp_gplvm"]
    imports["lpp_gplvm.models.storage"].add("lpp_gplvm")
    with pytest.raises(CycleError):
        TopologicalSorter(imports).prepare()
