"""The workflow away from the checkout: from a wheel, and through a real SLURM."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest

from helpers import ENV, ROOT, SHARED, Project, needs_shared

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
    run("venv/bin/weaksound", "run", "reports/figure2.pdf", "-c2", "--configfile", "demo", *part)
    assert (tmp_path / "reports/figure2.pdf").read_bytes().startswith(b"%PDF")
    table = pd.read_csv(tmp_path / "reports/figure2.csv")
    assert len(table) == 4
    assert table["accuracy"].min() > 20  # chance is 5


@needs_shared("tools/with-slurm")
@pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs SLURM and root"
)
def test_a_small_study_runs_through_slurm(tmp_path):
    overlay = {
        "corpus": "synthetic",
        "corpora": {"synthetic": {"synthetic_takes": 8, "classes": ["knock", "glass", "spray"]}},
        "folds": 1,
        "segments": {"train": 30, "validation": 10, "test": 10},
        "cnn": {"max_segments": 100},
        "figure2": {"n_ovl": [0], "n_lbl": [5], "n_tr": {"lrm_nmd": 30, "cnn": 30}},
        "scenes": {"reference": None},
    }
    cluster, local = Project(tmp_path / "cluster", overlay), Project(tmp_path / "local", overlay)
    command = cluster.command(
        "reports/figure2.pdf",
        *("--profile", str(ROOT / "profiles/slurm")),
        *("--default-resources", "slurm_partition=main"),
        *("--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
        cores=1,
    )
    done = subprocess.run(
        [SHARED / "tools/with-slurm", *command],
        env=ENV,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    # Two groups (draw with label, and both evaluations), two feature files and two runs.
    assert done.stderr.count("has been submitted with SLURM jobid") == 6
    local.run("reports/figure2.csv")
    tables = [(project.folder / "reports/figure2.csv").read_text() for project in (cluster, local)]
    assert tables[0] == tables[1]
