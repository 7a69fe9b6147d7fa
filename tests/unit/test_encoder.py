"""The framing that all encoders share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weaksound import plugin
from weaksound.core.errors import InputError
from weaksound.features.encoder import FramedEncoder
from weaksound.features.kinds import make_extractor


class Peak(plugin.Encoder):
    """The first, the last and the highest sample of each row's share of a window."""

    sample_rate = 100

    def __init__(self, window=300, hop=100, rows_per_window=1):
        self.window, self.hop, self.rows_per_window = window, hop, rows_per_window

    def embed(self, windows):
        rows = windows.reshape(-1, self.window // self.rows_per_window)
        return np.column_stack([rows[:, 0], rows[:, -1], rows.max(axis=1)])


@given(
    length=st.integers(12, 900),
    hop=st.integers(1, 6),
    overhang=st.integers(0, 3),
    blocks=st.integers(1, 9),
)
def test_windows_are_centred_on_their_hops_and_stay_within_the_recording(
    length, hop, overhang, blocks
):
    window, ramp = hop + 2 * overhang, np.arange(1, length + 1, dtype=np.float32)
    framed = FramedEncoder(Peak(window, hop), 100)
    rows = np.concatenate(list(framed.stream(np.array_split(ramp, blocks))))
    starts = [min(max(at - overhang, 0), length - window) for at in range(0, length, hop)]
    expected = [(ramp[start], ramp[start + window - 1]) for start in starts]
    np.testing.assert_allclose(rows[:, :2], expected, atol=0.01)
    assert framed.grid == pytest.approx((-overhang / 100, hop / 100, window / 100))


@pytest.mark.usefixtures("forget_plugins")
@pytest.mark.parametrize("rate", [100, 441])
def test_a_registered_encoder_hears_a_sound_at_its_true_time_at_any_rate(rate):
    plugin.register_features("peak", plugin.FeatureKind(Peak))
    framed = make_extractor({"kind": "peak", "sample_rate": rate})
    waveform = np.zeros(200 * rate, np.float32)
    waveform[round(150.3 * rate) : round(150.7 * rate)] = 1
    rows = np.concatenate(list(framed.stream(np.array_split(waveform, 5))))
    assert framed.grid.centres(np.flatnonzero(rows[:, 2] > 0.5)).tolist() == [149.5, 150.5, 151.5]


def test_a_short_recording_is_repeated_and_silence_has_zeros():
    class Shifted(Peak):
        def embed(self, windows):
            return super().embed(windows) + 1

    framed = FramedEncoder(Shifted(), 100)
    np.testing.assert_allclose(framed(np.arange(7, dtype=np.float32)), [[1, 6, 7]], atol=1e-4)
    assert framed(np.zeros(150, np.float32)).tolist() == [[0, 0, 0]] * 2


@pytest.mark.parametrize("length", [5, 20, 333])
def test_an_encoder_of_several_rows_gives_one_for_each_that_has_begun(length):
    ramp = np.arange(1, length + 1, dtype=np.float32)
    rows = np.concatenate(list(FramedEncoder(Peak(20, 20, 4), 100).stream([ramp])))
    np.testing.assert_allclose(rows[:, 0], ramp[::5], atol=0.01)


def test_an_output_of_the_wrong_shape_is_named():
    class Flat(Peak):
        def embed(self, windows):
            return windows[0]

    with pytest.raises(InputError, match=r"Flat.embed: .* \(2, width\), not \(300,\)"):
        FramedEncoder(Flat(), 100)
