"""Tables for a paper: booktabs rules, and names that stay text."""

import re

import pandas as pd

_ESCAPES = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be taken for arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def escape(text: str) -> str:
    """Return LaTeX that prints `text`, on one line."""
    return re.sub(r"\s+", " ", text).translate(str.maketrans(_ESCAPES))


def to_latex(table: pd.DataFrame) -> str:
    """Return a ``tabular``, with numbers set right and to one precision per column."""
    table = table.convert_dtypes()
    columns = [_cells(table[name]) for name in table]
    rows = [" & ".join(row) + r" \\" for row in zip(*columns, strict=True)]
    header = " & ".join(map(escape, table.columns)) + r" \\"
    alignment = "".join("r" if dtype.kind in "if" else "l" for dtype in table.dtypes)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([r"% Needs \usepackage{booktabs}", *lines, r"\bottomrule", "\\end{tabular}\n"])


def _cells(column: pd.Series) -> list[str]:
    if column.dtype.kind not in "if":
        return ["" if pd.isna(value) else escape(str(value)) for value in column]
    decimals = 0 if column.dtype.kind == "i" else 3 if (column.abs() <= 1).all() else 1
    return ["" if pd.isna(v) else f"{v:z.{decimals}f}".replace("-", "$-$") for v in column]
