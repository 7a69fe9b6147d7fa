"""All that a corpus's tables say, gathered by recording."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from weaksound.core.errors import InputError, some_of
from weaksound.corpus.settings import LEAST_GROUPS, CorpusSettings
from weaksound.labels.facts import Fact, Facts, ListedFile
from weaksound.labels.label import FOREVER, timed, unsure
from weaksound.labels.matching import FileFinder
from weaksound.labels.opening import open_tags, open_timed
from weaksound.labels.rows import facts_of

logger = logging.getLogger(__name__)


def read_facts(settings: CorpusSettings, key: str) -> Facts:
    """Read the tables of the entry `key`."""
    sheets, notes, columns = [], list[str](), settings.columns
    if settings.tags:
        sheets.append(open_tags(Path(settings.tags).expanduser(), columns))
    if settings.annotations:
        path, skip = Path(settings.annotations).expanduser(), settings.bad_files == "skip"
        sheets += open_timed(path, columns, notes, skip=skip)
    if not sheets:
        return Facts()
    facts = facts_of(sheets, columns, f"{key}.columns", settings.classes or [])
    return Facts(facts.rows, notes + facts.notes)


def labelled_files(
    settings: CorpusSettings, key: str, files: list[str], root: Path
) -> list[ListedFile]:
    """Match the tables' rows to `files`, the paths below `root`, and return them by path."""
    facts = read_facts(settings, key)
    for note in facts.notes:
        logger.warning("%s", note)
    about: dict[str, list[Fact]] = defaultdict(list)
    finder, strays = FileFinder(files, root), []
    for row, paths in zip(facts.rows, finder.find_all(facts.rows), strict=True):
        if len(paths) == 1:
            about[paths[0]].append(row)
        else:
            strays.append((row, paths))
    faults = list(dict.fromkeys(finder.fault(*stray) for stray in strays))
    can_skip = about and not any(paths for _, paths in strays)
    # Nothing is lost with the folder of a site that is not given, if every recording has labels.
    used = {"", "./", *(row.folder for rows in about.values() for row in rows)}
    is_harmless = len(about) == len(files) and all(row.folder not in used for row, _ in strays)
    if faults and not (can_skip and (is_harmless or settings.bad_files == "skip")):
        fix = f", or set {key}.bad_files: skip" if can_skip else ""
        raise InputError(f"Correct or remove these rows{fix}.{some_of(faults)}")
    if faults:
        logger.warning("Leaving out %d rows, with no recording:%s", len(faults), some_of(faults))

    listed = [_merged(path, about[path]) for path in sorted(about)]
    is_divided = settings.has_official_folds or "(?P<group>" in (settings.pattern or "")
    if not is_divided and not any(file.group for file in listed):
        sited = [
            replace(file, group=_agreed(file.path, about[file.path], "site")) for file in listed
        ]
        listed = sited if _has_sites_enough(sited, settings, key) else listed
    if any(file.group for file in listed) and (loose := [f.path for f in listed if not f.group]):
        # Merged cells export like this, and guessing would put one site on both sides of a split.
        raise InputError(
            f"{settings.tags or settings.annotations}: {len(loose)} recordings have no group, "
            f"such as {loose[0]}; give every recording one, or name the column of the groups or "
            f"sites in {key}.columns.ignore"
        )
    return listed


def _has_sites_enough(sited: list[ListedFile], settings: CorpusSettings, key: str) -> bool:
    """Whether the sites can be held out without losing a class that is otherwise learned."""
    if not (sites := {file.group for file in sited} - {""}):
        return False
    wanted = {name.casefold() for name in settings.classes or ()}
    groups_of = defaultdict(list)
    for file in sited:
        for name in file.classes:
            if name.casefold() in wanted or not wanted:
                groups_of[name].append(file.group)
    lost = [
        name for name, groups in groups_of.items() if len(set(groups)) < LEAST_GROUPS <= len(groups)
    ]
    if len(sites) >= LEAST_GROUPS and not lost:
        logger.warning("Each of the %d sites stays on one side of every split", len(sites))
        return True
    logger.warning(
        "%s at fewer than %d sites, so sites are not held out, and a new one may score worse. To "
        "hold them out regardless, name their column as %s.columns.group",
        *(f"'{min(lost)}' is" if lost else "The recordings are", LEAST_GROUPS, key),
    )
    return False


def _agreed(path: str, rows: list[Fact], field: str) -> str:
    stating = [row for row in rows if getattr(row, field)]
    for row in stating:
        if getattr(row, field) != getattr(stating[0], field):
            raise InputError(
                f"{row.source}: {path} is in two {field}s; keep one, or ignore that column"
            )
    return getattr(stating[0], field) if stating else ""


def _merged(path: str, rows: list[Fact]) -> ListedFile:
    labels = {label for row in rows for label in row.labels}
    events = sorted(timed(labels), key=lambda label: (label.onset, label))
    classes = {tag for row in rows for tag in row.tags} | {event.name for event in events}
    # An unsure tag needs nothing here: every model allows for tags that are missing.
    left_open = sorted(label for label in unsure(labels) if label.offset < FOREVER)
    return ListedFile(
        path,
        tuple(sorted(classes, key=str.casefold)),
        _agreed(path, rows, "group"),
        _agreed(path, rows, "fold"),
        labels=(*events, *left_open),
    )
