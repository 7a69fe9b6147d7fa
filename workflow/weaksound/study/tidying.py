"""Setting aside the reports that are out of date, so that all which are shown belong together."""

import shutil
from pathlib import Path

from weaksound.core.contents import content_of, stamp_of
from weaksound.study import authorship, publishing
from weaksound.study.freshness import Freshness
from weaksound.study.settings import Study


class Tidying:
    """What one run does to a study's reports and exports, before its first job and after its last.

    Both return lines for the user.
    """

    def __init__(self, study: Study, copies: Path = Path("reports")) -> None:
        self._study, self._copies = study, copies
        self._reports = study.folder / "reports"
        self._exports = [study.folder / "clips", study.folder / "raven"]
        self._aside = study.folder / "outdated"
        self._as_planned = Freshness(study)
        self._wants_copies = False
        self._stamps_at_start: dict[Path, str] = {}

    def plan_copy(self, name: str) -> bool:
        """Take note that a report's copy is asked for, and return whether nothing is to be done."""
        self._wants_copies = True
        source, copy = self._reports / name, self._copies / name
        publishing.check_copy(source, copy)
        if not publishing.is_published(source, copy):
            return False
        # A run with no job does not start, and would leave the other reports as they are.
        return not self._outdated(self._results(), self._as_planned)

    def start(self) -> list[str]:
        """Set aside even what the run is to make again, since it may fail or be killed."""
        publishing.record_copies(self._copies)
        outdated = self._outdated(self._results(), self._as_planned)
        if self._is_shown():  # first, since a kill must leave no copy of what was set aside
            self._publish(without=outdated)
        lines = self._set_aside(outdated)
        self._stamps_at_start = {path: stamp_of(path) for path in self._results()}
        return lines

    def finish(self) -> list[str]:
        """Show all that was made, even if a job has failed."""
        now = Freshness(self._study)
        # A forced job may have given other results, and so outdated what the run left alone.
        left_alone = [
            path for path, stamp in self._stamps_at_start.items() if stamp_of(path) == stamp
        ]
        lines = self._set_aside(self._outdated(left_alone, now))
        lines += self._bring_back(now)
        if (self._wants_copies or self._is_shown()) and (blocked := self._publish(without=[])):
            lines.append(authorship.in_the_way(blocked))
        return lines

    def _results(self) -> list[Path]:
        reports = sorted(path for path in self._reports.glob("[!.]*") if path.is_file())
        return [*reports, *(folder for folder in self._exports if folder.is_dir())]

    def _outdated(self, results: list[Path], freshness: Freshness) -> list[Path]:
        return [
            path
            for path in results
            if not freshness.is_fresh(path)
            and (path in self._exports or authorship.is_pipelines(path, freshness.job_of(path)))
        ]

    def _set_aside(self, outdated: list[Path]) -> list[str]:
        for path in outdated:
            self._aside.mkdir(exist_ok=True)
            if (earlier := self._aside / path.name).is_dir():
                shutil.rmtree(earlier)
            path.replace(earlier)
        authorship.forget_unfinished(self._reports)
        names = ", ".join(path.name for path in outdated)
        return [f"Out of date, and moved to {self._aside}/: {names}"] if outdated else []

    def _bring_back(self, freshness: Freshness) -> list[str]:
        """Restore a report once the jobs behind it have given the same results again."""
        names = []
        for report, content in sorted(authorship.written_reports(self._reports)):
            aside = self._aside / report.name
            if not report.exists() and content_of(aside) == content and freshness.is_fresh(report):
                aside.replace(report)
                names.append(report.name)
        return [f"Up to date again, and moved back: {', '.join(names)}"] if names else []

    def _is_shown(self) -> bool:
        return publishing.shown_folder(self._copies) == self._reports

    def _publish(self, without: list[Path]) -> list[Path]:
        finished = authorship.finished_reports(self._reports)
        sources = [path for path in finished if path not in without]
        return publishing.publish(self._reports, sources, self._copies)
