"""Reading the stored recordings of an archive, or of exemplars."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from weaksound.labels.label import Label
from weaksound.store.receipt import Receipt
from weaksound.store.recording import OpenRecording, Recording
from weaksound.store.shard import open_shard
from weaksound.store.tree import shard_of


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

    def find(self, answers: Iterable[Label], paths: dict[str, str]) -> dict[Label, Recording]:
        """Return the recording of each answer that has one here: by its id, or else by its name.

        `paths` says where the names lead. Other shards are read only for one that has moved.
        """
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
        moved = [label for label in answers if label.recording and label not in found]
        by_id = self._with_ids({label.recording for label in moved}) if moved else {}
        return found | {
            label: by_id[label.recording] for label in moved if label.recording in by_id
        }

    def _with_ids(self, ids: set[str]) -> dict[str, Recording]:
        found: dict[str, Recording] = {}
        for recording in self.recordings():
            for name in recording.facts.ids & ids:
                if name not in found or found[name].state != "present":
                    found[name] = recording.facts
        return found
