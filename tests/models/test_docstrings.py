"""Every public docstring agrees with its code, and has an example that runs."""

import ast
import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import lpp_gplvm

PUBLIC = [getattr(lpp_gplvm, name) for name in lpp_gplvm.__all__]
CLASSES = list(filter(inspect.isclass, PUBLIC))
# A method that several estimators share stands once. Those of scikit-learn are left to it.
METHODS = {
    method.__qualname__: method
    for estimator in CLASSES
    for name, method in inspect.getmembers(estimator, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("lpp_gplvm.")
}
DOCUMENTED = {it.__name__: it for it in PUBLIC} | METHODS
each_docstring = pytest.mark.parametrize("owner", DOCUMENTED.values(), ids=DOCUMENTED)


def entries(owner, title):
    """A section's entries, as {name: (type, description)}. An entry may have several names."""
    parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(owner))
    section = dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")
    found = {}
    for entry in re.split(r"\n(?=\S)", section.strip()) if section else ():
        head, _, description = entry.partition("\n")
        names, _, kind = head.partition(" : ")
        found |= dict.fromkeys(names.split(", "), (kind, description.strip()))
    return found


def parameters(owner):
    stars = {inspect.Parameter.VAR_KEYWORD: "**", inspect.Parameter.VAR_POSITIONAL: "*"}
    return {
        stars.get(parameter.kind, "") + name: parameter.default
        for name, parameter in inspect.signature(owner).parameters.items()
        if name != "self"
    }


@each_docstring
def test_the_parameters_are_those_of_the_signature(owner):
    documented, defaults = entries(owner, "Parameters"), parameters(owner)
    assert list(documented) == list(defaults)
    for name, (kind, description) in documented.items():
        kind, _, stated = kind.partition(", default=")
        assert kind and description, f"{name} needs a type and a description"
        default = ast.literal_eval(stated) if stated else inspect.Parameter.empty
        assert (default, type(default)) == (defaults[name], type(defaults[name])), name
        assert '"auto"' not in kind or '"auto"' in description, f"say what {name}='auto' means"


@pytest.mark.parametrize("estimator", CLASSES)
def test_the_choices_are_those_that_are_accepted(estimator):
    for name, (kind, _) in entries(estimator, "Parameters").items():
        rules = estimator._parameter_constraints[name]
        accepted = {option for rule in rules for option in getattr(rule, "options", ())}
        assert set(re.findall(r'"([\w-]+)"', kind)) == accepted, name


@each_docstring
def test_what_is_returned_is_described(owner):
    gives_something = inspect.signature(owner).return_annotation is not None
    returned = entries(owner, "Returns")
    assert bool(returned) == (gives_something and not inspect.isclass(owner))
    assert all(description for _, description in returned.values())


@pytest.mark.parametrize("estimator", CLASSES)
def test_the_attributes_are_those_of_a_fitted_model(estimator):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
    model = estimator()
    if "max_iter" in model.get_params():
        model.set_params(max_iter=3)
    model.fit(rows, rows["a"])
    fitted = {name for name in dir(model) if re.fullmatch(r"[^_].*_", name)}
    documented = entries(estimator, "Attributes")
    assert set(documented) == fitted
    assert all(kind and description for kind, description in documented.values())


# The example of `embed` needs anndata, so tests/single_cell runs it.
@pytest.mark.parametrize("name", [name for name in DOCUMENTED if name != "embed"])
def test_the_example_runs_on_its_own(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
