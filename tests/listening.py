"""A listener who answers from the true events, and the jobs behind the pages."""

from pathlib import Path

import numpy as np
import pandas as pd

from field import FIELD_RATE, TONE_SECONDS, scene
from helpers import PITCHES, jobs_of, run_jobs, settings_with, survey_jobs, write_audio
from weaksound.core.tables import read_table
from weaksound.study.archive import archive_shards, batches
from weaksound.study.labels import learns_from_labels
from weaksound.study.plan import RunKey
from weaksound.study.steps import archive, pages, search, tagging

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
    """Return the names of the jobs that ran, and the page's questions."""
    study = settings_with(overlay)
    jobs = jobs_of(study, key := RunKey(study.models[0]))
    if learns_from_labels(study):
        jobs += [tagging.point(study, key), tagging.aggregate(study)]
    if study.entry.archive:
        jobs += [archive.archive_features(study, shard) for shard in archive_shards(study)]
    if files := search.search_files(study):
        jobs += [search.find_hits(study, int(path.stem)) for path in files.hits]
    return run_jobs([*jobs, pages.review(study)]), read_table(REPORTS / "questions.csv")


def build_audit(overlay):
    """Return the names of the jobs that ran, the page's questions, and the figures."""
    study = settings_with(overlay)
    jobs = survey_jobs(study) + [pages.draw_audit(study, batch) for batch in batches(study)]
    ran = run_jobs([*jobs, pages.audit_page(study), pages.tabulate_audit(study)])
    figures = read_table(REPORTS / "audit.csv").set_index("class")
    return ran, read_table(REPORTS / "audit_questions.csv"), figures
