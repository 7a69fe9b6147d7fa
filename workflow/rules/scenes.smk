# The single-label study: one class per recording, and no mixing.


rule evaluate_scenes:
    input:
        **rules.index.output,
        model=f"{RESULTS}/scenes/{{model}}/fold{{fold}}/model.h5",
        features=RECORDING_FEATURES,
        split=SPLIT,
    output:
        scores=f"{RESULTS}/scenes/{{model}}/fold{{fold}}/scores.json",
        predictions=f"{RESULTS}/scenes/{{model}}/fold{{fold}}/predictions.csv",
    log:
        f"{LOGS}/evaluate_scenes/{{model}}/fold{{fold}}.log",
    benchmark:
        f"{BENCHMARKS}/evaluate_scenes/{{model}}/fold{{fold}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, input, attempt: budget.recordings_mb(
            input.features, attempt
        ),
        runtime=doubling(10),
    params:
        code=code("evaluate.py"),
    script:
        "../scripts/evaluate.py"


use rule aggregate as aggregate_scenes with:
    input:
        lambda wildcards: fold_files("scenes", SETTINGS.scenes.models, "scores.json"),
    output:
        "reports/scenes.csv",
    log:
        f"{LOGS}/aggregate/scenes.log",


use rule bootstrap as bootstrap_scenes with:
    input:
        lambda wildcards: fold_files(
            "scenes", SETTINGS.scenes.models, "predictions.csv"
        ),
    output:
        intervals="reports/scenes_intervals.csv",
        differences="reports/scenes_differences.csv",
    log:
        f"{LOGS}/bootstrap/scenes.log",
    params:
        seed=SETTINGS.seed,
        paired_on=[],
        code=code("bootstrap.py"),


rule plot_scenes:
    input:
        scores=rules.aggregate_scenes.output[0],
        intervals=rules.bootstrap_scenes.output.intervals,
        predictions=lambda wildcards: fold_files(
            "scenes", SETTINGS.scenes.models, "predictions.csv"
        ),
        models=lambda wildcards: fold_files(
            "scenes", SETTINGS.scenes.models, "model.h5"
        )[:: len(FOLDS)],
    output:
        **with_picture("scenes", "scenes", "Figures"),
    log:
        f"{LOGS}/plot/scenes.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=corpus_title,
        code=code("plot_scenes.py"),
    script:
        "../scripts/plot_scenes.py"
