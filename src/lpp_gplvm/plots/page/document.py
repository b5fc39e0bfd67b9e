"""The finished page: joining its parts, saving it, and showing it in a notebook."""

import html
import os
import re
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import jinja2

from lpp_gplvm.files import atomic_path

_ASSETS = files("lpp_gplvm.plots.page")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_FRAME_HEIGHT = 680


@dataclass(frozen=True)
class Page:
    """An interactive map in one HTML document that needs no network.

    As the last value of a notebook's cell, it shows there, and is then part of the notebook's file.

    Attributes
    ----------
    html : str
        The document.
    contents : str
        What the document contains of your data. Read it before you share the page.
    """

    html: str = field(repr=False)
    contents: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page.

        Parameters
        ----------
        path : str or path-like
            The file to write, whole or not at all.
        """
        with atomic_path(path) as scratch:
            scratch.write_bytes(self.html.encode("utf-8", "replace"))

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Interactive map" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {_FRAME_HEIGHT}px; border: 1px solid #ddd" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def assemble(content: dict[str, Any], blobs: list[str], n_early: int, contents: str) -> Page:
    """The first `n_early` blobs come before the script, so that the map shows before the rest."""
    template = jinja2.Template((_ASSETS / "page.html").read_text("utf-8"), autoescape=True)
    document = template.render(
        content=content,
        contents=contents,
        blobs=blobs,
        n_early=n_early,
        style=(_ASSETS / "page.css").read_text("utf-8"),
        script="".join(_joined("main.js", {}).values()),
    )
    return Page(document, contents)


def _joined(name: str, sources: dict[str, str]) -> dict[str, str]:
    """Add a module after those that it imports, as one file cannot import another inside it."""
    if name not in sources:
        source = (_ASSETS / "scripts" / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            _joined(imported, sources)
        sources[name] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)
    return sources
