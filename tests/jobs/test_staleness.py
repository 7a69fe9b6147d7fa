"""Which jobs a change makes stale."""

import os
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from snakemake.utils import update_config

from helpers import (
    build,
    jobs_of,
    settings_with,
    swap,
    tone,
    write_audio,
    write_events,
    write_tagged,
)
from weaksound.core.errors import InputError
from weaksound.features.mel.extractor import Mel
from weaksound.store import tree as shards
from weaksound.study import plan
from weaksound.study.plan import RunKey
from weaksound.study.settings import Survey
from weaksound.study.steps import corpus, features, reports

FOLD = RunKey("mfcc_svm", 0)
FEATURES = "results/mine/features/mel/recordings.h5"


@pytest.fixture
def tagged(here):
    overlay = write_tagged(here)
    build(overlay, FOLD)
    return overlay


def test_a_table_counts_by_what_it_says(here, tagged):
    os.utime(here / "tags.csv")
    assert build(tagged, FOLD) == []
    header, *rows = (here / "tags.csv").read_text().replace(",", ";").splitlines()
    (here / "tags.csv").write_text("\r\n".join([header, *reversed(rows)]))
    assert build(tagged, FOLD) == []


def test_a_touch_an_unlisted_file_and_a_copy_redo_nothing(here, tagged, monkeypatch):
    for path in here.rglob("*.*"):
        os.utime(path)
    write_audio(here / "recordings/unlisted.wav", tone(700))
    assert build(tagged, FOLD) == []
    monkeypatch.chdir(shutil.copytree(here, f"{here}-copy", copy_function=shutil.copyfile))
    assert build(tagged, FOLD) == []


def test_the_order_of_verdicts_counts_only_where_they_are_on_one_moment(here, tagged):
    def ran_with(*rows):
        (here / "verdicts.csv").write_text("\n".join(["filename,class,seconds,present", *rows]))
        return build(tagged, FOLD)

    tagged["corpora"]["mine"]["verdicts"] = "verdicts.csv"
    yes, no, other = "0.wav,dog,0.1,yes", "0,Dog,0.1,no", "1.wav,dog,0.1,no"
    assert "train" in ran_with(yes, no, other)
    assert ran_with(other, yes, no) == []
    assert "train" in ran_with(other, no, yes)


def assert_features_are_those_of_a_fresh_study(overlay):
    build(overlay | {"study": "afresh"}, FOLD)
    with h5py.File(FEATURES) as reused, h5py.File(FEATURES.replace("mine", "afresh")) as fresh:
        for name in ("frames", "offsets", "labels"):
            np.testing.assert_array_equal(reused[name], fresh[name])


def test_files_of_one_size_and_date_that_swap_names_are_noticed(here):
    overlay, pair = write_tagged(here), (here / "recordings/0.wav", here / "recordings/1.wav")
    assert pair[0].stat().st_size == pair[1].stat().st_size
    swap(*pair)
    build(overlay, FOLD)
    swap(*pair)
    assert "train" in build(overlay, FOLD)
    assert_features_are_those_of_a_fresh_study(overlay)


def test_files_that_swap_during_a_run_never_keep_each_others_features(here):
    overlay, pair = write_tagged(here), (here / "recordings/0.wav", here / "recordings/1.wav")
    corpus.index(study := settings_with(overlay)).execute()
    swap(*pair)
    with pytest.raises(InputError, match="0.wav has changed since it was indexed"):
        features.recording_features(study, "mel", 1).execute()
    build(overlay, FOLD)
    assert_features_are_those_of_a_fresh_study(overlay)


def test_a_table_that_is_edited_during_a_run_and_put_back_is_read_again(here):
    overlay = write_tagged(here)
    jobs, text = jobs_of(settings_with(overlay), FOLD), (here / "tags.csv").read_text()
    jobs[0].execute()
    (here / "tags.csv").write_text(text.replace("\n0.wav,dog", "\n0.wav,gate"))
    jobs[1].execute()
    (here / "tags.csv").write_text(text)
    assert build(overlay, FOLD)[0] == "annotate"


@pytest.mark.parametrize("name", ["recordings.h5", "shards/1.h5"])
def test_a_damaged_result_is_made_again(here, tagged, name):
    with (here / "results/mine/features/mel" / name).open("r+b") as file:
        file.seek(40_000)
        file.write(bytes(1000))
    assert "join_recordings" in build(tagged, FOLD)
    assert_features_are_those_of_a_fresh_study(tagged)


def test_a_corrected_tag_recomputes_no_features_but_shows_through_their_file(here, tagged):
    text = (here / "tags.csv").read_text()
    (here / "tags.csv").write_text(text.replace("\n0.wav,dog", "\n0.wav,gate"))
    assert build(tagged, FOLD) == ["annotate", "split", "train", "score"]
    with h5py.File(FEATURES, locking=False) as file:
        assert list(file["classes"].asstr()[:][file["labels"][0]]) == ["gate"]


def test_only_added_recordings_get_their_features_computed(here, tagged, monkeypatch):
    write_tagged(here, 26)
    monkeypatch.setattr(shards, "SHARD_HOURS", 20 / 3600)  # so that the one shard is divided
    computed, call = [], Mel.__call__
    monkeypatch.setattr(Mel, "__call__", lambda own, w: computed.append(len(w)) or call(own, w))
    assert build(tagged, FOLD).count("recording_features") > 1
    assert len(computed) == 2
    assert not (here / "results/mine/features/mel/shards/1.h5").exists()
    assert_features_are_those_of_a_fresh_study(tagged)
    computed.clear()
    build(tagged | {"features": {"fmin": 200}}, FOLD)
    assert len(computed) == 26


def test_a_limit_reruns_a_job_only_if_it_would_change_its_outcome(here):
    overlay = write_tagged(here)
    overlay["corpora"]["mine"]["bad_files"] = "skip"
    write_audio(here / "recordings/0.wav", tone(600, 3))

    def with_limit(seconds):
        ran = build(overlay | {"limits": {"recording_minutes": seconds / 60}}, FOLD)
        return "index" in ran, len(pd.read_csv("results/mine/recordings.csv"))

    outcomes = [with_limit(seconds) for seconds in (1, 2, 4, 600, 2)]
    assert outcomes == [(True, 23), (False, 23), (True, 24), (False, 24), (True, 23)]


def test_a_job_that_fails_leaves_no_record_to_vouch_for_old_outputs(tagged):
    with pytest.raises(InputError, match="too long"):
        build(tagged | {"limits": {"recording_minutes": 1e-4}}, FOLD)
    assert not corpus.index(settings_with(tagged)).is_current()


def leaves(block, path=()):
    for key, value in block.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


OTHER_VALUES = {
    "device": "cuda",
    "corpus": "twin",
    "study": "other",
    "omission": "quietest",
    "pooling": "mean",
    "padding": "longest",
    "recipe": "paper",
    "precision": "bfloat16",
    "bad_files": "skip",
    "copies": "identical",
    **dict.fromkeys(["file", "label", "group", "ignore", "fold"], "a"),
    "source": "other",
    "pattern": "wav",
    "title": "Other",
    "classes": ["a", "b"],
    "counts": {"a": 8},
    "sample_rate": 48_000,
    "on_recordings": "network",
    "encoder": "other",
    "rate": 32_000,
    "reference": "mil",
    "measure": "psds1",
    "wrong": 0.2,
    "unlabelled": 0.5,
    "loss": "lq",
    "masked_share": 0.1,
    "q": 0.5,
    "models": ["mil", "dnn"],
}
# They choose which jobs there are or where they run, or belong to other kinds of corpus.
NOT_READ = {"plugins", "variants", "gpu_partition", "homepage", "checksum", "synthetic_takes"}
NOT_READ |= {"tags", "annotations", "exemplars", "unpacked_gb"}
NOT_READ |= {"verdicts", "questions", "megabytes"}  # test_review.py changes these
NOT_READ |= {"archive", "timezone", "clocks", *Survey.model_fields}  # and test_survey.py these
NOT_READ |= {"audit"}  # and test_audit.py this, with its block
NOT_READ |= {"sweep"}  # test_sweep.py counts the jobs that it adds
NOT_READ |= {"onnx_file", "named_onnx", "named_tflite"}  # empty: their settings are pretrained's


def test_every_setting_reaches_the_signature_or_the_limits_of_some_job(here):
    for name in ("events", "other"):
        write_events(here / name, {"a": 8, "b": 1})
    base = {
        "corpus": "mine",
        "corpora": {name: {"source": "events"} for name in ("mine", "twin")},
        "folds": 1,
        "segments": {"train": 20_000, "events": 6, "background": {"source": "events"}},
        "models": ["lrm_nmd", "cnn", "exemplar"],
    }
    base |= {grid: {"n_lbl": [1], "n_ovl": 0} for grid in plan.GRIDS}

    def signatures(overlay):
        study = settings_with(overlay)
        jobs = [job for m in study.model_names for job in jobs_of(study, RunKey(m, 0, 0, 1, 50))]
        jobs += jobs_of(study, RunKey("mil", 0))
        jobs += [reports.aggregate(study, table) for table in reports.TABLES]
        jobs += [reports.plot_figure(study, "figure2")]
        return [(job.signature, job.limits) for job in jobs]

    before, settings = signatures(base), settings_with(base).model_dump()
    settings["corpora"] = {"mine": settings["corpora"]["mine"]}
    for path, value in leaves(settings):
        if path[-1] in NOT_READ or path[0] == "audit":
            continue
        if path[-1] in OTHER_VALUES:
            change = OTHER_VALUES[path[-1]]
        else:
            change = [value[0] + 1] if isinstance(value, list) else (value or 1) + 1
        for key in reversed(path):
            change = {key: change}
        update_config(overlay := settings_with(base).model_dump(), change)
        assert signatures(overlay) != before, path


def test_a_download_follows_its_checksum_and_limit_and_is_never_lost_to_an_upgrade(here, server):
    served, address = server
    shutil.make_archive(served / "a", "zip", write_events(here / "tree", {"a": 1}))

    def job(limit=1, **entry):
        corpora = {"mine": {"source": f"{address}/a.zip"} | entry}
        overlay = {"corpus": "mine", "corpora": corpora, "limits": {"unpacked_gb": limit}}
        return corpus.download(settings_with(overlay))

    job().execute()
    assert job().logic == ""
    assert job(limit=2, title="Mine", homepage="elsewhere").is_current()
    assert not job(limit=1e-6).is_current()
    assert not job(checksum="md5:00").is_current()
    job().record.unlink()
    assert job().is_current()


WEIGHTED = """
from pathlib import Path
from weaksound import plugin

class Weighted(plugin.Extractor):
    hop, reach, frequencies = 2000, 0, [1.0]

    def __init__(self, sample_rate):
        self.sample_rate, self.fingerprint = sample_rate, Path("weights.txt").read_text()

    def __call__(self, waveform):
        return float(self.fingerprint) * waveform[::self.hop, None]

plugin.register_features("weighted", plugin.FeatureKind(Weighted))
"""


def test_a_plug_ins_new_weights_redo_its_features(here, forget_plugins):
    def frames_with(weights):
        forget_plugins()
        (here / "weights.txt").write_text(weights)
        job = features.recording_features(study := settings_with(overlay), "weighted", 1)
        if not (was_current := job.is_current()):
            job.execute()
            features.join_recordings(study, "weighted").execute()
        with h5py.File(FEATURES.replace("mel", "weighted")) as file:
            return file["frames"][:], was_current

    (here / "mine.py").write_text(WEIGHTED)
    overlay = write_tagged(here, 6) | {"plugins": ["mine.py"]}
    corpus.index(settings_with(overlay)).execute()
    frames, were_current = zip(*map(frames_with, "112"), strict=True)
    assert were_current == (False, True, False)
    np.testing.assert_array_equal(frames[2], 2 * frames[0])
