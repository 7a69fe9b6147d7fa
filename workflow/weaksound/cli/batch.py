"""Running a model over many files, in order, on one core or on several."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from weaksound.audio.chosen_channel import Channel, hearing
from weaksound.audio.discover import find_all_audio
from weaksound.cli.workers import worker_pool
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.predictor import Analysis, Predictor


class ModelChoice(NamedTuple):
    """How to open a model."""

    path: Path
    device: str
    plugins: tuple[str, ...]
    any_rate: bool
    digests: bool = False
    channel: Channel = None


@cache
def opened(choice: ModelChoice) -> Predictor:
    """Open it once. Forked workers inherit that."""
    return Predictor(
        choice.path, choice.device, choice.plugins, any_rate=choice.any_rate, digests=choice.digests
    )


def audio_files(paths: list[Path]) -> list[Path]:
    """Return the files, and the recordings below the folders."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = [path / name for name in find_all_audio(path)] if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no audio file in this folder")
        files += found
    return files


def analyses(
    choice: ModelChoice,
    files: list[Path],
    jobs: int,
    decoder: Decoder | None,
    *,
    faint: bool = False,
) -> Iterator[Analysis]:
    """Yield each file as soon as it is done. One that cannot be read is named, and left out."""
    analyse = partial(_analyse, choice, decoder, faint)
    with ExitStack() as stack:
        results: Iterator[Analysis | InputError] = map(analyse, files)
        if (jobs := min(jobs, len(files))) > 1:
            can_fork = sys.platform == "linux" and choice.device == "cpu"
            pool = stack.enter_context(worker_pool(jobs, "fork" if can_fork else "spawn"))
            results = pool.map(analyse, files)
        bar = stack.enter_context(
            tqdm(files, unit="file", desc="Scoring", miniters=0, disable=None)
        )
        heard = 0.0

        def advance(seconds: float) -> None:
            nonlocal heard
            heard += seconds
            bar.set_postfix_str(f"{heard / 60:.1f} min of audio", refresh=False)
            bar.update(0)

        opened(choice).progress = advance
        for _, result in zip(bar, results, strict=True):
            if isinstance(result, InputError):
                bar.write(f"Error: {result}", file=sys.stderr)
                continue
            with bar.external_write_mode() if sys.stdout.isatty() else nullcontext():
                yield result


def _analyse(
    choice: ModelChoice, decoder: Decoder | None, faint: bool, file: Path
) -> Analysis | InputError:
    try:
        with hearing(choice.channel):
            return opened(choice).analyse(file, decoder, faint=faint)
    except InputError as error:
        return error
