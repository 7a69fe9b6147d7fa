"""What the store holds, and how much of it one job has to read."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from field import write_encoder, write_season
from helpers import ROOT, build, jobs_of, run_jobs, settings_with, write_events
from weaksound.features.embedding import whisper
from weaksound.listening import hits
from weaksound.store import tree
from weaksound.study.archive import use_listing
from weaksound.study.graph import job_making

MODEL = str(ROOT / "tests/released/model_v3.h5")
SURVEY = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "survey": {"model": MODEL}}


def test_a_corpus_s_features_are_stored_once_and_shown_in_order(here, monkeypatch):
    monkeypatch.setattr(tree, "SHARD_HOURS", 1 / 3600)
    write_events(here / "events", dict.fromkeys("ab", 12))
    overlay = {"corpus": "mine", "corpora": {"mine": {"source": "events"}}}
    build(overlay, "features/mel/recordings.h5")
    shutil.move("results/mine", "moved")
    rows = {}
    for path in (shards := list(Path("moved/features/mel/shards").glob("*.h5"))):
        with h5py.File(path) as shard:
            parts = np.split(shard["rows/mel/frames"][:], shard["rows/mel/offsets"][1:-1])
            rows |= zip(shard["keys"][:], parts, strict=True)
    assert len(shards) > 1
    with h5py.File("moved/features/mel/recordings.h5", locking=False) as view:
        expected = np.concatenate([rows[key] for key in view["audio_keys"]])
        np.testing.assert_array_equal(view["frames"][:], expected)
        assert view["frames"].id.get_storage_size() == 0


def test_a_survey_of_any_size_has_few_jobs_and_each_reads_only_its_own_files(here, monkeypatch):
    monkeypatch.setattr(tree, "SHARD_HOURS", 0)
    for number in range(1500):
        (path := here / f"season/{number % 7}/{number}.wav").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text("no audio")
    planned = jobs_of(settings_with(SURVEY), "reports/detections.csv", "reports/audit.csv")
    assert 128 < len(planned) < 1000
    run_jobs(planned[:1])

    # A compute node finds neither the archive's other files nor their lists.
    job = next(job for job in planned if job.rule == "archive_features")
    for path in Path("results/mine/archive/listing").glob("[0-9]*.json"):
        if path.name != job.products[0].name:
            path.unlink()
    Path("results/mine/archive/manifest.json").unlink()
    monkeypatch.setattr("weaksound.study.archive.find_all_audio", None)
    use_listing(on_a_node := settings_with(SURVEY))
    job_making(on_a_node, job.products[0]).execute()
    assert job.is_current()
    assert len(json.loads(job.products[0].read_text())["shards"]) > 1
    later = [job for job in planned if job.rule in ("detect", "draw_audit")]
    assert all(job_making(on_a_node, job.products[0]).signature == job.signature for job in later)


def test_the_hits_that_a_page_chooses_among_do_not_grow_with_the_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(hits, "_MOST_HITS", 40)
    worths, paths = np.random.default_rng(0).permutation(600).reshape(10, 60), []
    for number, batch in enumerate(worths.tolist()):
        rows = [[worth, "a.wav", "ab"[worth % 2], 0, 0, True, "", 0, ""] for worth in batch]
        text, vectors = np.bytes_(json.dumps(rows)), np.array(batch)[:, None]
        np.savez(path := tmp_path / f"{number}.npz", text=text, vectors=vectors)
        paths.append(path)
    found = hits.read_hits(paths, classes=2, questions=4)
    assert sorted(hit.worth for hit in found.hits) == list(range(560, 600))
    assert found.vectors.ravel().tolist() == [hit.worth for hit in found.hits]


@pytest.mark.parametrize("first_has_bfloat16", [False, True])
def test_a_study_keeps_one_precision_on_every_machine(here, monkeypatch, first_has_bfloat16):
    write_encoder(here / "encoder", "whisper")
    write_season(here / "all", files=4, seconds=5)
    shutil.copytree("all/001", "season/001")
    shutil.copytree("all/001", "exemplars/dog")
    entry = {"archive": "season", "exemplars": "exemplars"}
    overlay = {"corpus": "mine", "corpora": {"mine": entry}, "pretrained": {"encoder": "encoder"}}

    def vectors_on_a_machine(has_bfloat16):
        monkeypatch.setattr(whisper, "has_bfloat16", lambda device: has_bfloat16)
        build(overlay, "archive/features/1.json")
        with h5py.File("results/mine/archive/features/1.h5") as shard:
            (rows,) = shard["rows"].values()
            return shard.attrs["precision"], rows["frames"][:]

    vectors_on_a_machine(first_has_bfloat16)
    shutil.copytree("all/marsh", "season/marsh")
    precision, on_two = vectors_on_a_machine(not first_has_bfloat16)
    assert precision == ("bfloat16" if first_has_bfloat16 else "float32")
    shutil.rmtree("results/mine/archive")
    shutil.rmtree("results/mine/recipes/archive")
    np.testing.assert_array_equal(on_two, vectors_on_a_machine(first_has_bfloat16)[1])
