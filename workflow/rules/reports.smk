# Figures and pages, and the copy of them in reports/.


rule plot_figure:
    input:
        inputs_of(reports.plot_figure),
    output:
        f"{REPORTS}/{{figure}}.pdf",
        shown("{figure}.png", "figure", "Figures"),
        as_table(f"{REPORTS}/{{figure}}_vs_paper") if STUDY.is_nar else [],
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
    input:
        inputs_of(reports.plot_scenes),
    output:
        f"{REPORTS}/scenes.pdf",
        shown("scenes.png", "scenes", "Figures"),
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
    input:
        inputs_of(tagging.plot),
    output:
        f"{REPORTS}/tagging.pdf",
        shown("tagging.png", "tagging", "Figures"),
    log:
        f"{LOGS}/plot/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(tagging.plot),
    script:
        "../scripts/job.py"


rule review:
    input:
        inputs_of(tagging.review),
    output:
        f"{REPORTS}/review.html",
    log:
        f"{LOGS}/review.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 4
    params:
        job=job_of(tagging.review),
    script:
        "../scripts/job.py"


rule plot_diagnostics:
    input:
        inputs_of(reports.plot_diagnostics),
    output:
        [
            shown(f"{name}.png", name, "Diagnostics")
            for name in ["confusion", "curves"]
            + ["atoms"] * bool(reports.models_with_atoms(STUDY))
        ],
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
    input:
        inputs_of(reports.describe_study),
    output:
        shown("tables.html", "tables", "Tables"),
        shown("provenance.html", "provenance", "Tables"),
        as_table(f"{REPORTS}/costs"),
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
