"""What a run of Snakemake leaves in `reports/`."""

import pytest

from field import write_season
from helpers import ROOT, Project, copy_checkout

TABLES = {"detections.csv", "files.csv", "presence.csv", "presence_evidence.csv", "survey.csv"}


@pytest.mark.slow
def test_reports_belong_together_through_a_change_a_failure_and_a_users_file(tmp_path):
    def shown():
        return {path.name for path in copies.glob("[!.]*")}

    survey = {"model": str(ROOT / "tests/released/model_v2.h5")}
    overlay = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "survey": survey}
    project = Project(tmp_path / "work", overlay, copy_checkout(tmp_path / "checkout"))
    copies, stricter = project.folder / "reports", {"survey": {"min_duration": 9}, "cores": 1}
    write_season(project.folder / "season", files=2, seconds=4)
    (project.folder / "season/marsh").rename(project.folder / r"season/$\frac$")
    project.run("reports/survey.pdf", cores=1)
    project.planned("reports/files.csv", **stricter)
    assert shown() == {*TABLES, "survey.pdf"}

    pages = project.checkout / "workflow/weaksound/survey/pages.py"
    pages.write_text(f"{pages.read_text()}\nraise RuntimeError\n")
    printed = project.run("reports/survey.pdf", succeeds=False, **stricter)
    assert printed.count("Out of date, and moved to results/mine/outdated/") == 1
    assert shown() == TABLES
    assert "Nothing to be done" in project.run("reports/files.csv", **stricter)

    for folder in ("reports", "results/mine/reports"):
        (users := project.folder / folder / "survey.pdf").write_text("mine")
        printed = project.run("reports/survey.pdf", succeeds=False, **stricter)
        assert f"Error: {folder}/survey.pdf: not as weaksound wrote it" in printed
        assert "Traceback" not in printed
        assert users.read_text() == "mine"
        users.unlink()
