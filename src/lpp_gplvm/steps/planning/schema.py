"""The schema of config.yaml. Unknown keys and names are errors."""

import difflib
import re
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from lpp_gplvm.data.sources import SOURCES
from lpp_gplvm.evaluation.vocabulary import BASELINES, MEASURES

# Targets that exist whatever the configuration says.
EXAMPLES_AND_CLAIMS = (
    *("regression", "projection", "targets"),
    *("relevance", "dynamics", "generation", "kernel_choice"),
    *("claims", "local_structure", "cost", "new_samples"),
)
_RULES = (
    *("download", "read", "preprocess", "train", "train_other", "evaluate", "gather"),
    *("layouts", "decode", "regress", "project", "page", "placement"),
    *("default", "everything", "figures", "redraw", "reference", "check"),
)


def _require(names: Iterable[str], known: Collection[str], where: str) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known)}"
            raise ValueError(f"{where} {name!r} is unknown; {hint}".strip())


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(
            f"{name!r} names files, so use letters, digits and _; `title` takes any text"
        )
    return name


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(map(str, items))) < len(items):
        raise ValueError("an entry is listed twice")
    return items


def _typed(value: Any) -> Any:
    """YAML reads 1e-3 as text, and `--config` passes every nested value as text."""
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*)?([eE][+-]?\d+)?", value):
        return int(value) if value.lstrip("-").isdigit() else float(value)
    return {"true": True, "false": False}.get(value, value) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _measure(name: str) -> str:
    _require([name], MEASURES, "measure")
    return name


def _folder(path: str) -> str:
    if "{" in path or "}" in path:
        raise ValueError("Snakemake reads braces in a path as a wildcard")
    return path


Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[
    list[str], BeforeValidator(_listed), AfterValidator(_distinct), Field(min_length=1)
]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Value = Annotated[Any, BeforeValidator(_typed)]
Bounds = Annotated[list[Annotated[float | str, BeforeValidator(_typed)]], BeforeValidator(_listed)]
MeasureName = Annotated[str, AfterValidator(_measure)]
Location = Annotated[str, Field(min_length=1), AfterValidator(_folder)]
DottedName = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Rows = Annotated[int, Field(ge=5)]
Seeds = Annotated[
    list[NonNegativeInt], BeforeValidator(_listed), AfterValidator(_distinct), Field(min_length=1)
]
# The figures of an experiment's scores, each with the function in `plots` that draws it.
SCORE_FIGURES = {
    **{name: f"curves:{name}" for name in ("accuracy", "recall", "sweep", "coverage")},
    **{"dots": "intervals:dots", "calibration": "calibration:calibration"},
}
_MAP_FIGURES = ("maps", "gallery", "convergence", "manifold")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            _require(map(str, given), cls.model_fields, "the key")
        return given


class Drawing(Section):
    """How rows are drawn. A data set sets these; an experiment may override or sweep them."""

    train: Rows | None = None
    test: NonNegativeInt = 1000
    per_class: PositiveInt | None = None
    without: str | None = None
    hide: Share = 0.0
    components: PositiveInt | None = None


class DataSet(Drawing):
    title: str | None = None
    source: str | None = None
    file: Location | None = None
    published: bool = False
    development: bool = False
    repeats: PositiveInt | None = None
    scale: Literal["columns", "global"] | None = None
    image_shape: tuple[PositiveInt, PositiveInt] | None = None
    label: str | None = None
    id: str | None = None
    drop: Texts = []
    features: Texts | None = None
    counts: bool = False
    layer: str | None = None
    sheet: str | None = None
    header: bool | None = None
    header_rows: PositiveInt | None = None
    missing: Texts | None = None
    transpose: bool = False
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.source is None) == (self.file is None):
            raise ValueError("give either `file` or `source`")
        if self.source is not None:
            _require([self.source], SOURCES, "source")
            if misplaced := self.model_fields_set & {*READER_KEYS, "image_shape", "counts"}:
                raise ValueError(f"`{min(misplaced)}` applies only to a `file`")
        return self


READER_KEYS = (
    *("label", "id", "drop", "features", "missing", "transpose", "layer"),
    *("sheet", "header", "header_rows", "decimal", "encoding"),
)


class Method(Section):
    title: str | None = None
    color: Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")] | None = None
    estimator: DottedName
    params: dict[str, Value] = {}
    before: list[DottedName] = []
    choose_gamma: bool = False
    threads: PositiveInt = 1

    @property
    def is_saved(self) -> bool:
        """Whether the fit is one of this library's models on the data as they are."""
        return self.estimator.startswith("lpp_gplvm.") and not self.before

    @property
    def decodes(self) -> bool:
        return self.is_saved and self.estimator.endswith("GPLVM")


class Sweep(Section):
    parameter: str
    values: Annotated[list[Value], AfterValidator(_distinct), Field(min_length=1)]
    title: str | None = None
    categorical: bool = False


class Experiment(Drawing):
    title: str | None = None
    description: str = ""
    kind: Literal["scores", "placement", "decoding", "imputation", "calibration", "novelty"] = (
        "scores"
    )
    datasets: Names
    methods: Names
    seeds: Seeds | None = None
    repeats: PositiveInt | None = None
    together: bool = False
    against: str | None = None
    params: dict[str, Value] = {}
    sweep: Sweep | None = None
    gaps: Annotated[Share, Field(gt=0)] = 0.5
    measures: Annotated[list[MeasureName], Field(min_length=1)] = [
        *("errors", "held_out_accuracy", "recall", "trustworthiness", "continuity"),
        *("area", "global", "seconds"),
    ]
    figures: list[str] = []
    page: str | None = None

    @model_validator(mode="after")
    def _figures_suit_it(self) -> Self:
        _require(self.figures, [*SCORE_FIGURES, *_MAP_FIGURES], "figure")
        if self.against:
            _require([self.against], self.methods, "against: the experiment's method")
        allowed = {"sweep", *_MAP_FIGURES} if self.sweep else None
        for figure in self.figures:
            if (figure not in allowed) if allowed else figure == "sweep":
                raise ValueError(f"the figure {figure!r} needs {'no' if allowed else 'a'} `sweep`")
        return self


class Contender(Section):
    method: str
    control: str


class Claims(Section):
    datasets: Names
    seed_multiple: PositiveInt
    reconstruction: Contender
    extension: Contender
    linear: str
    plain: str
    back_constrained: str

    @property
    def methods(self) -> list[str]:
        pairs = (self.reconstruction, self.extension)
        names = [name for pair in pairs for name in (pair.control, pair.method)]
        return list(dict.fromkeys([self.linear, self.plain, self.back_constrained, *names]))


class Goal(Section):
    experiment: str
    measure: MeasureName
    method: str = "lpp_gplvm"
    at_most: Bounds = []
    below: Bounds = []
    at_least: Bounds = []
    above: Bounds = []
    margin: float = 0.0
    datasets: Texts = []
    by: Literal["median", "mean", "pooled"] = "median"

    @property
    def bounds(self) -> list[float | str]:
        return [*self.at_most, *self.below, *self.at_least, *self.above]


class Scoring(Section):
    k: Annotated[list[PositiveInt], AfterValidator(lambda ks: sorted({1, *ks}))]
    neighborhood: PositiveInt
    sample: PositiveInt


class Regression(Section):
    single: tuple[PositiveFloat, PositiveFloat]
    panel: Annotated[list[tuple[PositiveFloat, PositiveFloat]], Field(min_length=1)]


class Style(Section):
    font_size: PositiveFloat
    dpi: PositiveInt


class Download(Section):
    timeout: PositiveFloat
    attempts: PositiveInt
    addresses: dict[str, str] = {}


class Suites(Section):
    default: Names
    demo: Names
    everything: Names


class Reference(Section):
    folder: Location
    include: Names
    figures: list[str]


class Check(Section):
    experiment: str
    deviations: PositiveFloat
    floor: PositiveFloat


class Settings(Section):
    output: Location
    mirrors: Texts
    download: Download
    seeds: Seeds
    scoring: Scoring
    style: Style
    datasets: dict[Name, DataSet]
    methods: dict[Name, Method]
    experiments: dict[Name, Experiment]
    claims: Claims
    goals: list[Goal]
    regression: Regression
    suites: Suites
    reference: Reference
    check: Check

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        taken = (set(self.experiments) & {*_RULES, *EXAMPLES_AND_CLAIMS}) | (
            set(self.methods) & set(BASELINES)
        )
        taken |= {it for it in self.experiments if it.startswith(("plot_", "tabulate_"))}
        if taken:
            raise ValueError(f"the name {min(taken)!r} is reserved")
        for name, experiment in self.experiments.items():
            self._check_experiment(experiment, f"experiments.{name}:")
        _require(self.claims.datasets, self.datasets, "claims: data set")
        _require(self.claims.methods, self.methods, "claims: method")
        for goal in self.goals:
            _require(
                [goal.experiment], [*self.experiments, "claims", "placement"], "goals: experiment"
            )
            names = [goal.method, *(bound for bound in goal.bounds if isinstance(bound, str))]
            _require(names, [*self.methods, *BASELINES], "goals: method")
            _require(goal.datasets, self.datasets, "goals: data set")
            if not goal.bounds:
                raise ValueError("goals: each needs at_most, below, at_least or above")
        targets = [*self.experiments, *EXAMPLES_AND_CLAIMS]
        for suite, members in self.suites:
            _require(members, targets, f"suites.{suite}: target")
        _require(self.reference.include, [*targets, *Suites.model_fields], "reference.include:")
        _require([self.check.experiment], self.experiments, "check: experiment")
        _require(self.download.addresses, SOURCES, "download.addresses: source")
        return self

    def _check_experiment(self, experiment: Experiment, where: str) -> None:
        _require(experiment.datasets, self.datasets, f"{where} data set")
        generative = [experiment.page] if experiment.page else []
        _require([*experiment.methods, *generative], self.methods, f"{where} method")
        if experiment.kind != "scores" or "manifold" in experiment.figures:
            generative += experiment.methods
        for name in generative:
            if not self.methods[name].decodes:
                raise ValueError(f"{where} {name!r} must be one of this library's GP-LVMs")
