"""The default experiment: its plan, and a NAR look-alike from download to figures."""

import hashlib
import json
import shutil
import subprocess

import pandas as pd
import pytest

from helpers import QUICK, Project, settings_with, write_events

TINY = {
    "folds": 1,
    "segments": {"train": 20, "validation": 8, "test": 4},
    "lrm_nmd": QUICK["lrm_nmd"],
    "cnn": {"max_segments": 16},
    "figure1": {"n_lbl": [5], "n_tr": {"lrm_nmd": [10, 20], "cnn": [20]}},
    "figure2": {"n_ovl": [0], "n_lbl": [5], "n_tr": {"lrm_nmd": 20, "cnn": 20}},
}


def test_figure_2_plans_100_runs_of_each_model_without_heavy_imports(tmp_path):
    project = Project(tmp_path, {})
    runs = [run for run in project.planned("reports/figure2.pdf")["train"] if "/runs/" in run]
    assert len(set(runs)) == 200
    assert sum("/lrm_nmd/" in run and "/tr500/" in run for run in runs) == 100
    assert sum("/cnn/" in run and "/tr10000/" in run for run in runs) == 100

    command = project.command("reports/figure2.pdf", "--dry-run", "--quiet")
    env = project.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    listing = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in listing.splitlines()}
    assert "weaksound.study.settings" in imported
    assert not {"torch", "librosa"} & imported


@pytest.mark.parametrize(
    ("overlay", "start"),
    [
        ({"segments": {"trian": 5}}, "Error: segments.trian: unknown key"),
        ({"figure2": {"n_lbl": [6]}}, "Error: figure2.n_lbl: 6 is above"),
        ({"corpora": {"nar": {"source": "absent"}}}, "Error: corpora.nar.source: cannot read"),
    ],
)
def test_bad_settings_stop_with_one_line_before_any_job(tmp_path, overlay, start):
    output = Project(tmp_path, overlay).run("reports/figure2.pdf", succeeds=False)
    assert output.splitlines()[-1].startswith(start)
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_a_nar_look_alike_goes_from_a_server_to_both_figures_and_a_report(server, tmp_path):
    served, address = server
    counts = settings_with({}).entry.counts | {"hello": 20}
    tree = write_events(tmp_path / "tree/NAR_dataset", counts, rate=48_000)
    (tree / "tap/.DS_Store").write_text("clutter")
    project = Project(
        tmp_path / "work", TINY | {"corpora": {"nar": {"source": f"{address}/n.zip"}}}
    )

    assert "team.inria.fr/perception/nard" in project.run(succeeds=False)
    assert not list(project.folder.glob("data/*/audio"))

    shutil.make_archive(served / "n", "zip", tree.parent)
    project.run()
    results, reports = project.folder / "results/nar", project.folder / "reports"
    sha256 = hashlib.sha256((served / "n.zip").read_bytes()).hexdigest()
    assert json.loads((results / "corpus.json").read_text())["archive_sha256"] == sha256
    assert pd.read_csv(results / "recordings.csv")["label"].nunique() == 20
    for name, runs in (("figure1", 3), ("figure2", 2)):
        assert (reports / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        table = pd.read_csv(reports / f"{name}.csv")
        assert list(table)[:6] == ["model", "fold", "n_tr", "n_lbl", "n_ovl", "accuracy"]
        assert len(table) == runs
        assert 97 in set(pd.read_csv(reports / f"{name}_vs_paper.csv")["paper_accuracy"])

    assert len(pd.read_csv(reports / "claims.csv")) == 27
    for table in reports.glob("*.csv"):
        assert r"\toprule" in table.with_suffix(".tex").read_text()

    run = results / "runs/lrm_nmd/fold0/ovl0/lbl5/tr20"
    clips, scores = (
        pd.read_csv(run / "predictions.csv"),
        json.loads((run / "scores.json").read_text()),
    )
    assert len(clips) == 100
    assert scores["accuracy"] == pytest.approx((clips["label"] == clips["predicted"]).sum())
    assert scores["accuracy"] > 80
    assert 0.5 < scores["mixture_map"] <= 1
    assert not list(results.glob("features/cqt"))

    project.run("--report", "report.html")
    report = (project.folder / "report.html").read_text()
    for name in (
        "figure1.png",
        "figure2.png",
        "confusion.png",
        "atoms.png",
        "provenance.html",
        "claims.html",
    ):
        assert name in report
    assert 'src="http' not in report
    assert "holds results on the corpus nar" in project.run(
        succeeds=False, corpus="esc10", study="nar"
    )
