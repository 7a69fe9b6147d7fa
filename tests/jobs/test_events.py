"""From each kind of label to the times of events in a new recording."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weaksound
from field import FIELD_RATE, TONE_SECONDS, report, scene, write_field
from helpers import build, tone, write_audio
from weaksound import plugin
from weaksound.study.plan import RunKey
from weaksound.study.steps import tagging

MODEL = "results/mine/final/mil.h5"
OVERLAY = {"corpus": "mine", "models": ["mil"], "mil": {"dimensions": 48}}


def trained(**entry):
    build(OVERLAY | {"corpora": {"mine": {"source": "recordings"} | entry}}, RunKey("mil"))
    return weaksound.load_model(MODEL)


def assert_finds(model, events, within):
    found = model.events(write_audio(Path("new.wav"), scene(events, 12, 99), FIELD_RATE))
    found = sorted(found, key=lambda event: (event.label, event.onset))
    assert [event.label for event in found] == [label for _, label in events]
    onsets, offsets = np.transpose([event[:2] for event in found])
    np.testing.assert_allclose(onsets, [at for at, _ in events], atol=within)
    np.testing.assert_allclose(offsets - onsets, TONE_SECONDS, atol=0.15)  # the tones fade away


def write_timed(files, seconds, onsets, extra=()):
    rng, rows = np.random.default_rng(0), list(extra)
    for number in range(files):
        events = [(at, rng.choice(["dog", "gate"])) for at in onsets(rng)]
        write_audio(Path(f"recordings/{number}.wav"), scene(events, seconds, number), FIELD_RATE)
        rows += [(f"{number}.wav", at, at + TONE_SECONDS, label) for at, label in events]
    table = pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])
    table.to_csv("truth.tsv", sep="\t", index=False)


def test_tags_alone_find_close_sounds_and_two_at_once(here):
    write_field(here, count=60)
    model = trained(tags="tags.csv")
    assert_finds(model, [(2, "dog"), (3.8, "dog"), (5.6, "dog")], within=0.05)
    assert_finds(model, [(4, "dog"), (4.1, "rain")], within=0.05)


def test_one_long_recording_is_enough_and_a_rare_class_is_named_and_left_out(here, caplog):
    def onsets(rng):
        return np.arange(1, 62, 3) + rng.uniform(0, 1, 21).round(2)

    write_timed(1, 64, onsets, extra=[("0.wav", 0.2, 0.4, "owl")])
    entry = {"source": "recordings", "annotations": "truth.tsv"}
    study, reports = report(OVERLAY | {"corpora": {"mine": entry}})
    tagging.plot_tagging(study).execute()
    assert "'owl' has 1" in caplog.text
    table = pd.read_csv(reports / "tagging.csv", index_col="class")
    assert table.index.tolist() == ["dog", "gate"]
    assert table[["event_precision", "event_recall"]].min(axis=None) > 0.8
    assert (reports / "tagging_events.png").read_bytes()[1:4] == b"PNG"


def test_three_short_recordings_teach_sounds_that_nearly_touch(here):
    write_timed(3, 14, lambda rng: 0.3 + np.cumsum(rng.uniform(0.55, 0.7, 19)).round(2) - 0.55)
    events = [(1, "dog"), (1.56, "dog"), (2.12, "dog"), (2.7, "gate"), (3.26, "gate")]
    assert_finds(trained(annotations="truth.tsv"), events, within=0.04)


def test_a_folder_for_each_class_trains_a_detector_and_background_is_no_class(here):
    for number in range(8):
        for label in ("dog", "gate", "Background"):
            events = [(0.3 + 0.2 * number, label)] * (label != "Background")
            samples = scene(events, 3, 10 * number + len(label))
            write_audio(here / f"recordings/{label}/{number}.wav", samples, FIELD_RATE)
    model = trained()
    assert_finds(model, [(3, "dog"), (8, "gate")], within=0.05)
    assert list(model.scores("new.wav")) == ["dog", "gate"]
    assert model.events(write_audio(here / "quiet.wav", scene([], 60, 7), FIELD_RATE)) == []


def test_a_sound_that_lasts_is_one_event_from_its_start_to_its_end(here):
    def recording(start, seconds, seed):
        samples, hum = scene([], 30, seed), tone(300, seconds, FIELD_RATE, seed)
        samples[start * FIELD_RATE :][: len(hum)] += 0.1 * hum
        return samples

    for number in range(16):
        samples = recording(number // 2, 20, number) if number % 2 else scene([], 30, number)
        write_audio(here / f"recordings/{number}.wav", samples, FIELD_RATE)
    rows = [f"{number}.wav,{'hum' * (number % 2)}" for number in range(16)]
    Path("tags.csv").write_text("\n".join(["filename,tags", *rows]))
    new = write_audio(here / "new.wav", recording(6, 17, 99), FIELD_RATE)
    (event,) = trained(tags="tags.csv").events(new)
    assert event[:2] == pytest.approx((6, 23), abs=3)


class Slow(plugin.Encoder):
    """An encoder with one row for every five seconds: the level of 16 bands."""

    sample_rate, window, hop, rows_per_window = FIELD_RATE, 5 * FIELD_RATE, 5 * FIELD_RATE, 1

    def embed(self, windows):
        spectra = np.abs(np.fft.rfft(windows))[:, :-1]
        return np.log1p(spectra.reshape(len(windows), 16, -1).max(axis=2))


@pytest.mark.usefixtures("forget_plugins")
def test_an_encoder_that_hops_five_seconds_puts_a_sound_in_its_own_step(here):
    plugin.register_features("slow", plugin.FeatureKind(Slow))
    overlay, _ = write_field(here, count=40, seconds=20)
    settings = {"encoder": "slow", "dimensions": 16}
    build(overlay | {"models": ["pretrained"], "pretrained": settings}, RunKey("pretrained"))
    new = write_audio(here / "new.wav", scene([(252, "dog")], 270, 99), FIELD_RATE)
    model = weaksound.load_model("results/mine/final/pretrained.h5")
    assert model.analyse(new).scores.steps.frames[:, 0].argmax() == 250 / 5
    assert model.events(new) == [
        (pytest.approx(252, abs=0.05), pytest.approx(252.5, abs=0.05), "dog")
    ]
