"""`predict`: the checks that it shares with indexing, its options, its memory and its workers."""

import io
import os
import signal
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, TimeoutExpired

import h5py
import numpy as np
import pandas as pd
import psutil
import pytest
import soundfile

import weaksound
from helpers import QUICK, RATE, build, tone, write_audio, write_tagged
from weaksound.cli.main import main
from weaksound.core.logs import NOTE
from weaksound.detector.scorer import Scorer
from weaksound.models.stored import StoredModel
from weaksound.study.plan import RunKey

SOUND = np.r_[0.01 * tone(100, 0.5), tone(2000, 0.2), 0.01 * tone(100, 0.5)]


def trained(folder, **overlay):
    build(QUICK | write_tagged(folder) | overlay, RunKey("mil", 0))
    return str(folder / "results/mine/tagging/mil/fold0/model.h5")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("predict"))
        return trained(folder)


def test_a_file_of_too_low_a_rate_is_named_unless_the_user_insists(model, tmp_path, capsys):
    command = ["predict", model, str(write_audio(tmp_path / "narrow.wav", SOUND, 8000))]
    assert main(command) == 1
    printed = capsys.readouterr()
    assert "narrow.wav: its sample rate of 8000 Hz" in printed.err
    assert len(printed.out.splitlines()) == 1
    assert main([*command, "--any-rate"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_a_model_that_learned_from_low_rates_takes_them(here, monkeypatch, caplog):
    monkeypatch.setattr(
        "helpers.write_audio", lambda path, samples: write_audio(path, samples, 16_000)
    )
    with caplog.at_level(NOTE):
        model = weaksound.load_model(trained(here, features={"sample_rate": RATE}))
    assert "24 recordings, with the classes dog (8), gate (8), rain (12)" in caplog.text
    assert len(model.scores("recordings/0.wav")) == 3


@pytest.mark.parametrize(
    "samples", [np.c_[SOUND, -SOUND], SOUND + 0.05], ids=["antiphase", "offset"]
)
def test_cancelling_channels_and_an_offset_change_no_score(model, tmp_path, samples):
    predictor = weaksound.load_model(model)
    plain, odd = (
        write_audio(tmp_path / f"{i}.wav", s, subtype="FLOAT")
        for i, s in enumerate([SOUND, samples])
    )
    assert predictor.scores(odd) == pytest.approx(predictor.scores(plain), abs=1e-3)
    assert predictor.events(odd) == predictor.events(plain) != []


def test_a_cut_file_is_named_and_a_log_gets_no_progress_bar(model, tmp_path, capsys, caplog):
    path = write_audio(tmp_path / "coupé.wav", SOUND)
    path.write_bytes(path.read_bytes()[:50_000])
    assert main(["predict", model, str(path)]) == 0
    assert "coupé.wav: cut off (its header says 1.2 s, and 0.6 s are there)" in caplog.text
    printed = capsys.readouterr()
    assert (printed.out[:5], printed.err) == ("\ufeffpath", "")


def test_a_model_loads_while_h5py_has_it_open(model):
    with h5py.File(model) as file:
        assert weaksound.load_model(model).classes == list(file["classes"].asstr())


def test_the_decoder_is_stored_and_the_options_override_it(model, tmp_path, capsys):
    def printed(model, *options):
        assert main(["predict", str(model), str(path), "--format", "csv", *options]) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    path = write_audio(tmp_path / "twice.wav", np.r_[SOUND, np.tile(SOUND[:4410], 30), SOUND])
    both = printed(model)
    assert list(both) == ["path", "site", "time", "onset", "offset", "class", "score"]
    assert len(both) == 2
    assert printed(model, "--threshold", f"{both['class'][0]}=1").empty
    joined = printed(model, "--gap", "9")
    assert joined[["onset", "offset"]].to_numpy().tolist() == [
        [both["onset"][0], both["offset"][1]]
    ]

    stored = StoredModel.load(Path(model))
    replace(stored, decoder=stored.decoder.overridden(gap=9)).save(tmp_path / "joining.h5")
    assert printed(tmp_path / "joining.h5").equals(joined)
    assert printed(tmp_path / "joining.h5", "--gap", "0.2").equals(both)


def test_rows_that_are_stored_as_float16_give_the_scores_of_predict(model, tmp_path):
    path, scorer = write_audio(tmp_path / "a.wav", SOUND), Scorer(StoredModel.load(Path(model)))
    with scorer.read(path, for_events=False) as recording:
        stored = {key: rows[:].astype(np.float16) for key, rows in recording.rows.items()}
    np.testing.assert_array_equal(
        scorer.score(replace(recording, rows=stored)).steps.frames,
        weaksound.load_model(model).analyse(path).scores.steps.frames,
    )


def test_a_file_is_decoded_once_for_its_events(model, tmp_path, monkeypatch):
    path, opened, open_file = write_audio(tmp_path / "a.wav", SOUND), [], soundfile.SoundFile
    predictor = weaksound.load_model(model)
    monkeypatch.setattr(soundfile, "SoundFile", lambda file: opened.append(file) or open_file(file))
    events = predictor.events(path)
    assert events
    assert opened == [path]
    # A recording that is too long to keep is decoded again, to the same events.
    monkeypatch.setattr("weaksound.store.reader._MOST_KEPT_SAMPLES", 0)
    assert predictor.events(path) == events
    assert opened == [path] * 3


def test_memory_does_not_grow_with_the_length_of_a_file(model, tmp_path, monkeypatch):
    # Small pieces, so that minutes stand for hours.
    monkeypatch.setattr("weaksound.audio.containers._BLOCK_SAMPLES", 1 << 14)
    monkeypatch.setattr("weaksound.features.modulation.extractor._AUDIO_STEPS", 4)
    monkeypatch.setattr("weaksound.features.modulation.extractor._PIECE_STEPS", 48)
    monkeypatch.setattr("weaksound.store.spooled_rows._BYTES_IN_MEMORY", 1)
    predictor, held = weaksound.load_model(model), []
    predictor.progress = lambda seconds: held.append(tracemalloc.get_traced_memory()[0])
    path = write_audio(tmp_path / "long.wav", np.tile(SOUND, 200))
    tracemalloc.start()
    predictor.analyse(path)
    tracemalloc.stop()
    # The last third of its features alone would take 1.5 MB.
    _, middle, last = np.array_split(held, 3)
    assert last.max() - middle.max() < 200_000


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_stopped_predict_leaves_no_workers_and_no_traceback(model, tmp_path, stop):
    path = str(write_audio(tmp_path / "a.wav", SOUND))
    script = (
        # As in a terminal: a shell tells its background jobs to ignore SIGINT.
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from weaksound.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", script, "predict", model, *[path] * 5000, "--jobs", "2"]
    with psutil.Popen(command, stdout=PIPE, stderr=PIPE, start_new_session=True) as process:
        process.stdout.readline(), process.stdout.readline()  # the header, and a first file
        workers = process.children()
        assert len(workers) == 2
        # A terminal sends Ctrl-C to the whole group, and a scheduler's SIGTERM may reach just one.
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        try:
            _, errors = process.communicate(timeout=20)  # a live worker would hold the pipes open
        except TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert (process.returncode, errors) == (-stop, b"")
