# From a source to checked tables of recordings, and their splits.


if STUDY.entry.synthetic_takes:

    rule synthesise:
        input:
            inputs_of(corpus.synthesise),
        output:
            directory(f"{DATA}/audio"),
            f"{DATA}/receipt.json",
        log:
            f"{DATA}/synthesise.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            job=job_of(corpus.synthesise),
        script:
            "../scripts/job.py"

elif not sources.is_folder(STUDY):

    rule download:
        input:
            inputs_of(corpus.download),
        output:
            directory(f"{DATA}/audio"),
            f"{DATA}/receipt.json",
        log:
            f"{DATA}/download.log",
        retries: 0
        # Compute nodes often have no network.
        localrule: True
        conda:
            ENVIRONMENT
        params:
            job=job_of(corpus.download),
        script:
            "../scripts/job.py"


rule index:
    input:
        inputs_of(corpus.index),
    output:
        f"{RESULTS}/audio.csv",
    log:
        f"{LOGS}/index.log",
    benchmark:
        f"{BENCHMARKS}/index.tsv"
    retries: 0
    # What it finds wrong with the files should reach the terminal.
    localrule: True
    conda:
        ENVIRONMENT
    threads: 8
    params:
        job=job_of(corpus.index),
    script:
        "../scripts/job.py"


rule annotate:
    input:
        inputs_of(corpus.annotate),
    output:
        f"{RESULTS}/recordings.csv",
        multiext(f"{RESULTS}/annotations", ".csv", ".h5"),
        f"{RESULTS}/corpus.json",
    log:
        f"{LOGS}/annotate.log",
    benchmark:
        f"{BENCHMARKS}/annotate.tsv"
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus.annotate),
    script:
        "../scripts/job.py"


rule split:
    input:
        inputs_of(corpus.split),
    output:
        f"{RESULTS}/splits/{{split}}.csv",
    log:
        f"{LOGS}/split/{{split}}.log",
    benchmark:
        f"{BENCHMARKS}/split/{{split}}.tsv"
    wildcard_constraints:
        split=r"fold(0|[1-9]\d*)|final",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=job_of(corpus.split),
    script:
        "../scripts/job.py"
