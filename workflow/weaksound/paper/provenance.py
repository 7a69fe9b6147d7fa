"""The report's pages of tables, run times, settings and versions."""

import json
from pathlib import Path
from typing import Any

from weaksound.core.storage import write_text
from weaksound.core.tables import read_table
from weaksound.evaluation.results import write_results
from weaksound.paper.pages import cost_table, page, versions


def describe_study(
    title: str,
    settings: dict[str, Any],
    corpus: Path,
    results: list[Path],
    benchmarks: str,
    *,
    tables: Path,
    provenance: Path,
    costs: list[Path],
) -> None:
    """Write a page of the `results` tables, and one of how they were made."""
    write_text(tables, page(title, {path.name: read_table(path) for path in results}))
    times = cost_table(Path(benchmarks))
    write_results(costs, times)
    sections = {
        "Run times": times,
        "Package versions": versions(),
        "Corpus": json.loads(corpus.read_bytes()),
        "Settings": settings,
    }
    write_text(provenance, page(title, sections))
