# Tables of runs, their intervals, and the paper's two figures.


rule aggregate:
    input:
        lambda wildcards: run_files(grid_runs(wildcards.grid), "scores.json"),
    output:
        "reports/{grid}.csv",
    log:
        f"{LOGS}/aggregate/{{grid}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("aggregate.py"),
    script:
        "../scripts/aggregate.py"


use rule aggregate as summarise_fold with:
    input:
        lambda wildcards: run_files(
            checked(plan.slice_runs, SETTINGS, fold=int(wildcards.fold)), "scores.json"
        ),
    output:
        f"{RESULTS}/summary/fold{{fold}}.csv",
    log:
        f"{LOGS}/aggregate/fold{{fold}}.log",


use rule aggregate as summarise_overlap with:
    input:
        lambda wildcards: run_files(
            checked(plan.slice_runs, SETTINGS, n_ovl=int(wildcards.n_ovl)),
            "scores.json",
        ),
    output:
        f"{RESULTS}/summary/ovl{{n_ovl}}.csv",
    log:
        f"{LOGS}/aggregate/ovl{{n_ovl}}.log",


rule bootstrap:
    input:
        lambda wildcards: run_files(grid_runs(wildcards.grid), "predictions.csv"),
    output:
        intervals="reports/{grid}_intervals.csv",
        differences="reports/{grid}_differences.csv",
    log:
        f"{LOGS}/bootstrap/{{grid}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=SETTINGS.seed,
        # Figure 2 gives each model its own n_tr, and compares across them.
        paired_on=lambda wildcards: ["n_tr", "n_lbl", "n_ovl"][
            wildcards.grid == "figure2" :
        ],
        code=code("bootstrap.py"),
    script:
        "../scripts/bootstrap.py"


rule plot_figure:
    input:
        scores="reports/{figure}.csv",
        intervals="reports/{figure}_intervals.csv",
        reference=lambda wildcards: fold_files(
            "scenes", list(filter(None, [SETTINGS.scenes.reference])), "scores.json"
        ),
    output:
        **with_picture("{figure}", "figure", "Figures"),
        **({"paper": "reports/{figure}_vs_paper.csv"} if SETTINGS.is_nar else {}),
    log:
        f"{LOGS}/plot/{{figure}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=corpus_title,
        code=code("plot_figure.py"),
    script:
        "../scripts/plot_figure.py"
