"""Which of a recording's channels are heard."""

from collections.abc import Iterator

import numpy as np

from weaksound.audio.chosen_channel import chosen_channel
from weaksound.audio.containers import BadRecordingError, Decoded
from weaksound.audio.hiss import hissing_channel, is_lopsided
from weaksound.core.clips import Array

_CANCELLED = 0.1
"""Channels cancel if their mean has less than this share of the power that unrelated ones leave."""


class Channels:
    """The one that the user chose; or else all but one that hisses, unless they cancel."""

    def __init__(self, sound: Decoded) -> None:
        self._sound, self._choice = sound, chosen_channel()
        self.heard: list[int] = []
        """From 0. It is empty until a block has been seen."""
        self.is_overruled = False
        """Whether the user's choice or a hiss has changed what is heard."""

    def blocks(self) -> Iterator[Array]:
        """Yield the file's (time, heard channels) blocks."""
        for block in self._sound.blocks:
            if not self.heard:
                self._choose(block, is_opening=True)
            block = self._take(block)
            if (alone := self._uncancelled(block)) is not None:
                self.heard, block = [self.heard[alone]], block[:, [alone]]
                self._note(f"its channels cancel; channel {self.heard[0] + 1} is used alone")
            yield block

    def of_stretch(self, block: Array) -> Array:
        """Return those channels of a block from anywhere in the file."""
        if not self.heard:
            self._choose(block, is_opening=False)
        block = self._take(block)
        return block if (alone := self._uncancelled(block)) is None else block[:, [alone]]

    def _choose(self, block: Array, *, is_opening: bool) -> None:
        self.heard = list(range(count := block.shape[1]))
        if count == 1:
            return
        self.is_overruled = self._choice is not None
        if isinstance(self._choice, int):
            if self._choice > count:
                raise BadRecordingError(
                    f"it has {count} channels, and so no channel {self._choice}"
                )
            self.heard = [self._choice - 1]
        may_hiss = self._choice is None and (not is_opening or is_lopsided(block))
        if may_hiss and (hissing := hissing_channel(self._sound.path)) is not None:
            self.heard.remove(hissing)
            self.is_overruled = True
            self._note(f"channel {hissing + 1} only hisses, and is left out")

    def _take(self, block: Array) -> Array:
        return block if len(self.heard) == block.shape[1] else block[:, self.heard]

    def _uncancelled(self, block: Array) -> int | None:
        """Return the first loud one of a block's channels, if they cancel."""
        if (count := block.shape[1]) == 1 or self._choice:
            return None
        with np.errstate(all="ignore"):  # absurd samples are refused later
            mean, powers = mean_of(block), np.array([channel @ channel for channel in block.T])
            if mean @ mean < _CANCELLED * powers.mean() / count:
                return int(np.argmax(powers >= powers.max() / 2))
        return None

    def _note(self, note: str) -> None:
        self._sound.notes.append(note)


def mean_of(block: Array) -> Array:
    """Return the mean of (time, channels) samples."""
    if (count := block.shape[1]) == 1:
        return np.ascontiguousarray(block[:, 0])
    return np.asarray(np.einsum("tc->t", block / count))
