# Figures and pages, and the copy of them in reports/.


rule plot_figure:
    """Draw Figure 1 or 2."""
    input:
        inputs_of(reports.plot_figure),
    output:
        outputs_of(reports.plot_figure),
    log:
        f"{LOGS}/plot/{{figure}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.plot_figure),
    script:
        "../scripts/job.py"


rule plot_scenes:
    """Draw the single-label study."""
    input:
        inputs_of(reports.plot_scenes),
    output:
        outputs_of(reports.plot_scenes),
    log:
        f"{LOGS}/plot/scenes.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.plot_scenes),
    script:
        "../scripts/job.py"


rule plot_tagging:
    """Draw a tagged corpus's measures per class."""
    input:
        inputs_of(tagging.plot),
    output:
        outputs_of(tagging.plot),
    log:
        f"{LOGS}/plot/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(tagging.plot),
    script:
        "../scripts/job.py"


rule plot_diagnostics:
    """Draw the confusions, training curves and atoms of Figure 2's runs."""
    input:
        inputs_of(reports.plot_diagnostics),
    output:
        outputs_of(reports.plot_diagnostics),
    log:
        f"{LOGS}/plot/diagnostics.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.plot_diagnostics),
    script:
        "../scripts/job.py"


rule describe_study:
    """Write the pages of tables, run times, settings and versions."""
    input:
        inputs_of(reports.describe_study),
    output:
        outputs_of(reports.describe_study),
    log:
        f"{LOGS}/describe_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.describe_study),
    script:
        "../scripts/job.py"


rule publish:
    """Copy the active study's reports to reports/."""
    input:
        publishing_trigger,
        report=f"{REPORTS}/{{name}}",
    output:
        "reports/{name}",
    log:
        f"{LOGS}/publish/{{name}}.log",
    wildcard_constraints:
        name=r"[^/]+",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/publish.py"
