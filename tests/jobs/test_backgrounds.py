from pathlib import Path

import h5py
import numpy as np
import pytest
import soundfile

from helpers import RATE, build, settings_with, write_audio, write_events
from weaksound.core.errors import InputError
from weaksound.features.kinds import make_extractor
from weaksound.paper.mixing.draws import SETS
from weaksound.paper.mixing.replay import read_segment
from weaksound.study.plan import RunKey

RUN = RunKey("exemplar", 0, 50, 2, 30)
SEGMENTS = "features/mel/fold0/ovl50.h5"


def study_with_noise(here, files=5, **background):
    write_events(here / "events", dict.fromkeys("abc", 8))
    for take in range(files):  # the first is shorter than a segment
        noise = np.random.default_rng(take).normal(0, 0.1, RATE // 10 + take * RATE // 4)
        write_audio(here / f"noise/{take}.wav", noise)
    segments = {"events": 3, "train": 30, "validation": 8, "test": 8}
    return {
        "corpus": "mine",
        "corpora": {"mine": {"source": "events"}},
        "segments": segments | {"background": {"source": "noise"} | background},
    }


def test_noise_lies_under_the_same_events_at_the_recorded_snr(here):
    overlay = study_with_noise(here, snr_db=[-5, 10])
    build(overlay, RUN)
    build(overlay | {"study": "clean", "segments": overlay["segments"] | {"background": None}}, RUN)
    mel = make_extractor(settings_with({}).feature_spec("mel") | {"sample_rate": RATE})
    levels = []
    for index in range(30):
        noisy, clean = (
            read_segment(Path("results", study, SEGMENTS), "train", index, None)
            for study in ("mine", "clean")
        )
        np.testing.assert_array_equal(mel(noisy.waveform()), noisy.frames)
        events, noise = clean.waveform(), noisy.waveform() - clean.waveform()
        levels.append(10 * np.log10(np.sum(events**2) / np.sum(noise**2)))
        assert levels[-1] == pytest.approx(noisy.background.snr_db, abs=0.01)
        source = soundfile.read(noisy.background.path)[0]
        expected = np.resize(np.roll(source, -round(noisy.background.start * RATE)), len(noise))
        np.testing.assert_allclose(noise, noisy.background.gain * expected, atol=1e-6)
    assert -5 <= min(levels) < 0 < 5 < max(levels) <= 10


def test_no_background_or_copy_of_one_serves_two_sets(here):
    overlay = study_with_noise(here, snr_db=3)
    for take in range(5):
        (here / f"noise/{take}b.wav").write_bytes((here / f"noise/{take}.wav").read_bytes())
    build(overlay, RUN)
    with h5py.File(f"results/mine/{SEGMENTS}") as file:
        names = file["background_paths"].asstr()[:]
        used = [{name[0] for name in names[file[s]["background_recording"][:]]} for s in SETS]
        assert set(file["test/background_snr_db"]) == {3}
    assert sum(map(len, used)) == len(set.union(*used)) == 5


def test_too_few_backgrounds_are_refused(here):
    with pytest.raises(InputError, match=r"segments\.background\.source: .* 2 distinct"):
        build(study_with_noise(here, files=2), RUN)
