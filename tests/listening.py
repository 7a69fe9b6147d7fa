"""A listener who answers from the true events, and the jobs behind the pages."""

from pathlib import Path

import numpy as np
import pandas as pd

from field import FIELD_RATE, TONE_SECONDS, scene
from helpers import PITCHES, build, write_audio
from weaksound.core.tables import read_table

REPORTS = Path("results/mine/reports")


def write_unheard(folder, count=24, seconds=10, first_seed=500, labels=tuple(PITCHES)):
    """Write files with a tone or none, and return their events."""
    rng, rows = np.random.default_rng(first_seed), []
    for number in range(count):
        name, label = f"{number}.wav", [*labels, None][number % (len(labels) + 1)]
        events = [(round(rng.uniform(1, seconds - 2), 2), label)] if label else []
        write_audio(folder / name, scene(events, seconds, first_seed + number), FIELD_RATE)
        rows += [(name, at, at + TONE_SECONDS, label) for at, _ in events]
    return pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])


def write_exemplar(label, name=None):
    write_audio(Path(f"exemplars/{name or label}.wav"), scene([(1, label)], 2.5, 77), FIELD_RATE)


def is_heard(truth, path, label, seconds):
    own = truth[(truth["filename"] == path) & (truth["event_label"] == label)]
    return bool(((own["onset"] - 0.5 <= seconds) & (seconds <= own["offset"] + 0.5)).any())


def answer(questions, truth, file="verdicts.csv"):
    """Add the true answers to a file, and return them."""
    rows = questions[["path", "class", "seconds"]]
    rows = rows.assign(present=[is_heard(truth, *row) for row in rows.to_numpy()])
    rows.to_csv(file, mode="a", header=not Path(file).stat().st_size, index=False)
    return rows


def build_review(overlay):
    """Return the names of the rules that ran, and the page's questions."""
    return build(overlay, "reports/review.html"), read_table(REPORTS / "questions.csv")


def build_audit(overlay):
    """Return the names of the rules that ran, the page's questions, and the figures."""
    ran = build(overlay, "reports/audit.html", "reports/audit.csv")
    figures = read_table(REPORTS / "audit.csv").set_index("class")
    return ran, read_table(REPORTS / "audit_questions.csv"), figures
