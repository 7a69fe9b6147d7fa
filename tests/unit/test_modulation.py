import numpy as np
import pytest

from field import FIELD_RATE, scene
from weaksound.features.modulation import background, extractor, filters
from weaksound.features.modulation.extractor import Modulation

MODULATION = Modulation(sample_rate=FIELD_RATE, fmax=7200)


def test_the_background_is_the_median_of_a_naive_loop():
    magnitudes = np.random.default_rng(0).uniform(0.5, 2, (60, 4, 3)).astype(np.float32)
    levels, steady, silent = background.levels_and_background(magnitudes, np.zeros((60, 4), bool))
    for step in range(60):
        near = levels[max(0, step - background.REACH) : step + background.REACH + 1].mean(axis=1)
        np.testing.assert_allclose(steady[step, 0], np.quantile(near, 0.5, 0, method="lower"))
    assert not silent.any()
    levels, steady, _ = background.levels_and_background(magnitudes[:6], np.zeros((6, 4), bool))
    np.testing.assert_array_equal(steady[3, 0], levels.mean(axis=1).min(axis=0))


def test_a_rising_and_a_falling_ripple_swap_their_filters():
    frames, bands = np.arange(5 * filters.FRAMES)[:, None], np.arange(filters.BANDS)
    strongest = []
    for direction in (1, -1):
        ripple = np.cos(2 * np.pi * (bands / 12 + direction * frames / 10)).astype(np.float32)
        responses = filters.responses(ripple.reshape(5, filters.FRAMES, -1))
        strongest.append(np.argmax([own[2].max() for own in responses[2:]]))
    # The standing filter comes first, and then a pair for each of the periods 5, 10 and 20.
    assert sorted(strongest) == [3, 4]


def test_neither_blocks_nor_pieces_leave_a_seam(monkeypatch):
    samples = scene([(20.3, "dog"), (31, "gate")], 70, seed=0)
    whole = MODULATION(samples)
    monkeypatch.setattr(extractor, "_PIECE_STEPS", 50)
    monkeypatch.setattr(extractor, "_FILTERED_STEPS", 7)
    streamed = np.concatenate(list(MODULATION.stream(np.array_split(samples, 37))))
    assert whole.shape == (219, len(MODULATION.frequencies))
    np.testing.assert_allclose(streamed, whole, atol=1e-5)


@pytest.mark.parametrize("gain", [1e-6, 1e4])
def test_gain_changes_nothing(gain):
    samples = scene([(1, "dog")], 3, seed=0)
    np.testing.assert_allclose(
        MODULATION(samples * np.float32(gain)), MODULATION(samples), atol=1e-4
    )


@pytest.mark.parametrize(("steps", "offset"), [(1, 0), (10, 0), (60, 0), (10, 0.005)])
def test_zeros_around_a_sound_leave_its_rows_as_they_were(steps, offset):
    samples = scene([(1, "dog")], 2.56, seed=0)
    padded = np.pad(samples, steps * MODULATION.hop, constant_values=-offset)
    alone, between = MODULATION(samples), MODULATION(padded)
    assert not between[: steps - 1].any()
    np.testing.assert_allclose(between[steps + 2 : steps + 6], alone[2:6], atol=0.04)
    released = Modulation(sample_rate=FIELD_RATE, fmax=7200, zeros_are_background=True)
    np.testing.assert_array_equal(released(samples), alone)
    assert np.abs(released(padded)[steps + 2 : steps + 6] - alone[2:6]).max() > 0.1


def test_a_click_changes_nothing_twenty_seconds_away():
    samples = scene([(5, "dog")], 40, seed=0) / 100
    clicked = samples.copy()
    clicked[30 * FIELD_RATE :][:80] = 1
    before, after = MODULATION(samples), MODULATION(clicked)
    np.testing.assert_array_equal(after[:31], before[:31])
    assert np.abs(after[93] - before[93]).max() > 0.5


def test_a_hum_that_is_cut_off_at_both_ends_does_not_click():
    hum = np.cos(2 * np.pi * 100 * np.arange(10 * FIELD_RATE + 999) / FIELD_RATE)
    strengths = MODULATION((hum + scene([], len(hum) / FIELD_RATE, 0)).astype(np.float32)).sum(
        axis=1
    )
    assert np.abs(strengths - np.median(strengths)).max() < 8


@pytest.mark.parametrize("rate", [8000, 22_050, 48_000, 192_000])
def test_silence_and_dither_are_rows_of_zeros_and_faint_noise_is_not(rate):
    modulation, rng = Modulation(sample_rate=rate, fmax=0.45 * rate), np.random.default_rng(0)
    dither = rng.integers(-1, 2, 2 * rate).astype(np.float32) / 2**15
    assert not modulation(dither).any()
    assert not modulation(dither * 0).any()
    assert modulation(dither * 30).any(axis=1).all()


def test_the_real_products_equal_complex_filters():
    above = np.random.default_rng(0).random((3, filters.FRAMES, filters.BANDS), np.float32)
    frames, found = above.reshape(-1, filters.BANDS), filters.responses(above)
    sweep = filters._gabors(len(frames), np.arange(34, 64, 4), 4, 10).T
    for own, wave in ((found[5], sweep), (found[6], sweep.conj())):
        expected = np.abs(wave @ frames @ filters._RIPPLE_FILTERS)
        np.testing.assert_allclose(own[1, :, 16:], expected[:, 48:], atol=1e-6)
    expected = np.abs(sweep @ frames @ filters._COARSE_BANDS)
    np.testing.assert_allclose(found[-3][1], expected, atol=1e-6)
