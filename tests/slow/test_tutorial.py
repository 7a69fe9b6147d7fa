"""docs/tutorial.md, run as written, and the predictions of the model that it ends with."""

import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import weaksound
from helpers import ENV, PITCHES, RATE, code_blocks, tone, write_audio
from weaksound.cli.main import main
from weaksound.cli.run import WORKFLOW_ROOT, expand_names

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]

PAGE = "docs/tutorial.md"


def scene(events, seconds, seed, rate=RATE):
    samples = 0.002 * np.random.default_rng(seed).standard_normal(round(seconds * rate))
    for onset, label in events:
        sound = tone(PITCHES[label], 0.3, rate, seed)
        samples[round(onset * rate) :][: len(sound)] += sound
    return samples


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("tutorial"), np.random.default_rng(0), []
    for number in range(32):
        labels = list(rng.choice(list(PITCHES), number % 3, replace=False))
        events = list(zip(rng.permutation([0.1, 0.8]), labels, strict=False))
        if number == 0:  # an event that its row leaves out
            events = [(0.8, "gate")]
        write_audio(folder / f"recordings/{number}.wav", scene(events, 1.2, number))
        rows.append((f"{number}.wav", ",".join(labels), f"site {number // 4}"))
    header = code_blocks(PAGE, "csv")[0].splitlines()[0].split(",")
    pd.DataFrame(rows, columns=header).to_csv(folder / "tags.csv", index=False)
    night = scene([(1, "dog"), (3, "rain")], 4, seed=99, rate=48_000)
    write_audio(folder / "new/night.wav", np.column_stack([night, night]), 48_000)

    (folder / "new.tsv").write_text("night.wav\t1\t1.3\tdog\nnight.wav\t3\t3.3\train\n")
    for label in PITCHES:
        write_audio(folder / f"exemplars/{label}.wav", scene([(0.7, label)], 2, seed=50))

    for number in range(24):
        label = [*PITCHES, "background"][number % 4]
        events = [(0.3 + number / 20, label)] * (label in PITCHES)
        write_audio(folder / f"sorted/{label}/{number}.wav", scene(events, 3, 100 + number))
    (folder / "sorted.yaml").write_text(code_blocks(PAGE, "yaml")[1])

    overlay = code_blocks(PAGE, "yaml")[0].replace("# exemplars", "exemplars")
    (folder / "garden.yaml").write_text(overlay)
    first, _listening, *rest = code_blocks(PAGE, "sh")  # test_listen.py has that command
    subprocess.run(["bash", "-ec", first], cwd=folder, env=ENV, check=True)
    shutil.copytree(folder / "reports", folder / "first")
    verdicts = "filename,class,seconds,present\n0.wav,gate,0.9,yes\n"
    (folder / "garden.verdicts.csv").write_text(verdicts)
    printed = subprocess.check_output(["bash", "-ec", "".join(rest)], cwd=folder, env=ENV)
    (folder / "printed.txt").write_bytes(printed)
    return folder


def test_a_folder_for_each_class_gives_the_events_of_the_night(folder):
    events = [line.split() for line in (folder / "sorted_night.txt").read_text().splitlines()]
    assert [(round(float(onset), 1), label) for onset, _, label in events] == [
        (1, "dog"),
        (3, "rain"),
    ]


def test_a_verdict_reaches_the_new_page_and_the_model_is_measured(folder):
    pages = [(folder / f"{name}/review.html").read_text() for name in ("first", "reports")]
    assert pages[0] != pages[1]
    suspects = pd.read_csv(folder / "reports/suspects.csv").set_index(["path", "class"])
    assert ("0.wav", "gate") not in suspects.index
    assert (folder / "printed.txt").read_text().splitlines()[-1].startswith("all classes")


def test_reports_give_precision_per_class_and_the_missing_tag(folder):
    precision = pd.read_csv(folder / "reports/tagging.csv")
    assert list(precision["class"]) == list(PITCHES)
    assert precision["average_precision"].min() > 0.8
    first = pd.read_csv(folder / "first/suspects.csv").iloc[0]
    assert (first["path"], first["class"]) == ("0.wav", "gate")
    assert 0.7 <= first["seconds"] <= 1.15


def test_predictions_find_the_events_at_another_sample_rate(folder):
    scores = pd.read_csv(folder / "scores.csv", index_col="path").loc["new/night.wav"]
    assert (scores > 0.5).tolist() == [True, False, True]
    events = pd.read_csv(folder / "night.txt", sep="\t", names=["onset", "offset", "label"])
    assert list(events["label"]) == ["dog", "rain"]
    np.testing.assert_allclose(events[["onset", "offset"]], [[1, 1.3], [3, 3.3]], atol=0.3)


def test_three_lines_of_python_give_the_same(folder):
    (program,) = code_blocks(PAGE, "python")
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    onset = (folder / "night.txt").read_text().split()[0]
    assert f"Event(onset={float(onset)}" in printed


def test_a_bad_file_is_named_while_the_rest_are_scored(folder, tmp_path, capsys):
    (tmp_path / "broken.wav").write_text("not audio")
    write_audio(tmp_path / "silence.wav", np.zeros(RATE))
    write_audio(tmp_path / "tick.wav", np.ones(3) / 2)
    assert main(["predict", str(folder / "results/garden/final/pretrained.h5"), str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "broken.wav: unreadable" in printed.err
    scores = pd.read_csv(io.StringIO(printed.out), index_col="path")
    assert scores.shape == (2, 3)
    assert scores.notna().all(axis=None)
    assert scores.iloc[0].max() < 0.1


@pytest.mark.parametrize("gain", [1e-6, 1e4])
def test_scores_do_not_depend_on_the_recording_gain(folder, tmp_path, gain):
    model = weaksound.load_model(folder / "results/garden/final/pretrained.h5")
    samples = scene([(0.5, "gate")], 1.2, seed=77)
    plain, scaled = (
        model.scores(write_audio(tmp_path / "a.wav", samples * g, subtype="FLOAT"))
        for g in (1, gain)
    )
    assert scaled == pytest.approx(plain, abs=1e-3)


def test_an_event_in_a_long_recording_keeps_its_score_and_time(folder, tmp_path):
    model = weaksound.load_model(folder / "results/garden/final/pretrained.h5")
    path = write_audio(tmp_path / "long.wav", scene([(100, "gate")], 130, seed=78))
    assert model.scores(path)["gate"] > 0.5
    ((onset, _, label),) = model.events(path)
    assert (onset, label) == (pytest.approx(100, abs=0.3), "gate")


def test_run_knows_the_packaged_studies_and_profiles_by_name():
    arguments = expand_names(["demo", "--profile", "slurm", "--configfile", "demo", "my.yaml"])
    profile, study = WORKFLOW_ROOT / "profiles/slurm", WORKFLOW_ROOT / "workflow/studies/demo.yaml"
    assert arguments == ["demo", "--profile", str(profile), "--configfile", str(study), "my.yaml"]
