"""Fixed outputs of the whole chain, as version 0.1.0 gave them.

An edit to the plumbing reruns nobody's study, so it must not change these. If it has to, raise
`weaksound.study.job.REVISION`, and say in the changelog what is recomputed.
"""

import h5py
import numpy as np
import pandas as pd
import pytest

from helpers import QUICK, build, tone, write_audio, write_events
from weaksound.study.plan import RunKey


def test_decoding_splits_mixtures_seeds_and_scores_stay_as_they_are(here):
    write_events(here / "events", dict.fromkeys("abc", 8))
    stereo = np.column_stack([tone(500, 0.1, 48_000), tone(900, 0.1, 48_000)])
    write_audio(here / "events/a/a1.wav", stereo, 48_000)
    overlay = QUICK | {"corpus": "mine", "corpora": {"mine": {"source": "events"}}}
    overlay["segments"] = {"events": 3, "train": 20, "validation": 8, "test": 8}
    build(overlay, RunKey("lrm_nmd", 1, 25, 2, 10))
    results = here / "results/mine"

    first = pd.read_csv(results / "recordings.csv").iloc[0]
    assert (first["seconds"], first["digest"]) == (0.1, "1abd0b6a053c89376a6fa22c34550ae5")
    split = pd.read_csv(results / "splits/fold1.csv")
    assert "".join(split["set"].str[:2]) == "tetevatrtrtrtrvavatrtrtrvatetrtetetetrvatrvatrtr"
    assert np.flatnonzero(split["exemplar"]).tolist() == [3, 10, 18]
    with h5py.File(results / "features/mel/recordings.h5") as file:
        assert file["frames"][:11].sum() == pytest.approx(8.325458, rel=1e-5)
    with h5py.File(results / "features/mel/fold1/ovl25.h5") as file:
        assert file["train/event_recording"][19].tolist() == [9, 4, 6]
        assert file["train/event_onset"][19].tolist() == [0, 2976, 6448]
        assert file["train/frames"].shape == (542, 40)
        assert file["train/frames"][:].sum() == pytest.approx(405.48542, rel=1e-5)
    with h5py.File(results / "labels/fold1/lbl2.h5") as file:
        assert file["train/kept"][17:].tolist() == [[False, True, True]] * 3

    run = results / "runs/lrm_nmd/fold1/ovl25/lbl2/tr10"
    scores = pd.read_csv(run / "predictions.csv").filter(like="score:").iloc[0]
    np.testing.assert_allclose(scores, [0.780369, 0.219563, 0.000068], atol=1e-4)
    with h5py.File(run / "model.h5") as file:
        np.testing.assert_allclose(file["thresholds"], [0.094007, 0.092945, 0.086278], atol=1e-4)
