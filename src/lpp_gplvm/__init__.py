"""Gaussian process latent variable models that keep neighbours together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lpp_gplvm.version import __version__ as __version__

if TYPE_CHECKING:
    from lpp_gplvm.models.back_constrained import BackConstrainedGPLVM
    from lpp_gplvm.models.bayesian import BayesianGPLVM
    from lpp_gplvm.models.denoiser import Denoiser
    from lpp_gplvm.models.gplvm import GPLVM
    from lpp_gplvm.models.loading import load
    from lpp_gplvm.models.lpp import LPP
    from lpp_gplvm.models.lpp_gplvm import LPPGPLVM
    from lpp_gplvm.models.ppca import PPCA
    from lpp_gplvm.models.regression import GPRegression
    from lpp_gplvm.models.single_cell import embed

__all__ = [
    "GPLVM",
    "LPP",
    "LPPGPLVM",
    "PPCA",
    "BackConstrainedGPLVM",
    "BayesianGPLVM",
    "Denoiser",
    "GPRegression",
    "embed",
    "load",
]

# Names load on first use, so that `--help` and workflow planning skip numba and scikit-learn.
_MODULE_OF = {
    "BackConstrainedGPLVM": "back_constrained",
    "BayesianGPLVM": "bayesian",
    "Denoiser": "denoiser",
    "GPLVM": "gplvm",
    "GPRegression": "regression",
    "LPP": "lpp",
    "LPPGPLVM": "lpp_gplvm",
    "PPCA": "ppca",
    "embed": "single_cell",
    "load": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.models.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
