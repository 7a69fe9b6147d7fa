import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weaksound.core.pieces import copies, in_pieces, side_by_side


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


@given(blocks=st.integers(1, 9), size=st.integers(1, 30))
def test_two_readers_that_cut_a_signal_differently_are_lined_up_again(blocks, size):
    signal = np.arange(50)
    first, second = copies(np.array_split(signal, blocks), 2)
    pairs = side_by_side(first, in_pieces(np.negative, second, size=size, reach=0))
    left, right = zip(*pairs, strict=True)
    assert list(map(len, left)) == list(map(len, right))
    assert np.concatenate(left).tolist() == (-np.concatenate(right)).tolist() == signal.tolist()
