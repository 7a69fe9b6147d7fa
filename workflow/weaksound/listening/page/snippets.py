"""A few seconds of a recording, as sound and as a picture that a page can embed."""

import base64
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from matplotlib.image import imsave

from weaksound.audio.waveforms import Audio, read_excerpts
from weaksound.core.clips import Array
from weaksound.features.mel.extractor import Mel

SECONDS = 4
_MP3_RATES = (16_000, 24_000, 32_000, 44_100)
_PEAK = 0.7
_BANDS, _COLUMNS, _FRAME_SAMPLES = 128, 400, 512
_RANGE_DB = 45


class Snippet(NamedTuple):
    """`sound` and `picture` are data URLs, of `length` seconds from `start`."""

    start: float
    length: float
    sound: str
    picture: str
    top_hertz: float


def snippets(audio: Audio, duration: float, moments: list[float]) -> Iterator[Snippet]:
    """Yield one around each of `moments`, in a recording of `duration` seconds."""
    starts = np.minimum(np.array(moments) - SECONDS / 2, duration - SECONDS).clip(0).round(3)
    excerpts, rate = read_excerpts(audio, np.column_stack([starts, starts + SECONDS]))
    for start, samples in zip(starts.tolist(), excerpts, strict=True):
        samples *= _PEAK / max(np.abs(samples).max(), 1e-30)
        sound, picture = _sound(samples, rate), _picture(samples, rate)
        yield Snippet(start, len(samples) / rate, sound, picture, rate / 2)


def _sound(samples: Array, rate: int) -> str:
    """MP3 is the one compressed format that every browser plays."""
    new_rate = next((allowed for allowed in _MP3_RATES if allowed >= rate), _MP3_RATES[-1])
    soundfile.write(
        file := io.BytesIO(), soxr.resample(samples, rate, new_rate), new_rate, format="MP3"
    )
    return _data_url("audio/mpeg", file)


def _picture(samples: Array, rate: int) -> str:
    frame_ms, hop_ms = 1000 * max(0.023, _FRAME_SAMPLES / rate), 1000 * SECONDS / _COLUMNS
    mel = Mel(
        sample_rate=rate, bands=_BANDS, fmin=0, fmax=rate / 2, frame_ms=frame_ms, hop_ms=hop_ms
    )
    levels = 20 * np.log10(mel(samples).T + 1e-7)
    # Half of each band's usual level is taken out, so that a rumble does not hide a faint call.
    levels -= np.median(levels, axis=1, keepdims=True) / 2
    low = max(np.percentile(levels, 20), levels.max() - _RANGE_DB)
    imsave(file := io.BytesIO(), levels, low, cmap="magma", format="jpeg", origin="lower")
    return _data_url("image/jpeg", file)


def _data_url(kind: str, file: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
