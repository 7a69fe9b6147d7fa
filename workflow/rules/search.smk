# What a final model learns beyond its labels, and what it would like to ask next.


rule exemplar_features:
    """Store the vectors of the exemplars."""
    input:
        inputs_of(search.exemplar_features),
    output:
        outputs_of(search.exemplar_features),
    log:
        f"{LOGS}/exemplar_features/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/exemplar_features/{{model}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(search.exemplar_features),
    params:
        job=job_of(search.exemplar_features),
    script:
        "../scripts/job.py"


# Otherwise `train_final` writes the final models.
if STUDY.entry.searches:

    rule learn:
        """Make a final model of the fit to the labels, and of the exemplars and verdicts."""
        input:
            inputs_of(search.learn),
        output:
            outputs_of(search.learn),
        log:
            f"{LOGS}/learn/{{model}}.log",
        benchmark:
            f"{BENCHMARKS}/learn/{{model}}.tsv"
        conda:
            ENVIRONMENT
        resources:
            **resources_of(search.learn),
        params:
            job=job_of(search.learn),
        script:
            "../scripts/job.py"


rule find_hits:
    """Find the moments to ask about in a batch of shards."""
    input:
        inputs_of(search.find_hits),
    output:
        outputs_of(search.find_hits),
    log:
        f"{LOGS}/find_hits/{{batch}}.log",
    benchmark:
        f"{BENCHMARKS}/find_hits/{{batch}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(search.find_hits),
    params:
        job=job_of(search.find_hits),
    script:
        "../scripts/job.py"
