"""The questions that a search has for the review page."""

from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.detector.search.files import SearchFiles
from weaksound.detector.search.known import read_known
from weaksound.listening.hit_order import in_turn
from weaksound.listening.hits import Hit, read_hits
from weaksound.listening.questions import Questions, recording_table
from weaksound.models.stored import read_decoder

_REASONS = {True: "The search found this moment.", False: "Nobody has tagged this recording."}
_SEARCHED_SHARE = 2
"""A searched class has nothing but answers to learn from, so it gets more of the page."""


def search_questions(files: SearchFiles, count: int) -> list[Questions]:
    """Return those on the searched classes, and then those on the classes of the labels."""
    found, names = list(read_hits(files.hits)), files.names
    hits = pd.DataFrame([hit for own in found for hit in own.hits], columns=list(Hit._fields))
    hits["class"], hits["path"] = hits["label"], [names.get(path, path) for path in hits["path"]]
    vectors = np.concatenate([own.vectors for own in found if own.hits] or [np.zeros((0, 0))])
    recordings = recording_table(
        (names.get(path, path), *rest) for own in found for path, *rest in own.recordings
    )
    hits["digest"] = hits["path"].map(dict(recordings[["path", "digest"]].to_numpy()))
    examples, recordings = examples_of(files.known, recordings)
    classes, parts = read_decoder(files.model).classes, []
    for is_searched, reason in _REASONS.items():
        own = hits[hits["is_searched"] == is_searched]
        # Copies of a file count as one recording.
        labels, digests = (pd.factorize(own[name], sort=True)[0] for name in ("class", "digest"))
        worth, seconds = own["worth"].to_numpy(), own["seconds"].to_numpy()
        order = in_turn(worth, labels, digests, seconds, vectors[own.index], count)
        queue = own.iloc[order][["path", "class", "seconds", "score"]].assign(reason=reason)
        share = _SEARCHED_SHARE if is_searched else 1
        parts.append(Questions(queue, examples, recordings, classes, share))
    return parts


def examples_of(known: Path | None, recordings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each class's first exemplar or yes, and the `recordings` with their files added."""
    first = {own.label: own for own in reversed(read_known(known) if known else []) if own.present}
    path_of = dict(zip(recordings["file"], recordings["path"], strict=True))
    rows, added = [], []
    for label, _, onset, offset, file, seconds, digest in first.values():
        if file not in path_of:
            # No recording's path has such a prefix.
            path_of[file] = f"example: {Path(file).parent.name}/{Path(file).name}"
            added.append((path_of[file], file, seconds, digest))
        rows.append((path_of[file], label, round(min((onset + offset) / 2, seconds), 2), True))
    examples = pd.DataFrame(rows, columns=["path", "class", "seconds", "confirmed"])
    return examples, recording_table([*recordings.to_numpy().tolist(), *added])
