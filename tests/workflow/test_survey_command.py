"""`weaksound survey`, through Snakemake."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from field import write_season
from helpers import ENV, ROOT
from weaksound.cli.survey import snakemake_arguments

MODEL = str(ROOT / "tests/released/model_v2.h5")


@pytest.mark.slow
def test_a_stored_model_surveys_a_folder_and_then_only_what_is_new(tmp_path):
    def survey(*options):
        command = [sys.executable, "-c", "from weaksound.cli.main import main; main()", "survey"]
        arguments = [MODEL, "my season {é}", "--timezone", "UTC+2", "--clips", "1", *options]
        done = subprocess.run(
            command + arguments, cwd=tmp_path, env=ENV, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    write_season(tmp_path / "my season {é}", files=3, seconds=4)
    survey("--cores", "2")
    files = pd.read_csv(tmp_path / "reports/files.csv", dtype=str)
    assert files.iloc[0].tolist()[1:5] == ["001", "2024-05-01T05:59:54+02:00", "4.000", "scored"]
    found = pd.read_csv(tmp_path / "reports/detections.csv")
    assert pd.read_csv(tmp_path / "reports/survey.csv")["events"].sum() == len(found) > 0
    assert (tmp_path / "reports/survey.pdf").read_bytes().startswith(b"%PDF")
    assert len(list(tmp_path.glob("results/*/clips/*/*.wav"))) == found["class"].nunique()
    assert "Nothing to be done" in survey()

    write_season(tmp_path / "my season {é}/more", files=1, seconds=4)
    assert "rule archive_features:" in survey("--dry-run")


def test_the_users_own_settings_and_cores_are_kept(here):
    for name in ("2023/audio", "2024/audio"):
        (here / name).mkdir(parents=True)
    arguments = snakemake_arguments([MODEL, "2023/audio", "--config", "study=a", "-c4"])
    assert arguments.count("--config") == 1
    assert arguments[-2:] == ["study=a", "-c4"]

    def corpus_of(folder):
        arguments = snakemake_arguments([MODEL, folder])
        return json.loads(arguments[arguments.index("--config") + 1].removeprefix("corpus="))

    assert corpus_of("2023/audio") == corpus_of(str(here / "2023/audio")) != corpus_of("2024/audio")
    with pytest.raises(SystemExit):
        corpus_of("absent")
