"""Files as each released format version wrote them. Users have such files: never redo them."""

import numpy as np
import pytest

from helpers import ROOT
from weaksound.clips import Clips
from weaksound.features.reading import read_recordings, read_segments
from weaksound.models.stored import StoredModel
from weaksound.segments.replay import read_segment
from weaksound.storage import FORMAT_VERSIONS, open_hdf5

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize("kind", FORMAT_VERSIONS)
def test_every_version_has_a_sample_that_opens(kind):
    for version in range(1, FORMAT_VERSIONS[kind] + 1):
        with open_hdf5(RELEASED / f"{kind}_v{version}.h5", kind) as file:
            assert file.attrs["format_version"] == version


def test_models_of_version_1_give_the_scores_they_gave():
    fusion, then = (
        StoredModel.load(RELEASED / "model_v1.h5"),
        np.load(RELEASED / "model_v1_scores.npz"),
    )
    assert len(fusion.parts) == 10
    for name, model in fusion.parts.items():
        scores = model.tag(Clips(then["frames"], then["offsets"]))
        np.testing.assert_allclose(scores, then[name], atol=2e-3, err_msg=name)


def test_features_and_labels_of_version_1_are_read_whole():
    segments = RELEASED / "segments_v1.h5"
    events = read_segment(segments, "train", 1, RELEASED / "labels_v1.h5").events
    assert events[["path", "withheld"]].to_numpy().tolist() == [
        ["a/a1.wav", False],
        ["b/b2.wav", True],
    ]
    assert read_segments(segments, "train")[1].shape == (14, 4)
    assert read_recordings(RELEASED / "recordings_v1.h5", [0, 7]).lengths.tolist() == [9, 11]
