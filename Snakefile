# weaksound: sound classifiers from weak, incomplete labels. See README.md.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")


# Anchored to this file, so that `snakemake -s <checkout>/Snakefile -d <dir>` finds it.
configfile: Path(workflow.basedir) / "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/steps.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        default_targets,
