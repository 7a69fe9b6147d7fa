"""The vectors of each built-in kind of feature, as the current version of vectors has them.

Archives keep their vectors until `VECTORS_VERSION` is raised, whatever happens to the code. So if
a change moves these values, raise it, put the new values under the new number, and say in the
changelog that archives are computed again.
"""

import hashlib

import numpy as np
import pytest

from helpers import ROOT, write_audio
from weaksound.features.projection import Projection
from weaksound.features.weights import read_encoder
from weaksound.store.reader import AudioReader
from weaksound.store.sources import VECTORS_VERSION, RowSource

VALUES = {
    1: {
        "modulation": "-.16 .201 -.079 .091 -.312 .116 -.067 .089 -.274 .273 -.285 .213 .186 -.318 "
        "-.076 .095 -.085 .087",
        "embedding": "-.214 .198 -.056 -.074 -.222 .313 -.097 -.073 -.095 -.019 .004 .023 .102 "
        "-.373 .053 -.193 -.037 -.038",
    },
    2: {
        "modulation": "-.158 .200 -.078 .090 -.311 .115 -.067 .088 -.273 .271 -.289 .250 "
        ".000 .000 -.071 .084 -.085 .086",
        "embedding": "-.214 .198 -.056 -.075 -.223 .313 -.098 -.073 -.096 -.019 .022 .084 "
        ".000 .000 .058 -.196 -.037 -.039",
    },
}


def numbers(name, count):
    """Return noise that no release of NumPy can change."""
    return np.frombuffer(hashlib.shake_256(name.encode()).digest(count), np.int8) / 128


@pytest.mark.parametrize("kind", ["modulation", "embedding"])
def test_vectors_have_the_values_of_their_version(tmp_path, kind):
    # Two channels at another rate, with an offset, a sweep, and a stretch of zeros.
    time = np.arange(8 * 22_050) / 22_050
    sound = 0.01 * numbers("noise", len(time)) + 0.2 * np.sin(900 * time**2) * (time % 2 < 0.5)
    stereo = np.column_stack([sound, 0.5 * sound + 0.05]) * ((time < 5) | (time > 6.5))[:, None]
    path = write_audio(tmp_path / "a.wav", stereo, 22_050)
    weights = read_encoder(ROOT / "tests/released/encoder_v1.h5") if kind == "embedding" else {}
    features = RowSource({"kind": kind, "sample_rate": 16_000, "fmax": 7000}, weights)
    width = len(AudioReader({"": features}).extractor_of("").frequencies)
    axes = numbers("axes", 2 * width).reshape(width, 2).astype(np.float32) / np.sqrt(width)
    projection = Projection(np.zeros(width, np.float32), np.ones(width, np.float32), axes)
    source = RowSource(features.spec, weights, projection=projection)
    with AudioReader({"": source}).read(path) as recording:
        vectors = recording.vectors[:][::3].astype(float)
    expected = np.array(VALUES[VECTORS_VERSION][kind].split(), float)
    np.testing.assert_allclose(vectors.ravel(), expected, atol=2e-3)
