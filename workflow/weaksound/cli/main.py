"""The ``weaksound`` command. Each subcommand imports its libraries only when it runs."""

import argparse
import math
import os
import pkgutil
import signal
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from weaksound.audio.chosen_channel import Channel
from weaksound.cli.options import add_channel, between, thresholds
from weaksound.cli.run import run_workflow
from weaksound.core.errors import InputError
from weaksound.core.short_lived import collect_garbage_rarely, keep_freed_memory


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("weaksound", description="Sound classifiers from weak labels.")
    parser.add_argument("--version", action="version", version=version("weaksound"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow here; all arguments go to Snakemake")
    commands.add_parser("survey", help="find the events in a large folder of recordings")
    commands.add_parser("listen", help="answer questions and browse the finds, in a browser")
    commands.add_parser("add", help="add the answers that were saved from an offline page")

    inspect = commands.add_parser("inspect", help="summarise an HDF5 file, or show one segment")
    inspect.add_argument("file", type=Path, metavar="FILE.h5")
    task = inspect.add_mutually_exclusive_group()
    task.add_argument("--segment", type=int, metavar="N", help="show segment N, from 0")
    task.add_argument("--export", type=Path, metavar="DIR", help="write a set as WAV, with labels")
    task.add_argument(
        "--activations", type=Path, metavar="AUDIO", help="draw an LRM-NMD model's, on this file"
    )
    inspect.add_argument("--set", choices=("train", "validation", "test"), default="train")
    inspect.add_argument("--n-lbl", type=int, help="label count to show (default: the least run)")
    inspect.add_argument("--plot", type=Path, help="PNG or PDF to write (default: segmentN.png)")
    inspect.add_argument("--wav", type=Path, help="also write the mixture here")

    predict = commands.add_parser("predict", help="print scores or events for audio files")
    _add_model_arguments(predict)
    mode = predict.add_mutually_exclusive_group()
    mode.add_argument("--events", action="store_true", help="print onset, offset and label")
    mode.add_argument("--one-class", action="store_true", help="each file holds exactly one class")
    predict.add_argument(
        "--min-duration", type=between(0, math.inf), metavar="S", help="drop shorter events"
    )
    predict.add_argument(
        "--format", choices=("audacity", "raven", "csv"), help="of events (default: audacity)"
    )

    evaluate = commands.add_parser("evaluate", help="measure a model on labelled audio files")
    _add_model_arguments(evaluate)
    evaluate.add_argument(
        "--truth", type=Path, required=True, metavar="LABELS", help="tags, or timed labels"
    )
    evaluate.add_argument(
        "--columns", default="{}", metavar="YAML", help="as a corpus's columns setting"
    )
    evaluate.add_argument(
        "--unlisted",
        choices=("skip", "quiet"),
        default="skip",
        help="leave out the files that have no row (default), or take them to hold no class",
    )
    evaluate.add_argument(
        "--collar",
        type=between(1e-3, math.inf),
        default=0.2,
        metavar="S",
        help="of event F1 (default: 0.2)",
    )
    evaluate.add_argument(
        "--plot",
        type=Path,
        default=Path("precision_recall.png"),
        help="(default: precision_recall.png)",
    )
    evaluate.add_argument(
        "--json", action="store_true", dest="as_json", help="print JSON, not a table"
    )
    return parser


def _add_model_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", type=Path, metavar="MODEL")
    command.add_argument("audio", type=Path, nargs="+", metavar="FILE_OR_FOLDER")
    command.add_argument(
        "--threshold",
        type=thresholds,
        metavar="T",
        help="for events of every class, or of some: dog=0.3,cat=0.6",
    )
    command.add_argument(
        "--gap", type=between(0, math.inf), metavar="S", help="join events that are closer"
    )
    command.add_argument(
        "--jobs",
        type=between(1, 1024, int),
        default=1,
        metavar="N",
        help="files at once, a core each",
    )
    command.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    command.add_argument(
        "--plugin",
        action="append",
        default=[],
        dest="plugins",
        metavar="FILE",
        help="a file or module that defines the model or its features; may be repeated",
    )
    command.add_argument(
        "--any-rate", action="store_true", help="also score files of too low a sample rate"
    )
    add_channel(command)


def _use_model(
    command: str,
    model: Path,
    device: str,
    plugins: list[str],
    any_rate: bool,
    channel: Channel,
    **options: Any,
) -> int:
    # Before numpy loads. Files side by side scale far better than threads within one file.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from weaksound.cli.batch import ModelChoice, opened

    opened.cache_clear()
    run: Callable[..., int] = pkgutil.resolve_name(f"weaksound.cli.{command}:{command}")
    return run(ModelChoice(model, device, tuple(plugins), any_rate, channel=channel), **options)


def main(argv: list[str] | None = None) -> int:
    """Run one subcommand, and return the exit status."""
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["run"]:
        run_workflow(argv[1:])
    try:
        if argv[:1] in (["survey"], ["listen"], ["add"]):  # these pass options on to Snakemake
            return int(pkgutil.resolve_name(f"weaksound.cli.{argv[0]}:{argv[0]}")(argv[1:]))
        collect_garbage_rarely()
        keep_freed_memory()
        options = vars(_parser().parse_args(argv))
        if (command := options.pop("command")) != "inspect":
            return _use_model(command, **options)
        from weaksound.cli.inspect import inspect

        return inspect(**options)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        # Dying of the signal prints no traceback, and tells a shell to stop its script too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
    return 1
