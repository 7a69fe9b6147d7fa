"""The recordings that a listener may hear: those of the archive, and those of the corpus."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from weaksound.audio.decoded import StoredClock
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.listening.moments import Whereabouts
from weaksound.listening.page_files import PageContext
from weaksound.store.recording import Recording
from weaksound.store.recording_features import indexed
from weaksound.study.settings import Study
from weaksound.study.steps.archive import stored_archive
from weaksound.study.steps.corpus import corpus_files
from weaksound.study.steps.pages import page_context, suspect_files
from weaksound.survey.candidates import Placed
from weaksound.survey.copies import Listed, copies_among


class Catalogue:
    """Each is under the name that a table gives it."""

    def __init__(self, study: Study) -> None:
        self.context = page_context(study)
        self.whereabouts = Whereabouts(self.context)
        self._files: dict[str, Placed] = {}
        self._audio: dict[str, Path] = {}
        self._former_ids: dict[str, str] = {}
        self._old_clocks: dict[str, StoredClock] = {}
        tagged, listed = list(_of_corpus(study)), {}
        self._tagged = frozenset(facts.id for *_, facts in tagged)
        for name, file, facts in chain(tagged, _of_archive(study, self.context)):
            self._files[name] = placed = self.whereabouts.placed(
                name, file, facts.id, facts.seconds
            )
            self._audio[facts.id] = file
            self._former_ids |= dict.fromkeys(facts.ids - {facts.id}, facts.id)
            if facts.old_clock:
                self._old_clocks[facts.id] = facts.old_clock
            if placed.site:  # it is in the archive
                listed[name] = Listed(name, facts.id, facts.seconds, facts.since, placed.start)
        self.copies, self._original_ids = copies_among(listed)

    def __len__(self) -> int:
        return len(self._files)

    def as_known(self) -> dict[str, Any]:
        """Return those fields of `Known` that list the recordings."""
        files = [self._files[name] for name in sorted(self._files)]
        return {
            "files": files,
            "tagged": self._tagged,
            "audio": self._audio,
            "former_ids": self._former_ids,
            "original_ids": self._original_ids,
            "old_clocks": self._old_clocks,
        }


def _of_corpus(study: Study) -> Iterator[tuple[str, Path, Recording]]:
    if suspect_files(study):
        corpus = Corpus.load(corpus_files(study))
        index = corpus.recordings[~corpus.recordings["exemplar"]]
        for facts, file in zip(indexed(index), locate(corpus.root, index), strict=True):
            yield facts.path, file, facts


def _of_archive(study: Study, context: PageContext) -> Iterator[tuple[str, Path, Recording]]:
    if context.archive:
        for facts in (recording.facts for recording in stored_archive(study).recordings()):
            if facts.state == "present" and not facts.fault:
                name = context.names.get(facts.path, facts.path)
                yield name, Path(context.archive, facts.path), facts
