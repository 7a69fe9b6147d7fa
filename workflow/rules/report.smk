# What the HTML report shows besides the figures.


rule plot_diagnostics:
    input:
        **{
            name: lambda wildcards, file=file: run_files(grid_runs("figure2"), file)
            for name, file in (
                ("predictions", "predictions.csv"),
                ("curves", "curve.csv"),
                ("models", "model.h5"),
            )
        },
    output:
        **{
            name: report(
                f"reports/{name}.png",
                caption=f"../report/{name}.rst",
                category="Diagnostics",
            )
            for name in ["confusion", "curves"]
            + ["atoms"] * ("lrm_nmd" in SETTINGS.models)
        },
    log:
        f"{LOGS}/plot/diagnostics.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=corpus_title,
        runs=lambda wildcards: [run._asdict() for run in grid_runs("figure2")],
        code=code("plot_diagnostics.py"),
    script:
        "../scripts/plot_diagnostics.py"


rule describe_study:
    input:
        diagnostics=rules.plot_diagnostics.output,
        corpus=rules.index.output.corpus,
        tables=expand(
            "reports/{figure}{table}.csv",
            figure=plan.FIGURES,
            table=["_intervals", "_differences", ""],
        ),
    output:
        tables=report(
            "reports/tables.html", caption="../report/tables.rst", category="Tables"
        ),
        provenance=report(
            "reports/provenance.html",
            caption="../report/provenance.rst",
            category="Tables",
        ),
        costs="reports/costs.csv",
    log:
        f"{LOGS}/describe_study.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=corpus_title,
        settings=lambda wildcards: SETTINGS.model_dump_json(),
        benchmarks=lambda wildcards: BENCHMARKS,
        code=code("describe_study.py"),
    script:
        "../scripts/describe_study.py"
