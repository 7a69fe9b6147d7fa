"""Following a folder's recordings from one run to the next, as files come, move, fail and go."""

import os
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from weaksound.audio.containers import BadRecordingError
from weaksound.core.contents import digest_file, stamp_of
from weaksound.store.filling import Filler
from weaksound.store.reader import decoded_whole, facts_of
from weaksound.store.recording import Recording, todays_reading
from weaksound.store.tree import key_of, lies_within


class _DiskError(Exception):
    """A file could not be read this time, which says nothing about its audio."""


class Tracker:
    """Lists one shard's recordings. Call `add` for each of its files, and then `add_absent`."""

    def __init__(
        self, filler: Filler, root: str, shard: int, edition: int, forgotten: Collection[str]
    ) -> None:
        self._filler, self._root, self._edition = filler, root, edition
        # A pattern names files, or a folder that they lie in.
        self._forgotten = [*forgotten, *(f"{pattern.rstrip('/')}/*" for pattern in forgotten)]
        self.unread: list[str] = []
        """The files that the disk did not give."""
        last = filler.earlier[0].recordings if filler.earlier else []
        self._last = [
            old
            for old in last
            if not old.fault and lies_within(key_of(os.path.join(root, old.path)), shard)
        ]
        self._at_path = {old.path: old for old in self._last if old.state != "replaced"}
        met = [
            old for earlier in filler.earlier[::-1] for old in earlier.recordings if not old.fault
        ]
        self._by_bytes = {old.bytes_digest: old for old in met}
        self._by_digest = {old.digest: old for old in met if not old.is_blank}
        self._examined: dict[str, Recording] = {}

    def add(self, path: str) -> None:
        """List a file, with its rows or with the reason that it has none."""
        stamp = stamp_of(Path(self._root, path))
        try:
            found = self._examine_twice(path, stamp)
        except BadRecordingError as cause:
            found = Recording(path, fault=str(cause))
        except _DiskError as cause:
            self.unread.append(path)
            if path in self._at_path and not self._is_forgotten(path):
                return
            found = Recording(path, fault=str(cause))
        here = self._at_path.get(path)
        has_stayed = here is not None and bool(here.ids & found.ids)
        was = here if has_stayed else self._known_as(found)
        self._filler.writer.recordings.append(
            found._replace(
                path=path,
                stamp=stamp,
                state="present",
                since=was.since if was and has_stayed else self._edition,
                first_path=was.first_path if was else path,
            )
        )

    def add_absent(self, asked_about: Collection[str]) -> None:
        """Keep the recordings whose files are gone, unless they have moved or are forgotten.

        One whose file now holds other audio is kept only if it is `asked_about`, by its id.
        """
        listed = self._filler.writer.recordings
        ids_at = {recording.path: recording.ids for recording in listed}
        arrivals = {name: new.since for new in listed for name in new.ids}
        for old in self._last:
            since = self._edition if old.state == "present" else old.since
            has_moved = any(arrivals.get(name, -1) >= since for name in old.ids)
            if old.ids & ids_at.get(old.path, set()) or has_moved or self._is_forgotten(old.path):
                continue
            if old.path not in ids_at and old.state != "replaced":
                listed.append(old._replace(state="missing", since=since))
            elif not old.ids.isdisjoint(asked_about):
                listed.append(old._replace(state="replaced", since=since))
            else:
                continue
            self._filler.copy(old.key)

    def _is_forgotten(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self._forgotten)

    def _known_as(self, found: Recording) -> Recording | None:
        if found.fault:
            return None
        return self._by_bytes.get(found.bytes_digest) or self._by_digest.get(found.digest)

    def _examine_twice(self, path: str, stamp: str) -> Recording:
        """Blame a file only if its fault shows again after the disk has given every byte."""
        try:
            return self._examine(path, stamp)
        except BadRecordingError:
            _digest(Path(self._root, path), stamp)
        try:
            return self._examine(path, stamp)
        except BadRecordingError:
            _digest(Path(self._root, path), stamp)
            raise

    def _examine(self, path: str, stamp: str) -> Recording:
        file, here = Path(self._root, path), self._at_path.get(path)
        is_unchanged = here is not None and here.stamp == stamp
        bytes_digest = here.bytes_digest if here and is_unchanged else _digest(file, stamp)
        known = self._examined.get(bytes_digest) or self._by_bytes.get(bytes_digest)
        if known is not None and known.reading != todays_reading():
            known = _read_again(file, known)
        if known is None:
            known = self._filler.compute(file)
        elif not self._filler.copy(known.key):
            known = _tied(self._filler.compute(file), known)
        _require_unchanged(file, stamp)
        self._examined[bytes_digest] = known._replace(bytes_digest=bytes_digest)
        return self._examined[bytes_digest]


def _read_again(file: Path, known: Recording) -> Recording:
    """Return today's facts of a file that was decoded in another way, and keep what ties answers.

    Its key changes only if its samples do, so that no other rows are computed again.
    """
    audio = decoded_whole(file)
    fresh = facts_of(audio)
    if known.digest:
        has_old_rows = known.key == known.bytes_digest and known.digest == fresh.digest
        return _tied(fresh, known)._replace(key=known.key if has_old_rows else fresh.key)
    # A release that told no samples left out no channel for its hiss, and played a file as stored.
    is_on_time = (known.seconds, known.sample_rate) == (fresh.seconds, fresh.sample_rate)
    if is_on_time and not audio.channels.is_overruled:
        return fresh._replace(key=known.key)
    return (
        fresh
        if is_on_time or fresh.is_blank
        else fresh._replace(old_clock=audio.sound.stored_clock)
    )


def _tied(fresh: Recording, known: Recording) -> Recording:
    """Keep what answers know a file by, also when another of its channels is heard."""
    return fresh._replace(digest=known.digest, old_clock=known.old_clock)


def _digest(file: Path, stamp: str) -> str:
    if not os.path.isfile(file):
        raise _DiskError("unreadable (not a file, or a broken link)")
    try:
        digest = digest_file(file)
    except OSError as error:
        raise _DiskError(f"unreadable ({error.strerror})") from None
    _require_unchanged(file, stamp)
    return digest


def _require_unchanged(file: Path, stamp: str) -> None:
    if stamp_of(file) != stamp:
        raise _DiskError("it changed while being read; run again")
