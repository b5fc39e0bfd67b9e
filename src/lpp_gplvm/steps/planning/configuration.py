"""Reading the configuration: the defaults, with the user's settings merged over them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from lpp_gplvm.steps.planning.schema import Settings


def load_settings(defaults: str | Path, given: Mapping[str, Any]) -> Settings:
    """A workflow that imports this one as a module passes only its own keys, hence the merge."""
    loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
    try:
        return Settings.model_validate(merge(yaml.load(Path(defaults).read_bytes(), loader), given))
    except ValidationError as error:
        raise ValueError(f"Error in the configuration: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    problems = [
        (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
        for problem in error.errors()
    ]
    return "; ".join(f"{where}: {what}" if where else what for where, what in problems)


def merge(base: Any, over: Any) -> Any:
    """Mappings merge key by key and anything else is replaced, as in Snakemake's own merging."""
    if isinstance(base, Mapping) and isinstance(over, Mapping):
        return {**base, **{key: merge(base.get(key), value) for key, value in over.items()}}
    return over
