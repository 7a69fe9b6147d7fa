"""examples/birdnet.py, on small networks whose tensors are numbered as in the makers' files."""

from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, settings_with
from tflite_network import OPERATORS, SCALE, WINDOW, write_network
from weaksound.core.errors import InputError
from weaksound.features.kinds import make_extractor

pytestmark = pytest.mark.usefixtures("here", "forget_plugins")

SOUND = np.random.default_rng(0).uniform(-1, 1, WINDOW).astype(np.float32)


def birdnet():
    """Return the extractor, with the example's default settings."""
    study = settings_with({"plugins": [str(ROOT / "examples/birdnet.py")]})
    return make_extractor(study.feature_spec("birdnet") | {"sample_rate": 48_000})


@pytest.mark.parametrize(
    ("output", "layers", "error"),
    [
        (546, [OPERATORS.ABS], 0),
        (643, [OPERATORS.QUANTIZE, OPERATORS.DEQUANTIZE, OPERATORS.ABS], 0),
        (643, [OPERATORS.ABS, OPERATORS.NEG, OPERATORS.EXP], 0),
        (643, [OPERATORS.QUANTIZE, OPERATORS.DEQUANTIZE, OPERATORS.ABS, OPERATORS.NEG], SCALE),
    ],
    ids=["FP32", "INT8", "its memory could be reused", "it is quantised itself"],
)
def test_the_embedding_is_the_tensor_that_the_makers_read(output, layers, error):
    write_network(output, layers)
    np.testing.assert_allclose(birdnet().encoder.embed(SOUND[None]), [SOUND[:1024]], atol=error)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"width": 6522}, r"shape is \[1, 6522\], not \[1, 1024\]"),
        ({"output": 100}, "is not BirdNET 2.4's audio model; give audio-model.tflite"),
        ({"window": 96_000}, "is not BirdNET 2.4's audio model; give audio-model.tflite"),
    ],
)
def test_another_network_is_refused(changes, fault):
    write_network(**{"output": 546, "layers": [OPERATORS.ABS]} | changes)
    with pytest.raises(InputError, match=fault):
        birdnet()


def test_a_missing_file_and_an_archive_are_told_what_to_get():
    with pytest.raises(InputError, match="no file .*audio-model.tflite.*BirdNET_v2.4_tflite.zip"):
        birdnet()
    Path("audio-model.tflite").write_bytes(b"PK\3\4" + bytes(100))
    with pytest.raises(InputError, match="is no TFLite model"):
        birdnet()
