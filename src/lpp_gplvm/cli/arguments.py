"""The command's arguments."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from lpp_gplvm import __version__

PROGRAM = "lpp-gplvm"
_FORMATS = "a CSV, TSV, Excel, Parquet, NumPy, AnnData or 10x file, or a 10x folder"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Otherwise a code such as -1e30 is taken for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf$)")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: error: {message} (see {self.prog} --help)\n")


class _Once(argparse.Action):
    """An option that a second use would silently overrule."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        if getattr(options, self.dest) not in (None, value):
            parser.error(f"{flag} is given twice, but takes one name")
        setattr(options, self.dest, value)


class _Codes(argparse.Action):
    def __call__(self, parser: Any, options: Any, codes: Any, flag: str | None = None) -> None:
        options.missing = [*(options.missing or ()), *(codes or ["none"])]


def _at_least(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return parse


def _image_shape(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[x×,](\d+)", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not HEIGHTxWIDTH, such as 28x28")
    return int(match[1]), int(match[2])


def _add_table(parser: argparse.ArgumentParser, out: str, about_out: str) -> None:
    """What all commands that read a table have in common."""
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help=_FORMATS)
    add("--out", type=Path, required=True, metavar=out, help=about_out)
    add("--overwrite", action="store_true", help="replace existing output")
    for flag, summary in (
        ("--label", "classes, for colours and scores; never for fitting"),
        ("--id", "the rows' names (default: a column that tells them apart)"),
    ):
        add(flag, action=_Once, metavar="COLUMN", help=summary)
    add(
        "--missing",
        nargs="*",
        action=_Codes,
        metavar="CODE",
        help="numbers or words that stand for a missing value; none: all other numbers are data",
    )
    add("--transpose", action=argparse.BooleanOptionalAction, help="each column is a sample")
    add("--layer", action=_Once, metavar="NAME", help="of an .h5ad: X, raw, a layer or an obsm key")

    add = parser.add_argument_group("only for files that leave it open").add_argument
    add("--sheet", action=_Once, metavar="NAME", help="the workbook's sheet, or the .npz's array")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the table has a header")
    add("--header-rows", type=_at_least(1), metavar="N", help="of which the first has the names")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", default="utf-8", metavar="NAME", help="of a text file (default: utf-8)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog=PROGRAM,
        description="Map a table with a locality-preserving GP-LVM.",
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    fit = add_command("fit", "make a map of a table")
    _add_table(fit, "FOLDER", "for the model, embedding.csv, scores.csv, the figure and map.html")
    add = fit.add_argument
    for flag, summary in (
        ("--drop", "columns to leave out"),
        ("--features", "the columns to map (default: all that hold measurements)"),
        ("--batch", "columns with known effects, such as the donor, to keep out of the map"),
        ("--color", "further columns to colour the page by; they are no features"),
    ):
        add(flag, nargs="+", action="extend", metavar="COLUMN", help=summary)
    add(
        "--scale",
        choices=["columns", "global"],
        help="standardise each column (default), or keep one scale for all "
        "(default for images, principal components, counts, and AnnData, 10x and sparse files)",
    )
    add("--counts", action="store_true", help="even out the rows' totals, then take log(1 + x)")
    add(
        "--metric",
        choices=["euclidean", "cosine", "correlation", "manhattan"],
        default="euclidean",
        metavar="NAME",
        help="what makes rows neighbours: %(choices)s (default: %(default)s)",
    )
    add(
        "--time", metavar="COLUMN", help="when each row was recorded, for a smooth way over the map"
    )
    add("--sequence", metavar="COLUMN", help="with --time, the recording that each row belongs to")
    add("--image-shape", type=_image_shape, metavar="HxW", help="show each row as an image")
    add("--dimensions", type=_at_least(1), default=2, metavar="N", help="of the map (default: 2)")
    add("--seed", type=_at_least(0), default=0, metavar="N", help="(default: 0)")
    add("--max-iter", type=_at_least(1), metavar="N", help="optimiser steps (default: automatic)")

    transform = add_command("transform", "place new rows on a fitted map")
    impute = add_command("impute", "fill a table's missing cells")
    for command in (transform, impute):
        command.add_argument("model", type=Path, metavar="MODEL", help="the folder that fit wrote")
        _add_table(command, "FILE", "the CSV file to write")
    impute.add_argument(
        "--std", type=Path, metavar="FILE", help="a CSV file for each cell's standard deviation"
    )
    add_command("run", "run the packaged workflow here; all arguments go to Snakemake")
    return parser
