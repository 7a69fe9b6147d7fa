"""``weaksound evaluate``: how a stored model does on labelled recordings."""

import json
import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import ValidationError

from weaksound.audio.marking import marks_of_file
from weaksound.audio.overlaps import seen_among
from weaksound.cli.batch import ModelChoice, analyses, audio_files, opened
from weaksound.cli.options import check_plot
from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array
from weaksound.core.contents import digest_file
from weaksound.core.decoder import Decoder, PerClass
from weaksound.core.errors import InputError, some_of
from weaksound.detector.timing.steps import Steps
from weaksound.evaluation.detection import MEASURES, detection_table, false_alarms
from weaksound.evaluation.heard import Heard, without_unsure
from weaksound.labels.label import FOREVER, Label, timed, unsure, within
from weaksound.labels.named_columns import Columns
from weaksound.labels.truth import read_truth
from weaksound.models.shared.ranking import average_precisions
from weaksound.predictor import Analysis, Predictor

logger = logging.getLogger(__name__)

_HEADINGS = {
    "clip_map": "clip AP",
    "segment_f1": "segment F1",
    "event_f1": "event F1",
    "psds1": "PSDS1",
    "psds2": "PSDS2",
    "count_error": "count error",
    "false_alarms_per_hour": "false alarms/h",
}
_ONLY_IN_JSON = ("psds", "event_precision", "event_recall")


def evaluate(
    choice: ModelChoice,
    audio: list[Path],
    *,
    truth: Path,
    columns: str,
    unlisted: str,
    threshold: PerClass | None,
    gap: float | None,
    collar: float,
    plot: Path,
    as_json: bool,
    jobs: int,
) -> int:
    """Print the measures, and draw the curves. The status is 1 if a file could not be read."""
    check_plot(plot)
    choice = choice._replace(digests=True)  # to know the files that it was trained on
    files, predictor = audio_files(audio), opened(choice)
    decoder = predictor.model.decoder.overridden(threshold=threshold, gap=gap)
    labels = read_truth(
        truth, audio, files, predictor.classes, _columns(columns), quiet=unlisted == "quiet"
    )
    for_events = decoder if predictor.gives_times else None
    done = list(analyses(choice, list(labels.labels), jobs, for_events, faint=labels.timed))
    if not done:
        return 1
    results = {analysis.path: analysis for analysis in done}
    seen = _seen_in_training(predictor, results)
    given = [
        within(labels.labels[file], str(file), analysis.seconds)
        for file, analysis in results.items()
    ]
    events, left_open = list(map(timed, given)), list(map(unsure, given))
    classes = predictor.classes

    present = _holds(events, classes)
    is_known = present | ~_holds(left_open, classes)
    scores = np.stack([predictor.clip_scores(analysis) for analysis in results.values()])
    # An absent class that ranks below all others changes no precision.
    scores = np.where(is_known, scores, scores.min() - 1)
    shares = present.sum(axis=0) / is_known.sum(axis=0).clip(1)
    table = pd.DataFrame(
        {
            "clip_map": average_precisions(present, scores),
            "clip_map_chance": np.where(present.any(axis=0), shares, np.nan),
        },
        predictor.classes,
    )
    table.loc[""] = table.mean()
    if predictor.gives_times:
        for warning in decoder.warnings:
            print(warning, file=sys.stderr)
        heard = [_heard(decoder, *of_file) for of_file in zip(events, left_open, done, strict=True)]
        if labels.timed:
            table = table.join(detection_table(heard, predictor.classes, collar))
        else:
            table["false_alarms_per_hour"] = false_alarms(heard, predictor.classes)
        throughout = [[label for label in file if label.offset >= FOREVER] for file in left_open]
        never_judged = _holds(throughout, classes)
        table.loc[np.append((never_judged & ~present).all(axis=0), False)] = np.nan

    hours = sum(analysis.seconds for analysis in results.values()) / 3600
    if as_json:
        about = {"files": len(results), "hours": hours, "files_seen_in_training": seen}
        by_class = {name: _as_fields(table.loc[name]) for name in predictor.classes}
        print(json.dumps(_as_fields(table.loc[""]) | about | {"per_class": by_class}, indent=2))
    else:
        print(
            f"{len(results)} files, {60 * hours:.1f} minutes. Chance is in brackets.",
            _as_text(table),
            sep="\n",
        )
    if present.any():
        _draw(present, scores, predictor, plot)
    return int(len(results) < len(labels.labels))


def _holds(files: list[list[Label]], classes: list[str]) -> Array:
    """Return which classes are among each file's labels, as (files, classes)."""
    names = [{label.name for label in file} for file in files]
    return np.array([[name in file for name in classes] for file in names])


def _heard(decoder: Decoder, truth: list[Label], left_open: list[Label], result: Analysis) -> Heard:
    def numbered(events: Iterable[tuple[float, float, str]]) -> Candidates:
        return Candidates.of([(*times, decoder.classes.index(name), 1) for *times, name in events])

    def of_labels(labels: list[Label]) -> Candidates:
        return numbered((label.onset, label.offset, label.name) for label in labels)

    steps = Steps.of(result.scores, 0, 0, result.seconds)
    found = numbered(detection.event for detection in result.found)
    heard = Heard.of(of_labels(truth), found, steps, result.faint, decoder.gaps)
    return without_unsure(heard, of_labels(left_open))


def _columns(text: str) -> Columns:
    try:
        return Columns.model_validate(yaml.safe_load(text))
    except (ValidationError, yaml.YAMLError):
        raise InputError(
            f"--columns: write it like '{{file: clip, tags: [species]}}', not {text!r}"
        ) from None


def _seen_in_training(predictor: Predictor, results: dict[Path, Analysis]) -> list[str]:
    learned = set(predictor.model.digests)
    # Older models know an archive's recordings by their bytes.
    found = {
        file
        for file, analysis in results.items()
        if analysis.digest in learned or digest_file(file) in learned
    }
    if known := predictor.model.marks:
        rest = [file for file in results if file not in found]
        found |= {rest[row] for row in seen_among([marks_of_file(file) for file in rest], known)}
    seen = [str(file) for file in results if file in found]
    if not learned:
        logger.warning("This model does not list its training files, so some may be among these")
    elif seen:
        logger.warning(
            "Warning: %d of %d files were in the training set, whole or in part, which flatters "
            "the model:%s",
            *(len(seen), len(results), some_of(seen, 10)),
        )
    return seen


def _as_fields(row: pd.Series) -> dict[str, Any]:
    def number(name: str) -> float | None:
        return None if pd.isna(row.get(name)) else float(row[name])

    chance = {name: number(f"{name}_chance") for name in ("clip_map", *MEASURES)}
    return {name: number(name) for name in (*_HEADINGS, *_ONLY_IN_JSON)} | {"chance": chance}


def _as_text(table: pd.DataFrame) -> str:
    def cell(row: pd.Series, name: str) -> str:
        if pd.isna(row[name]):
            return "-"
        chance = row.get(f"{name}_chance")
        return f"{row[name]:.1f}" if chance is None else f"{row[name]:.2f} ({chance:.2f})"

    cells = {
        title: table.apply(cell, axis=1, name=name)
        for name, title in _HEADINGS.items()
        if name in table
    }
    return str(pd.DataFrame(cells).rename(index={"": "all classes"}).to_string(col_space=12))


def _draw(present: Array, scores: Array, predictor: Predictor, plot: Path) -> None:
    from weaksound.evaluation.precision_recall import plot_precision_recall
    from weaksound.figures.style import save

    title = f"{predictor.model.name} on {len(present)} recordings"
    save(plot_precision_recall(present, scores, predictor.classes, title), plot)
    logger.warning("Wrote %s", plot)
