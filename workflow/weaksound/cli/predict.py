"""``weaksound predict``: results on standard output, progress and faults on standard error."""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

from weaksound.cli.batch import ModelChoice, analyses, audio_files, opened
from weaksound.cli.formats import EVENT_FORMATS, ClipScores, Format
from weaksound.core.decoder import PerClass
from weaksound.core.errors import InputError
from weaksound.core.tables import as_text, excel_mark


def predict(
    choice: ModelChoice,
    audio: list[Path],
    *,
    events: bool,
    one_class: bool,
    threshold: PerClass | None,
    gap: float | None,
    min_duration: float | None,
    format: str | None,
    jobs: int,
) -> int:
    """Score every file. One that cannot be read is named, the rest go on, and the status is 1."""
    events = events or any(option is not None for option in (threshold, gap, min_duration, format))
    if events and one_class:
        raise InputError(
            "--threshold, --gap, --min-duration and --format are for events; drop --one-class"
        )
    files, predictor = audio_files(audio), opened(choice)
    table: Format
    decoder = None
    if events:
        predictor.require_times()
        decoder = predictor.model.decoder.overridden(
            threshold=threshold, gap=gap, min_duration=min_duration
        )
        for warning in decoder.warnings:
            print(warning, file=sys.stderr)
        table = EVENT_FORMATS[format or "audacity"](predictor, decoder, audio)
    else:
        table = ClipScores(predictor, one_class=one_class)

    if table.delimiter == "," and not sys.stdout.isatty():
        sys.stdout.write(excel_mark("".join([*predictor.classes, *map(str, files)])))
    if table.header:
        _print([table.header], table.delimiter)
    scored = 0
    for result in analyses(choice, files, jobs, decoder):
        _print(table.rows(result, result.found), table.delimiter)
        scored += 1
    return int(scored < len(files))


def _print(rows: Iterable[Iterable[object]], delimiter: str) -> None:
    writer = csv.writer(sys.stdout, delimiter=delimiter, lineterminator="\n")
    # Spreadsheets open CSV. Audacity, Raven and sed_eval take tabs, and need names as they are.
    writer.writerows((map(as_text, row) for row in rows) if delimiter == "," else rows)
    sys.stdout.flush()
