# Training and scoring: on mixed segments, and on whole recordings.
#
# Every job takes one thread. Runs far outnumber cores, and a fixed order of arithmetic keeps scores
# the same under any --cores.


rule train:
    input:
        members=member_models(f"{RESULTS}/runs/{RUN}/model.h5"),
        segments=SEGMENT_FEATURES,
        recordings=RECORDING_FEATURES,
        labels=rules.label.output[0],
        split=SPLIT,
    output:
        model=f"{RESULTS}/runs/{RUN}/model.h5",
        curve=f"{RESULTS}/runs/{RUN}/curve.csv",
    log:
        f"{LOGS}/train/{RUN}.log",
    benchmark:
        f"{BENCHMARKS}/train/{RUN}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(lambda wildcards: budget.run_mb(SETTINGS, run_of(wildcards))),
        runtime=doubling(
            lambda wildcards: budget.run_minutes(SETTINGS, run_of(wildcards))
        ),
        gpu=model_gpus,
    params:
        seed=SETTINGS.seed,
        settings=model_settings,
        device=model_device,
        code=model_code("train.py"),
    script:
        "../scripts/train.py"


rule evaluate:
    input:
        **rules.index.output,
        model=rules.train.output.model,
        segments=SEGMENT_FEATURES,
        features=RECORDING_FEATURES,
        split=SPLIT,
    output:
        scores=f"{RESULTS}/runs/{RUN}/scores.json",
        predictions=f"{RESULTS}/runs/{RUN}/predictions.csv",
    log:
        f"{LOGS}/evaluate/{RUN}.log",
    benchmark:
        f"{BENCHMARKS}/evaluate/{RUN}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(2 + SETTINGS.segments.test / 200),
    params:
        code=code("evaluate.py"),
    script:
        "../scripts/evaluate.py"


rule train_fold:
    input:
        members=member_models(f"{RESULTS}/{TASK}/{{model}}/fold{{fold}}/model.h5"),
        recordings=RECORDING_FEATURES,
        split=SPLIT,
    output:
        model=f"{RESULTS}/{TASK}/{{model}}/fold{{fold}}/model.h5",
        curve=f"{RESULTS}/{TASK}/{{model}}/fold{{fold}}/curve.csv",
    log:
        f"{LOGS}/train_fold/{{model}}/fold{{fold}}.log",
    benchmark:
        f"{BENCHMARKS}/train_fold/{{model}}/fold{{fold}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, input, attempt: budget.recordings_mb(
            input.recordings, attempt
        ),
        runtime=doubling(120),
        gpu=model_gpus,
    params:
        seed=SETTINGS.seed,
        settings=model_settings,
        device=model_device,
        tagged=TASK == "tagging",
        code=model_code("train_on_recordings.py"),
    script:
        "../scripts/train_on_recordings.py"


use rule train_fold as train_final with:
    input:
        members=member_models(f"{RESULTS}/final/{{model}}.h5"),
        recordings=RECORDING_FEATURES,
        split=f"{RESULTS}/splits/final.csv",
        held_out=lambda wildcards: fold_files(TASK, [wildcards.model], "held_out.csv"),
    output:
        model=f"{RESULTS}/final/{{model}}.h5",
        curve=f"{RESULTS}/final/{{model}}_curve.csv",
    log:
        f"{LOGS}/train_final/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/train_final/{{model}}.tsv"


rule score_fold:
    input:
        **rules.index.output,
        model=rules.train_fold.output.model,
        features=RECORDING_FEATURES,
        split=SPLIT,
    output:
        f"{RESULTS}/{TASK}/{{model}}/fold{{fold}}/held_out.csv",
    log:
        f"{LOGS}/score_fold/{{model}}/fold{{fold}}.log",
    benchmark:
        f"{BENCHMARKS}/score_fold/{{model}}/fold{{fold}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, input, attempt: budget.recordings_mb(
            input.features, attempt
        ),
        runtime=doubling(15),
    params:
        code=code("score_fold.py"),
    script:
        "../scripts/score_fold.py"
