"""One small study, built once from a copy of the checkout, and what each change then reruns."""

import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import h5py
import pandas as pd
import psutil
import pytest
import soundfile

from helpers import QUICK, Project, copy_checkout, tone, write_audio, write_events
from weaksound.cli.main import main
from weaksound.paper.mixing.replay import read_segment

FIGURE = "reports/figure2.pdf"
CNN_RUN = "results/mine/runs/cnn/fold0/ovl50/lbl2/tr20"
NMD_RUN = "results/mine/runs/lrm_nmd/fold0/ovl50/lbl2/tr20"
REPORTING = {"aggregate", "bootstrap", "plot_figure", "publish"}
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("reruns")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("reruns")
    checkout = copy_checkout(top / "checkout")
    write_events(top / "work/my corpus {1}", dict.fromkeys(["a", "$x_1$", "=SUM(A1)"], 8))
    overlay = {
        "corpus": "mine",
        "corpora": {"mine": {"source": "my corpus {1}"}},
        "folds": 1,
        "segments": {"events": 3, "train": 40, "validation": 8, "test": 8},
        "lrm_nmd": QUICK["lrm_nmd"],
        "cnn": {"max_segments": 160, "validate_every": 16},
        "figure1": {"n_ovl": 50, "n_lbl": [2], "n_tr": {"lrm_nmd": [10, 20], "cnn": [20]}},
        "figure2": {"n_ovl": [50], "n_lbl": [2], "n_tr": {"lrm_nmd": 20, "cnn": 20, "default": 20}},
        "scenes": {"reference": None},
    }
    project = Project(top / "work", overlay, checkout)
    project.run(FIGURE)
    return project


@contextmanager
def edited(path, content):
    """Change or add a file, and then put back the old one with its old time."""
    backup = path.rename(path.with_name(".backup")) if path.exists() else None
    path.write_bytes(content)
    try:
        yield
    finally:
        backup.replace(path) if backup else path.unlink()


def with_edited_code(project, module):
    path = project.checkout / "workflow/weaksound" / module
    with edited(path, path.read_bytes() + b"\nEDITED = True\n"):
        return project.planned(FIGURE)


def outcome(project, run):
    return [
        (project.folder / run / name).read_text() for name in ("scores.json", "predictions.csv")
    ]


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.run(FIGURE, limits={"recording_minutes": 99})


def test_a_reinstall_comments_and_plumbing_redo_nothing(project, tmp_path):
    again = Project(project.folder, project.overlay, copy_checkout(tmp_path))
    for path in tmp_path.rglob("*.py"):
        path.write_text(f"{path.read_text()}\n# edited\n")
    for name in ("core/errors.py", "core/storage.py", "study/job.py", "models/registry.py"):
        with (tmp_path / "workflow/weaksound" / name).open("a") as file:
            file.write("EDITED = True\n")
    assert again.planned(FIGURE) == {}


def test_a_change_in_the_registry_reruns_its_model(project):
    path = project.checkout / "workflow/weaksound/models/cnn/spec.py"
    with edited(path, path.read_bytes().replace(b"cuda=True", b'exemplars="optional"')):
        assert project.planned(FIGURE)["train"] == [f"{CNN_RUN}/model.h5"]


def test_a_moved_folder_without_snakemakes_records_is_never_stale(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "moved", ignore=shutil.ignore_patterns(".snakemake"))
    moved = Project(tmp_path / "moved", project.overlay, project.checkout)
    assert moved.planned(FIGURE) == {}
    assert moved.planned(FIGURE, cnn={"batch_size": 8})["train"] == [f"{CNN_RUN}/model.h5"]

    (project.folder / "my corpus {1}").rename(tmp_path / "away")
    try:
        moved.run("results/mine/features/mel/fold0/ovl0.h5")
        segments = moved.folder / "results/mine/features/mel/fold0/ovl50.h5"
        assert read_segment(segments, "train", 0, None).waveform().any()
    finally:
        (tmp_path / "away").rename(project.folder / "my corpus {1}")


def test_dates_decide_nothing(project, tmp_path):
    """A plain copy gives new dates, and unzipping in another time zone can give future ones."""
    shutil.copytree(project.folder, tmp_path / "copy", copy_function=shutil.copyfile)
    copy, tomorrow = (
        Project(tmp_path / "copy", project.overlay, project.checkout),
        time.time() + 9e4,
    )
    for number, path in enumerate(sorted(copy.folder.glob("re*/**/*"), reverse=True)):
        os.utime(path, (tomorrow + number, tomorrow + number))
    write_audio(copy.folder / "my corpus {1}/.hidden/new.wav", tone(700))
    assert copy.planned(FIGURE) == {}

    before = outcome(copy, NMD_RUN)
    copy.run(f"{NMD_RUN}/scores.json", lrm_nmd={"iterations": 1})
    assert outcome(copy, NMD_RUN) != before
    # The table was not asked for, and is still dated tomorrow.
    assert {"bootstrap"} <= set(copy.planned(FIGURE, lrm_nmd={"iterations": 1})) <= REPORTING


def test_each_study_keeps_its_reports_and_the_active_one_is_shown(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "two")
    two, table = Project(tmp_path / "two", project.overlay, project.checkout), "reports/figure2.csv"
    first = (two.folder / table).read_text()
    two.run(table, study="second", models=["exemplar"])
    assert set(pd.read_csv(two.folder / table)["model"]) == {"exemplar"}
    assert not (two.folder / FIGURE).exists()
    assert (two.folder / "results/mine" / table).read_text() == first

    shutil.rmtree(two.folder / ".snakemake")
    assert "1 of 1 steps" in two.run(table)
    assert (two.folder / table).read_text() == first
    assert (two.folder / FIGURE).exists()


def test_of_pretrained_only_the_encoder_uses_the_gpu(project):
    printed = project.run(
        *("results/mine/final/pretrained.h5", "--dry-run"),
        *("--default-resources", "slurm_partition=plain"),
        device="cuda",
        gpu_partition="fast",
    )
    jobs = re.findall(r"rule (\w+):.*?slurm_partition=(\w+)", printed, re.DOTALL)
    assert [rule for rule, partition in jobs if partition == "fast"] == ["recording_features"]


def test_only_jobs_that_use_a_gpu_go_to_its_partition(project):
    final = "results/mine/final/{}.h5"
    printed = project.run(
        *map(final.format, ["mil", "mfcc_svm"]),
        "results/mine/runs/mil/fold0/ovl50/lbl2/tr20/scores.json",
        *("--dry-run", "--default-resources", "slurm_partition=plain"),
        device="cuda",
        gpu_partition="fast",
        mil={"on_recordings": "network"},
    )
    jobs = re.findall(r"output: (\S+?),?\s.*?slurm_partition=(\w+)", printed, re.DOTALL)
    on_gpu = {path for path, partition in jobs if partition == "fast"}
    assert {partition for _, partition in jobs} == {"fast", "plain"}
    assert on_gpu == {
        final.format("mil"),
        "results/mine/scenes/mil/fold0/model.h5",
        "results/mine/runs/mil/fold0/ovl50/lbl2/tr20/model.h5",
    }


@pytest.mark.parametrize(
    ("change", "mark", "runs", "upstream"),
    [
        ({"figure2": {"n_ovl": [50, 100]}}, "/ovl100/", 2, {"segment_features"}),
        ({"figure2": {"n_lbl": [1, 2]}}, "/lbl1/", 2, {"label"}),
        ({"models": ["lrm_nmd", "cnn", "mil"]}, "/mil/", 1, set()),
        ({"cnn": {"batch_size": 8}}, "/cnn/", 1, set()),
    ],
)
def test_a_change_of_settings_runs_only_what_it_touches(project, change, mark, runs, upstream):
    jobs = project.planned(FIGURE, **change)
    assert set(jobs) == {"train", "score"} | upstream | REPORTING
    assert [mark in run for run in jobs["train"] + jobs["score"]] == [True] * 2 * runs


def test_figure_1_reuses_the_runs_of_figure_2(project):
    (run,) = project.planned("reports/figure1.pdf")["train"]
    assert run.endswith("lrm_nmd/fold0/ovl50/lbl2/tr10/model.h5")


def test_a_summary_runs_only_its_slice_and_can_be_forced(project):
    grid = {"folds": 4, "figure2": {"n_ovl": [0, 50]}}
    runs = project.planned("results/mine/summary/fold2.csv", **grid)["train"]
    assert ["/fold2/" in run for run in runs] == [True] * 5
    runs = project.planned("results/mine/summary/ovl50.csv", **grid)["train"]
    assert ["/ovl50/" in run for run in runs] == [True] * (4 * 3 - 2)
    forced = project.planned("results/mine/summary/fold0.csv", "--forcerun", "train")
    assert set(forced) == {"train", "score", "summarise"}
    assert len(forced["train"]) == 3


def test_a_change_to_the_cnns_code_reruns_only_the_cnn(project):
    jobs = with_edited_code(project, "models/cnn/bilinear.py")
    assert set(jobs) == {"train", "score"} | REPORTING
    assert (jobs["train"], jobs["score"]) == (
        [f"{CNN_RUN}/model.h5"],
        [f"{CNN_RUN}/scores.h5"],
    )


def test_a_change_to_plotting_retrains_nothing(project):
    assert set(with_edited_code(project, "figures/style.py")) == {"plot_figure", "publish"}


@pytest.mark.parametrize("name", ["a/new.wav", "a/a1.wav"])
def test_an_added_or_changed_recording_is_noticed(project, tmp_path, name):
    content = write_audio(tmp_path / "new.wav", tone(700)).read_bytes()
    with edited(project.folder / "my corpus {1}" / name, content):
        assert {"index", "segment_features", "train"} <= set(project.planned(FIGURE))


def kill_when(project, ready, *targets):
    """Kill the workflow, and return how many threads the script that was running had."""
    command = project.command(*targets, cores=1)
    with subprocess.Popen(command, env=project.env, start_new_session=True) as process:
        while not ready():
            assert process.poll() is None, "the workflow ended before it could be killed"
            time.sleep(0.001)
        threads = psutil.Process(process.pid).children(recursive=True)[-1].num_threads()
        os.killpg(process.pid, signal.SIGKILL)
    return threads


def test_runs_alone_on_one_core_and_killed_twice_give_the_grids_scores(project, tmp_path):
    alone = Project(tmp_path, project.overlay, project.checkout)
    shutil.copytree(project.folder / "my corpus {1}", tmp_path / "my corpus {1}")
    # A job keeps to its one thread, whatever the user's shell asks for.
    alone.env |= {f"{library}_NUM_THREADS": "4" for library in ("OMP", "OPENBLAS", "MKL")}
    targets = [f"{CNN_RUN}/scores.json", f"{NMD_RUN}/scores.json"]
    features = tmp_path / "results/mine/features/mel/fold0/ovl50.h5"
    kill_when(alone, features.with_name(".partial.ovl50.h5").exists, targets[0])
    assert not features.exists()
    shutil.rmtree(tmp_path / ".snakemake")  # not even Snakemake's own records are needed

    log = tmp_path / "results/mine/logs/train/cnn/runs/fold0/ovl50/lbl2/tr20.log"
    threads = kill_when(
        alone, lambda: log.exists() and "segments: loss" in log.read_text(), targets[0]
    )
    assert threads == 1
    assert not (tmp_path / CNN_RUN / "model.h5").exists()
    alone.run("--unlock")
    alone.run(*targets, cores=1)
    for run in (CNN_RUN, NMD_RUN):
        assert outcome(alone, run) == outcome(project, run)
    assert not list(tmp_path.rglob(".partial.*"))


def test_files_open_while_another_process_holds_a_lock(project, capsys):
    path = project.folder / "results/mine/features/mel/fold0/ovl50.h5"
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with pytest.raises(BlockingIOError):
            h5py.File(path, locking=True)
        assert main(["inspect", str(path)]) == 0
    assert "train: 40 segments" in capsys.readouterr().out


def test_inspect_shows_a_segment_with_its_withheld_labels(project, tmp_path, capsys):
    path = project.folder / "results/mine/features/mel/fold0/ovl50.h5"
    outputs = ["--plot", str(tmp_path / "s.png"), "--wav", str(tmp_path / "s.wav")]
    assert main(["inspect", str(path), "--segment", "3", *outputs]) == 0
    with h5py.File(path) as file, h5py.File(path.parents[3] / "labels/fold0/lbl2.h5") as labels:
        end = (file["train/event_onset"][3] + file["train/event_length"][3]).max()
        withheld = [str(not kept) for kept in labels["train/kept"][3]]
    assert [row.split()[3] for row in capsys.readouterr().out.splitlines()[2:5]] == withheld
    assert soundfile.info(tmp_path / "s.wav").frames == end
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    assert main(["inspect", str(path), "--segment", "40"]) == 1
    assert "choose 0 to 39" in capsys.readouterr().err
    for other in project.folder.glob("results/**/*.h5"):
        assert main(["inspect", str(other)]) == 0


@pytest.mark.parametrize("run", [CNN_RUN, NMD_RUN])
def test_predict_repeats_a_runs_own_scores(project, run, capsys):
    clip = pd.read_csv(project.folder / run / "predictions.csv").iloc[-1]
    root = json.loads((project.folder / "results/mine/corpus.json").read_text())["root"]
    model = project.folder / run / "model.h5"
    assert (
        main(["predict", str(model), str(project.folder / root / clip["path"]), "--one-class"]) == 0
    )
    header, row = capsys.readouterr().out.splitlines()
    assert header == "path,$x_1$,'=SUM(A1),a"
    expected = clip.filter(like="score:").tolist()
    assert [float(cell) for cell in row.split(",")[1:]] == pytest.approx(
        expected, rel=1e-3, abs=1e-6
    )
