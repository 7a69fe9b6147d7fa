# Features, cached once for all the runs that read them.


rule recording_features:
    input:
        **rules.index.output,
    output:
        f"{RESULTS}/features/{{kind}}/recordings.h5",
    log:
        f"{LOGS}/recording_features/{{kind}}.log",
    benchmark:
        f"{BENCHMARKS}/recording_features/{{kind}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(60),
    params:
        spec=lambda wildcards: SETTINGS.feature_spec(wildcards.kind),
        code=extractor_code("recording_features.py"),
    script:
        "../scripts/recording_features.py"


rule segment_features:
    input:
        **rules.index.output,
        draws=rules.draw.output[0],
    output:
        f"{RESULTS}/features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.h5",
    log:
        f"{LOGS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.log",
    benchmark:
        f"{BENCHMARKS}/segment_features/{{kind}}/fold{{fold}}/ovl{{n_ovl}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(
            lambda wildcards: budget.mixing_minutes(
                SETTINGS, wildcards.kind, int(wildcards.n_ovl)
            )
        ),
    params:
        spec=lambda wildcards: SETTINGS.feature_spec(wildcards.kind),
        code=extractor_code("segment_features.py"),
    script:
        "../scripts/segment_features.py"


RECORDING_FEATURES = feature_files(rules.recording_features.output[0])
SEGMENT_FEATURES = feature_files(rules.segment_features.output[0])
