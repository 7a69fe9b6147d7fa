"""All that a corpus's tables say, gathered by recording."""

import logging
from collections import defaultdict
from pathlib import Path

from weaksound.core.errors import InputError, some_of
from weaksound.corpus.settings import CorpusSettings
from weaksound.corpus.tables.cells import spellings
from weaksound.corpus.tables.facts import Fact, Facts, ListedFile
from weaksound.corpus.tables.matching import FileFinder
from weaksound.corpus.tables.tags import read_tags
from weaksound.corpus.tables.timed import read_timed

logger = logging.getLogger(__name__)


def read_facts(settings: CorpusSettings, key: str) -> Facts:
    """Read the tables of the entry `key`, and spell each class in one way."""
    rows, notes = [], []
    for read, path in ((read_tags, settings.tags), (read_timed, settings.annotations)):
        if path:
            facts = read(Path(path).expanduser(), settings.columns, f"{key}.columns")
            rows += facts.rows
            notes += facts.notes
    spelt = spellings(name for row in rows for name in (*row.tags, *(s.label for s in row.spans)))
    for index, row in enumerate(rows):
        rows[index] = row._replace(
            tags=tuple(sorted({spelt[tag.casefold()] for tag in row.tags})),
            spans=tuple(span._replace(label=spelt[span.label.casefold()]) for span in row.spans),
        )
    return Facts(rows, notes)


def labelled_files(
    settings: CorpusSettings, key: str, files: list[str], root: Path
) -> list[ListedFile]:
    """Match the tables' rows to `files`, the paths below `root`, and return them by path."""
    facts = read_facts(settings, key)
    for note in facts.notes:
        logger.warning("%s", note)
    about: dict[str, list[Fact]] = defaultdict(list)
    faults: dict[str, None] = {}  # in order, and once each
    is_ambiguous = False
    matches = FileFinder(files, root).find_all([row.names for row in facts.rows])
    for row, paths in zip(facts.rows, matches, strict=True):
        if len(paths) == 1:
            about[paths[0]].append(row)
        else:
            cause = f"could be {' or '.join(paths[:2])}" if paths else f"is not in {root}"
            faults[f"{row.source}: '{row.names[0]}' {cause}"] = None
            is_ambiguous |= bool(paths)
    can_skip = about and not is_ambiguous
    if faults and not (can_skip and settings.bad_files == "skip"):
        fix = f", or set {key}.bad_files: skip" if can_skip else ""
        raise InputError(f"Correct or remove these rows{fix}.{some_of(list(faults))}")
    if faults:
        logger.warning("Leaving out %d rows:%s", len(faults), some_of(list(faults)))

    listed = [_merged(path, about[path]) for path in sorted(about)]
    if any(file.group for file in listed) and (loose := [f.path for f in listed if not f.group]):
        # Merged cells export like this, and guessing would put one site on both sides of a split.
        raise InputError(
            f"{settings.tags or settings.annotations}: {len(loose)} recordings have no group, "
            f"such as {loose[0]}; give every recording one, or none"
        )
    return listed


def _merged(path: str, rows: list[Fact]) -> ListedFile:
    def agreed(field: str) -> str:
        stating = [row for row in rows if getattr(row, field)]
        for row in stating:
            if getattr(row, field) != getattr(stating[0], field):
                raise InputError(f"{row.source}: {path} is in two {field}s; keep one")
        return getattr(stating[0], field) if stating else ""

    spans = sorted({span for row in rows for span in row.spans}, key=lambda s: (s.onset, *s))
    classes = {tag for row in rows for tag in row.tags} | {span.label for span in spans}
    return ListedFile(
        path,
        tuple(sorted(classes, key=str.casefold)),
        agreed("group"),
        agreed("fold"),
        spans=tuple(spans),
    )
