"""The pages of the HTML report: tables, run times, settings and versions."""

import html
import json
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

_STYLE = (
    "body{font:14px sans-serif;margin:2em}table{border-collapse:collapse}"
    "td,th{padding:2px 12px;border-bottom:1px solid #ddd;text-align:right}"
)


def page(title: str, sections: dict[str, pd.DataFrame | dict[str, Any] | str]) -> str:
    """Return an HTML page with a table, a text or JSON under each heading. All is escaped."""
    parts = [f"<!doctype html><meta charset=utf-8><style>{_STYLE}</style>"]
    parts.append(f"<title>{html.escape(title)}</title><h1>{html.escape(title)}</h1>")
    for heading, content in sections.items():
        parts.append(f"<h2>{html.escape(heading)}</h2>")
        if isinstance(content, pd.DataFrame):
            # Counts stay whole numbers, also in a column with empty cells.
            cells = content.round(3).convert_dtypes().astype(object).fillna("")
            parts.append(cells.to_html(index=False, border=0))
        elif isinstance(content, str):
            parts.append(f"<p>{html.escape(content)}</p>")
        else:
            text = json.dumps(content, indent=2, ensure_ascii=False)
            parts.append(f"<pre>{html.escape(text)}</pre>")
    return "\n".join(parts)


def cost_table(benchmarks: Path) -> pd.DataFrame:
    """Sum up Snakemake's benchmark files by rule, and by model or kind of feature."""
    rows = []
    for path in sorted(benchmarks.rglob("*.tsv")):
        rule, *rest = path.relative_to(benchmarks).with_suffix("").parts
        of = rest[0] if rest and not re.fullmatch(r"fold\d+|final", rest[0]) else ""
        if rest[1:2] in (["scenes"], ["tagging"]):
            of += f" ({rest[1]})"
        measured = pd.read_csv(path, sep="\t", na_values="-").iloc[0]
        rows.append({"rule": rule, "of": of, **measured[["s", "max_rss"]]})
    by_rule = pd.DataFrame(rows, columns=["rule", "of", "s", "max_rss"]).groupby(["rule", "of"])
    table = by_rule.agg(
        jobs=("s", "size"),
        total_seconds=("s", "sum"),
        median_seconds=("s", "median"),
        max_seconds=("s", "max"),
        max_mb=("max_rss", "max"),
    )
    return table.round(1).reset_index()


def versions() -> pd.DataFrame:
    """Return the versions of Python, weaksound and the packages that it requires."""
    required = [line for line in metadata.requires("weaksound") or [] if "extra ==" not in line]
    names = ["weaksound", *(re.split(r"[^\w-]", line)[0] for line in required)]
    rows = [("python", platform.python_version()), *((n, metadata.version(n)) for n in names)]
    return pd.DataFrame(rows, columns=["package", "version"])
