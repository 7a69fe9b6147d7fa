# Reports on a corpus of tagged recordings.


rule aggregate_tagging:
    input:
        lambda wildcards: fold_files("tagging", SETTINGS.models, "held_out.csv"),
    output:
        precision="reports/tagging.csv",
        suspects="reports/suspects.csv",
    log:
        f"{LOGS}/aggregate/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("aggregate_tagging.py"),
    script:
        "../scripts/aggregate_tagging.py"


rule plot_tagging:
    input:
        rules.aggregate_tagging.output.precision,
    output:
        **with_picture("tagging", "tagging", "Figures"),
    log:
        f"{LOGS}/plot/tagging.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=corpus_title,
        code=code("plot_tagging.py"),
    script:
        "../scripts/plot_tagging.py"
