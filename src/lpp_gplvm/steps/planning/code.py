"""Hashes of the code that a job runs. As a rule's `params`, they rerun it when that changes."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import lpp_gplvm

PACKAGE = Path(lpp_gplvm.__file__).parent
MODELS = ("gp", "locality", "fit", "predict", "models")
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")
_TRAINING_MODULES = ("training", "fitted", "scores", "neighborhoods", "distances")
_SOURCE_SUFFIXES = (".py", ".js", ".css", ".html")
_version = cache(version)


@cache
def source_hash(*parts: str, libraries: tuple[str, ...] = ()) -> str:
    """A hash of this package's folders or files, and of the libraries' versions."""
    tops = [top for part in parts for top in PACKAGE.glob(part)]
    paths = [path for top in tops for path in (top, *top.rglob("*"))]
    return _digest(paths, *map(_version, _NUMERICAL_LIBRARIES + libraries))


@cache
def estimator_hash(*names: str) -> str:
    """A hash of all that fits these estimators, be they ours, a library's or the user's own."""
    packages = {name.partition(".")[0] for name in names}
    training = ("steps/train.py", *(f"evaluation/{name}.py" for name in _TRAINING_MODULES))
    paths: list[Path] = []
    for spec in map(find_spec, sorted(packages - {"lpp_gplvm", "sklearn"})):
        if spec and spec.submodule_search_locations:
            paths += (
                it for top in spec.submodule_search_locations for it in Path(top).rglob("*.py")
            )
        elif spec and spec.origin:
            paths += Path(spec.origin).parent.glob("*.py")  # A lone file may import its neighbours.
    return _digest(paths, source_hash(*training, *(MODELS if "lpp_gplvm" in packages else ())))


def _digest(paths: Iterable[Path], *texts: str) -> str:
    digest = hashlib.sha256(" ".join(texts).encode())
    for path in sorted(
        path for path in paths if path.suffix in _SOURCE_SUFFIXES and path.is_file()
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
