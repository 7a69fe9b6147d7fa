import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weaksound.core.pieces import in_pieces


@given(
    length=st.integers(1, 300),
    blocks=st.integers(1, 9),
    size=st.integers(1, 50),
    reach=st.integers(0, 12),
    stride=st.integers(1, 7),
)
def test_pieces_join_up_to_the_whole(length, blocks, size, reach, stride):
    def moving_sum(values):
        assert len(values) <= size + 3 * (reach + stride)
        return np.convolve(values, np.ones(2 * reach + 1))[reach:][: len(values) : stride]

    signal = np.random.default_rng(length).random(length)
    whole = np.array(
        [signal[max(0, i - reach) : i + reach + 1].sum() for i in range(0, length, stride)]
    )
    pieces = in_pieces(
        moving_sum, np.array_split(signal, blocks), size=size, reach=reach, stride=stride
    )
    np.testing.assert_allclose(np.concatenate(list(pieces)), whole)
