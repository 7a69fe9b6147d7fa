# The copy of the active study's reports in reports/.


rule publish:
    """Copy the active study's reports to reports/."""
    input:
        publishing_trigger,
        report=f"{REPORTS}/{{name}}",
    output:
        # Snakemake would otherwise delete a file that a user has saved here since the plan.
        update("reports/{name}"),
    log:
        f"{STUDY.folder}/logs/publish/{{name}}.log",
    wildcard_constraints:
        name=r"[^/]+",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/publish.py"
