"""Reading the stored recordings of an archive, or of exemplars."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from weaksound.core.errors import some_of
from weaksound.labels.answers import Answers
from weaksound.labels.editor_times import moved
from weaksound.labels.label import Label
from weaksound.store.receipt import Receipt
from weaksound.store.recording import OpenRecording, Recording
from weaksound.store.shard import open_shard
from weaksound.store.tree import shard_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredFolder:
    """The shards that some receipts name. Planning hands it to jobs."""

    root: str
    receipts: list[Path]

    @cached_property
    def shard_files(self) -> dict[int, Path]:
        """By the shards' numbers, in order."""
        files = (Path(file) for path in self.receipts for file in Receipt.read(path).shards)
        return dict(sorted((int(file.stem), file) for file in files))

    def shard_of(self, path: str) -> int:
        """Return the shard that a file belongs in, or 0 if there is none."""
        return shard_of(os.path.join(self.root, path), self.shard_files) or 0

    def recordings(self, paths: Collection[str] | None = None) -> Iterator[OpenRecording]:
        """Yield all that it lists, or those at some paths; always in the same order."""
        wanted = set(self.shard_files if paths is None else map(self.shard_of, paths))
        for number in filter(wanted.__contains__, self.shard_files):
            with open_shard(self.shard_files[number]) as shard:
                for facts in shard.recordings:
                    if paths is None or facts.path in paths:
                        rows = shard.rows(facts.key) if facts.key in shard.places else {}
                        yield OpenRecording(facts, Path(self.root, facts.path), rows, shard.grids)

    def on_true_clock(self, answers: Answers) -> Answers:
        """Move the answers that were given while their file was played as it is stored."""
        now, bound = {}, []
        for label, facts in self._find(answers.labels, answers.in_archive).items():
            if facts.old_clock and _is_on_old_clock(label, facts):
                now[label] = moved(label, facts.old_clock)._replace(recording=facts.id)
                bound.append(label._replace(recording=facts.bytes_id))
        answers.ledger.note_answers(bound)
        if lines := [
            f"{old.line}: {old.moment:g} s is {new.moment:g} s of {new.recording}"
            for old, new in now.items()
        ]:
            logger.warning(
                "%d answers are on triggered, slowed or damaged files, whose times an earlier "
                "release had wrong. They follow their sounds. A row that gives a true time needs "
                "the recording_id shown here:%s",
                len(lines),
                some_of(lines, 10),
            )
        return replace(answers, labels=[now.get(label, label) for label in answers.labels])

    def find(self, answers: Iterable[Label], paths: dict[str, str]) -> dict[Label, Recording]:
        """Return the recording of each answer that has one here: by its id, or else by its name.

        `paths` says where the names lead. Other shards are read only for one that has moved.
        An answer that has yet to be put `on_true_clock` has none, since it would miss its sound.
        """
        found = self._find(answers, paths).items()
        return {label: facts for label, facts in found if not _is_on_old_clock(label, facts)}

    def _find(self, answers: Iterable[Label], paths: dict[str, str]) -> dict[Label, Recording]:
        answers = list(answers)
        named = self.recordings({paths[label.file] for label in answers if label.file in paths})
        at_path = {
            recording.facts.path: recording.facts
            for recording in named
            if recording.facts.state != "replaced"
        }
        found = {}
        for label in answers:
            facts = at_path.get(paths.get(label.file, ""))
            if facts and (label.recording in facts.ids or not label.recording):
                found[label] = facts
        away = [label for label in answers if label.recording and label not in found]
        by_id = self._with_ids({label.recording for label in away}) if away else {}
        return found | {label: by_id[label.recording] for label in away if label.recording in by_id}

    def _with_ids(self, ids: set[str]) -> dict[str, Recording]:
        found: dict[str, Recording] = {}
        for recording in self.recordings():
            for name in recording.facts.ids & ids:
                if name not in found or found[name].state != "present":
                    found[name] = recording.facts
        return found


def _is_on_old_clock(answer: Label, facts: Recording) -> bool:
    """Since the clock was mended, every question has had the id of the samples."""
    return facts.old_clock is not None and answer.recording in ("", facts.bytes_id)
