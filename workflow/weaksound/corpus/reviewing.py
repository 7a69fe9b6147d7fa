"""Joining verdicts to a corpus's recordings. They never add a recording or a class."""

import logging
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from weaksound.core.errors import InputError, some_of
from weaksound.core.section import suggest
from weaksound.corpus.discover import find_audio
from weaksound.corpus.listing import Listing
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.tables.facts import VERDICT_SECONDS, Verdict
from weaksound.corpus.tables.matching import FileFinder
from weaksound.corpus.tables.verdicts import read_verdicts

logger = logging.getLogger(__name__)


def with_verdicts(listing: Listing, root: Path, settings: CorpusSettings) -> Listing:
    """Return the listing with the entry's verdicts. Of two on one moment, the later counts."""
    if not settings.verdicts:
        return listing
    facts, root = read_verdicts(Path(settings.verdicts).expanduser()), root.expanduser()
    classes = {name.casefold(): name for name in listing.classes}
    used = {entry.path for entry in listing.entries}
    about: dict[str, list[tuple[Verdict, str]]] = defaultdict(list)
    faults, unused = list[str](), list[str]()
    matches = FileFinder(find_audio(root), root).find_all([row.names for row in facts.rows])
    for row, paths in zip(facts.rows, matches, strict=True):
        (verdict,) = row.verdicts
        label = verdict.label
        if len(paths) != 1:
            cause = f"could be {' or '.join(paths[:2])}" if paths else f"is not in {root}"
            skips = settings.bad_files == "skip" and not paths
            (unused if skips else faults).append(f"{row.source}: '{row.names[0]}' {cause}")
        elif label.casefold() not in classes and not settings.classes:
            faults.append(f"{row.source}: '{label}' is no class; {suggest(label, listing.classes)}")
        elif label.casefold() not in classes or paths[0] not in used:
            unused.append(f"{row.source}: the corpus leaves out its class or its recording")
        else:
            about[paths[0]].append((verdict._replace(label=classes[label.casefold()]), row.source))
    if faults:
        raise InputError(f"Correct or remove these verdicts.{some_of(faults)}")
    for note in facts.notes:
        logger.warning("%s", note)
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    if conflicts := [conflict for own in about.values() for conflict in _conflicts(own)]:
        logger.warning("These verdicts conflict; correct one of each:%s", some_of(conflicts, 10))
    entries = [replace(e, verdicts=_latest(about[e.path])) for e in listing.entries]
    return replace(listing, entries=entries)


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
