"""``weaksound survey``: the workflow's rules for an archive, with a stored model."""

import argparse
import hashlib
import json
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from weaksound.cli.listen import listen
from weaksound.cli.options import add_channel, between, thresholds
from weaksound.cli.run import run_workflow

_TARGETS = (
    "detections.csv",
    "files.csv",
    "survey.csv",
    "survey.pdf",
    "presence.csv",
    "presence_questions.csv",
)
_CHOICES_OF_CORES = ("-c", "--cores", "-j", "--jobs", "--profile")
_OF_THE_ARCHIVE = ("timezone", "channel", "pattern", "verdicts")
_OF_THE_SURVEY = (
    "threshold",
    "gap",
    "min_duration",
    "any_rate",
    "clips",
    "forget",
    "local_time",
    "day_starts",
)


def _correction(text: str) -> tuple[str, dict[str, str]]:
    site, _, fix = text.rpartition("=")
    if not site or not fix:
        raise argparse.ArgumentTypeError(f"should be like marsh=UTC+2 or marsh=-90, not {text!r}")
    return site, {"timezone" if fix[0].isalpha() else "add_seconds": fix}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "weaksound survey",
        description="Find the events in a folder of recordings, and write the reports on them.",
        epilog="All other options, such as --cores 8 or --profile slurm, go to Snakemake. "
        "By default it uses every core.",
        allow_abbrev=False,
    )
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--timezone", metavar="UTC+2", help="of the files that state none")
    parser.add_argument(
        "--clock",
        action="append",
        type=_correction,
        default=[],
        metavar="SITE=FIX",
        help="correct a site's clock: its true offset (marsh=UTC+2), or seconds to add (marsh=-90)",
    )
    parser.add_argument("--local-time", metavar="Europe/Madrid", help="the reports' time zone")
    parser.add_argument("--day-starts", type=int, metavar="HOUR", help="12 keeps a night whole")
    parser.add_argument("--verdicts", metavar="TABLE", help="answers, which overrule the model")
    parser.add_argument("--listen", action="store_true", help="do as `weaksound listen` does")
    parser.add_argument("--raven", action="store_true", help="also export selection tables")
    parser.add_argument("--pattern", metavar="REGEX", help="that finds the site or time in a path")
    parser.add_argument(
        "--threshold", type=thresholds, metavar="T", help="of every class, or of some: dog=0.3"
    )
    seconds = between(0, math.inf)
    parser.add_argument("--gap", type=seconds, metavar="S", help="join events that are closer")
    parser.add_argument("--min-duration", type=seconds, metavar="S", help="drop shorter events")
    parser.add_argument(
        "--clips", type=int, metavar="N", help="also export the N best detections of each class"
    )
    parser.add_argument(
        "--any-rate",
        action="store_true",
        default=None,
        help="also score files of too low a sample rate",
    )
    parser.add_argument(
        "--forget",
        action="append",
        metavar="SITE",
        help="a folder whose missing files are gone for good",
    )
    add_channel(parser)
    parser.add_argument("--device", choices=("cpu", "cuda"))
    parser.add_argument(
        "--plugin",
        action="append",
        dest="plugins",
        metavar="FILE",
        help="a file or module that defines the model or its features; may be repeated",
    )
    return parser


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """Return the arguments of ``weaksound run`` that do the same."""
    parser = _parser()
    parsed, rest = parser.parse_known_args(arguments)
    if not parsed.model.is_file():
        parser.error(f"MODEL: there is no file {parsed.model}")
    if not parsed.folder.is_dir():
        parser.error(f"FOLDER: there is no folder {parsed.folder}")

    def given(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(parsed, name)) is not None}

    folder, name = os.path.abspath(parsed.folder), _corpus_name(parsed.folder)
    entry = {"archive": folder, "title": os.path.basename(folder)} | given(*_OF_THE_ARCHIVE)
    for site, fix in parsed.clock:
        entry.setdefault("clocks", {}).setdefault(site, {}).update(fix)
    survey = {"model": os.path.abspath(parsed.model)} | given(*_OF_THE_SURVEY)
    config = {"corpus": name, "corpora": {name: entry}, "survey": survey}
    settings = [
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in (config | given("device", "plugins")).items()
    ]
    if not any(argument.startswith(_CHOICES_OF_CORES) for argument in rest):
        rest += ["--cores", "all"]
    # Snakemake heeds only the last --config, so these join the user's.
    config_places = [place for place, argument in enumerate(rest) if argument in ("--config", "-C")]
    if config_places:
        rest[config_places[-1] + 1 : config_places[-1] + 1] = settings
    else:
        rest += ["--config", *settings]
    targets = [f"reports/{target}" for target in _TARGETS]
    targets += ["clips"] * (parsed.clips is not None) + ["raven"] * parsed.raven
    return rest if parsed.listen else [*targets, *rest]


def survey(arguments: list[str]) -> int:
    """Become Snakemake, or the listener's server."""
    command: Callable[[list[str]], int] = listen if "--listen" in arguments else run_workflow
    return command(snakemake_arguments(arguments))


def _corpus_name(folder: Path) -> str:
    """Give each folder a study of its own, so that one survey never overwrites another."""
    path, here = Path(os.path.abspath(folder)), Path.cwd()
    # The name of a folder inside the working directory holds when both move together.
    place = path.relative_to(here) if path.is_relative_to(here) else path
    readable = re.sub(r"[^A-Za-z0-9]+", "_", path.name)[:40]
    return f"survey-{readable}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:6]}"
