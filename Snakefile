# weaksound: sound classifiers from weak, incomplete labels. See README.md.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")


# Anchored to this file, so that `snakemake -s <checkout>/Snakefile -d <dir>` finds it.
configfile: Path(workflow.basedir) / "config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/mixing.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/reports.smk"
include: "workflow/rules/survey.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/pages.smk"


rule all:
    default_target: True
    input:
        default_targets,
