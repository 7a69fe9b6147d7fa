import numpy as np
import pytest

from helpers import RATE, index, tone, write_audio, write_events
from weaksound.audio.waveforms import read_waveform
from weaksound.core.errors import InputError
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.files import CorpusFiles
from weaksound.features.kinds import resolve_sample_rate

TONE = tone(1000, 0.5)
CLEAN = np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE) * np.hanning(RATE) / 2


@pytest.fixture
def folder(tmp_path):
    return write_events(tmp_path / "corpus", {"cat": 2, "dog": 2})


@pytest.mark.parametrize(
    ("name", "options", "tolerance"),
    [
        ("a.wav", {"subtype": "PCM_U8"}, 1e-2),
        ("a.wav", {"subtype": "PCM_24"}, 1e-6),
        ("a.wav", {"subtype": "PCM_32"}, 1e-6),
        ("a.wav", {"subtype": "FLOAT"}, 1e-6),
        ("a.wav", {"subtype": "DOUBLE"}, 1e-6),
        ("a.wav", {"format": "WAVEX", "subtype": "PCM_24"}, 1e-6),
        ("a.WAV", {"format": "WAV"}, 1e-4),
        ("café {1} [x].flac", {}, 1e-4),
        ("a.ogg", {}, 3e-2),
        ("a.mp3", {}, 3e-2),
    ],
)
def test_formats_give_the_same_samples(folder, name, options, tolerance):
    path = write_audio(folder / "dog" / name, CLEAN, **options)
    row = index(folder).recordings.set_index("path").loc[f"dog/{name}"]
    assert (row["label"], row["seconds"]) == ("dog", 1)
    np.testing.assert_allclose(read_waveform(path, RATE), CLEAN, atol=tolerance)


@pytest.mark.parametrize("channels", [2, 6])
def test_channels_are_averaged(tmp_path, channels):
    gains = np.linspace(0, 2, channels)
    path = write_audio(tmp_path / "a.wav", CLEAN[:, None] * gains, subtype="FLOAT", format="WAVEX")
    np.testing.assert_allclose(read_waveform(path, RATE), CLEAN, atol=1e-6)


@pytest.mark.parametrize("rate", [16_000, 48_000, 96_000])
def test_other_sample_rates_are_resampled(tmp_path, rate):
    samples = np.sin(2 * np.pi * 1000 * np.arange(rate) / rate) * np.hanning(rate) / 2
    path = write_audio(tmp_path / "a.wav", samples, rate)
    np.testing.assert_allclose(read_waveform(path, RATE), CLEAN, atol=1e-3)


def test_the_commonest_rate_is_used_unless_fmax_is_out_of_reach(folder):
    write_audio(folder / "dog/phone.wav", TONE, 16_000)
    recordings = index(folder).recordings
    spec = {"kind": "mel", "sample_rate": None}
    assert resolve_sample_rate(spec | {"fmax": 8000}, recordings)["sample_rate"] == RATE
    with pytest.raises(InputError, match=r"Nyquist.*dog/phone.wav.*fmax: 8000"):
        resolve_sample_rate(spec | {"fmax": 18_000}, recordings)


def test_an_open_range_follows_the_lowest_rate_and_names_its_file(folder, caplog):
    spec = {"kind": "modulation", "sample_rate": None, "fmax": None}
    assert resolve_sample_rate(spec, index(folder).recordings)["fmax"] == 0.45 * RATE
    write_audio(folder / "dog/phone.wav", TONE, 16_000)
    assert resolve_sample_rate(spec, index(folder).recordings)["fmax"] == 7200
    assert "Nothing above 8000 Hz is used" in caplog.text
    assert "nothing there:\n  dog/phone.wav" in caplog.text


def test_clutter_is_passed_over(folder):
    before = index(folder).recordings
    for name in ("__MACOSX/dog/dog1.wav", "dog/._dog1.wav", "dog/.DS_Store", "dog/README.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("not audio")
    (folder / "dog/loop").symlink_to(folder)
    assert index(folder).recordings.equals(before)


def test_bad_files_are_listed_together_and_one_setting_skips_them(folder):
    (folder / "dog/text.wav").write_text("not audio")
    (folder / "dog/nothing.wav").touch()
    (folder / "dog/gone.wav").symlink_to(folder / "absent")
    write_audio(folder / "dog/header.wav", np.zeros(0))
    write_audio(folder / "cat/quiet.wav", np.zeros(100))
    write_audio(folder / "cat/nan.wav", np.array([0.1, np.nan]), subtype="FLOAT")
    write_audio(folder / "cat/inf.wav", np.array([0.1, np.inf]), subtype="FLOAT")
    write_audio(folder / "cat/long.wav", tone(500, 7))
    with pytest.raises(InputError, match=r"8 files.*corpora.mine.bad_files: skip") as error:
        index(folder, max_minutes=0.1)
    causes = {
        "text": "unreadable",
        "gone": "unreadable",
        "nothing": "empty",
        "header": "empty",
        "quiet": "silent",
        "nan": "non-finite",
        "inf": "non-finite",
        "long": "too long",
    }
    for name, cause in causes.items():
        assert f"{name}.wav: {cause}" in str(error.value)
    assert len(index(folder, max_minutes=0.1, bad_files="skip").recordings) == 4


def test_pattern_gives_label_group_and_fold_whatever_the_suffix_case(tmp_path):
    write_audio(tmp_path / "1-site7-dog.wav", TONE)
    write_audio(tmp_path / "2-site8-cat.WAV", TONE / 2, format="WAV")
    write_audio(tmp_path / "scene.wav", TONE)
    table = index(tmp_path, pattern=r"(?P<fold>\d)-(?P<group>\w+)-(?P<label>\w+)\.wav$").recordings
    rows = table[["label", "group", "official_fold"]].to_numpy().tolist()
    assert rows == [["dog", "site7", "1"], ["cat", "site8", "2"]]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"classes": ["cat", "cow"]}, "classes: no recording of cow"),
        ({"counts": {"cat": 2, "dog": 3}}, "dog has 2 recordings, not 3"),
        ({"pattern": "nowhere"}, "matches no file"),
        ({"pattern": "cat"}, "every recording has the one class 'cat'"),
    ],
)
def test_a_corpus_that_is_not_as_described_is_refused(folder, entry, message):
    with pytest.raises(InputError, match=message):
        index(folder, **entry)


def test_awkward_class_names_survive_the_table_as_text(tmp_path):
    names = ["$x_1$", "'=quoted", "001", "=SUM(A1)", "NA", "a,b|c"]
    corpus = index(write_events(tmp_path / "corpus", dict.fromkeys(names, 1)))
    corpus.save(CorpusFiles.below(tmp_path))
    loaded = Corpus.load(CorpusFiles.below(tmp_path))
    assert sorted(loaded.classes) == list(loaded.recordings["label"]) == names
    assert all(path.exists() for path in locate(loaded.root, loaded.recordings))
    assert "\n'=SUM(A1)/=SUM(A1)1.wav,'=SUM(A1)," in (tmp_path / "recordings.csv").read_text()


def test_exemplars_join_a_tagged_corpus_and_their_copies_never_test(folder, tmp_path):
    table = tmp_path / "tags.csv"
    table.write_text("file,tags\ncat1.wav,cat\ncat2.wav,\ndog1.wav,cat;dog\n")
    write_audio(tmp_path / "clean/Dog/any.wav", TONE)
    corpus = index(folder, tags=str(table), exemplars=str(tmp_path / "clean"))
    assert list(corpus.recordings["exemplar"]) == [False, False, False, True]
    (tmp_path / "clean/cat.wav").write_bytes((folder / "cat/cat1.wav").read_bytes())
    corpus = index(folder, tags=str(table), exemplars=str(tmp_path / "clean"))
    assert list(corpus.recordings["exemplar"]) == [False, False, True, True]
    assert corpus.label_matrix().tolist() == [[0, 0], [1, 1], [1, 0], [0, 1]]


def test_a_combining_accent_matches_and_survives_excel(tmp_path):
    folder = write_events(tmp_path / "corpus", {"me\u0301sange": 1, "dog": 1, "cat": 1})
    corpus = index(folder, classes=["me\u0301sange", "dog"], counts={"me\u0301sange": 1})
    assert corpus.classes == ["dog", "mésange"]
    corpus.save(files := CorpusFiles.below(tmp_path))
    assert files.recordings.read_bytes().startswith(b"\xef\xbb\xbfpath,")
    assert Corpus.load(files).label_matrix().tolist() == [[1, 0], [0, 1]]


def test_a_link_to_a_class_folder_does_not_rename_it_but_one_to_elsewhere_counts(folder, tmp_path):
    (folder / "current").symlink_to("dog")
    (folder / "owl").symlink_to(write_events(tmp_path / "elsewhere", {"x": 1}) / "x")
    assert index(folder).classes == ["cat", "dog", "owl"]


def test_audio_that_cannot_be_decoded_is_named(folder):
    (folder / "dog/logger.wac").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match=r"logger\.wac: unreadable"):
        index(folder)
