"""Every writer, on a disk that fills up."""

import shutil

import numpy as np
import pytest

from helpers import QUICK, build, jobs_of, room_for, settings_with, write_events
from weaksound.cli.main import main
from weaksound.core.storage import create_hdf5
from weaksound.figures.style import new_figure, save
from weaksound.study.plan import RunKey
from weaksound.study.publishing import publish
from weaksound.study.steps import corpus


def test_no_job_of_a_run_succeeds_or_leaves_a_damaged_file(here):
    write_events(here / "events", dict.fromkeys("abc", 8))
    overlay = QUICK | {"corpus": "mine", "corpora": {"mine": {"source": "events"}}}
    overlay["segments"] = {"events": 3, "train": 10, "validation": 4, "test": 4}
    build(overlay, key := RunKey("exemplar", 0, 25, 2, 10))
    jobs = jobs_of(settings_with(overlay), key)
    wholes = [{path: path.read_bytes() for path in (*job.products, *job.kept)} for job in jobs]
    for job, whole in zip(jobs, wholes, strict=True):
        largest = max(map(len, whole.values()))
        for size in (largest // 2, largest - 1):
            for path in whole:
                path.unlink(missing_ok=True)
            with pytest.raises(OSError, match="too large: 'results/mine/"), room_for(size):
                job.execute()
            assert not job.is_current()
            assert all(path.read_bytes() == whole[path] for path in whole if path.exists())
            assert not list(here.rglob(".partial.*"))
        job.execute()
        assert all(path.read_bytes() == content for path, content in whole.items())

    segments = "results/mine/features/mel/fold0/ovl25.h5"
    options = "--segment", "0", "--plot", "s.pdf", "--wav", "s.wav"
    assert main(["inspect", segments, *options]) == 0
    sizes = [(here / name).stat().st_size for name in ("s.pdf", "s.wav")]
    (here / "s.wav").unlink()
    with room_for(sizes[1] - 1):
        assert main(["inspect", segments, *options]) == 1
    assert sizes[0] < sizes[1] - 1  # so it was the sound that failed
    assert not (here / "s.wav").exists()


def test_hdf5_fails_wherever_the_room_ends(tmp_path):
    def write():
        with create_hdf5(tmp_path / "a.h5", "scores", "") as file:
            for name in "abc":  # chunks are written only as their dataset is dropped
                file.create_dataset(name, data=np.ones(1000), chunks=(100,))
            file["names"] = ["a", "b"]

    write()
    size = (tmp_path / "a.h5").stat().st_size
    (tmp_path / "a.h5").unlink()
    for room in range(0, size, 499):
        with pytest.raises(OSError, match="a.h5"), room_for(room):
            write()
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.pdf", "a.png"])
def test_a_figure_and_its_copy_are_whole_or_absent(tmp_path, name):
    figure, path = new_figure(2, 2, "A figure"), tmp_path / "own" / name
    save(figure, path)
    size = path.stat().st_size
    with pytest.raises(OSError, match="too large"), room_for(size - 1):
        publish(path.parent, [path], tmp_path / "copies")
    with pytest.raises(OSError, match="too large"), room_for(size - 100):
        save(figure, tmp_path / "copies" / name)
    assert [own.name for own in (tmp_path / "copies").iterdir()] == [".copied.json"]


@pytest.mark.parametrize("entry", [{"source": "a.zip"}, {"synthetic_takes": 4}])
def test_a_corpus_is_unpacked_whole_or_not_at_all(here, entry):
    shutil.make_archive("a", "zip", write_events(here / "tree", {"a": 1}))
    study = settings_with({"corpus": "mine", "corpora": {"mine": entry}})
    job = (corpus.download if "source" in entry else corpus.synthesise)(study)
    with pytest.raises(OSError, match="too large"), room_for(5000):
        job.execute()
    assert not list(here.glob("data/*/*audio"))
