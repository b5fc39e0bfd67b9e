"""The places that list dependencies or the version agree with each other and with the source."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import lpp_gplvm

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def parse(lines, system=None):
    """The versions that these lines allow of each package, here or on another system."""
    requirements = (Requirement(line) for line in lines if not line.startswith("#"))
    allowed = {}
    for requirement in requirements:
        if not requirement.marker or requirement.marker.evaluate(system):
            name = canonicalize_name(requirement.name)
            allowed[name] = requirement.specifier & allowed.get(name, "")
    return allowed


def declared(*extras):
    optional = (line for extra in extras for line in PROJECT["optional-dependencies"][extra])
    return parse([*PROJECT["dependencies"], *optional])


def test_conda_environment_has_what_jobs_need_at_the_same_floors():
    environment = yaml.safe_load((ROOT / "workflow/envs/lpp-gplvm.yaml").read_text())
    *from_conda, _, from_pip = environment["dependencies"]
    listed = parse(line.replace("-base", "") for line in from_conda + from_pip["pip"])
    expected = declared("peers", "single-cell") | parse([f"python{PROJECT['requires-python']}"])
    del expected["snakemake"]
    assert listed == expected


@pytest.mark.parametrize("name", ["run", "test", "single-cell"])
def test_pins_satisfy_the_declarations_and_name_no_index(name):
    text = (ROOT / f"requirements/{name}.txt").read_text()
    assert not re.search(r"(?m)://|^-", text)
    pins = parse(text.splitlines())
    extras = ("peers", "slurm")
    if name == "single-cell":
        pins = parse((ROOT / "requirements/test.txt").read_text().splitlines()) | pins
        extras = (name,)
    for package, allowed in declared(*extras).items():
        (pin,) = pins[package]
        assert pin.operator == "==" and pin.version in allowed


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
def test_intel_macs_get_the_last_numba_with_wheels_and_windows_no_snakemake(python):
    version = {"python_version": python, "python_full_version": f"{python}.0"}
    mac = version | {"sys_platform": "darwin", "platform_machine": "x86_64"}
    windows = version | {"sys_platform": "win32", "platform_machine": "AMD64"}
    for lines in (
        PROJECT["dependencies"],
        (ROOT / "requirements/run.txt").read_text().splitlines(),
    ):
        assert list(parse(lines, mac)["numba"].filter(["0.62.1", "0.63.0", "0.68.1"])) == ["0.62.1"]
        assert "snakemake" in parse(lines, mac) and "snakemake" not in parse(lines, windows)


def test_every_import_is_declared():
    imported = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    # llvmlite is numba's own back end, and numba fixes its version.
    foreign = imported - sys.stdlib_module_names - {"lpp_gplvm", "llvmlite"}
    assert {canonicalize_name(providers[name][0]) for name in foreign} <= set(declared("peers"))


def test_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == lpp_gplvm.__version__
