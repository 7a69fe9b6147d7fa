"""`train` and `score`, on every task, without Snakemake."""

import json
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import weaksound
from helpers import (
    PITCHES,
    QUICK,
    build,
    settings_with,
    tone,
    write_audio,
    write_events,
    write_tagged,
)
from weaksound.audio import containers
from weaksound.core.scores import read_scores
from weaksound.features import extractor
from weaksound.features.projection import Projection
from weaksound.models.mfcc_svm.model import MfccSvm
from weaksound.models.stored import StoredModel
from weaksound.store import shard as cache
from weaksound.store import writing
from weaksound.study import plan
from weaksound.study.plan import RunKey
from weaksound.study.steps import corpus, features, reports, runs

RESULTS = Path("results/mine")


@pytest.fixture
def events(here):
    write_events(here / "events", dict.fromkeys("abc", 8))
    return QUICK | {
        "corpus": "mine",
        "corpora": {"mine": {"source": "events"}},
        "folds": 1,
        "segments": {"events": 3, "train": 20, "validation": 8, "test": 8},
        "figure2": {"n_ovl": [0], "n_lbl": [2], "n_tr": {"lrm_nmd": 20, "default": 20}},
    }


def test_variants_and_repeats_share_all_but_their_runs(events):
    first = RunKey("lrm_nmd", 0, 0, 2, 20)
    build(events, first)
    overlay = events | {
        "variants": {"untrained": {"model": "lrm_nmd", "iterations": 0}, "1": {"model": "lrm_nmd"}},
        "models": ["lrm_nmd", "untrained", "1"],
        "repeats": 2,
    }
    study = settings_with(overlay)
    keys = plan.grid_runs(study, "figure2")
    assert build(overlay, *keys) == ["train", "score"] * 5

    models = [StoredModel.load(key.folder(study) / "model.h5") for key in keys]
    atoms = [model.members[model.name].model.weights["atoms"] for model in models]
    assert [np.array_equal(atoms[0], other) for other in atoms] == [1, 0, 0, 0, 1, 0]
    for step in (reports.aggregate, reports.bootstrap):
        step(study, "figure2").execute()
    table = pd.read_csv(RESULTS / "reports/figure2.csv")
    assert list(table["model"] + "/" + table["repeat"].astype(str)) == [
        f"{model}/{repeat}" for model in overlay["models"] for repeat in (0, 1)
    ]
    differences = pd.read_csv(RESULTS / "reports/figure2_differences.csv", dtype={"model": str})
    same = differences.set_index(["model", "baseline"]).loc["1", "lrm_nmd"]
    assert same[["difference", "low", "high"]].tolist() == [0, 0, 0]
    assert r"lrm\_nmd & 20 & 2 & 0" in (RESULTS / "reports/figure2_intervals.tex").read_text()


def test_a_run_that_hits_its_cap_says_so(events):
    build(events | {"cnn": {"max_segments": 8}}, RunKey("cnn", 0, 0, 2, 20))
    summary = json.loads((RESULTS / "runs/cnn/fold0/ovl0/lbl2/tr20/scores.json").read_text())
    assert summary["converged"] is False


def test_a_fold_models_thresholds_come_from_clips_that_it_has_not_learned(here, monkeypatch):
    learned, fit, tag, rescored = {}, MfccSvm.fit, MfccSvm.tag, []

    def remember(model, data, seed):
        learned[model] = {clip.tobytes() for clip in data.for_last_fit().clips}
        return fit(model, data, seed)

    def watch(model, clips):
        if model in learned:
            rescored.extend(clip.tobytes() in learned[model] for clip in clips)
        return tag(model, clips)

    monkeypatch.setattr(MfccSvm, "fit", remember)
    monkeypatch.setattr(MfccSvm, "tag", watch)
    build(write_tagged(here), RunKey("mfcc_svm", 0))
    sets = pd.read_csv(RESULTS / "splits/fold0.csv")["set"]
    assert rescored == [False] * (sets == "validation").sum()
    assert len(StoredModel.load(RESULTS / "tagging/mfcc_svm/fold0/model.h5").held_out) == len(
        rescored
    )
    assert max(map(len, learned.values())) == (sets != "test").sum()


def test_scoring_runs_a_model_once_per_clip_and_stores_the_times(here, monkeypatch):
    overlay, key = QUICK | write_tagged(here), RunKey("mil", 0)
    build(overlay, key)
    calls, project = [], Projection.__call__
    monkeypatch.setattr(Projection, "__call__", lambda p, x: calls.append(1) or project(p, x))
    runs.score(settings_with(overlay), key).execute()

    folder = RESULTS / "tagging/mil/fold0"
    scores, labels = read_scores(folder / "scores.h5", "recordings")
    table = pd.read_csv(folder / "held_out.csv")
    assert len(calls) == len(labels) == table["path"].nunique()
    assert scores.grid.step == pytest.approx(0.32)
    np.testing.assert_allclose(table["score"], scores.presence.ravel())

    opened, open_file = [], containers.soundfile.SoundFile
    monkeypatch.setattr(
        containers.soundfile, "SoundFile", lambda p: opened.append(p) or open_file(p)
    )
    model, path = weaksound.load_model(folder / "model.h5"), f"recordings/{table['path'][0]}"
    # `predict` rounds the vectors to float16.
    assert list(model.scores(path).values()) == pytest.approx(scores.presence[0], abs=1e-3)
    assert len(opened) == 1
    assert model.events(path)
    assert len(opened) == 2  # once more, for the scores and the exact times


def test_a_final_fusion_combines_stored_scores_and_predicts(events):
    overlay = events | {"folds": 2, "fusion": {"models": ["exemplar", "mfcc_svm"]}}
    build(overlay, RunKey("fusion"))
    one, other, fused = (
        read_scores(RESULTS / f"scenes/{name}/fold1/scores.h5", "recordings")[0].presence
        for name in ("exemplar", "mfcc_svm", "fusion")
    )
    np.testing.assert_allclose(fused, np.sqrt((one + 1e-3) * (other + 1e-3)), rtol=2e-3)
    scores = weaksound.load_model(RESULTS / "final/fusion.h5").scores("events/b/b1.wav")
    assert max(scores, key=scores.get) == "b"


@pytest.mark.parametrize("form", ["linear", "network"])
def test_given_times_tell_apart_two_classes_that_always_occur_together(here, form):
    """Tags alone cannot say which sound is the dog. Half of the files have times."""
    tags, times = ["file,tags"], ["filename\tonset\toffset\tevent_label"]
    for take in range(16):
        names = (["dog", "rain"][:: 1 - take // 2 % 2 * 2]) if take < 12 else ["gate"]
        sounds = [
            part for n in names for part in (tone(PITCHES[n], 0.4, seed=take), np.zeros(9000))
        ]
        write_audio(here / f"recordings/{take}.wav", np.concatenate(sounds))
        if take % 2:
            times += [f"{take}.wav\t{0.6 * i}\t{0.6 * i + 0.4}\t{n}" for i, n in enumerate(names)]
        else:
            tags.append(f"{take}.wav,{'|'.join(names)}")
    (here / "tags.csv").write_text("\n".join(tags))
    (here / "times.tsv").write_text("\n".join(times))
    entry = {"source": "recordings", "tags": "tags.csv", "annotations": "times.tsv"}
    overlay = {"corpus": "mine", "corpora": {"mine": entry}, "folds": 1}
    build(overlay | {"mil": QUICK["mil"] | {"on_recordings": form}}, RunKey("mil"))

    known = pd.read_csv(RESULTS / "annotations.csv").set_index(["path", "class"])
    assert known.loc["1.wav", "rain"].tolist() == [True, 0.6, 1, False]
    assert known.loc["0.wav", "rain"].isna().tolist() == [False, True, True, False]
    model = weaksound.load_model(RESULTS / "final/mil.h5")
    for heard, other in (("dog", "rain"), ("rain", "dog")):
        # The linear model hears what stands out from a background, so it needs a pause.
        sound = np.r_[tone(PITCHES[heard], 0.4, seed=99), np.zeros(9000 * (form == "linear"))]
        scores = model.scores(write_audio(here / "new.wav", sound))
        assert scores[heard] > 0.5 > scores[other]


def test_the_memory_of_recording_features_does_not_grow_with_the_corpus(here, monkeypatch):
    monkeypatch.setattr(extractor, "_PIECE_SAMPLES", 8000)
    monkeypatch.setattr(writing, "_VALUES_AT_ONCE", 10_000)
    monkeypatch.setattr(cache, "_ROWS_AT_ONCE", 100)
    peaks = []
    for name, count in (("few", 2), ("many", 20)):
        for take in range(count):
            write_audio(here / f"{name}/{take % 2}/{take}.wav", tone(500, 10, 8000, take), 8000)
        overlay = {"corpus": name, "corpora": {name: {"source": name}}, "features": {"fmax": 4000}}
        corpus.index(study := settings_with(overlay)).execute()
        tracemalloc.start()
        features.recording_features(study, "mel", 1).execute()
        features.join_recordings(study, "mel").execute()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    with h5py.File("results/many/features/mel/recordings.h5") as file:
        assert peaks[1] - peaks[0] < file["frames"].nbytes / 10
