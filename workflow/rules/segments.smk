# Which events each segment holds, and which of them keep their label.


rule draw:
    input:
        **rules.index.output,
        split=SPLIT,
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
        seed=SETTINGS.seed,
        segments=SETTINGS.segments.model_dump(),
        code=code("draw.py"),
    script:
        "../scripts/draw.py"


rule label:
    input:
        rules.draw.output,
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
        seed=SETTINGS.seed,
        omission=SETTINGS.labels.omission,
        code=code("label.py"),
    script:
        "../scripts/label.py"
