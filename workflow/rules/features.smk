# Features, cached once for all the runs that read them.


rule fetch_encoder:
    input:
        inputs_of(features.fetch_encoder),
    output:
        f"{RESULTS}/features/{{kind}}/encoder.h5",
    log:
        f"{LOGS}/fetch_encoder/{{kind}}.log",
    retries: 0
    # Compute nodes often have no network.
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(features.fetch_encoder),
    script:
        "../scripts/job.py"


rule recording_features:
    input:
        inputs_of(features.recording_features),
        # Only linked to, so new labels recompute nothing.
        ancient(f"{RESULTS}/annotations.h5"),
    output:
        f"{RESULTS}/features/{{kind}}/recordings.h5",
    log:
        f"{LOGS}/recording_features/{{kind}}.log",
    benchmark:
        f"{BENCHMARKS}/recording_features/{{kind}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **gpu_partition(),
        mem_mb=doubling(2000),
        runtime=doubling(
            lambda wildcards: budget.extraction_minutes(STUDY, wildcards.kind)
        ),
        gpu=gpus,
    params:
        job=job_of(features.recording_features),
    script:
        "../scripts/job.py"


rule segment_features:
    input:
        inputs_of(features.segment_features),
    output:
        f"{RESULTS}/features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.h5",
    log:
        f"{LOGS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.log",
    benchmark:
        f"{BENCHMARKS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **gpu_partition(),
        gpu=gpus,
        mem_mb=doubling(2000),
        runtime=doubling(
            lambda wildcards: budget.mixing_minutes(
                STUDY, wildcards.kind, int(wildcards.n_ovl)
            )
        ),
    params:
        job=job_of(features.segment_features),
    script:
        "../scripts/job.py"
