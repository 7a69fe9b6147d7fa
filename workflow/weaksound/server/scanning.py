"""One look through all the audio with one model, which can pause between any two recordings."""

from collections import defaultdict
from collections.abc import Collection

from weaksound.detector.scorer import Scorer
from weaksound.detector.search.files import CorpusAudio
from weaksound.detector.search.learning import Learned
from weaksound.detector.timing.steps import Steps
from weaksound.listening.hits import BestHits, scored
from weaksound.listening.moments import Whereabouts
from weaksound.listening.page_files import PageContext
from weaksound.store.folder import StoredFolder
from weaksound.study.settings import Study
from weaksound.study.verdicts import labelled_in_archive
from weaksound.survey.candidates import Candidates, best_peaks

KEPT_OF_A_DAY = 50
"""A listener can browse this many moments of each class, site and day."""
_SAME_FIND_SECONDS = 10


class Scan:
    """Gathers a search's hits, if it has `questions`, and the candidates of each site-day."""

    def __init__(
        self,
        study: Study,
        learned: Learned,
        audio: CorpusAudio | StoredFolder,
        context: PageContext,
        whereabouts: Whereabouts,
        copies: Collection[str],
        questions: int,
    ) -> None:
        self.learned, self._context, self._whereabouts = learned, context, whereabouts
        self._is_corpus, self._copies, self.count = isinstance(audio, CorpusAudio), copies, 0
        self._scored = scored(audio, Scorer(learned.model, any_rate=study.survey.any_rate))
        self._decoder = learned.model.decoder.overridden(**study.survey.decoding)
        self.candidates = Candidates(context.calendar, KEPT_OF_A_DAY)
        self.best = None
        if questions:
            self.best = BestHits(
                learned.model, learned.taught, questions, labelled_in_archive(study)
            )

    def step(self) -> bool:
        """Look through the next recording, and return whether there was one."""
        if (pair := next(self._scored, None)) is None:
            return False
        recording, scores = pair
        facts = recording.facts
        steps = Steps.of(scores, 0, 0, facts.seconds)
        if self.best:
            self.best.add(recording, steps.scores, is_corpus=self._is_corpus)
        name = facts.path if self._is_corpus else self._context.names.get(facts.path, facts.path)
        file = self._whereabouts.placed(name, recording.audio, facts.id, facts.seconds)
        if file.path not in self._copies:
            self.candidates.add(file, best_peaks(steps, self._decoder, count=KEPT_OF_A_DAY))
        self.count += 1
        return True

    def finds(self) -> dict[str, set[tuple[str, int]]]:
        """Return roughly where each class reaches its threshold."""
        thresholds = dict(zip(self._decoder.classes, self._decoder.thresholds, strict=True))
        found = defaultdict(set)
        for (label, *_), candidates in self.candidates.of_day.items():
            for score, path, seconds in candidates:
                if score >= thresholds[label]:
                    found[label].add((path, int(seconds // _SAME_FIND_SECONDS)))
        return found
