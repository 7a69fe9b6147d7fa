"""``weaksound predict``: results on standard output, progress and faults on standard error."""

import csv
import sys
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from weaksound.cli.batch import ModelChoice, analyses, audio_files, name_unproven, opened
from weaksound.core.errors import InputError
from weaksound.core.tables import as_text, excel_mark
from weaksound.evaluation.events import Detection
from weaksound.predictor import Analysis


class _Raven:
    """A selection table. Its times run on from one file into the next, as Raven's do."""

    header = (
        *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)"),
        *("High Freq (Hz)", "Begin Path", "File Offset (s)", "Annotation", "Score"),
    )

    def __init__(self, top_hertz: float) -> None:
        self._top_hertz, self._numbers, self._elapsed = top_hertz, count(1), 0.0

    def rows(
        self, file: Path, analysis: Analysis, found: list[Detection]
    ) -> Iterator[list[object]]:
        top = f"{min(self._top_hertz, analysis.sample_rate / 2):.0f}"
        for (onset, offset, label), score in found:
            times = (f"{self._elapsed + time:.3f}" for time in (onset, offset))
            where = str(file.absolute()), f"{onset:.3f}"
            yield [
                next(self._numbers),
                "Spectrogram 1",
                1,
                *times,
                0,
                top,
                *where,
                label,
                f"{score:.4f}",
            ]
        self._elapsed += analysis.seconds


def predict(
    choice: ModelChoice,
    audio: list[Path],
    *,
    events: bool,
    one_class: bool,
    threshold: float | None,
    min_duration: float | None,
    format: str | None,
    jobs: int,
) -> int:
    """Score every file. One that cannot be read is named, the rest go on, and the status is 1."""
    events = events or (threshold, min_duration, format) != (None, None, None)
    if events and one_class:
        raise InputError(
            "--threshold, --min-duration and --format are for events; drop --one-class"
        )
    files, predictor = audio_files(audio), opened(choice)
    writer = csv.writer(sys.stdout, delimiter="\t" if events else ",", lineterminator="\n")

    def write(rows: Iterable[Iterable[object]]) -> None:
        writer.writerows(map(as_text, row) for row in rows)
        sys.stdout.flush()

    if events:
        predictor.require_frames()
        if threshold is None:
            name_unproven(predictor)
        write([_Raven.header] * (format == "raven"))
    else:
        if not sys.stdout.isatty():
            sys.stdout.write(excel_mark("".join([*predictor.classes, *map(str, files)])))
        write([["path", *predictor.classes]])
    # Audacity reads three columns, for one file. sed_eval also reads four, with the file first.
    names_files = len(audio) > 1 or audio[0].is_dir()

    raven, scored = _Raven(predictor.top_hertz), 0
    for file, analysis in analyses(choice, files, jobs):
        scored += 1
        if not events:
            scores = predictor.clip_scores(analysis, one_class=one_class)
            write([[str(file), *(f"{score:.6g}" for score in scores)]])
            continue
        found = predictor.detections(analysis, threshold=threshold, min_duration=min_duration or 0)
        if format == "raven":
            write(raven.rows(file, analysis, found))
        else:
            write(
                [str(file)] * names_files + [f"{onset:.3f}", f"{offset:.3f}", label]
                for (onset, offset, label), _ in found
            )
    return int(scored < len(files))
