"""The labels of a test set, in any format that a corpus's may have."""

import logging
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from weaksound.core.errors import InputError, some_of
from weaksound.corpus.settings import Columns
from weaksound.corpus.tables.facts import Span
from weaksound.corpus.tables.matching import FileFinder
from weaksound.corpus.tables.tags import read_tags
from weaksound.corpus.tables.timed import holds_times, read_timed

logger = logging.getLogger(__name__)

_FOREVER = 1e9


class Truth(NamedTuple):
    """What is in each file that has a row. A tag is a span that covers all of its file."""

    spans: dict[Path, list[Span]]
    timed: bool


def read_truth(path: Path, files: list[Path], classes: list[str], columns: Columns) -> Truth:
    """Match the labels at `path` to `files` and `classes`, and name what is left over."""
    if not path.exists():
        raise InputError(f"--truth: {path}: no such file or folder")
    timed = holds_times(path)
    facts = (read_timed if timed else read_tags)(path, columns, "--columns")
    for note in facts.notes:
        logger.warning("%s", note)
    root = Path(os.path.commonpath([Path(os.path.abspath(file)).parent for file in files]))
    file_of = {Path(os.path.abspath(file)).relative_to(root).as_posix(): file for file in files}
    spelt = {name.casefold(): name for name in classes}

    spans: dict[Path, set[Span]] = defaultdict(set)
    absent, unknown = [], set()
    matches = FileFinder(list(file_of), root).find_all([row.names for row in facts.rows])
    for row, found in zip(facts.rows, matches, strict=True):
        if len(found) > 1:
            raise InputError(
                f"{row.source}: '{row.names[0]}' could be {' or '.join(found[:2])}; give its folder"
            )
        if not found:
            absent.append(row.names[0])
            continue
        given = [*row.spans, *(Span(tag, 0, _FOREVER) for tag in row.tags)]
        unknown |= {span.label for span in given if span.label.casefold() not in spelt}
        spans[file_of[found[0]]] |= {
            span._replace(label=spelt[name])
            for span in given
            if (name := span.label.casefold()) in spelt
        }
    if not spans:
        raise InputError(f"{path}: it names none of the audio files, such as {files[0]}")
    for warning, names in (
        (
            f"files have no row in {path}, and are not measured",
            [str(f) for f in files if f not in spans],
        ),
        (f"files of {path} are not among the audio", list(dict.fromkeys(absent))),
        (f"classes of {path} are not the model's, and are not measured", sorted(unknown)),
    ):
        if names:
            logger.warning("%d %s:%s", len(names), warning, some_of(names, 10))
    return Truth({file: sorted(spans[file]) for file in files if file in spans}, timed)
