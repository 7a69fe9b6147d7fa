import h5py
import librosa
import numpy as np
import pytest

from helpers import RATE, index, settings_with, tone, write_events
from weaksound.core.errors import InputError
from weaksound.corpus.files import CorpusFiles
from weaksound.corpus.splits import split_corpus
from weaksound.features import extractor
from weaksound.features.kinds import make_extractor, stream_all
from weaksound.paper.mixing.draws import SETS, write_draws
from weaksound.paper.mixing.replay import read_segment
from weaksound.paper.mixing.segment_features import segment_features
from weaksound.paper.mixing.settings import SegmentSettings
from weaksound.store.features_file import read_segments

SETTINGS = settings_with({})


def make(kind, **changes):
    return make_extractor(SETTINGS.feature_spec(kind) | {"sample_rate": RATE} | changes)


@pytest.mark.filterwarnings("ignore:n_fft")
@pytest.mark.parametrize(
    ("rate", "frame", "n_fft", "hop"), [(44_100, 1102, 1152, 441), (48_000, 1200, 1200, 480)]
)
@pytest.mark.parametrize("samples", [1, 300, 48_000])
def test_mel_equals_librosa(rate, frame, n_fft, hop, samples):
    waveform = np.random.default_rng(0).standard_normal(samples).astype(np.float32)
    expected = librosa.feature.melspectrogram(
        y=waveform, sr=rate, n_fft=n_fft, win_length=frame, hop_length=hop, window="hamming",
        power=1, n_mels=40, fmin=300, fmax=18_000,
    )  # fmt: skip
    np.testing.assert_allclose(make("mel", sample_rate=rate)(waveform), expected.T, rtol=1e-4)


def test_constant_q_finds_a_tone_in_its_slice():
    cqt = make("cqt")
    features = cqt(np.concatenate([np.zeros(2 * cqt.hop, np.float32), tone(640, 0.2)]))
    assert len(features) == 3
    row, column = np.unravel_index(features.argmax(), features.shape)
    assert (row, cqt.frequencies[column]) == (2, pytest.approx(640))


@pytest.mark.parametrize("kind", ["mel", "cqt"])
@pytest.mark.parametrize("gain", [1e-12, 1, 1e9])
def test_features_scale_with_the_gain_even_for_one_sample(kind, gain):
    waveform = np.ones(1, np.float32)
    unit = make(kind)(waveform)
    assert len(unit) == 1
    np.testing.assert_allclose(make(kind)(waveform * gain) / gain, unit, atol=1e-3 * unit.max())


@pytest.mark.parametrize("kind", ["mel", "cqt"])
def test_streaming_equals_the_whole(kind, monkeypatch):
    monkeypatch.setattr(extractor, "_PIECE_SAMPLES", 40_000)
    waveform = np.random.default_rng(0).standard_normal(170_001).astype(np.float32)
    streamed = np.concatenate(list(make(kind).stream(np.array_split(waveform, 7))))
    np.testing.assert_allclose(streamed, make(kind)(waveform), rtol=1e-3)


def test_every_kind_comes_from_one_pass_over_the_audio(monkeypatch):
    monkeypatch.setattr(extractor, "_PIECE_SAMPLES", 40_000)
    waveform, kinds = tone(900, 4), {kind: make(kind) for kind in ("mel", "cqt")}
    pieces = list(stream_all(kinds, iter(np.array_split(waveform, 9)), RATE))
    for kind, own in kinds.items():
        found = np.concatenate([piece for name, piece in pieces if name == kind])
        np.testing.assert_allclose(found, own(waveform), rtol=1e-2, atol=1e-5)


def test_bands_too_narrow_for_the_frame_are_refused():
    with pytest.raises(InputError, match=r"features\.bands"):
        make("mel", bands=500, frame_ms=5)


def test_a_segment_file_replays_and_keeps_the_sets_apart(tmp_path):
    corpus = index(write_events(tmp_path / "corpus", dict.fromkeys("abc", 8)))
    split = split_corpus(corpus, fold=1, parts=4, seed=0)
    counts = SegmentSettings(train=120, validation=10, test=10)
    write_draws(tmp_path / "d.h5", corpus, split, counts, fold=1, seed=0, max_hours=1)
    path = tmp_path / "f.h5"
    corpus.save(files := CorpusFiles.below(tmp_path))
    spec = SETTINGS.feature_spec("mel")
    segment_features(
        files,
        tmp_path / "d.h5",
        spec,
        None,
        overlap=25,
        background_root=None,
        features=path,
        device="cpu",
    )

    with h5py.File(path) as file:
        for name in SETS:
            assert set(split["set"][file[name]["event_recording"][:].ravel()]) == {name}
        assert (file.attrs["format_version"], file.attrs["sample_rate"]) == (2, RATE)
    segment = read_segment(path, "train", 110, None)
    assert [name[0] for name in segment.events["path"]] == list(segment.events["class"])
    np.testing.assert_array_equal(make("mel")(segment.waveform()), segment.frames)
    few, many = read_segments(path, "train", 7), read_segments(path, "train")
    assert (len(few), len(many)) == (7, 120)
    np.testing.assert_array_equal(few.frames, many.head(7).frames)

    with pytest.raises(InputError, match=r"limits\.mixture_hours"):
        write_draws(tmp_path / "d.h5", corpus, split, counts, fold=1, seed=0, max_hours=0.01)
    with pytest.raises(InputError, match="too few for 7 distinct events"):
        write_draws(
            path, corpus, split, SegmentSettings(events=7, train=1), fold=1, seed=0, max_hours=9
        )
