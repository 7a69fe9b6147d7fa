# Features, cached once for all the runs that read them.


rule fetch_encoder:
    """Fetch the weights that a kind of feature needs."""
    input:
        inputs_of(features.fetch_encoder),
    output:
        outputs_of(features.fetch_encoder),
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
    """Compute one kind of feature for one shard of the corpus's recordings."""
    input:
        inputs_of(features.recording_features),
    output:
        outputs_of(features.recording_features),
    log:
        f"{LOGS}/recording_features/{{kind}}/{{shard}}.log",
    benchmark:
        f"{BENCHMARKS}/recording_features/{{kind}}/{{shard}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(features.recording_features),
    params:
        job=job_of(features.recording_features),
    script:
        "../scripts/job.py"


rule join_recordings:
    """Put the shards' features into recordings.h5."""
    input:
        inputs_of(features.join_recordings),
    output:
        outputs_of(features.join_recordings),
    log:
        f"{LOGS}/join_recordings/{{kind}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(features.join_recordings),
    script:
        "../scripts/job.py"


rule segment_features:
    """Mix a fold's segments at one overlap, and compute one kind of feature."""
    input:
        inputs_of(features.segment_features),
    output:
        outputs_of(features.segment_features),
    log:
        f"{LOGS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.log",
    benchmark:
        f"{BENCHMARKS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **resources_of(features.segment_features),
    params:
        job=job_of(features.segment_features),
    script:
        "../scripts/job.py"
