"""From mel magnitudes to the network's input: levelling, augmentation and packing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from weaksound.core.clips import Array
from weaksound.models.mil_network.network import STRIDE

GAP = 8 * STRIDE
"""Frames of silence around every clip."""
_FLOOR = 3e-3
_LEVEL_FRAMES, _MOST_LIFT = 1001, 30
_HALF_AUDIBLE = 0.01
# Standard deviations: of the log gain, of smooth log colourings, and of the shift in 40ths of the
# bands. Tempo is uniform within its bound, also on a log scale.
_GAIN, _COLOUR, _SHIFT, _TEMPO = 0.4, 0.25, 0.6, 0.15


def level(clip: Array, band_mean: Array) -> Array:
    """Whiten the bands, and scale the loudest frame nearby to 1, whatever the recording's gain.

    The lift is bounded, so that the quiet stretches of a long recording stay quiet.
    """
    whitened = clip / band_mean
    loudest = maximum_filter1d(whitened.mean(axis=1), _LEVEL_FRAMES)
    whitened /= np.maximum(loudest, max(float(loudest.max()) / _MOST_LIFT, 1e-30))[:, None]
    return np.asarray(whitened)


def compress(levelled: Array) -> Array:
    """Return log magnitudes, roughly centred and of unit spread."""
    return np.asarray((np.log(levelled + _FLOOR) + 3.5) / 1.7)


def audibility(levelled: Array) -> Array:
    """Return a weight per step: near 1 where there is sound, and 0 in silence."""
    energy = levelled.reshape(len(levelled) // STRIDE, -1).mean(axis=1)
    return np.asarray(energy / (energy + _HALF_AUDIBLE))


def augment(clip: Array, strength: float, rng: np.random.Generator) -> Array:
    """Change a clip's tempo, pitch, colour and gain a little."""
    rows = np.arange(0, len(clip), np.exp(strength * _TEMPO * rng.uniform(-1, 1))).astype(int)
    bands, orders = np.arange(count := clip.shape[1]), np.arange(1, 7)[:, None]
    sources = np.clip(bands + strength * _SHIFT * count / 40 * rng.normal(), 0, count - 1)
    shift = np.maximum(0, 1 - np.abs(bands[:, None] - sources))
    ripples = np.cos(np.pi * orders * (bands + 0.5) / count) / np.sqrt(orders)
    gain = np.exp(strength * (_GAIN * rng.normal() + _COLOUR * rng.normal(size=6) @ ripples))
    return np.asarray(clip[rows] @ (shift * gain).astype(np.float32))


def overlay(clips: Sequence[Array], rng: np.random.Generator) -> Array:
    """Mix clips at random offsets. Unrelated sounds add in power."""
    power = np.zeros_like(max(clips, key=len))
    for clip in clips:
        start = rng.integers(len(power) - len(clip) + 1) // 2
        power[start : start + len(clip)] += np.square(clip)
    return np.asarray(np.sqrt(power))


class Packed(NamedTuple):
    """Clips end to end, and (clips, steps) marks of where each one lies."""

    frames: Array
    members: Array


def pack(clips: Sequence[Array], rng: np.random.Generator) -> Packed:
    """Lay clips out with gaps, each at a random phase of the stride."""
    steps = [math.ceil(len(clip) / STRIDE) + 1 for clip in clips]
    starts = np.cumsum([GAP // STRIDE, *(count + GAP // STRIDE for count in steps)])
    frames = np.zeros((starts[-1] * STRIDE, clips[0].shape[1]), np.float32)
    members = np.zeros((len(clips), starts[-1]), np.float32)
    for clip, marks, start, count in zip(clips, members, starts, steps, strict=False):
        first = start * STRIDE + rng.integers(STRIDE)
        frames[first : first + len(clip)] = clip
        marks[start : start + count] = 1
    return Packed(frames, members)
