"""The workflow away from the checkout: from a wheel, and through a real SLURM."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest

from field import write_field, write_season
from helpers import ENV, ROOT, SHARED, Project, code_blocks, copy_checkout, needs_shared

pytestmark = pytest.mark.slow


def test_an_installed_wheel_builds_the_demo_figure(tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--quiet", ROOT)
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-deps", "--quiet", *tmp_path.glob("*.whl"))
    # Borrow the dependencies. The checkout's own path file is not read from a borrowed folder.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run("venv/bin/python", "-c", "import weaksound; print(weaksound)")

    part = "--config", "folds=1", "figure2={n_ovl: [0, 100], n_lbl: [5]}"  # to keep CI short
    part += ("cnn={max_segments: 2000}",)  # the length that the floor below was set for
    run("venv/bin/weaksound", "run", "reports/figure2.pdf", "-c2", "--configfile", "demo", *part)
    assert (tmp_path / "reports/figure2.pdf").read_bytes().startswith(b"%PDF")
    table = pd.read_csv(tmp_path / "reports/figure2.csv")
    assert len(table) == 4
    assert table["accuracy"].min() > 25  # chance is 5


needs_slurm = pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs SLURM and root"
)
SMALL = {
    "corpus": "synthetic",
    "corpora": {"synthetic": {"synthetic_takes": 8, "classes": ["knock", "glass", "spray"]}},
    "folds": 1,
    "segments": {"train": 30, "validation": 10, "test": 10},
    "cnn": {"max_segments": 100},
    "figure2": {"n_ovl": [0], "n_lbl": [5], "n_tr": {"lrm_nmd": 30, "cnn": 30}},
    "scenes": {"reference": None},
}


def through_slurm(project, *arguments, env=ENV, **changes):
    command = project.command(
        *arguments,
        *("--profile", str(ROOT / "profiles/slurm")),
        *("--default-resources", "slurm_partition=main"),
        *("--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
        cores=1,
        **changes,
    )
    return subprocess.run(
        [SHARED / "tools/with-slurm", *command],
        env=env,
        capture_output=True,
        text=True,
        timeout=600,
    )


@needs_shared("tools/with-slurm")
@needs_slurm
@pytest.mark.parametrize("events", [5, 50], ids=["succeeds", "fails"])
def test_a_job_that_leaves_the_queue_unseen_is_judged_by_its_outputs(tmp_path, events):
    # This queue forgets a job the moment that it ends, and there is no accounting.
    (squeue := tmp_path / "squeue").write_text(
        f'#!/bin/sh\n{shutil.which("squeue")} "$@" | grep -Ev "COMPLETED|FAILED"\nexit 0\n'
    )
    squeue.chmod(0o755)
    project, target = Project(tmp_path / "work", SMALL), "results/synthetic/draws/fold0.h5"
    done = through_slurm(
        project,
        *(target, "--retries", "0", "--latency-wait", "1"),
        env=ENV | {"PATH": f"{tmp_path}{os.pathsep}{ENV['PATH']}"},
        segments={"events": events},
    )
    assert "has been submitted with SLURM jobid" in done.stderr
    assert (done.returncode == 0) == (project.folder / target).exists() == (events == 5), (
        done.stderr
    )


@needs_shared("tools/with-slurm")
@needs_slurm
def test_a_small_study_runs_through_slurm(tmp_path):
    cluster, local = Project(tmp_path / "cluster", SMALL), Project(tmp_path / "local", SMALL)
    done = through_slurm(cluster, "reports/figure2.pdf", gpu_partition="absent")
    assert done.returncode == 0, done.stderr
    # The index, two groups (draw with label, and both evaluations), two feature files and two runs.
    assert done.stderr.count("has been submitted with SLURM jobid") == 7
    assert cluster.planned("reports/figure2.pdf") == {}
    local.run("reports/figure2.csv")
    tables = [(project.folder / "reports/figure2.csv").read_text() for project in (cluster, local)]
    assert tables[0] == tables[1]


@needs_shared("tools/with-slurm")
@needs_slurm
def test_a_survey_runs_through_slurm(tmp_path):
    overlay, _ = write_field(tmp_path, count=24, seconds=6)
    overlay["corpora"]["mine"]["archive"] = "season"
    write_season(tmp_path / "season", files=8, seconds=240)
    local = Project(tmp_path, overlay | {"folds": 1, "survey": {"threshold": 0.5}})
    local.run("reports/detections.csv")
    shutil.move(tmp_path / "reports", tmp_path / "local")

    command = [
        *(SHARED / "tools/with-slurm", sys.executable, "-c"),
        "from weaksound.cli.main import main; main()",
        *("survey", "results/mine/final/mil.h5", "season", "--threshold", "0.5"),
        *("--profile", "slurm"),
        *("--default-resources", "slurm_partition=main"),
        *("--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=local.env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    shards = list(tmp_path.glob("results/survey-*/archive/features/*.h5"))
    assert len(shards) == 2
    assert done.stderr.count("has been submitted with SLURM jobid") == len(shards) + 1
    for name in ("detections.csv", "files.csv", "survey.csv"):
        assert (tmp_path / "reports" / name).read_text() == (tmp_path / "local" / name).read_text()
    assert len(pd.read_csv(tmp_path / "reports/detections.csv")) >= 8

    again = subprocess.run(
        [*command[1:9], "--dry-run"], cwd=tmp_path, env=local.env, capture_output=True, text=True
    )
    assert "Nothing to be done" in again.stdout + again.stderr


def test_a_local_run_leaves_the_slurm_executor_as_it_is(tmp_path):
    project = Project(tmp_path, SMALL | {"plugins": ["witness.py"]})
    (tmp_path / "witness.py").write_text(
        "import atexit\nfrom snakemake_executor_plugin_slurm import Executor\n"
        "atexit.register(lambda: print('checked by', Executor.check_active_jobs.__module__))\n"
    )
    printed = project.run("results/synthetic/audio.csv")
    assert set(re.findall(r"checked by (\S+)", printed)) == {"snakemake_executor_plugin_slurm"}


def test_a_step_added_as_documented_runs_once(tmp_path):
    checkout, page = copy_checkout(tmp_path / "checkout"), "docs/adding-a-step.md"
    for block in code_blocks(page, "python"):
        with (checkout / block.split()[1]).open("a") as file:
            file.write(f"\n\n{block}")
    project = Project(tmp_path / "work", SMALL, checkout)
    project.run("reports/lengths.csv")
    assert list(pd.read_csv(project.folder / "reports/lengths.csv")) == ["path", "seconds"]
    assert project.planned("reports/lengths.csv") == {}
