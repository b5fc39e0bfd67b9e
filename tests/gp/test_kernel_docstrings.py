"""Each public kernel documents its arguments and their defaults, and has a working example."""

import ast
import dataclasses
import doctest
import inspect
import re

import pytest

from lpp_gplvm.gp import kernels

CLASSES = [it for it in map(vars(kernels).get, kernels.__all__) if dataclasses.is_dataclass(it)]


@pytest.mark.parametrize("kernel", CLASSES)
def test_the_parameters_are_those_of_the_signature(kernel):
    entries = re.findall(r"(?m)^(\w+) : .+, default=(.+)\n    \S", inspect.getdoc(kernel))
    defaults = {name: it.default for name, it in inspect.signature(kernel).parameters.items()}
    assert {name: ast.literal_eval(default) for name, default in entries} == defaults


@pytest.mark.parametrize("kernel", CLASSES)
def test_the_example_runs_on_its_own(kernel):
    example = doctest.DocTestParser().get_doctest(kernel.__doc__, {}, kernel.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
