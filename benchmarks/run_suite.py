"""Measure the detector on every kind of data that it serves, and print one table.

    python benchmarks/run_suite.py CORPORA SCRATCH --save before.csv
    python benchmarks/run_suite.py CORPORA SCRATCH --against before.csv --set SHRINKAGE=3

CORPORA has a folder for each of dcase2016, esc10, finch, drums, lung, nips4bplus and turaco.
SCRATCH keeps the mixed audio, the features and the timing networks, so only the first run is slow.
A third of the classes and the test parts are kept for --final, which must tune nothing.
"""

import argparse
import sys
import time
from ast import literal_eval
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import pandas as pd

from suite import from_labels, searches
from suite.bench import Bench, Figures
from suite.kept import Kept
from suite.recordings import Trial
from suite.subject import Subject
from suite.table import summary

ROWS: dict[str, tuple[Callable[[Bench], Figures], int]] = {
    "finch": (from_labels.finch, 1),
    "drums": (from_labels.drums, 3),
    "lung": (from_labels.lung, 3),
    "nips4bplus": (from_labels.nips4bplus, 3),
    "turaco": (from_labels.turaco, 6),
    "esc10": (from_labels.esc10, 3),
    "overlaid": (from_labels.overlaid, 3),
    "field": (from_labels.field, 8),
    "narrow": (from_labels.narrow, 6),
    "steady": (from_labels.steady, 4),
    "search_season": (searches.search_season, 6),
    "search_nips4bplus": (searches.search_nips4bplus, 3),
    "search_turaco": (searches.search_turaco, 6),
}
"""Each with its usual number of seeds."""
_FEATURES = {"mil": "modulation", "pretrained": "embedding"}


def subject_of(options: argparse.Namespace) -> Subject:
    """Import the library that is to be measured, with any constants that are set."""
    networks = options.scratch / "networks"
    if options.release:
        sys.path.insert(0, str(options.release / "workflow"))
        from suite.releases import Release

        return Release(networks)
    from suite.today import Today

    tuning = import_module("weaksound.detector.tuning")
    for setting in options.set:
        name, _, value = setting.partition("=")
        if not hasattr(tuning, name):
            raise SystemExit(f"--set: {tuning.__name__} has no constant {name}")
        setattr(tuning, name, literal_eval(value))
    return Today(networks, options.layers)


def runs(options: argparse.Namespace) -> Iterator[tuple[str, str, int, float]]:
    """Yield each figure with its row, its name and its seed."""
    subject, version = subject_of(options), options.release.name if options.release else "today"
    if options.layers is not None:
        version += f"_layers{options.layers}"
    kept = Kept(options.scratch / version, subject, _FEATURES[options.model])
    for name in options.rows:
        (measure, usual_seeds), start = ROWS[name], time.process_time()
        for seed in range(options.seeds or usual_seeds):
            trial = Trial(options.corpora.resolve(), options.scratch.resolve(), options.final, seed)
            figures = measure(Bench(subject, kept, trial, timing=not options.coarse))
            yield from ((name, figure, seed, value) for figure, value in figures.items())
        print(f"{name}: {time.process_time() - start:.0f} CPU-seconds", file=sys.stderr)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seeds", type=int, help="how many, for every row")
    parser.add_argument("--model", choices=_FEATURES, default="mil")
    parser.add_argument("--layers", type=int, help="today's pretrained.layers")
    parser.add_argument(
        "--coarse", action="store_true", help="give events the times of their steps"
    )
    parser.add_argument("--final", action="store_true", help="measure on the part that is kept")
    parser.add_argument("--set", nargs="+", default=[], metavar="CONSTANT=VALUE")
    parser.add_argument("--release", type=Path, help="a checkout of f7c5354 or 3ce324e to measure")
    parser.add_argument("--save", type=Path, help="write every seed's figures as CSV")
    parser.add_argument("--against", type=Path, help="compare with what --save wrote")
    options = parser.parse_args()
    figures = pd.DataFrame(runs(options), columns=["row", "figure", "seed", "value"])
    if options.save:
        figures.to_csv(options.save, index=False)
    print(summary(figures, pd.read_csv(options.against) if options.against else None))


if __name__ == "__main__":
    main()
