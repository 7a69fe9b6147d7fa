"""Builders of small corpora and data sets, and a runner for the workflow."""

import os
import re
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import yaml
from snakemake.utils import update_config

from weaksound.core.clips import Clips
from weaksound.corpus.index import annotate, index_audio, listed_files
from weaksound.corpus.labelled import labelled_files
from weaksound.corpus.listing import list_corpus
from weaksound.corpus.settings import CorpusSettings
from weaksound.labels.verdicts import read_verdicts
from weaksound.models.base import Labelled, TrainingData
from weaksound.study.graph import jobs_behind
from weaksound.study.loading import load_settings
from weaksound.study.plan import RunKey

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
RATE = 44_100
PITCHES = {"dog": 600, "gate": 2000, "rain": 7000}

# Settings under which every model trains in about a second.
QUICK = {
    "lrm_nmd": {"iterations": 5, "inference_iterations": 15, "atom_frames": 8},
    "cnn": {"max_segments": 320, "validate_every": 160, "validation_segments": 8},
    "mil": {"steps": 80, "batch_frames": 600, "channels": 16},
    "nmf": {"atoms": 8, "c": [1]},
    "cnmf": {"atoms": 8, "c": [1], "iterations": 10, "atom_slices": 2},
    "tnmf": {"atoms": 8, "epochs": 2, "joint_c": 1},
    "mfcc_gmm": {"components": 2, "coefficients": 8},
    "mfcc_hmm": {"states": 2, "coefficients": 8, "iterations": 2},
    "ivector": {"components": 1, "dimensions": 8, "c": [1]},
    "dnn": {"hidden": [16]},
}


def needs_shared(path):
    return pytest.mark.skipif(not (SHARED / path).exists(), reason=f"no ../shared/{path}")


def settings_with(overlay):
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    update_config(config, overlay)
    return load_settings(config)


def tone(hertz, seconds=0.2, rate=RATE, seed=0):
    """A fading tone over faint noise, different for every seed."""
    rng = np.random.default_rng([seed, round(hertz)])
    time = np.arange(round(seconds * rate)) / rate
    wave = 0.3 * np.sin(2 * np.pi * hertz * time) * np.exp(-3 * time / seconds)
    return (wave + 0.002 * rng.standard_normal(len(time))).astype(np.float32)


def write_audio(path, samples, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def write_events(folder, counts, rate=RATE):
    """Write <class>/<class><n>.wav, with a pitch for each class."""
    for index, (name, count) in enumerate(counts.items()):
        hertz = 500 * 20 ** (index / len(counts))
        for take in range(1, count + 1):
            samples = tone(hertz, 0.08 + 0.005 * take, rate, seed=take)
            write_audio(folder / name / f"{name}{take}.wav", samples, rate)
    return folder


def index(folder, max_minutes=30, **entry):
    settings = CorpusSettings(source=str(folder), **entry)
    listing = list_corpus(folder, "mine", settings)
    found = index_audio(
        folder,
        listed_files(listing),
        max_minutes=max_minutes,
        skip=settings.bad_files == "skip",
        similar=settings.copies == "similar",
        skip_key="corpora.mine.bad_files",
    )
    return annotate("mine", folder, listing, found.audio)


def read_labels(files, **entry):
    """Return what an entry's tables say about `files`, which lie in /audio."""
    paths = {key: str(entry[key]) for key in ("tags", "annotations") if key in entry}
    settings = CorpusSettings(source="/audio", **entry | paths)
    return labelled_files(settings, "corpora.mine", files, Path("/audio"))


def events_of(file):
    """Return the class, onset and offset of each timed event of a listed file."""
    return [label[:3] for label in file.labels if label.present]


def answers_in(path):
    """Return each verdict's file, class, time, answer and edges."""
    return [
        (a.file, a.name, a.moment, a.present, a.onset, a.offset) for a in read_verdicts(path)[0]
    ]


def write_compressed(path, samples, codec, rate=RATE):
    """Write what libsndfile cannot."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


def write_tagged(folder, count=24):
    """Write recordings/<n>.wav and tags.csv, with up to two of three tags each."""
    rows = ["filename,tags"]
    for number in range(count):
        tags = [["dog"], ["gate"], ["rain", "dog"], [], ["gate", "rain"], ["rain"]][number % 6]
        sounds = [tone(PITCHES[tag], 0.2, seed=number) for tag in tags]
        hiss = 0.01 * tone(100, 0.1, seed=number)
        write_audio(folder / f"recordings/{number}.wav", np.concatenate([hiss, *sounds]))
        rows.append(f"{number}.wav,{'|'.join(tags)}")
    (folder / "tags.csv").write_text("\n".join(rows) + "\n")
    return {"corpus": "mine", "corpora": {"mine": {"source": "recordings", "tags": "tags.csv"}}}


@contextmanager
def room_for(size):
    """Stand in for a full disk, by a limit on the size of files."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def swap(one, other):
    """Exchange two files' names, and give them one date."""
    spare = one.rename(one.with_name("spare"))
    other.rename(one)
    spare.rename(other)
    for path in (one, other):
        os.utime(path, (1e9, 1e9))


def target_of(study, target):
    """Return a run's scores, a final model, or the file at a path below the study's folder."""
    if not isinstance(target, RunKey):
        return study.folder / target
    if target.fold is None:
        return study.folder / f"final/{target.model}.h5"
    return target.folder(study) / "scores.json"


def jobs_of(study, *targets):
    """Return every job behind some targets, in an order that works."""
    return jobs_behind(study, [target_of(study, target) for target in targets])


def build(overlay, *targets):
    """Build some targets, and return the names of the rules that ran."""
    return run_jobs(jobs_of(settings_with(overlay), *targets))


def run_jobs(jobs):
    """Do in this process what Snakemake would, and return the names of the rules that ran."""
    done, ran = set(), []
    for job in jobs:
        if job.products[0] in done:
            continue
        if not job.is_current() or done & set(job.inputs):
            job.execute()
            assert all(path.exists() for path in job.products)
            done |= set(job.products)
            ran.append(job.rule)
    return ran


def banded_event(label, rng, bands=40):
    """A spectrogram with a faint floor, and a pattern of bands that belongs to one of 4 classes."""
    event = 0.01 * rng.uniform(0.5, 1.5, (rng.integers(12, 20), bands))
    event[2:-2, 3 + 9 * label : 5 + 10 * label] += rng.uniform(0.5, 1.5)
    return event.astype(np.float32)


def banded_set(count, events, rng):
    chosen = rng.integers(4, size=(count, events))
    clips = Clips.of(np.concatenate([banded_event(c, rng) for c in row]) for row in chosen)
    return Labelled(clips, (chosen[:, :, None] == np.arange(4)).any(axis=1))


def banded_data(events=2, seed=0):
    """Return an easy task, and isolated clips to test on."""
    rng = np.random.default_rng(seed)
    exemplars = Clips.of(banded_event(label, rng) for label in range(4))
    train, validation = banded_set(60, events, rng), banded_set(16, events, rng)
    data = TrainingData(train, validation, exemplars, single_label=events == 1, refit=events == 1)
    return data, banded_set(40, 1, rng)


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def copy_checkout(folder):
    """Copy what the workflow needs, so that a test can edit it."""
    for name in ("workflow", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "config.yaml", "environment.yml"):
        shutil.copy(ROOT / name, folder)
    return folder


class Project:
    """A working directory, with an overlay, in which the workflow runs."""

    def __init__(self, folder, overlay, checkout=ROOT):
        self.folder, self.overlay, self.checkout = folder, overlay, checkout
        self.env = ENV | {"PYTHONPATH": str(checkout / "workflow")}
        folder.mkdir(exist_ok=True)

    def command(self, *arguments, cores=2, **changes):
        overlay = yaml.safe_load(yaml.safe_dump(self.overlay))
        update_config(overlay, changes)
        (self.folder / "my.yaml").write_text(yaml.safe_dump(overlay))
        where = ["-s", str(self.checkout / "Snakefile"), "-d", str(self.folder)]
        options = ["--cores", str(cores), "--configfile", str(self.folder / "my.yaml")]
        return ["snakemake", *where, *arguments, *options]

    def run(self, *arguments, succeeds=True, **changes):
        """Run Snakemake with `changes` on top of the overlay, and return all that it printed."""
        command = self.command(*arguments, **changes)
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.env, cwd=self.folder
        )
        output = done.stdout + done.stderr
        assert (done.returncode == 0) == succeeds, output
        return output

    def planned(self, *arguments, **changes):
        """Return the first output of every job that a dry run plans, keyed by rule."""
        jobs, rule = {}, None
        for line in self.run(*arguments, "--dry-run", **changes).splitlines():
            if line.startswith(("rule ", "localrule ")):
                rule = line.split()[1].rstrip(":")
                jobs.setdefault(rule, [])
            elif line.startswith("    output: "):
                jobs[rule].append(line.split()[1].rstrip(","))
        return jobs
