# Which events each segment holds, over which background, and which keep their label.


if STUDY.segments.background:

    rule index_backgrounds:
        input:
            inputs_of(mixing.index_backgrounds),
        output:
            f"{RESULTS}/backgrounds.csv",
        log:
            f"{LOGS}/index_backgrounds.log",
        benchmark:
            f"{BENCHMARKS}/index_backgrounds.tsv"
        retries: 0
        localrule: True
        conda:
            ENVIRONMENT
        threads: 8
        params:
            job=job_of(mixing.index_backgrounds),
        script:
            "../scripts/job.py"


rule draw:
    input:
        inputs_of(mixing.draw),
    output:
        f"{RESULTS}/draws/fold{{fold}}.h5",
    log:
        f"{LOGS}/draw/fold{{fold}}.log",
    benchmark:
        f"{BENCHMARKS}/draw/fold{{fold}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(5),
    params:
        job=job_of(mixing.draw),
    script:
        "../scripts/job.py"


rule label:
    input:
        inputs_of(mixing.label),
    output:
        f"{RESULTS}/labels/fold{{fold}}/lbl{{n_lbl}}.h5",
    log:
        f"{LOGS}/label/fold{{fold}}/lbl{{n_lbl}}.log",
    benchmark:
        f"{BENCHMARKS}/label/fold{{fold}}/lbl{{n_lbl}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(2),
    params:
        job=job_of(mixing.label),
    script:
        "../scripts/job.py"
