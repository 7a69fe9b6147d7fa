"""The settings of a study, for benchmarks that run its jobs without Snakemake."""

from typing import Any

import yaml
from snakemake.utils import update_config

from weaksound.cli.run import WORKFLOW_ROOT
from weaksound.study.loading import load_settings
from weaksound.study.settings import Study


def study_with(overlay: dict[str, Any]) -> Study:
    """Return the settings as a new process would have them."""
    config = yaml.safe_load((WORKFLOW_ROOT / "config.yaml").read_text())
    update_config(config, overlay)
    return load_settings(config)
