# Tables of runs, their intervals, and what follows from them.


rule aggregate:
    input:
        inputs_of(reports.aggregate),
    output:
        as_table(f"{REPORTS}/{{table}}"),
    log:
        f"{LOGS}/aggregate/{{table}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.aggregate),
    script:
        "../scripts/job.py"


rule summarise:
    input:
        inputs_of(reports.summarise),
    output:
        as_table(f"{RESULTS}/summary/{{part}}"),
    log:
        f"{LOGS}/summarise/{{part}}.log",
    wildcard_constraints:
        part=r"(fold|ovl)(0|[1-9]\d*)",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.summarise),
    script:
        "../scripts/job.py"


rule bootstrap:
    input:
        inputs_of(reports.bootstrap),
    output:
        as_table(f"{REPORTS}/{{table}}_intervals"),
        as_table(f"{REPORTS}/{{table}}_differences"),
    log:
        f"{LOGS}/bootstrap/{{table}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.bootstrap),
    script:
        "../scripts/job.py"


rule claims:
    input:
        inputs_of(reports.claims),
    output:
        as_table(f"{REPORTS}/claims"),
        shown("claims.html", "claims", "Claims"),
    log:
        f"{LOGS}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(reports.claims),
    script:
        "../scripts/job.py"


rule aggregate_tagging:
    input:
        inputs_of(tagging.aggregate),
    output:
        as_table(f"{REPORTS}/tagging"),
        as_table(f"{REPORTS}/tagging_summary"),
        f"{REPORTS}/suspects.csv",
    log:
        f"{LOGS}/aggregate/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(tagging.aggregate),
    script:
        "../scripts/job.py"
