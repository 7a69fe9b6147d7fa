"""Exporting the best detections as short sound files."""

import heapq
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.audio.wav_writing import write_wav
from weaksound.audio.waveforms import read_excerpts
from weaksound.core.decoder import Detection
from weaksound.core.storage import staged_folder
from weaksound.core.tables import write_table
from weaksound.survey.event_table import read_detections

_MARGIN_SECONDS, _LONGEST_SECONDS = 1, 10
_COLUMNS = ["clip", "path", "clip_start", "onset", "offset", "class", "score"]


def export_clips(root: str, detections: Path, count: int, *, folder: Path) -> None:
    """Write each class's `count` best detections to a folder of its own, and a table of them."""
    rows, folders = [], set[str]()
    for label, best in sorted(_best(detections, count).items()):
        name = _file_name(label)
        while name.casefold() in folders:  # two classes may differ only in what a name cannot hold
            name += "_"
        folders.add(name.casefold())
        for rank, (path, ((onset, offset, _), score)) in enumerate(best, 1):
            clip = f"{name}/{rank:03}_{_file_name(path.rpartition('.')[0])}_{onset:.1f}s.wav"
            start = round(max(0, onset - _MARGIN_SECONDS), 3)
            rows.append((clip, path, start, onset, offset, label, round(score, 4)))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    with staged_folder(folder) as staging:
        for path, of_file in table.groupby("path"):
            starts = of_file["clip_start"]
            ends = np.minimum(of_file["offset"] + _MARGIN_SECONDS, starts + _LONGEST_SECONDS)
            cuts, rate = read_excerpts(Path(root, path), np.column_stack([starts, ends]))
            for clip, samples in zip(of_file["clip"], cuts, strict=True):
                (staging / clip).parent.mkdir(exist_ok=True)
                write_wav(staging / clip, samples / max(1, np.abs(samples).max(initial=0)), rate)
        write_table(staging / "clips.csv", table)


def _best(detections: Path, count: int) -> dict[str, list[tuple[str, Detection]]]:
    """Return each class's best detections with their files: the heard ones, and then by score."""
    heaps = defaultdict[str, list[tuple[bool, float, int, str, Detection]]](list)
    for row, (path, detection, is_heard) in enumerate(read_detections(detections)):
        heap, score = (
            heaps[detection.event.label],
            0 if math.isnan(detection.score) else detection.score,
        )
        heapq.heappush(heap, (is_heard, score, -row, path, detection))
        if len(heap) > count:
            heapq.heappop(heap)
    return {label: [entry[3:] for entry in sorted(heap)[::-1]] for label, heap in heaps.items()}


def _file_name(text: str) -> str:
    """Keep what every file system takes, and the end of a long name."""
    return re.sub(r"[^\w-]+", "_", text)[-50:]
