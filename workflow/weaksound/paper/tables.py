"""The tables of results."""

from pathlib import Path

from weaksound.core.seeds import derive_rng
from weaksound.core.storage import write_text
from weaksound.evaluation.bootstrap import bootstrap
from weaksound.evaluation.results import read_decisions, read_summaries, write_results
from weaksound.paper.claims import BARELY, claims_table
from weaksound.paper.pages import page


def aggregate(summaries: list[Path], *, table: list[Path]) -> None:
    """Write a row per run."""
    write_results(table, read_summaries(summaries))


def intervals(
    predictions: list[Path],
    summaries: list[Path],
    paired_on: list[str],
    seed: int,
    *,
    cells: list[Path],
    differences: list[Path],
) -> None:
    """Put intervals on accuracies, and on the differences between models."""
    rng = derive_rng(seed, "bootstrap")
    decisions = read_decisions(predictions, summaries)
    of_cells, of_pairs = bootstrap(decisions, paired_on=paired_on, rng=rng)
    write_results(cells, of_cells)
    write_results(differences, of_pairs)


def claims(
    predictions: list[Path],
    summaries: list[Path],
    registered: dict[str, str],
    corpus: str,
    seed: int,
    *,
    table: list[Path],
    html: Path,
) -> None:
    """Test each finding of the paper. `registered` gives the model behind each variant."""
    decisions = read_decisions(predictions, summaries) if predictions else None
    runs = read_summaries(summaries) if summaries else None
    verdicts = claims_table(decisions, runs, registered, derive_rng(seed, "bootstrap"))
    write_results(table, verdicts)
    about = (
        "Each row is the accuracy of a cell less that of its baseline, in points: as published "
        f"for NAR, and as measured on {corpus}, with a paired 95% interval. A lead holds if the "
        f"whole interval is above 0. 'Barely' holds if all of it is within {BARELY} points of 0. "
        "A contrast with a run that had not converged is unresolved."
    )
    sections = {"How to read this": about, "The findings of Meire et al. (2019)": verdicts}
    write_text(html, page(corpus, sections))
