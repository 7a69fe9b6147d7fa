# Which events each segment holds, over which background, and which keep their label.


if STUDY.segments.background:

    rule index_backgrounds:
        """Decode and check the noise that goes under the segments."""
        input:
            inputs_of(mixing.index_backgrounds),
        output:
            outputs_of(mixing.index_backgrounds),
        log:
            f"{LOGS}/index_backgrounds.log",
        benchmark:
            f"{BENCHMARKS}/index_backgrounds.tsv"
        retries: 0
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            **resources_of(mixing.index_backgrounds),
        params:
            job=job_of(mixing.index_backgrounds),
        script:
            "../scripts/job.py"


rule draw:
    """Draw which recordings each segment of a fold holds."""
    input:
        inputs_of(mixing.draw),
    output:
        outputs_of(mixing.draw),
    log:
        f"{LOGS}/draw/fold{{fold}}.log",
    benchmark:
        f"{BENCHMARKS}/draw/fold{{fold}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(mixing.draw),
    params:
        job=job_of(mixing.draw),
    script:
        "../scripts/job.py"


rule label:
    """Withhold the labels of a fold's segments, down to one count."""
    input:
        inputs_of(mixing.label),
    output:
        outputs_of(mixing.label),
    log:
        f"{LOGS}/label/fold{{fold}}/lbl{{n_lbl}}.log",
    benchmark:
        f"{BENCHMARKS}/label/fold{{fold}}/lbl{{n_lbl}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(mixing.label),
    params:
        job=job_of(mixing.label),
    script:
        "../scripts/job.py"
