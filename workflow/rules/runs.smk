# Training and scoring, on mixed segments and on whole recordings alike.
#
# Every job takes one thread. Runs far outnumber cores, and a fixed order of arithmetic keeps scores
# the same under any --cores.


rule train:
    """Train one model for one fold."""
    input:
        inputs_of(runs.train),
    output:
        outputs_of(runs.train),
    log:
        f"{LOGS}/train/{{model}}/{{task}}/{{place}}.log",
    benchmark:
        f"{BENCHMARKS}/train/{{model}}/{{task}}/{{place}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(runs.train),
    params:
        job=job_of(runs.train),
    script:
        "../scripts/job.py"


rule train_final:
    """Train one model on all recordings."""
    input:
        inputs_of(runs.train_final),
    output:
        outputs_of(runs.train_final),
    log:
        f"{LOGS}/train_final/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/train_final/{{model}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(runs.train_final),
    params:
        job=job_of(runs.train_final),
    script:
        "../scripts/job.py"


rule score:
    """Score one trained model on its test sets."""
    input:
        inputs_of(runs.score),
    output:
        outputs_of(runs.score),
    log:
        f"{LOGS}/score/{{model}}/{{task}}/{{place}}.log",
    benchmark:
        f"{BENCHMARKS}/score/{{model}}/{{task}}/{{place}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(runs.score),
    params:
        job=job_of(runs.score),
    script:
        "../scripts/job.py"


rule point:
    """Find where each class peaks in each recording."""
    input:
        inputs_of(tagging.point),
    output:
        outputs_of(tagging.point),
    log:
        f"{LOGS}/point/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/point/{{model}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(tagging.point),
    params:
        job=job_of(tagging.point),
    script:
        "../scripts/job.py"
