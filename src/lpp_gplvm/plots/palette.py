"""Colours that readers with a colour-vision deficiency can tell apart."""

# Okabe and Ito's colours, less their yellow and black.
_FEW = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
# Petroff's ten (arXiv:2107.02270), as Matplotlib ships them.
_MANY = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
UNLABELLED = "#444444"


def colors(count: int) -> list[str]:
    """A colour for each of `count` classes; past ten they repeat."""
    palette = _FEW if count <= len(_FEW) else _MANY
    return [palette[index % len(palette)] for index in range(count)]
