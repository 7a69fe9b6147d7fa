# Training and scoring, on mixed segments and on whole recordings alike.
#
# Every job takes one thread. Runs far outnumber cores, and a fixed order of arithmetic keeps scores
# the same under any --cores.

RUN = f"{RESULTS}/{{task}}/{{model}}/{{place}}"


rule train:
    input:
        inputs_of(runs.train),
    output:
        f"{RUN}/model.h5",
        f"{RUN}/curve.csv",
    log:
        f"{LOGS}/train/{{model}}/{{task}}/{{place}}.log",
    benchmark:
        f"{BENCHMARKS}/train/{{model}}/{{task}}/{{place}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **gpu_partition(),
        mem_mb=of_run(budget.training_mb),
        runtime=of_run(budget.training_minutes),
        gpu=gpus,
    params:
        job=job_of(runs.train),
    script:
        "../scripts/job.py"


use rule train as train_final with:
    output:
        f"{RESULTS}/final/{{model}}.h5",
        f"{RESULTS}/final/{{model}}_curve.csv",
    log:
        f"{LOGS}/train_final/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/train_final/{{model}}.tsv"


rule score:
    input:
        inputs_of(runs.score),
    output:
        f"{RUN}/scores.h5",
        f"{RUN}/scores.json",
        f"{RUN}/{runs.table_name(STUDY)}",
    log:
        f"{LOGS}/score/{{model}}/{{task}}/{{place}}.log",
    benchmark:
        f"{BENCHMARKS}/score/{{model}}/{{task}}/{{place}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=of_run(budget.scoring_mb),
        runtime=of_run(budget.scoring_minutes),
    params:
        job=job_of(runs.score),
    script:
        "../scripts/job.py"


rule point:
    input:
        inputs_of(tagging.point),
    output:
        f"{RESULTS}/tagging/{{model}}/times.csv",
    log:
        f"{LOGS}/point/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/point/{{model}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=of_run(budget.training_minutes),
    params:
        job=job_of(tagging.point),
    script:
        "../scripts/job.py"
