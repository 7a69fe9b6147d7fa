"""The ``weaksound`` command. Each subcommand imports its libraries only when it runs."""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

from weaksound.cli.run import run_workflow
from weaksound.core.errors import InputError
from weaksound.core.short_lived import collect_garbage_rarely


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("weaksound", description="Sound classifiers from weak labels.")
    parser.add_argument("--version", action="version", version=version("weaksound"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow here; all arguments go to Snakemake")

    inspect = commands.add_parser("inspect", help="summarise an HDF5 file, or show one segment")
    inspect.add_argument("file", type=Path, metavar="FILE.h5")
    inspect.add_argument("--segment", type=int, metavar="N", help="show segment N, from 0")
    inspect.add_argument("--set", choices=("train", "validation", "test"), default="train")
    inspect.add_argument("--n-lbl", type=int, help="label count to show (default: the least run)")
    inspect.add_argument("--plot", type=Path, help="PNG or PDF to write (default: segmentN.png)")
    inspect.add_argument("--wav", type=Path, help="also write the mixture here")

    predict = commands.add_parser("predict", help="print scores or events for audio files")
    predict.add_argument("model", type=Path, metavar="MODEL")
    predict.add_argument("audio", type=Path, nargs="+", metavar="FILE_OR_FOLDER")
    mode = predict.add_mutually_exclusive_group()
    mode.add_argument("--events", action="store_true", help="print onset, offset and label")
    mode.add_argument("--one-class", action="store_true", help="each file holds exactly one class")
    predict.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    predict.add_argument(
        "--plugin",
        action="append",
        default=[],
        dest="plugins",
        metavar="FILE",
        help="a file or module that defines the model or its features; may be repeated",
    )
    predict.add_argument(
        "--any-rate", action="store_true", help="also score files of too low a sample rate"
    )
    return parser


def main(argv: list[str] | None = None) -> int:
    """Run one subcommand, and return the exit status."""
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["run"]:
        run_workflow(argv[1:])
    collect_garbage_rarely()
    options = vars(_parser().parse_args(argv))
    try:
        if options.pop("command") == "predict":
            from weaksound.cli.predict import predict

            return predict(**options)
        from weaksound.cli.inspect import inspect

        return inspect(**options)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
    return 1
