"""What planning, merging and choosing questions cost on a very large archive, with 35 classes.

    python benchmarks/survey_scale.py scratch/ --hours 1000 --planned-hours 10000

The first archive is surveyed and asked about in full. Its one-minute files are hard links to a few
recordings, so it needs no room and its vectors take almost no time; survey.py measures those. The
second is only planned and merged: its jobs' outputs are those of the first, repeated.
"""

import argparse
import json
import os
import re
import shutil
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from overlays import study_with
from survey import FILE_SECONDS, RATE, archive_names, report, run
from weaksound.listening.hit_questions import search_questions
from weaksound.listening.hits import read_hits
from weaksound.models.stored import read_decoder
from weaksound.store.receipt import Receipt
from weaksound.study.archive import archive_shards, batches, branches, use_listing
from weaksound.study.graph import job_making
from weaksound.study.steps import archive, search, survey
from weaksound.survey.findings import findings_in, write_findings

CLASSES, DISTINCT_SOUNDS = 35, 4
DISTINCT_FILES = 16
"""A file can have only 65,000 links."""
SETTINGS = {
    "corpus": "c",
    "corpora": {"c": {"source": "tagged", "tags": "tags.csv", "archive": "season"}},
    "models": "mil",
    "folds": 1,
}
HOW = "--cores", "1", "--configfile", "my.yaml"


def write_tone(path: Path, seconds: int, seed: int) -> str:
    """Write noise with a tone of one class, and return that class."""
    rng, label = np.random.default_rng(seed), seed % CLASSES
    samples = 0.01 * rng.standard_normal(seconds * RATE, np.float32)
    tone = 0.05 * np.sin(2 * np.pi * 300 * 1.07**label * np.arange(RATE // 2) / RATE)
    samples[rng.integers(len(samples) - RATE) :][: len(tone)] += tone
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    return f"tone{label}"


def grow_archive(hours: int) -> None:
    """Link files into the archive until it has so many hours."""
    for number, name in enumerate(archive_names(hours * 3600 // FILE_SECONDS)):
        if not (path := Path("season", name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            os.link(f"distinct/{number % DISTINCT_FILES}.wav", path)


def report_plan(hours: int) -> None:
    """Plan the survey, the questions and the audit."""
    targets = "reports/detections.csv", "reports/review.html", "reports/audit.html"
    report(f"a plan for {hours} hours", run(Path(), "run", *targets, "--dry-run", *HOW))
    text = Path("output.txt").read_text()
    report("its jobs for a cluster", len(re.findall(r"^rule ", text, re.MULTILINE)))


def measure_in_full(hours: int) -> None:
    """Survey the archive and build its page, and report the costliest job of each rule."""
    report_plan(hours)
    targets = "reports/detections.csv", "reports/review.html"
    report("the survey and the page", run(Path(), "run", *targets, *HOW))
    for rule in (
        "manifest",
        "archive_features",
        "detect",
        "find_hits",
        "tabulate_survey",
        "review",
    ):
        folder = Path("results/c/benchmarks", rule)
        files = folder.iterdir() if folder.is_dir() else [folder.with_suffix(".tsv")]
        jobs = pd.concat(pd.read_csv(file, sep="\t", na_values="-") for file in files)
        report(
            rule,
            f"{len(jobs)} jobs, at most {jobs['s'].max():.1f} s and {jobs['max_rss'].max():.0f} MB",
        )


def measure_merges(hours: int) -> None:
    """Give a larger archive's jobs the outputs of the smaller one's, and merge those."""
    smaller = study_with(SETTINGS)
    found = list(findings_in(survey.detect.file(smaller, min(batches(smaller)))))
    # These stay on disk, since a child's peak memory counts what its parent holds.
    hits = list(Path(shutil.copytree("results/c/search/hits", "earlier_hits")).iterdir())
    grow_archive(hours)
    report_plan(hours)
    report("its manifest", run(Path(), "run", "results/c/archive/manifest.csv", *HOW))

    began, study = time.perf_counter(), study_with(SETTINGS)
    use_listing(study)
    job = job_making(study, archive.archive_features.file(study, branch := max(branches(study))))
    assert job is not None
    report(f"planning branch {branch} on a node", f"{time.perf_counter() - began:.2f} s")
    report("the list that it reads", f"{job.options['listing'].stat().st_size / 1e6:.1f} MB")

    for (batch, members), earlier in zip(batches(study).items(), cycle(hits)):
        shards = [shard for number in members for shard in branches(study)[number].shards]
        paths = (path for shard in shards for path in archive_shards(study)[shard])
        pairs = zip(paths, cycle(found))
        findings = (like._replace(path=path, recording=path) for path, like in pairs)
        write_findings(survey.detect.file(study, batch), findings)
        shutil.copyfile(earlier, search.find_hits.file(study, batch))
    for receipt in archive.stored_archive(study).receipts:
        receipt.write_text(json.dumps(Receipt([], "", [])._asdict()))
    files = search.search_files(study)
    assert files is not None
    classes, count = read_decoder(files.model).classes, study.review.questions

    def choose() -> object:
        return search_questions(read_hits(files.hits, len(classes), count), [], classes, {}, count)

    merges: dict[str, Callable[[], object]] = {
        "finding its copies": survey.find_copies(study).execute,
        "merging its tables": survey.tabulate_survey(study).execute,
        "choosing its questions": choose,
    }
    study.remembered.clear()
    for name, merge in merges.items():
        began = time.perf_counter()
        if not (child := os.fork()):
            merge()
            os._exit(0)
        _, status, usage = os.wait4(child, 0)
        assert status == 0
        report(name, f"{time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1000:.0f} MB")


def main() -> None:
    """Print a line for each measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--hours", type=int, default=1000)
    parser.add_argument("--planned-hours", type=int, default=10_000)
    options = parser.parse_args()
    (scratch := options.scratch.resolve() / "scale").mkdir(parents=True)
    os.chdir(scratch)
    tags = [f"{n}.wav,{write_tone(Path(f'tagged/{n}.wav'), 3, n)}" for n in range(6 * CLASSES)]
    Path("tags.csv").write_text("\n".join(["filename,tags", *tags]))
    Path("my.yaml").write_text(json.dumps(SETTINGS))
    for number in range(DISTINCT_FILES):
        write_tone(Path(f"distinct/{number}.wav"), FILE_SECONDS, 1000 + number % DISTINCT_SOUNDS)
    grow_archive(options.hours)
    measure_in_full(options.hours)
    measure_merges(options.planned_hours)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
