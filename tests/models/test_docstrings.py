import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize("name", ["gplvm", "lpp_gplvm", "generating"])
def test_the_examples_run(name):
    failed, attempted = doctest.testmod(import_module(f"lpp_gplvm.models.{name}"))
    assert attempted and not failed
