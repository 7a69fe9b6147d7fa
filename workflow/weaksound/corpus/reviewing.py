"""Joining verdicts to a corpus's recordings. They never add a recording or a class."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from weaksound.core.errors import InputError, some_of
from weaksound.core.section import suggest
from weaksound.corpus.discover import find_audio
from weaksound.corpus.listing import Listing
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.tables.facts import Verdict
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
    about: dict[str, dict[tuple[str, float], bool]] = defaultdict(dict)
    faults, unused = list[str](), list[str]()
    matches = FileFinder(find_audio(root), root).find_all([row.names for row in facts.rows])
    for row, paths in zip(facts.rows, matches, strict=True):
        ((label, seconds, present),) = row.verdicts
        if len(paths) != 1:
            cause = f"could be {' or '.join(paths[:2])}" if paths else f"is not in {root}"
            skips = settings.bad_files == "skip" and not paths
            (unused if skips else faults).append(f"{row.source}: '{row.names[0]}' {cause}")
        elif label.casefold() not in classes and not settings.classes:
            faults.append(f"{row.source}: '{label}' is no class; {suggest(label, listing.classes)}")
        elif label.casefold() not in classes or paths[0] not in used:
            unused.append(f"{row.source}: the corpus leaves out its class or its recording")
        else:
            about[paths[0]][classes[label.casefold()], seconds] = present
    if faults:
        raise InputError(f"Correct or remove these verdicts.{some_of(faults)}")
    for note in facts.notes:
        logger.warning("%s", note)
    if unused:
        logger.warning("Not using %d verdicts:%s", len(unused), some_of(unused, 10))
    entries = [
        replace(
            e, verdicts=tuple(Verdict(*at, heard) for at, heard in sorted(about[e.path].items()))
        )
        for e in listing.entries
    ]
    return replace(listing, entries=entries)
