# Tables of runs, their intervals, and what follows from them.


rule aggregate:
    """Gather the runs of a figure or a study into a table."""
    input:
        inputs_of(reports.aggregate),
    output:
        outputs_of(reports.aggregate),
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
    """Gather both figures' runs of one fold, or of one overlap."""
    input:
        inputs_of(reports.summarise),
    output:
        outputs_of(reports.summarise),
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
    """Put intervals on a table's accuracies, and on the differences between models."""
    input:
        inputs_of(reports.bootstrap),
    output:
        outputs_of(reports.bootstrap),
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
    """Test each finding of the paper."""
    input:
        inputs_of(reports.claims),
    output:
        outputs_of(reports.claims),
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
    """Sum up a tagged corpus's held-out scores, and list the suspects."""
    input:
        inputs_of(tagging.aggregate),
    output:
        outputs_of(tagging.aggregate),
    log:
        f"{LOGS}/aggregate/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(tagging.aggregate),
    script:
        "../scripts/job.py"
