"""Running a model over many files, in order, on one core or on several."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from weaksound.cli.workers import worker_pool
from weaksound.core.decoder import Decoder
from weaksound.core.errors import InputError
from weaksound.corpus.discover import find_audio
from weaksound.predictor import Analysis, Predictor


class ModelChoice(NamedTuple):
    """How to open a model."""

    path: Path
    device: str
    plugins: tuple[str, ...]
    any_rate: bool
    digests: bool = False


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
        if not (own := [path / name for name in find_audio(path)] if path.is_dir() else [path]):
            raise InputError(f"{path}: no audio file in this folder")
        files += own
    return files


def name_unproven(decoder: Decoder) -> None:
    """Say which classes give no events."""
    if unproven := ", ".join(decoder.unproven_classes):
        print(
            f"No events of {unproven}: the model showed no skill there on held-out recordings. "
            "Add tags or verdicts, or insist with --threshold.",
            file=sys.stderr,
        )


def analyses(choice: ModelChoice, files: list[Path], jobs: int) -> Iterator[Analysis]:
    """Yield each file as soon as it is scored. One that cannot be is named, and left out."""
    with ExitStack() as stack:
        results: Iterator[Analysis | InputError] = (_analyse(choice, file) for file in files)
        if (jobs := min(jobs, len(files))) > 1:
            can_fork = sys.platform == "linux" and choice.device == "cpu"
            pool = stack.enter_context(worker_pool(jobs, "fork" if can_fork else "spawn"))
            results = pool.map(_analyse, [choice] * len(files), files)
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


def _analyse(choice: ModelChoice, file: Path) -> Analysis | InputError:
    try:
        return opened(choice).analyse(file)
    except InputError as error:
        return error
