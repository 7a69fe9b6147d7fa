"""A few files of a low sample rate do not narrow the band of the rest."""

from pathlib import Path

import pandas as pd
import pytest
import soundfile
import soxr

import weaksound
from field import FIELD_RATE, scene, write_field
from helpers import build, run_jobs, settings_with, write_audio
from listening import REPORTS, write_exemplar, write_unheard
from weaksound.audio.low_rates import are_few_and_low
from weaksound.core.errors import InputError
from weaksound.core.tables import read_table
from weaksound.detector.timing.timer import Timer
from weaksound.study.plan import RunKey
from weaksound.study.steps import corpus

RESULTS, LOW_RATE = Path("results/mine"), 8000
MODEL, FULL_BAND = RESULTS / "final/mil.h5", 0.45 * FIELD_RATE


def lower(path):
    samples, rate = soundfile.read(path)
    return write_audio(Path(path), soxr.resample(samples, rate, LOW_RATE), LOW_RATE)


def indexed(overlay):
    """Return the jobs that ran, and the paths of the corpus."""
    study = settings_with(overlay)
    ran = run_jobs([corpus.index(study), corpus.annotate(study)])
    return ran, set(read_table(RESULTS / "recordings.csv")["path"])


@pytest.mark.parametrize(
    ("files", "low"),
    [
        ({(44_100, 5): 468, (16_000, 5): 1}, {16_000}),
        ({(48_000, 5): 50, (44_100, 5): 48, (16_000, 5): 1, (8000, 5): 1}, {8000, 16_000}),
        ({(48_000, 5): 99, (44_100, 5): 1}, set()),
        ({(44_100, 5): 90, (16_000, 5): 10}, set()),
        ({(44_100, 5): 99, (16_000, 600): 1}, set()),
        ({(44_100, 5): 92, (16_000, 5): 4, (8000, 5): 4}, {8000}),
        ({(16_000, 5): 99, (96_000, 5): 1}, set()),
    ],
)
def test_few_means_a_twentieth_of_the_files_and_of_their_length(files, low):
    rows = [row for row, count in files.items() for _ in range(count)]
    audio = pd.DataFrame(rows, columns=["sample_rate", "seconds"])
    assert set(audio["sample_rate"][are_few_and_low(audio)]) == low


def test_the_model_hears_a_high_class_and_never_meets_the_low_files(here, caplog):
    overlay, _ = write_field(here, count=42, seconds=4)
    overlay["corpora"]["mine"]["exemplars"] = "exemplars"
    for label in ("dog", "gate", "rain"):
        write_exemplar(label)
    lower("exemplars/dog.wav")
    low = lower("recordings/4.wav")
    build(overlay | {"folds": 1}, RunKey("mil"), RunKey("mil", 0))

    assert "Leaving out 1 files" in caplog.text
    assert "\n  4.wav: 8000 Hz" in caplog.text
    assert "but are used:\n  ./exemplars/dog.wav: 8000 Hz" in caplog.text
    for split in ("fold0", "final"):
        paths = set(read_table(RESULTS / f"splits/{split}.csv")["path"])
        assert (len(paths), "4.wav" in paths) == (44, False)
    model = weaksound.load_model(MODEL)
    assert model.top_hertz == Timer.stored(model.model.timing).spectrogram.fmax == FULL_BAND
    night = write_audio(here / "night.wav", scene([(2, "rain"), (6, "dog")], 9, 999), FIELD_RATE)
    assert [(round(at), label) for at, _, label in model.events(night)] == [(2, "rain"), (6, "dog")]
    with pytest.raises(InputError, match=r"4\.wav: its sample rate of 8000 Hz"):
        model.scores(low)


def test_a_band_that_the_low_files_fill_keeps_them(here):
    overlay, _ = write_field(here, count=24, seconds=3)
    narrow = overlay | {"modulation": {"fmax": 3600}}
    indexed(overlay)
    assert indexed(narrow)[0] == []  # with no such files, the band does not bear on the index
    lower("recordings/0.wav")
    assert "0.wav" in indexed(narrow)[1]
    assert "0.wav" not in indexed(overlay)[1]
    assert indexed(overlay | {"modulation": {"fmax": 7000}})[0] == []
    for features in ({"fmax": 4000}, {"fmax": 8000, "sample_rate": FIELD_RATE}):
        assert "0.wav" in indexed(overlay | {"models": ["mfcc_svm"], "features": features})[1]


def test_a_class_that_depends_on_the_low_files_is_not_lost(here):
    for number in range(84):
        label, rate = ("owl", LOW_RATE) if number < 4 else (("cat", "dog")[number % 2], FIELD_RATE)
        write_audio(here / f"sounds/{label}/{number}.wav", scene([], 0.2, number, rate), rate)
    overlay = {"corpus": "mine", "corpora": {"mine": {"source": "sounds"}}, "models": ["mil"]}
    with pytest.raises(InputError, match=r"(?s)'owl' cannot spare 4 .*fmax: 3600.*owl/0\.wav"):
        indexed(overlay)
    assert len(indexed(overlay | {"modulation": {"fmax": 3600}})[1]) == 84


def test_a_search_with_no_corpus_keeps_its_band_and_names_the_low_file(here):
    write_unheard(here / "season", count=24, seconds=5)
    write_exemplar("rain")
    lower("season/0.wav")
    entry = {"archive": "season", "exemplars": "exemplars"}
    overlay = {"corpus": "mine", "corpora": {"mine": entry}, "models": ["mil"]}
    build(overlay | {"mil": {"dimensions": 48}}, "reports/detections.csv")
    assert weaksound.load_model(MODEL).top_hertz == FULL_BAND
    files = read_table(REPORTS / "files.csv").set_index("path")
    assert list(files.index[files["status"] != "scored"]) == ["0.wav"]
    assert files["note"]["0.wav"].startswith("its sample rate of 8000 Hz")
