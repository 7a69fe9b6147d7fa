"""`predict` applies the checks that indexing does."""

import h5py
import numpy as np
import pytest

import weaksound
from helpers import QUICK, RATE, build, tone, write_audio, write_tagged
from weaksound.cli.main import main
from weaksound.jobs.logs import NOTE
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
