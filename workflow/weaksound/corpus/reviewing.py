"""Joining verdicts to the recordings that they are about."""

import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError, some_of
from weaksound.corpus.listing import Listing
from weaksound.labels.facts import VERDICT_SECONDS, Fact, Verdict
from weaksound.labels.matching import FileFinder

logger = logging.getLogger(__name__)


def with_verdicts(listing: Listing, root: Path, rows: list[Fact], *, skip: bool) -> Listing:
    """Return the listing with the verdicts in `rows`, which are on its own classes."""
    used = {entry.path for entry in listing.entries}
    about = by_recording(rows_by_path(rows, root, used, skip=skip), listing.classes)
    entries = [replace(entry, verdicts=about.get(entry.path, ())) for entry in listing.entries]
    return replace(listing, entries=entries)


def rows_by_path(
    rows: list[Fact], root: Path, used: Collection[str], *, skip: bool
) -> list[tuple[str, Fact]]:
    """Return the rows that are about the `used` files below `root`, each after its file's path.

    A row that names no file there is a fault, unless it may be skipped.
    """
    if not rows:
        return []
    root, placed, faults, unused = root.expanduser(), [], list[str](), list[str]()
    finder = FileFinder(find_audio(root), root)
    for row, paths in zip(rows, finder.find_all(rows), strict=True):
        if len(paths) != 1:
            is_skipped = skip and not paths
            (unused if is_skipped else faults).append(finder.fault(row, paths))
        elif paths[0] in used:
            placed.append((paths[0], row))
        else:
            unused.append(
                f"{row.source}: the corpus leaves out {paths[0]}; to learn from such files, "
                "also name their folder as archive"
            )
    if faults:
        raise InputError(f"Correct or remove these verdicts.{some_of(faults)}")
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    return placed


def by_recording(
    placed: list[tuple[str, Fact]], classes: list[str]
) -> dict[str, tuple[Verdict, ...]]:
    """Return each recording's verdicts, spelt as `classes` are, and name those that conflict.

    Of two on one moment, the later counts.
    """
    spelt = {name.casefold(): name for name in classes}
    about: dict[str, list[tuple[Verdict, str]]] = defaultdict(list)
    unused = []
    for path, row in placed:
        (verdict,) = row.verdicts
        if label := spelt.get(verdict.label.casefold()):
            about[path].append((verdict._replace(label=label), row.source))
        else:
            unused.append(f"{row.source}: '{verdict.label}' is none of the classes")
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    if conflicts := [conflict for own in about.values() for conflict in _conflicts(own)]:
        logger.warning("These verdicts conflict; correct one of each:%s", some_of(conflicts, 10))
    return {path: _latest(own) for path, own in about.items()}


def _latest(rows: list[tuple[Verdict, str]]) -> tuple[Verdict, ...]:
    """Return the last of one recording's verdicts on each class and moment."""
    by_moment = {(verdict.label, verdict.seconds): verdict for verdict, _ in rows}
    return tuple(sorted(by_moment.values()))


def _conflicts(rows: list[tuple[Verdict, str]]) -> list[str]:
    """Name the rows about one recording that say both yes and no of the same sound."""
    conflicts = []
    in_order = sorted(rows, key=lambda row: (row[0].label, row[0].seconds))
    for (first, first_source), (second, second_source) in pairwise(in_order):
        if first.label != second.label or first.present == second.present:
            continue
        both = f"{first_source} and {second_source} disagree on '{first.label}'"
        if first.seconds == second.seconds:
            conflicts.append(f"{both} at {first.seconds:g} s; the later row counts")
        elif second.onset - first.offset < VERDICT_SECONDS:
            conflicts.append(f"{both} at {first.seconds:g} and {second.seconds:g} s; both count")
    return conflicts
