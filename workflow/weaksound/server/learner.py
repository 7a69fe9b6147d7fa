"""The process that builds, learns and scans, so that the server is always free to answer.

It writes none of the pipeline's files but through Snakemake, so it cannot mislead a later run.
"""

import logging
import signal
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.audio.chosen_channel import hearing
from weaksound.core.errors import InputError
from weaksound.detector.search.learning import Learned
from weaksound.features.precision import precision_of
from weaksound.listening.audit.page import audit_queue
from weaksound.listening.hit_questions import examples_of, search_questions
from weaksound.listening.hits import Hits, rescored
from weaksound.listening.questions import merged
from weaksound.listening.suspect_questions import suspect_questions
from weaksound.server import needs
from weaksound.server.building import build
from weaksound.server.catalogue import Catalogue
from weaksound.server.known import Request
from weaksound.server.scanning import Scan
from weaksound.server.settling import Settling
from weaksound.study.archive import archive_shards, branches, surveyor
from weaksound.study.freshness import Freshness
from weaksound.study.launch import Launch
from weaksound.study.searching import asking_model
from weaksound.study.settings import Study
from weaksound.study.steps.archive import stored_archive
from weaksound.study.steps.pages import suspect_files
from weaksound.study.verdicts import audit_answers, ledger_of, sorted_verdicts

logger = logging.getLogger(__name__)

_ANSWERS_TO_TRAIN = 10
"""Training on a tagged corpus takes long, so it waits for this many answers, or for a pause."""
_QUESTIONS_OF_A_CLASS, _MOST_QUESTIONS = 60, 600
_SECONDS_BETWEEN_REPORTS = 0.5


def run(launch: Launch, server: Connection) -> None:
    """Serve requests, and scan between them, until the server is gone."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl-C prints no traceback
    _log_each_warning_once()
    learner = Learner(launch, lambda **fields: server.send(fields))
    study = launch.study()
    with (
        suppress(EOFError, ConnectionError),
        precision_of(study.folder),
        hearing(study.entry.channel),
    ):
        while True:
            if server.poll(0 if learner.is_scanning else None):
                learner.catch_up(server.recv())
            else:
                learner.scan_on()


class Learner:
    """It calls `tell` with the fields of `Known` that have changed."""

    def __init__(self, launch: Launch, tell: Any) -> None:
        self._launch, self._tell, self._study = launch, tell, launch.study()
        self._catalogue: Catalogue | None = None
        self._learned: Learned | None = None
        self._learned_from: object = "nothing yet"
        self._scan: Scan | None = None
        self._hits: tuple[Hits, Learned] | None = None
        """The last whole scan's, with its model."""
        self._tagged_examples = pd.DataFrame()
        self._settling = Settling()
        self._rounds, self._joined, self._reported_at = 0, 0, 0.0

    @property
    def is_scanning(self) -> bool:
        """Whether `scan_on` has work."""
        return self._scan is not None

    def catch_up(self, request: Request) -> None:
        """Learn from the tables as they are now. After a fault, the last questions still hold."""
        problem = ""
        try:
            self._catch_up(request)
        except (InputError, OSError) as error:
            logger.error("%s", problem := str(error))
            if self._catalogue is None:
                problem += "\nMend that, and start weaksound listen again."
        self._rounds += 1
        self._tell(rounds=self._rounds, problem=problem, status=self._scanning_status())

    def scan_on(self) -> None:
        """Look through one more recording, and after the last tell what was found."""
        assert self._scan is not None
        try:
            if not self._scan.step():
                self._finish_scan(self._scan)
        except (InputError, OSError) as error:
            self._scan = None
            self._tell(problem=str(error))
        if not self._scan or time.monotonic() > self._reported_at + _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            self._tell(status=self._scanning_status())

    def _catch_up(self, request: Request) -> None:
        study = self._look_again()
        if self._catalogue is None:
            self._build([*needs.archive_files(study), *needs.trained_files(study)])
            study = self._look_again()
            self._catalogue = Catalogue(study)
            self._tell(**self._catalogue.as_known())
            self._after_training()
        if not all(path.exists() for path in needs.trained_files(study)):
            self._train()
        self._learn()
        joined = len(sorted_verdicts(study).joining)
        if request.is_thorough or abs(joined - self._joined) >= _ANSWERS_TO_TRAIN:
            self._train()
            self._learn()
        if request.wants_audit and self._learned:
            self._draw_audit()

    def _look_again(self) -> Study:
        """Read the tables again. The archive is listed only once, since that takes longest."""
        earlier, self._study = self._study, self._launch.study()
        kept = earlier.remembered.keys() & {archive_shards, branches, surveyor}
        self._study.remembered.update({function: earlier.remembered[function] for function in kept})
        return self._study

    def _build(self, files: list[Path]) -> bool:
        """Bring some of the pipeline's files up to date, and return whether any was not."""
        freshness = Freshness(self._study)
        if stale := [path for path in files if not (path.exists() and freshness.is_fresh(path))]:
            self._tell(status="Running the pipeline")
            build(self._launch, stale, lambda done: self._tell(status=f"The pipeline: {done}"))
        return bool(stale)

    def _train(self) -> None:
        if self._build(needs.trained_files(self._study)):
            # The vectors of a corpus may now lie on other axes.
            self._scan, self._hits, self._learned_from = None, None, "another fit"
            self._after_training()

    def _after_training(self) -> None:
        assert self._catalogue is not None
        self._joined = len(sorted_verdicts(self._study).joining)
        if files := suspect_files(self._study):
            suspects = suspect_questions(files, _MOST_QUESTIONS)
            self._tagged_examples = suspects.examples
            self._tell(
                suspects=self._catalogue.whereabouts.moments(suspects.queue),
                thresholds=dict.fromkeys(suspects.classes, 1.0),
            )
            self._tell_examples()

    def _learn(self) -> None:
        study = self._study
        if (inputs := needs.model_inputs(study)) != self._learned_from:
            self._tell(status="Learning")
            self._learned, self._learned_from = needs.final_model(study), inputs
            if self._learned is None:
                self._scan = self._hits = None
            elif not self._scan or self._scan.learned.model.classes != self._learned.model.classes:
                self._start_scan(self._learned)
            self._tell_model()
            self._tell_hits()
        self._tell(asked=ledger_of(study, "audit").read() | ledger_of(study, "verdicts").read())

    def _start_scan(self, learned: Learned) -> None:
        study, known = self._study, self._catalogue
        assert known is not None
        questions = _count_for(learned) if asking_model(study) else 0
        audio = needs.scanned_audio(study)
        self._scan = Scan(
            study, learned, audio, known.context, known.whereabouts, known.copies, questions
        )

    def _finish_scan(self, scan: Scan) -> None:
        self._scan, self._hits = None, (scan.best.hits(), scan.learned) if scan.best else None
        answers = Counter(sound.label.name for sound in scan.learned.taught)
        self._tell(candidates=scan.candidates, changes=self._settling.add(answers, scan.finds()))
        self._tell_hits()
        if self._learned and self._learned is not scan.learned:
            self._start_scan(self._learned)

    def _tell_model(self) -> None:
        if self._learned:
            decoder = self._learned.model.decoder.overridden(**self._study.survey.decoding)
            thresholds = dict(zip(decoder.classes, decoder.thresholds.tolist(), strict=True))
            self._tell(thresholds=thresholds, doubtful=decoder.doubtful_classes)
        elif not suspect_files(self._study):
            self._tell(thresholds={}, search=None, candidates=None)
        self._tell_examples()

    def _tell_examples(self) -> None:
        assert self._catalogue is not None
        searched = examples_of(self._learned.taught if self._learned else [])
        tables = [table for table in (self._tagged_examples, searched) if len(table)]
        examples = pd.concat(tables or [searched]).drop_duplicates("class")
        self._tell(
            examples=self._catalogue.whereabouts.moments(examples),
            example_audio=dict(zip(examples["recording"], examples["audio"], strict=True)),
        )

    def _tell_hits(self) -> None:
        """Order the last scan's hits by the newest model, so that answers count before the next."""
        if not (self._hits and self._learned and self._catalogue is not None):
            return
        (hits, scanned_by), (model, taught, _) = self._hits, self._learned
        if scanned_by is not self._learned:
            hits = rescored(hits, scanned_by.model, model, taught)
        count, names = _count_for(self._learned), self._catalogue.context.names
        queue = merged(search_questions(hits, [], model.classes, names, count), count).queue
        lessons = sum(sound.label.origin == "answer" for sound in taught)
        self._tell(search=self._catalogue.whereabouts.moments(queue), lessons=lessons)

    def _draw_audit(self) -> None:
        assert self._catalogue is not None
        assert self._learned is not None
        study, classes = self._study, self._learned.model.classes
        if not all(map(Freshness(study).is_fresh, samples := needs.audit_samples(study))):
            self._tell(audit=None)  # it was the sample of another model
        self._build(samples)
        context, answers = self._catalogue.context, audit_answers(study)
        queue = audit_queue(samples, classes, context, stored_archive(study), answers)
        self._tell(audit=self._catalogue.whereabouts.moments(queue.head(_MOST_QUESTIONS)))

    def _scanning_status(self) -> str:
        if not self._scan or self._catalogue is None:
            return ""
        return f"Searching the recordings: {self._scan.count:,} of {len(self._catalogue):,}"


def _count_for(learned: Learned) -> int:
    return min(_QUESTIONS_OF_A_CLASS * len(learned.model.classes), _MOST_QUESTIONS)


def _log_each_warning_once() -> None:
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(seen)
        seen.add(record.getMessage())
        return len(seen) > count

    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger().handlers[0].addFilter(is_new)
