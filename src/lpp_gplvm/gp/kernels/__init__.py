"""Covariance functions. They are immutable, combine with `+` and `*`, and chain their gradients."""

from lpp_gplvm.gp.kernels.base import Constant, Gradients, Kernel, Product, Sum, White
from lpp_gplvm.gp.kernels.columnwise import RBF, Linear, Matern, Periodic, RationalQuadratic

__all__ = [
    "RBF",
    "Constant",
    "Gradients",
    "Kernel",
    "Linear",
    "Matern",
    "Periodic",
    "Product",
    "RationalQuadratic",
    "Sum",
    "White",
]
