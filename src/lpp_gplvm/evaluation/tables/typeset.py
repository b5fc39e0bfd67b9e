"""A table as LaTeX and as HTML, in which all text stays text."""

import html
from dataclasses import dataclass, field

import pandas as pd

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # A row that starts with one of these would be read as an option of the \\ before it.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        **{"±": r"$\pm$", "≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$", "–": "--", "†": r"\dag{}"},
        **{"‡": r"\ddag{}", "§": r"\S{}", "β": r"$\beta$", "σ": r"$\sigma$", "θ": r"$\theta$"},
        **{digit: f"$_{index}$" for index, digit in enumerate("₀₁₂₃")},
    }
)
_CSS = (
    ".results{border-collapse:collapse;font:13px sans-serif;margin:8px 0}"
    ".results th,.results td{padding:3px 10px;text-align:left;vertical-align:top}"
    ".results thead{border-bottom:2px solid #333}.results tbody tr{border-bottom:1px solid #ddd}"
)
_LONG_TEXT = 45


@dataclass(frozen=True)
class Table:
    """`numbers` is for programs, at full precision; `shown` is the same for people, as text."""

    numbers: pd.DataFrame
    shown: pd.DataFrame
    notes: list[str] = field(default_factory=list)


def escape_latex(text: object) -> str:
    return " ".join(str(text).split()).translate(_LATEX)


def to_latex(table: Table, title: str) -> str:
    def line(cells: list[object]) -> str:
        return " & ".join(map(escape_latex, cells)) + r" \\"

    widths = table.shown.astype(str).map(len).max()
    columns = "".join(
        r">{\raggedright\arraybackslash}p{6cm}" if width > _LONG_TEXT else "l" for width in widths
    )
    lines = [
        r"% Needs \usepackage{array,booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape_latex(' '.join([f'{title}.', *table.notes]))}}}",
        r"\footnotesize",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        line(list(table.shown.columns)),
        r"\midrule",
        *(line(list(row)) for row in table.shown.itertuples(index=False)),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def to_html(table: Table, title: str) -> str:
    """A fragment that the report embeds, and that a browser also opens on its own."""
    body = table.shown.to_html(index=False, border=0, classes="results", escape=True)
    body = body.replace(" ± ", "&nbsp;±&nbsp;")
    text = (
        f"<style>{_CSS}</style>\n<p><b>{html.escape(title)}</b></p>\n{body}\n"
        f"<p>{html.escape(' '.join(table.notes))}</p>\n"
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()


def number(value: float, decimals: int, sign: str = "-") -> str:
    """The value as text with this many decimals. With 0, a fraction still gets one."""
    if pd.isna(value):
        return "–"
    return f"{value:{sign}.{decimals or int(value != round(value))}f}".replace("-", "−")


def without_repeats(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Blank each of the leading `columns` where it and those before it repeat the row above."""
    repeats = (frame[columns] == frame[columns].shift()).cummin(axis=1)
    return frame.assign(**frame[columns].mask(repeats, ""))
