# The pages that ask a listener, and the audit's figures.


rule review:
    """Build the page on which suspects and hits are judged."""
    input:
        inputs_of(pages.review),
    output:
        outputs_of(pages.review),
    log:
        f"{LOGS}/review.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 4
    params:
        job=job_of(pages.review),
    script:
        "../scripts/job.py"


rule draw_audit:
    """Draw the audit's sample from a batch of shards."""
    input:
        inputs_of(pages.draw_audit),
    output:
        outputs_of(pages.draw_audit),
    log:
        f"{LOGS}/draw_audit/{{batch}}.log",
    benchmark:
        f"{BENCHMARKS}/draw_audit/{{batch}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(pages.draw_audit),
    params:
        job=job_of(pages.draw_audit),
    script:
        "../scripts/job.py"


rule audit_page:
    """Build the page on which that sample is judged."""
    input:
        inputs_of(pages.audit_page),
    output:
        outputs_of(pages.audit_page),
    log:
        f"{LOGS}/audit_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 4
    params:
        job=job_of(pages.audit_page),
    script:
        "../scripts/job.py"


rule tabulate_audit:
    """Estimate each class's precision and recall from the audit's answers."""
    input:
        inputs_of(pages.tabulate_audit),
    output:
        outputs_of(pages.tabulate_audit),
    log:
        f"{LOGS}/tabulate_audit.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(pages.tabulate_audit),
    script:
        "../scripts/job.py"
