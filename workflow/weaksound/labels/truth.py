"""The labels of a test set, in any format that a corpus's may have."""

import logging
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from weaksound.core.errors import InputError, some_of
from weaksound.labels.editor_times import with_true_times
from weaksound.labels.facts import Fact
from weaksound.labels.label import FOREVER, Label, timed, unsure
from weaksound.labels.matching import FileFinder
from weaksound.labels.named_columns import Columns
from weaksound.labels.opening import open_either
from weaksound.labels.rows import facts_of

logger = logging.getLogger(__name__)


class Truth(NamedTuple):
    """What is in each file that is measured. A tag is a label that covers all of its file."""

    labels: dict[Path, list[Label]]
    timed: bool


def read_truth(
    path: Path,
    audio: list[Path],
    files: list[Path],
    classes: list[str],
    columns: Columns,
    *,
    quiet: bool = False,
) -> Truth:
    """Match the labels at `path` to `files` and `classes`, and name what is left over.

    The `files` are those in the files and folders `audio`. One with no row is left out, unless
    such files are `quiet`.
    """
    if not path.exists():
        raise InputError(f"--truth: {path}: no such file or folder")
    notes: list[str] = []
    sheets = open_either(path, columns, notes)
    facts = facts_of(sheets, columns, "--columns", classes)
    for note in notes + facts.notes:
        logger.warning("%s", note)
    about, strays = _by_file(facts.rows, audio, files)
    if not about:
        raise InputError(f"{path}: it names none of the audio files.{some_of(strays, 10)}")

    spelt = {name.casefold(): name for name in classes}
    labels, foreign, lacking = {}, set[str](), set[str]()
    for file in files if quiet else filter(about.__contains__, files):
        rows = about.get(file, [])
        given = [label for row in rows for label in row.labels]
        given += [Label(tag, 0, FOREVER) for row in rows for tag in row.tags]
        foreign |= {label.name for label in timed(given) if label.name.casefold() not in spelt}
        unspoken = _without_column(rows or facts.rows, classes)
        lacking.update(unspoken)
        given += [Label(name, 0, FOREVER, present=None) for name in unspoken]
        labels[file] = _of_the_model(timed(given), spelt) + _of_the_model(unsure(given), spelt)
    for warning, names in (
        (
            f"files have no row in {path}, and are not measured; if nothing is heard in them, "
            "give --unlisted quiet",
            [str(file) for file in files if file not in labels],
        ),
        (f"files of {path} are not among the audio", strays),
        (f"classes of {path} are not the model's, and are not measured", sorted(foreign)),
        (f"classes have no column in {path}, and are not measured", sorted(lacking)),
    ):
        if names:
            logger.warning("%d %s:%s", len(names), warning, some_of(names, 10))
    on_time = {file: list(given) for file, given in with_true_times(labels).items()}
    return Truth(on_time, sheets[0].timed)


def _by_file(
    rows: list[Fact], audio: list[Path], files: list[Path]
) -> tuple[dict[Path, list[Fact]], list[str]]:
    """Return each file's rows, and a line for each other file that the rows name."""
    folders = [os.path.abspath(path if path.is_dir() else path.parent) for path in audio]
    root = Path(os.path.commonpath(folders))
    file_of = {Path(os.path.abspath(file)).relative_to(root).as_posix(): file for file in files}
    finder, about, strays = FileFinder(list(file_of), root), defaultdict(list), {}
    # Unless all of the root was given, it may hold more than these files.
    is_whole = any(Path(os.path.abspath(path)) == root for path in audio)
    where = "" if is_whole else "among the audio that was given"
    for row, found in zip(rows, finder.find_all(rows), strict=True):
        if len(found) > 1:
            raise InputError(f"{finder.fault(row, found)}; give its folder")
        if found:
            about[file_of[found[0]]].append(row)
        elif row.names not in strays:
            strays[row.names] = finder.fault(row, found, where)
    return about, list(strays.values())


def _without_column(rows: list[Fact], classes: list[str]) -> list[str]:
    """Return the classes that these rows could not have named."""
    scopes = {row.scope for row in rows}
    covered = {name.casefold() for scope in scopes for name in scope}
    return [] if () in scopes else [name for name in classes if name.casefold() not in covered]


def _of_the_model(labels: list[Label], spelt: dict[str, str]) -> list[Label]:
    known = (label for label in labels if label.name.casefold() in spelt)
    return sorted({label._replace(name=spelt[label.name.casefold()]) for label in known})
