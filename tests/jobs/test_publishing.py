"""What `reports/` shows, and whose files stay."""

import json
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from field import write_season
from helpers import ROOT, build, jobs_of, settings_with
from weaksound.core.errors import InputError
from weaksound.study.authorship import check_outputs, noting_reports
from weaksound.study.publishing import is_published, publish
from weaksound.study.tidying import Tidying

COPIES, STUDY = Path("reports"), Path("results/mine")
TABLES = {"detections.csv", "files.csv", "survey.csv", "presence.csv", "presence_evidence.csv"}
TABLE, FIGURE = "reports/detections.csv", "reports/survey.pdf"


def surveying(**settings):
    survey = {"model": str(ROOT / "tests/released/model_v2.h5"), "clips": 1} | settings
    return {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "survey": survey}


def names_in(folder):
    return {path.name for path in folder.glob("[!.]*")}


@contextmanager
def started(overlay, *targets):
    """Plan and start as the workflow does, and yield the lines that the run prints."""
    study = settings_with(overlay)
    tidying = Tidying(study)
    for target in targets:
        if Path(target).parent == COPIES:
            tidying.plan_copy(Path(target).name)
    for job in jobs_of(study, *targets):
        check_outputs(job)
    lines = tidying.start()
    yield lines
    lines += tidying.finish()


def run(overlay, *targets):
    with started(overlay, *targets) as lines:
        build(overlay, *targets)
    return lines


@pytest.fixture(scope="module")
def first_survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("publishing")
    write_season(folder / "season", files=1, seconds=4)
    (work := folder / "work").mkdir()
    (work / "season").symlink_to(folder / "season")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(work)
        run(surveying(), FIGURE, "clips")
    return work


@pytest.fixture
def surveyed(first_survey, here):
    shutil.copytree(first_survey, here, symlinks=True, dirs_exist_ok=True)
    assert names_in(COPIES) == {*TABLES, "survey.pdf"}


def test_reports_hold_one_studys_copies_and_the_users_own_files(here):
    for study, names in (("a", ["figure1.pdf", "figure2.pdf"]), ("b", ["figure2.pdf"])):
        Path(study).mkdir()
        for name in names:
            Path(study, name).write_text(study)
    publish(Path("a"), list(Path("a").iterdir()), COPIES)
    (COPIES / "notes.txt").write_text("mine")
    assert is_published(Path("a/figure2.pdf"), COPIES / "figure2.pdf")
    assert not is_published(Path("b/figure2.pdf"), COPIES / "figure2.pdf")

    publish(Path("b"), list(Path("b").iterdir()), COPIES)
    shown = {path.name: path.read_text() for path in COPIES.glob("[!.]*")}
    assert shown == {"figure2.pdf": "b", "notes.txt": "mine"}
    assert Path("a/figure1.pdf").read_text() == "a"


def test_new_tables_never_stand_beside_an_old_figure_or_old_clips(surveyed):
    (line,) = run(surveying(min_duration=9), TABLE)
    assert line.startswith("Out of date, and moved to results/mine/outdated/:")
    assert names_in(COPIES) == names_in(STUDY / "reports") == TABLES
    assert names_in(STUDY / "outdated") == {*TABLES, "survey.pdf", "clips"}
    assert not (STUDY / "clips").exists()
    assert run(surveying(min_duration=9), TABLE) == []


def test_a_killed_run_leaves_nothing_old_and_the_next_goes_on(surveyed):
    overlay = surveying(min_duration=9)
    with suppress(KeyboardInterrupt), started(overlay, FIGURE):
        job = jobs_of(settings_with(overlay), TABLE)[-1]
        with noting_reports(job):
            job.record.unlink()
            job.products[0].write_text("the first of three tables")
            raise KeyboardInterrupt
    assert names_in(COPIES) == set()
    run(overlay, TABLE)
    assert names_in(COPIES) == TABLES


def test_a_report_that_the_settings_no_longer_allow_is_set_aside(surveyed):
    Tidying(settings_with(surveying(model="absent.h5"))).start()
    assert names_in(COPIES) == names_in(STUDY / "reports") == set()


def test_an_outdated_report_gives_even_a_finished_run_something_to_do(surveyed):
    assert Tidying(settings_with(surveying())).plan_copy("files.csv")
    retitled = surveying() | {"corpora": {"mine": {"archive": "season", "title": "Marsh"}}}
    assert not Tidying(settings_with(retitled)).plan_copy("files.csv")
    run(retitled, TABLE)
    assert names_in(COPIES) == TABLES

    assert run(surveying(), TABLE) == ["Up to date again, and moved back: survey.pdf"]
    assert "survey.pdf" in names_in(COPIES)


def test_results_that_were_deleted_to_make_room_cost_no_report(surveyed):
    shutil.rmtree(STUDY / "archive")
    assert run(surveying(), FIGURE) == []
    assert names_in(COPIES) == {*TABLES, "survey.pdf"}


def test_a_result_that_changes_during_the_run_outdates_what_was_left_alone(surveyed):
    with started(surveying()):
        next(STUDY.glob("archive/findings/*")).write_text("")
    assert names_in(COPIES) == set()


@pytest.mark.parametrize("folder", [COPIES, STUDY / "reports"])
@pytest.mark.parametrize("name", ["files.csv", "audit.csv"], ids=["edited", "added"])
def test_a_users_file_outlives_every_run(surveyed, folder, name):
    (folder / name).write_text("mine")
    if name == "files.csv":
        with pytest.raises(InputError, match=f"^{folder}/files.csv: .* move it out of {folder}/"):
            run(surveying(), "reports/files.csv")
    run(surveying(min_duration=9))
    run(surveying() | {"study": "other"}, TABLE)
    assert (folder / name).read_text() == "mine"


def test_a_users_file_is_named_and_kept_when_another_report_is_asked_for(surveyed):
    (COPIES / "survey.pdf").write_text("mine")
    (line,) = run(surveying(), TABLE)
    assert line.startswith("reports/survey.pdf: not as weaksound wrote it")
    assert (COPIES / "survey.pdf").read_text() == "mine"


def test_the_copies_and_records_of_an_earlier_version_are_taken_over(surveyed):
    manifest = {"from": str(STUDY / "reports"), "names": sorted(names_in(COPIES))}
    (COPIES / ".copied.json").write_text(json.dumps(manifest))
    for record in STUDY.glob("recipes/reports/*.json"):
        record.write_text(json.dumps({"recipe": {}, "leeway": {}}))
    (COPIES / "files.csv").write_text("mine")
    run(surveying(), TABLE)
    assert names_in(COPIES) == TABLES
    assert (COPIES / "files.csv").read_text() == "mine"
