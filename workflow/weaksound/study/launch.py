"""A study as Snakemake would see it, for the commands that take the options of ``run``."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weaksound.core.errors import InputError
from weaksound.study.loading import load_settings
from weaksound.study.settings import Study


@dataclass(frozen=True)
class Launch:
    """How to start Snakemake, and the configuration that it then has."""

    command: list[str]
    """Targets go after its first three words."""
    started_in: str
    config: dict[str, Any]

    @classmethod
    def enter(cls, command: list[str]) -> "Launch":
        """Read Snakemake's options, and go to the folder that it would work in."""
        from snakemake.cli import parse_args, parse_config
        from snakemake.common.configfile import load_configfile
        from snakemake.utils import update_config

        _, options = parse_args(command[3:])
        if options.targets:
            raise InputError(f"{options.targets[0]}: this command takes options, and no targets")
        config = load_configfile(Path(options.snakefile).with_name("config.yaml"))
        for overlay in options.configfile or ():
            update_config(config, load_configfile(overlay))
        try:
            update_config(config, parse_config(options.config))
        except ValueError as error:
            raise InputError(f"--config: {error}") from None
        has_cores = options.cores or options.jobs
        launch = cls(command if has_cores else [*command, "--cores", "all"], os.getcwd(), config)
        os.chdir(options.directory or ".")
        return launch

    def study(self) -> Study:
        """Return the settings, with a fresh look at the user's files."""
        return load_settings(self.config)
