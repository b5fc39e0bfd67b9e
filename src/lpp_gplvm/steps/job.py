"""What a step is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lpp_gplvm.files import atomic_path


@dataclass(frozen=True)
class Job:
    """`settings` decide the result. `site` holds what does not, such as mirror folders."""

    settings: dict[str, Any]
    inputs: dict[str, str | list[str]]
    outputs: dict[str, str]
    threads: int
    site: dict[str, Any]

    def input(self, name: str) -> Path:
        (path,) = self.input_list(name)
        return path

    def input_list(self, name: str) -> list[Path]:
        paths = self.inputs.get(name, [])
        return [Path(paths)] if isinstance(paths, str) else [Path(path) for path in paths]

    def output(self, name: str) -> Path:
        return Path(self.outputs[name])


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
